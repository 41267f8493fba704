// --check through the command line: planted faults, their correct twins, and correct code that looks faulty.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <regex>

#include "isa/process.h"
#include "isa/resources.h"
#include "tests/words.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

const int kCacheChosen = setenv("LANEWISE_CACHE_DIR", (install_root() / "cache").c_str(), 1);

const std::vector<Words> kWays = {{"--functional"},
                                  {"--set", "codegen.backend=llvm", "--set", "sim.threads=2"},
                                  {"--set", "cu.wave_size=16", "--set", "codegen.max_vgprs=24"}};

fs::path input(const std::string& name) { return fs::absolute("tests/checks") / name; }

ProcessResult lanewise_run(const Words& words) {
  return run_process({.arguments = Words{install_root() / "bin/lanewise", "run", "--gpu", "small"} + words});
}

ProcessResult run_kernel(const fs::path& source, const std::string& kernel, int n, const Words& flags) {
  const TemporaryFolder folder;
  write_file(folder / "list.yaml", fmt::format(R"(
source: '{}'
buffers: {{out: {{type: i32, count: 1024}}, in: {{type: i32, count: 255}}}}
launches: [{{kernel: {}, global: [256], local: [256], args: [out, in, {}]}}]
)",
                                               source.string(), kernel, n));
  return lanewise_run(Words{folder / "list.yaml"} + flags);
}

// "file:line:" of each line whose comment has the word.
Words places_of(const std::string& file, const std::string& word) {
  const std::string text = read_file(input(file));
  const std::regex comment(";  // [a-z_ ]*\\b" + word + "\\b");
  Words places;
  for (std::sregex_iterator each(text.begin(), text.end(), comment); each != std::sregex_iterator(); ++each) {
    places.push_back(fmt::format("{}:{}:", file, 1 + std::count(text.begin(), (*each)[0].first, '\n')));
  }
  return places;
}

struct Planted {
  std::string name;
  std::string kind;
  std::string pattern;
};

void PrintTo(const Planted& planted, std::ostream* stream) { *stream << planted.name; }

void expect_finding(const ProcessResult& run, const Planted& planted) {
  EXPECT_EQ(run.status, 1) << run.errors;
  EXPECT_THAT(run.errors, AllOf(HasSubstr("[" + planted.kind + "]"), ContainsRegex(planted.pattern)));
}

void expect_finding(const ProcessResult& run, const std::string& file, const Planted& planted) {
  expect_finding(run, planted);
  const Words places = places_of(file, planted.name);
  EXPECT_FALSE(places.empty());
  for (const std::string& place : places) EXPECT_THAT(run.errors, HasSubstr(place));
}

class OpenCl : public testing::TestWithParam<Planted> {};

TEST_P(OpenCl, IsFoundAndItsTwinIsClean) {
  const Planted& planted = GetParam();
  for (const Words& way : kWays) {
    SCOPED_TRACE(way.back());
    const ProcessResult twin = run_kernel(input("planted.cl"), planted.name, 0, way + Words{"--check"});
    EXPECT_EQ(twin.status, 0) << twin.errors;
    const ProcessResult run = run_kernel(input("planted.cl"), planted.name, 1, way + Words{"--check"});
    expect_finding(run, "planted.cl", planted);
    EXPECT_THAT(run.errors, HasSubstr("in kernel " + planted.name + ", work-group (0, 0, 0), work-item ("));
  }
  // Hardware would fault or hang only on these.
  const bool fails = planted.name == "write_before_start" || planted.name.starts_with("unwritten_lds_then");
  EXPECT_EQ(run_kernel(input("planted.cl"), planted.name, 1, {}).status, fails ? 1 : 0);
}

