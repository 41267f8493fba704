// Matrix built-ins, compiled by llc, against matrix products on the host. Elements are placed by the formulas of AMD's
// matrix instruction calculator, which map an element to its register; the engine's go the other way.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <llvm/ADT/APFloat.h>

#include <random>

#include "isa/process.h"
#include "isa/resources.h"
#include "sim/exec/functional.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using llvm::APFloat;
using testing::Each;
using testing::HasSubstr;

struct Product {
  std::string a_type;
  std::string b_type;
  u32 size = 0;
  u32 depth = 0;
  u32 blocks = 1;
  bool sparse = false;
  u32 cbsz = 0;
  u32 abid = 0;
  u32 blgp = 0;

  bool is(std::string_view type) const { return a_type == type; }
  u32 bits() const { return is("f64") ? 64 : a_type.ends_with("32") ? 32 : a_type.ends_with("16") ? 16 : 8; }
  u32 result_bits() const { return is("f64") ? 64 : 32; }
  u32 run_length() const { return depth * size * blocks / 64; }
  u32 results() const { return size * size * blocks / 64; }
};

std::vector<Product> all_products() {
  std::vector<Product> products;
  const auto add = [&](const std::string& a, const std::string& b, u32 depth, bool sparse) {
    products.push_back({a, b, 16, depth, 1, sparse});
    products.push_back({a, b, 32, depth / 2, 1, sparse});
  };
  for (const auto& [type, depth] : {std::pair{"f32", 4U}, {"xf32", 8}, {"f16", 16}, {"bf16", 16}, {"i8", 32}}) {
    add(type, type, depth, false);
    if (depth >= 16) add(type, type, 2 * depth, true);
    if (depth == 8) continue;
    for (const u32 size : {4, 16, 32}) products.push_back({type, type, size, depth == 4 ? 1U : 4U, 64 / size});
  }
  for (const char* a : {"fp8", "bf8"}) {
    for (const char* b : {"fp8", "bf8"}) add(a, b, 32, false), add(a, b, 64, true);
  }
  products.push_back({"f64", "f64", 16, 4, 1});
  products.push_back({"f64", "f64", 4, 4, 4});

  // Each again with its modifiers. Between them they have every BLGP.
  for (u32 index = 0, count = products.size(); index < count; ++index) {
    Product product = products[index];
    if (product.sparse) {
      product.cbsz = index % 3 == 0;
      product.abid = 1 + index % 3;
    } else {
      product.cbsz = product.is("f64") || product.blocks == 1 ? 0 : 1 + index % std::countr_zero(product.blocks);
      product.abid = index / 2 % (1 << product.cbsz);
      product.blgp = product.is("f64") ? 3 + 2 * (index % 2) : 1 + index % 7;
    }
    products.push_back(product);
  }
  return products;
}

std::string factor_type(const Product& product, u32 items) {
  const u32 bits = items * product.bits();
  if (product.is("f64")) return "double";
  if (product.bits() == 32) return items == 1 ? "float" : "<2 x float>";
  if (product.bits() == 16) return fmt::format("<{} x {}>", items, product.is("f16") ? "half" : "i16");
  return product.sparse ? fmt::format("<{} x i32>", bits / 32) : fmt::format("i{}", bits);
}

