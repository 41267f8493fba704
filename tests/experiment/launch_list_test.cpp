#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "isa/resources.h"
#include "sim/experiment/kernel_args.h"
#include "sim/experiment/npy.h"
#include "sim/experiment/workload.h"
#include "tests/config/refusal.h"

namespace lanewise::experiment {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Bytes = std::vector<u8>;

// `rest` starts on line 3.
LaunchList list_with(const std::string& rest, const std::vector<std::string>& params = {}) {
  const std::string text = "source: workloads/saxpy.cl\nlaunches: [{kernel: k, global: 1, local: 1}]\n" + rest;
  return std::get<LaunchList>(read_workload(yaml::parse(text, "w.yaml"), params).job);
}

Contents buffer(const std::string& fields) { return list_with("buffers: {b: {" + fields + "}}").buffers[0].contents; }

template <class T>
std::vector<T> elements(const std::string& fields) {
  const Contents contents = buffer(fields);
  std::vector<T> values(contents.bytes() / sizeof(T));
  contents.generate(0, {reinterpret_cast<u8*>(values.data()), contents.bytes()});
  return values;
}

std::string refusal_of_buffer(const std::string& fields) {
  return refusal([&] { buffer(fields); });
}

TEST(Buffers, EveryInitialiser) {
  EXPECT_THAT(elements<u32>("type: u32, count: [1, 2]"), ElementsAre(0, 0));
  EXPECT_THAT(elements<u16>("type: f16, count: 2, fill: -2"), ElementsAre(0xC000, 0xC000));
  EXPECT_THAT(elements<i8>("type: i8, values: [-128, [1, 127]]"), ElementsAre(-128, 1, 127));
  EXPECT_THAT(elements<u64>("type: u64, values: [18446744073709551615]"), ElementsAre(UINT64_MAX));
  EXPECT_THAT(elements<i16>("type: i16, count: 3, iota: true"), ElementsAre(0, 1, 2));
  EXPECT_THAT(elements<i64>("type: i64, count: 3, iota: -1"), ElementsAre(-1, 0, 1));
  EXPECT_THAT(elements<f64>("type: f64, count: 3, iota: {start: 1, step: -0.5}"), ElementsAre(1, 0.5, 0));
}

TEST(Buffers, RandomValuesAreSplitMix64AndCoverTheirRange) {
  EXPECT_THAT(elements<u64>("type: u64, count: 2, random: 0"), ElementsAre(0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4));
  const auto dice = elements<i32>("type: i32, count: 200, random: {seed: 5, min: -1, max: 1}");
  EXPECT_THAT(std::set(dice.begin(), dice.end()), ElementsAre(-1, 0, 1));
  EXPECT_FLOAT_EQ(elements<f32>("type: f32, count: 1, random: 0")[0], 0xE220A839 / 0x1p32);
}

TEST(Buffers, RefusesWhatWouldChangeAValue) {
  EXPECT_EQ(refusal_of_buffer("type: u8, count: 1, fill: 256"),
            "w.yaml:3: buffers.b.fill: 256 is not a value of u8, which holds whole numbers from 0 to 255");
  EXPECT_THAT(refusal_of_buffer("type: i32, count: 1, fill: 0.5"), HasSubstr("0.5 is not a value of i32"));
  EXPECT_THAT(refusal_of_buffer("type: f16, count: 1, fill: 1e5"), HasSubstr("not a value of f16"));
  EXPECT_THAT(refusal_of_buffer("type: u8, count: 257, iota: 0"), HasSubstr("256 is not a value of u8"));
  EXPECT_THAT(refusal_of_buffer("type: u8, count: 3, values: [1, 2]"),
              HasSubstr("2 values, but the buffer's count is 3"));
  EXPECT_THAT(refusal_of_buffer("type: u8, count: 3, fill: 1, iota: 0"), HasSubstr("either fill or iota"));
  EXPECT_THAT(refusal_of_buffer("type: u8, cont: 3"), HasSubstr("did you mean count?"));
  EXPECT_THAT(refusal_of_buffer("type: f64, count: 1e11"), HasSubstr("larger than the limit of 256 GiB"));
}

std::string npy(const std::string& descriptor, const std::string& order, const std::string& data,
                const std::string& shape = "(2, 3)") {
  const std::string header =
      "{'descr': '" + descriptor + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }  \n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST(Npy, GivesRowMajorValuesInTheBuffersType) {
  const TemporaryFolder folder;
  const std::string file = "file: " + yaml::quote((folder / "a.npy").string());
  write_file(folder / "a.npy", npy("<i2", "False", {1, 0, 2, 0, 3, 0, 4, 0, 5, 0, -1, -1}));
  EXPECT_THAT(elements<i16>(file), ElementsAre(1, 2, 3, 4, 5, -1));
  write_file(folder / "a.npy", npy(">i2", "True", {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, -1, -1}));
  EXPECT_THAT(elements<f32>("type: f32, " + file), ElementsAre(1, 2, 3, 4, 5, -1));
  EXPECT_THAT(refusal([&] { elements<u8>("type: u8, " + file); }), HasSubstr("-1 is not a value of u8"));
}

TEST(Npy, ReadsALargeFileInPieces) {
  constexpr u32 kRows = 700, kColumns = 1000;
  std::vector<u32> counting(kRows * kColumns);
  for (u32 i = 0; i < counting.size(); ++i) counting[i] = i;
  const std::string data(reinterpret_cast<const char*>(counting.data()), counting.size() * sizeof(u32));
  const TemporaryFolder folder;
  write_file(folder / "rows.npy", npy("<u4", "False", data, "(700, 1000)"));
  write_file(folder / "columns.npy", npy("<u4", "True", data, "(700, 1000)"));
  const NpyArray rows(folder / "rows.npy", 4 << 20), columns(folder / "columns.npy", 4 << 20);
  u32 wrong = 0;
  for (u32 i = 0; i < counting.size(); ++i) wrong += rows.bits_at(i) != i;
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(columns.bits_at(kColumns - 1), (kColumns - 1) * kRows);
  write_file(folder / "rows.npy", "");
  EXPECT_THAT(refusal([&] { rows.bits_at(0); }), HasSubstr("cannot read it at byte"));
}

TEST(Npy, RefusesOtherFiles) {
  const auto refusal_of = [](const std::string& bytes) { return refusal([&] { NpyArray(bytes, "a.npy").count(); }); };
  EXPECT_EQ(refusal_of(npy("|u1", "False", "12345")), "a.npy: its shape needs 6 bytes of data, but it has 5");
  EXPECT_THAT(refusal_of(npy("<c8", "False", "")), HasSubstr("only arrays of plain"));
  EXPECT_THAT(refusal_of(npy("|u1", "False", "").substr(0, 20)), HasSubstr("header is damaged"));
  EXPECT_THAT(refusal_of("1,2,3"), HasSubstr("not a .npy file"));
}

TEST(Params, AreSubstitutedAndOverridden) {
  const std::string text = "params: {n: 4}\nbuffers: {b: {type: u8, count: $n}}";
  EXPECT_EQ(list_with(text).buffers[0].contents.count, 4);
  EXPECT_EQ(list_with(text, {"params.n=[3, 5]"}).buffers[0].contents.count, 15);
  EXPECT_EQ(refusal([&] { list_with(text, {"params.size=1"}); }),
            "--set: params.size: no parameter \"size\"; choose from n");
  EXPECT_EQ(refusal([&] { list_with(text, {"params.n=many"}); }), "--set: params.n: expected a number, found \"many\"");
  EXPECT_THAT(refusal_of_buffer("type: u8, count: $n"), HasSubstr("w.yaml:3: buffers.b.count: no parameter \"n\""));
}

bool accepts(const std::string& expectation, f32 actual) {
  const LaunchList list = list_with("buffers: {b: {type: f32, count: 1}}\nexpect: {b: {" + expectation + "}}");
  Comparison comparison(list.expectations[0].contents, list.expectations[0].tolerance);
  comparison.add({reinterpret_cast<const u8*>(&actual), sizeof(actual)});
  return !comparison.mismatch("b");
}

TEST(Expectations, ApplyEachTolerance) {
  EXPECT_FALSE(accepts("fill: 1", 1 + 0x1p-23F));
  EXPECT_TRUE(accepts("fill: 1, ulp: 1", 1 + 0x1p-23F));
  EXPECT_FALSE(accepts("fill: 1, ulp: 1", 1 + 0x1p-22F));
  EXPECT_TRUE(accepts("fill: 0, ulp: 1", -0x1p-149F));
  EXPECT_TRUE(accepts("fill: 100, rtol: 0.1", 109));
  EXPECT_FALSE(accepts("fill: 100, rtol: 0.1", 111));
  EXPECT_TRUE(accepts("fill: 100, atol: 2", 98));
  EXPECT_FALSE(accepts("fill: 100, atol: 2", 97));
}

TEST(Expectations, NoToleranceHidesANanOrAnInfinity) {
  EXPECT_FALSE(accepts("fill: 1, atol: 1e30", NAN));
  EXPECT_FALSE(accepts("fill: .inf, rtol: 1", 1));
  EXPECT_TRUE(accepts("fill: .nan", -NAN));
  EXPECT_THAT(refusal([] { accepts("rtol: 1", 0); }), HasSubstr("nothing is expected"));
}

Bytes encode(const std::string& value, const std::string& type_name, u32 size) {
  const isa::KernelArg parameter{.name = "p", .type_name = type_name, .value_kind = "by_value", .size = size};
  return encode_args(yaml::parse("[" + value + "]", "w.yaml"), {&parameter, 1}, {}).at(0);
}

TEST(KernelArgs, FollowTheMetadata) {
  EXPECT_THAT(encode("2", "float", 4), ElementsAre(0, 0, 0, 0x40));
  EXPECT_THAT(encode("-2", "i16", 2), ElementsAre(0xFE, 0xFF));
  EXPECT_THAT(encode("65534", "i16", 2), ElementsAre(0xFE, 0xFF));
  EXPECT_THAT(encode("[1, 2, 3]", "uchar3", 4), ElementsAre(1, 2, 3, 0));
  EXPECT_THAT(encode("[{u8: 1}, {u16: 2}, {u8: 3}]", "Pair", 6), ElementsAre(1, 0, 2, 0, 3, 0));
  EXPECT_THAT(encode("2.0", "", 4), ElementsAre(0, 0, 0, 0x40));
  EXPECT_THAT(encode("2", "", 4), ElementsAre(2, 0, 0, 0));
}

TEST(KernelArgs, RefuseWhatDoesNotFit) {
  EXPECT_THAT(refusal([] { encode("-1", "uint", 4); }), HasSubstr("w.yaml:1: argument 1: -1 is not a value of u32"));
  EXPECT_THAT(refusal([] { encode("0.5", "i32", 4); }), HasSubstr("0.5 is not a value of"));
  EXPECT_THAT(refusal([] { encode("2", "real_t", 4); }), HasSubstr("give the argument (real_t p) its type"));
  EXPECT_THAT(refusal([] { encode("{f64: 2}", "float", 4); }), HasSubstr("the value has 8 bytes"));
  EXPECT_THAT(refusal([] { encode("1, 2", "int", 4); }), HasSubstr("takes 1 argument (int p), not 2"));
}

}  // namespace
}  // namespace lanewise::experiment