const Planted kOpenClFaults[] = {
    {"read_past_end", "bounds", R"(load of 4 bytes .* 1020 bytes from the start of the 1020-byte .*\(255, 0, 0\))"},
    {"write_one_byte_past_end", "bounds", R"(store of 1 byte .* 1020 bytes from the start .*\(7, 0, 0\))"},
    {"write_before_start", "bounds", R"(4 bytes before the start of the 4096-byte .*item \(0, 0, 0\))"},
    {"atomic_past_end", "bounds", R"(atomic of 4 bytes .*\(254, 0, 0\))"},
    {"scalar_past_end", "bounds", "scalar load of 4 bytes .* 1020 bytes from the start"},
    {"lds_past_end", "bounds", R"(LDS address 0x190, outside the work-group's 400 bytes.*\(99, 0, 0\))"},
    {"private_past_end", "bounds", "store of 1 byte at private address 0xd, outside the work-item's 13-byte variable"},
    {"past_the_stack", "bounds",
     "store of 4 bytes at private address 0x[23]14, outside the work-item's 51[26] bytes of stack"},
    {"never_written_lds", "uninitialised", "LDS address 0x[0-9a-f]+, which had not been written"},
    {"unwritten_lds", "uninitialised", R"(LDS address 0x118, .* when .*planted.cl:[0-9]+.*ds_read.*\(185, 0, 0\))"},
    {"unwritten_lds_byte", "uninitialised", R"(LDS address 0x46, .*\(185, 0, 0\))"},
    {"unwritten_lds_then_trap", "uninitialised", "LDS address"},
    {"unwritten_lds_then_spin", "uninitialised", "LDS address 0x0, "},
    {"bit_that_no_atomic_set", "uninitialised", "LDS address"},
    {"unzeroed_bins", "uninitialised", R"(LDS address 0x3c, .*\(15, 0, 0\))"},
    {"unwritten_private", "uninitialised", "private address 0x[48], "},
    {"read_races_with_later_write", "races", "ds_(read.*ds_write|write.*ds_read)"},
    {"write_races_with_read", "races", "ds_(read.*ds_write|write.*ds_read)"},
    {"writes_race", "races", "writes LDS address 0x0, which work-item .* of another wave writes"},
    {"lanes_race", "races", "where the same instruction writes"},
    {"atomic_races_with_write", "races", "ds_(add.*ds_write|write.*ds_add)"},
    {"read_races_with_atomic", "races", "ds_(add.*ds_read|read.*ds_add)"},
    {"race_beside_other_global_flags", "races", "ds_(read.*ds_write|write.*ds_read)"},
    {"race_before_another_compare_swap", "races", "ds_(read.*ds_write|write.*ds_read)"},
    {"bytes_race", "races", "ds_write_b8.*ds_write_b8"},
    {"lanes_skip_barrier", "barriers", R"(skips it; .*\([0-9]*[13579], 0, 0\))"},
    {"wave_skips_barrier", "barriers", R"(skips it; .*\((192|208|224|240), 0, 0\))"},
    {"uneven_loop", "barriers", "skips it"},
    {"barrier_inside_reduction", "barriers", "skips it"},
    {"barrier_in_last_condition", "barriers", "skips it"},
    {"barrier_in_strided_loop", "barriers", "skips it"},
    {"skips_barrier_and_may_return", "barriers", "skips it and goes on to the store"},
    {"wave_skips_barrier_and_may_return", "barriers", "skips it and goes on to the store"},
    {"different_barriers", "barriers", "waits at another one"},
};
INSTANTIATE_TEST_SUITE_P(Planted, OpenCl, testing::ValuesIn(kOpenClFaults));

TEST(Correct, KernelsHaveNoFinding) {
  const std::string text = read_file(input("correct.cl"));
  const std::regex kernel(R"(\n(?:KERNEL\(|kernel void )(\w+))");
  int count = 0;
  for (std::sregex_iterator each(text.begin(), text.end(), kernel); each != std::sregex_iterator(); ++each, ++count) {
    for (const Words& way : kWays) {
      const ProcessResult run = run_kernel(input("correct.cl"), each->str(1), 0, way + Words{"--check"});
      EXPECT_EQ(run.status, 0) << way.back() << ": " << run.errors;
    }
  }
  EXPECT_GE(count, 15);
}

TEST(Correct, ArraysAreReadBackwards) {
  for (const char* kernel : {"lds", "lds_rows", "lds_in_a_loop", "stack", "stack_in_a_loop", "any_space"}) {
    const TemporaryFolder folder;
    write_file(folder / "list.yaml", fmt::format(R"(
source: '{}'
build_options: -cl-std=CL2.0
buffers: {{out: {{type: i32, count: 256}}}}
launches: [{{kernel: {}, global: [256], local: [256], args: [out, out, 0]}}]
expect: {{out: {{iota: {{start: 255, step: -1}}}}}}
)",
                                                 input("backwards.cl").string(), kernel));
    const ProcessResult run = lanewise_run({folder / "list.yaml", "--functional", "--check"});
    EXPECT_EQ(run.status, 0) << kernel << ": " << run.errors;
  }
}