// Each lane has a record of 256 bytes: A at 0, B at 16, the sparse indices at 32, and C, which D replaces, at 128.
std::string kernel_text(const Product& product, size_t number) {
  const std::string result = product.is("i8") ? "i32" : product.is("f64") ? "f64" : "f32";
  const std::string scalar = product.is("i8") ? "i32" : product.is("f64") ? "double" : "float";
  std::string suffix = product.a_type;
  if (product.bits() == 8 && !product.is("i8")) suffix += "." + product.b_type;
  const bool is_old = product.blocks > 1 || product.is("f32") || product.is("f64") || product.bits() == 16;
  if (product.sparse || !is_old) suffix = "." + suffix;
  if (suffix == "bf16") suffix += ".1k";
  return fmt::format(R"(
      define amdgpu_kernel void @k{0}(ptr addrspace(1) %records) "amdgpu-flat-work-group-size"="64,64" {1} {{
        %lane = call i32 @llvm.amdgcn.workitem.id.x()
        %at_a = getelementptr [256 x i8], ptr addrspace(1) %records, i32 %lane
        %at_b = getelementptr i8, ptr addrspace(1) %at_a, i32 16
        %at_indices = getelementptr i8, ptr addrspace(1) %at_a, i32 32
        %at_c = getelementptr i8, ptr addrspace(1) %at_a, i32 128
        %a = load {2}, ptr addrspace(1) %at_a
        %b = load {3}, ptr addrspace(1) %at_b
        %indices = load i32, ptr addrspace(1) %at_indices
        %c = load {4}, ptr addrspace(1) %at_c
        %d = call {4} @llvm.amdgcn.{5}.{6}.{7}x{7}x{8}{9}({2} %a, {3} %b, {4} %c, {10})
        store {4} %d, ptr addrspace(1) %at_c
        ret void
      }})",
                     number, number % 2 == 0 ? "" : R"("amdgpu-no-agpr" "amdgpu-waves-per-eu"="2")",
                     factor_type(product, product.run_length() / (product.sparse ? 2 : 1)),
                     factor_type(product, product.run_length()),
                     product.results() == 1 ? scalar : fmt::format("<{} x {}>", product.results(), scalar),
                     product.sparse ? "smfmac" : "mfma", result, product.size, product.depth, suffix,
                     product.sparse ? fmt::format("i32 %indices, i32 {}, i32 {}", product.cbsz, product.abid)
                                    : fmt::format("i32 {}, i32 {}, i32 {}", product.cbsz, product.abid, product.blgp));
}

isa::CodeObject compile(const std::string& text) {
  const TemporaryFolder folder;
  const ProcessResult compiled = run_process({.arguments = {llvm_tool("llc"), "-mtriple=amdgcn-amd-amdhsa",
                                                            "-mcpu=gfx942", "-filetype=obj", "-o", folder / "k.o"},
                                              .input = text});
  if (!compiled.succeeded()) throw std::runtime_error(compiled.errors);
  run_process({.arguments = {llvm_tool("ld.lld"), "-shared", folder / "k.o", "-o", folder / "k.hsaco"}});
  return isa::read_code_object(read_bytes(folder / "k.hsaco"), "k.hsaco");
}

u64 encode(const std::string& type, int value) {
  if (type[0] == 'i') return value;
  const llvm::fltSemantics& semantics = type == "f64"    ? APFloat::IEEEdouble()
                                        : type == "f16"  ? APFloat::IEEEhalf()
                                        : type == "bf16" ? APFloat::BFloat()
                                        : type == "fp8"  ? APFloat::Float8E4M3FNUZ()
                                        : type == "bf8"  ? APFloat::Float8E5M2FNUZ()
                                                         : APFloat::IEEEsingle();
  APFloat number(semantics);
  number.convertFromAPInt(llvm::APInt(32, value, true), true, llvm::RoundingMode::NearestTiesToEven);
  return number.bitcastToAPInt().getZExtValue() | (type == "xf32" && value != 0 ? 0x1FFF : 0);  // Bits that it ignores.
}

// Fills the lanes' records with small integers, whose products are exact in every type, and works out D.
class Case {
 public:
  explicit Case(const Product& product) : p_(product) {
    for (u32 lane = 0; lane < 64; ++lane) {
      for (u32 item = 0; item < p_.run_length(); ++item) {
        put(records, lane, 0, item, p_.bits(), encode(p_.a_type, a_[lane][item] = small()));
        put(records, lane, 16, item, p_.bits(), encode(p_.b_type, b_[lane][item] = small()));
      }
      static constexpr std::array<u32, 6> kPairs = {0b0100, 0b1000, 0b1100, 0b1001, 0b1101, 0b1110};
      for (u32 pair = 0; pair < 8; ++pair) indices_[lane] |= kPairs[random_() % 6] << 4 * pair;
      put(records, lane, 32, 0, 32, indices_[lane]);
    }
    expected = records;
    for (u32 element = 0; element < p_.blocks * p_.size * p_.size; ++element) {
      add_result(element / p_.size / p_.size, element / p_.size % p_.size, element % p_.size);
    }
  }

  std::vector<u8> records = std::vector<u8>(64 * 256);
  std::vector<u8> expected;

 private:
  int small() { return static_cast<int>(random_() % 15) - 7; }
  int sign(u32 source) const { return p_.is("f64") && (p_.blgp >> source & 1) != 0 ? -1 : 1; }

  static void put(std::vector<u8>& to, u32 lane, u32 offset, u32 item, u32 bits, u64 value) {
    std::memcpy(&to[lane * 256 + offset + item * bits / 8], &value, bits / 8);
  }

  u32 lane_of(u32 block, u32 line, u32 k) const { return line + p_.size * (block + p_.blocks * (k / p_.run_length())); }

  int a(u32 block, u32 row, u32 k) const {
    const u32 item = k % p_.run_length();
    if (!p_.sparse) return a_[lane_of((block >> p_.cbsz << p_.cbsz) + p_.abid, row, k)][item] * sign(0);
    const u32 lane = lane_of(0, row, k);
    const u32 set = p_.cbsz != 0 ? 0 : p_.abid % (p_.bits() == 8 ? 2 : 4);
    const u32 pair = indices_[lane] >> (set * p_.run_length() + item / 4 * 4);
    return (pair & 3) == k % 4 ? a_[lane][item / 4 * 2] : (pair >> 2 & 3) == k % 4 ? a_[lane][item / 4 * 2 + 1] : 0;
  }

  int b(u32 block, u32 k, u32 column) const {
    // Which group of 16 lanes each group reads.
    static constexpr std::array<std::string_view, 8> kGroups = {"0123", "0101", "2323", "1230",
                                                                "0000", "1111", "2222", "3333"};
    const u32 lane = lane_of(block, column, k);
    return b_[16 * (kGroups[p_.is("f64") ? 0 : p_.blgp][lane / 16] - '0') + lane % 16][k % p_.run_length()] * sign(1);
  }

  void add_result(u32 block, u32 row, u32 column) {
    const u32 height = p_.is("f64") ? 1 : 4;
    const u32 groups = 64 / p_.size;
    const u32 blocks = ceil_div(64, p_.size * p_.size / height);
    const u32 item = block * (p_.size * p_.size / 64) + row / (height * groups) * height + row % height;
    const u32 lane = (block % blocks + row / height % groups * blocks) * p_.size + column;
    const int addend = 1000 + small();  // Never cancelled exactly, in these cases, so no zero has a sign to get wrong.
    int sum = addend * sign(2);
    for (u32 k = 0; k < p_.depth; ++k) sum += a(block, row, k) * b(block, k, column);
    const std::string type = p_.is("i8") ? "i32" : p_.is("f64") ? "f64" : "f32";
    put(records, lane, 128, item, p_.result_bits(), encode(type, addend));
    put(expected, lane, 128, item, p_.result_bits(), encode(type, sum));
  }

  const Product& p_;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::array<std::array<int, 16>, 64> a_ = {};
  std::array<std::array<int, 16>, 64> b_ = {};
  std::array<u32, 64> indices_ = {};
};