// The register would be negative. The model wraps such a sum, so only the code shows it.
TEST(Correct, AnArraysEndIsNoScratchOffset) {
  const ProcessResult run =
      run_process({.arguments = Words{install_root() / "bin/lanewise", "compile", "-S", input("backwards.cl")}});
  EXPECT_THAT(run.output,
              AllOf(HasSubstr("scratch_load"), testing::Not(ContainsRegex("scratch_load[^\n]*offset:1020"))));
}

TEST(Hip, FaultsAreFoundAndTheirTwinsAreClean) {
  const Planted faults[] = {
      {"overrun", "bounds", R"(400 bytes from the start of the 400-byte buffer.*\(100, 0, 0\))"},
      {"variable", "bounds", R"(40 bytes from the start of the 40-byte variable table.*\(10, 0, 0\))"},
      {"wide_variable", "bounds", "28 bytes from the start of the 28-byte variable seven, and those bytes are used"},
      {"wide_uniform_variable", "bounds", "28-byte variable seven, and those bytes are used"},
      {"dynamic_lds", "bounds", R"(LDS address 0x18c, outside the work-group's 399 bytes.*\(99, 0, 0\))"},
      {"flag", "races", "LDS race"},
      {"barrier", "barriers", R"(skips it.*\(32, 0, 0\))"},
      {"freed", "freed", "use after free.*400-byte buffer.*allocation number 1, .* before launch number 1"},
  };
  for (const Words& way : {Words{"--functional"}, Words{"--functional", "--set", "codegen.backend=llvm"}}) {
    for (const Planted& planted : faults) {
      SCOPED_TRACE(planted.name + " " + way.back());
      const Words words = way + Words{input("planted.hip"), "--check", "--", planted.name};
      const ProcessResult twin = lanewise_run(words);
      EXPECT_EQ(twin.status, 0) << twin.errors;
      expect_finding(lanewise_run(words + Words{"planted"}), "planted.hip", planted);
    }
  }
}

TEST(Hip, KeepingFreedAddressesChangesNoResult) {
  const auto result = [](const Words& flags) {
    const TemporaryFolder folder;
    EXPECT_EQ(lanewise_run(flags + Words{input("planted.hip"), "--json", folder / "r.json", "--", "reuse"}).status, 0);
    return std::regex_replace(read_file(folder / "r.json"), std::regex(R"("host": *\{[^}]*\})"), "");
  };
  const std::string plain = result({});
  EXPECT_THAT(plain, ContainsRegex(R"("launches": *4)"));
  EXPECT_TRUE(plain == result({"--check"}));
}

ProcessResult run_assembly_without(const std::string& word, const Words& flags) {
  const TemporaryFolder folder;
  write_file(folder / "planted.s", std::regex_replace(read_file(input("planted.s")), std::regex(".*// " + word), ""));
  return run_kernel(folder / "planted.s", "planted", 0, flags);
}

TEST(Assembly, FaultsAreFoundUnlessTheirKindIsSkipped) {
  EXPECT_EQ(run_assembly_without("nothing", {"--check"}).status, 0);
  const Planted faults[] = {
      {"register", "uninitialised", "planted.s:16: .* comes from v7, .*planted.s:11: "},
      {"hazard", "hazards", "planted.s:14: .* 0 of the 1 wait states .*planted.s:12: "},
      {"wait", "waits", R"(planted.s:16: .*planted.s:8: .*lgkmcnt\(0\))"},
  };
  for (const Planted& planted : faults) {
    expect_finding(run_assembly_without(planted.name, {"--check"}), planted);
    EXPECT_EQ(run_assembly_without(planted.name, {}).status, 0);
    EXPECT_EQ(run_assembly_without(planted.name, {"--check", "--set", "sim.skip_checks=" + planted.kind}).status, 0);
    EXPECT_EQ(
        run_assembly_without(planted.name, {"--check", "--set", "sim.skip_checks=bounds,freed,races,barriers"}).status,
        1);
  }
}

TEST(SkipChecks, GoesOnToTheNextKindAndRefusesOtherNames) {
  const auto run = [](const std::string& kinds) {
    return run_kernel(input("planted.cl"), "read_races_with_later_write", 1,
                      {"--functional", "--check", "--set", "sim.skip_checks=" + kinds});
  };
  EXPECT_THAT(run("races").errors, HasSubstr("[uninitialised]"));
  EXPECT_EQ(run("races,uninitialised").status, 0);
  const ProcessResult misspelt = run("race");
  EXPECT_EQ(misspelt.status, 2);
  EXPECT_THAT(misspelt.errors, HasSubstr("races"));
}

}  // namespace
}  // namespace lanewise