TEST(Matrix, EveryBuiltInGivesTheProduct) {
  const std::vector<Product> products = all_products();
  std::string text;
  for (size_t number = 0; number < products.size(); ++number) text += kernel_text(products[number], number);
  DeviceMemory memory;
  const Program program(compile(text), memory, 64);
  const u64 address = memory.allocate(64 * 256);
  const auto arguments = std::bit_cast<std::array<u8, 8>>(address);
  for (const isa::Kernel& kernel : program.object().kernels) {
    const Product& product = products[std::stoi(kernel.name.substr(1))];
    const Case data(product);
    memory.write(address, data.records.data(), data.records.size());
    run_functional(Launch(program, {.kernel = &kernel,
                                    .grid = {64, 1, 1},
                                    .group = {64, 1, 1},
                                    .arguments = {arguments.begin(), arguments.end()},
                                    .check = true}));
    EXPECT_EQ(std::memcmp(memory.find(address, 1), data.expected.data(), data.expected.size()), 0)
        << kernel_text(product, 0);
  }

  std::set<isa::Opcode> rows;
  std::set<isa::Operand::Kind> files;
  for (Pc pc = 0; pc < program.size(); ++pc) {
    if (program.info(pc).issue != isa::IssueClass::Mfma) continue;
    rows.insert(program.instruction(pc).op);
    files.insert(program.instruction(pc).dst.kind);
  }
  EXPECT_EQ(rows.size(), std::ranges::count(isa::all_opcodes(), isa::Action::Matrix, &isa::OpInfo::action));
  EXPECT_EQ(files.size(), 2) << "results should be tried in both VGPRs and AGPRs";
}

TEST(Matrix, IgnoresExecAndTakesAConstantForEveryElement) {
  EXPECT_THAT(Snippet(R"(
      v_mov_b32 v4, 2.0
      s_mov_b64 exec, 0
      v_mfma_f32_16x16x4_f32 v[4:7], v4, v4, 1.0
      s_mov_b64 exec, -1
      v_cvt_u32_f32 v2, v7)")
                  .run(),
              Each(17));
  EXPECT_THAT(Snippet(R"(
      v_mov_b64 v[4:5], 2.0
      v_mfma_f64_16x16x4_f64 v[4:11], v[4:5], v[4:5], 1.0 neg:[0,0,1]
      v_cvt_u32_f64 v2, v[10:11])")
                  .run(),
              Each(15));
}

TEST(Matrix, RoundsToNearestAndFlushesOnlyF32Factors) {
  const auto run = [](u32 mode, u32 a, u32 b, u32 c, const std::string& instruction) {
    return Snippet(fmt::format("v_mov_b32 v8, {}\n v_mov_b32 v10, {}\n v_mov_b32 v4, {}\n"
                               "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), {}\n {}\n v_mov_b32 v2, v4",
                               a, b, c, mode, instruction))
        .run();
  };
  const std::string single = "v_mfma_f32_4x4x1_16b_f32 v[4:7], v8, v10, v[4:7]";
  constexpr u32 kOne = 0x3F80'0000;
  EXPECT_THAT(run(0xF5, 3, kOne, kOne, single), Each(kOne));  // MODE says to round up.
  EXPECT_THAT(run(0xF0, 3, kOne, 4, single), Each(7));
  EXPECT_THAT(run(0x00, 3, kOne, 4, single), Each(4));
  EXPECT_THAT(run(0x00, 1, 0x3C00, 0, "v_mfma_f32_4x4x4_16b_f16 v[4:7], v[8:9], v[10:11], v[4:7]"), Each(0x3380'0000));
}

TEST(Matrix, RefusesWhatIsUndefined) {
  const auto refusal = [](const std::string& modifiers, u32 wave_size) {
    return error_from(
        [&] { Snippet("v_mfma_f32_16x16x1_4b_f32 v[4:19], v0, v1, 0 " + modifiers, {.wave_size = wave_size}); });
  };
  EXPECT_THAT(refusal("", 32), HasSubstr("need waves of 64 lanes"));
  EXPECT_THAT(refusal("cbsz:3", 64), HasSubstr("cbsz spans more blocks"));
  EXPECT_THAT(refusal("cbsz:1 abid:2", 64), HasSubstr("abid names a block"));
}

}  // namespace
}  // namespace lanewise::exec
