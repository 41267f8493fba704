// Every SIMD handler against the plain one, which runs the scalar statement, on each target that the host has.
#include "sim/exec/simd/simd.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <map>
#include <random>

#include "isa/constants.h"
#include "isa/matrix.h"
#include "isa/print.h"
#include "isa/registers.h"
#include "tests/exec/rig.h"

namespace lanewise::exec {
namespace {

using isa::Operand;
using Kind = isa::OperandType::Kind;

constexpr std::array<i64, 2> kTargets = {HWY_AVX2, HWY_AVX3};

template <class T>
std::vector<u64> edge_values(std::initializer_list<u64> patterns) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  std::vector<u64> values = patterns;
  for (const T value : {T(0),
                        Limits::denorm_min(),
                        Limits::min(),
                        Limits::max(),
                        Limits::infinity(),
                        Limits::quiet_NaN(),
                        Limits::signaling_NaN(),
                        T(0.25),
                        T(0.5),
                        T(1),
                        T(1.5),
                        T(2.5),
                        T(126),
                        T(128),
                        T(150),
                        T(0x1p23),
                        T(0x1p31),
                        T(0x1p32),
                        T(0x1p47),
                        T(0x1p-47),
                        T(0x1p126),
                        T(0x1p-126)}) {
    for (const Bits step : {Bits{0}, Bits{1}, ~Bits{0}}) {
      values.push_back(static_cast<Bits>(std::bit_cast<Bits>(value) + step));
      values.push_back(static_cast<Bits>(std::bit_cast<Bits>(-value) + step));
    }
  }
  return values;
}

class Simd : public testing::TestWithParam<std::tuple<i64, u32>> {
 protected:
  void SetUp() override {
    const auto [target, wave_size] = GetParam();
    if ((hwy::SupportedTargets() & target) == 0) GTEST_SKIP() << "the host lacks " << hwy::TargetName(target);
    hwy::SetSupportedTargetsForTest(target);
    ASSERT_EQ(simd_target(), hwy::TargetName(target));
    lanes = wave_size;
    fast = std::make_unique<Rig>(lanes, simd_handlers());
    plain = std::make_unique<Rig>(lanes, no_handlers);
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  u32 below(u32 limit) { return random() % limit; }
  bool one_in(u32 count) { return below(count) == 0; }

  u64 random_value(isa::OperandType type) {
    static const std::vector<u64> edges32 = edge_values<f32>({31, 32, 33, 63, 64, 0xFFFF, 0x8000, 0x0C07'0400});
    static const std::vector<u64> edges64 = edge_values<f64>({0xFFFF'FFFF, 0x8000'0000, 0x1'0000'0000});
    const bool wide = type.element_bits() == 64;
    const std::vector<u64>& edges = wide ? edges64 : edges32;
    switch (below(4)) {
      case 0: return edges[below(edges.size())];
      case 1: return random();
      default: break;
    }
    if (!type.is_float()) return static_cast<i64>(random()) >> (one_in(2) ? 61 : 52);
    const f64 value = std::ldexp(static_cast<f64>(static_cast<i64>(random())), -70 + static_cast<int>(below(16)));
    return wide ? std::bit_cast<u64>(value) : std::bit_cast<u32>(static_cast<f32>(value));
  }

  void set_lane(u32 reg, u32 lane, u64 value) {
    for (Rig* rig : {fast.get(), plain.get()}) {
      rig->wave().vgprs[reg * rig->wave().stride + lane] = value;
      rig->wave().vgprs[(reg + 1) * rig->wave().stride + lane] = value >> 32;
    }
  }

  void set_pair(u32 first, u64 value) {
    fast->wave().set_sgpr_pair(first, value);
    plain->wave().set_sgpr_pair(first, value);
  }

  void fill(u32 reg, isa::OperandType type) {
    const auto next = [&] {
      return type.is_packed() ? u32(random_value(type)) | random_value(type) << 32 : random_value(type);
    };
    for (u32 lane = 0; lane < lanes; ++lane) set_lane(reg, lane, next());
    set_pair(20 + reg, next());
  }

  void choose_exec() {
    const std::array<u64, 8> masks = {~u64{0},
                                      ~u64{0},
                                      ~u64{0},
                                      random(),
                                      random() & random() & random(),
                                      low_bits(below(lanes)),
                                      ~low_bits(below(lanes)),
                                      0xFF00'00FF};
    set_pair(isa::kExec, masks[below(masks.size())] & low_bits(lanes));
  }

  Operand random_source(u32 slot, isa::OperandType type) {
    if (type.kind == Kind::LaneMask) return Operand::sgpr(one_in(2) ? isa::kVcc : 20);
    fill(2 * slot, type);
    switch (below(12)) {
      case 0: return Operand::sgpr(20 + 2 * slot);
      case 1: return {Operand::Kind::Inline, one_in(2) ? 128 + below(81) : 240 + below(8)};
      case 2: return Operand::vgpr(0);
      default: return Operand::vgpr(2 * slot);
    }
  }

  void choose_modifiers(isa::Instruction& instruction) {
    const isa::OpInfo& row = *instruction.op;
    isa::Modifiers& modifiers = instruction.modifiers;
    modifiers.neg = below(8) & row.negatable;
    modifiers.abs = below(8) & row.negatable;
    if (row.has(isa::HasVop3)) instruction.encoding = isa::Encoding::Vop3;
    modifiers.clamp = row.has(isa::HasClamp) && one_in(8);
    modifiers.omod = row.has(isa::HasOmod) && one_in(8) ? below(4) : 0;
    if (row.has(isa::HasDpp) && one_in(8)) {
      instruction.encoding = isa::Encoding::Dpp;
      modifiers.dpp_ctrl = below(0x100);
    } else if (row.packing != isa::Packing::None) {
      modifiers.op_sel = below(row.src[2] ? 8 : 4);
      modifiers.op_sel_hi = below(row.src[2] ? 8 : 4);
    } else if (row.has(isa::HasSdwa) && one_in(2)) {
      instruction.encoding = isa::Encoding::Sdwa;
      modifiers.src_sel = {static_cast<isa::SdwaSelect>(below(7)), static_cast<isa::SdwaSelect>(below(7))};
      modifiers.sext = below(4) & ~row.negatable;
      if (!row.scalar_dst && one_in(4)) modifiers.dst_sel = static_cast<isa::SdwaSelect>(below(7));
    }
  }

  isa::Instruction random_arithmetic(const isa::OpInfo& row) {
    isa::Instruction instruction = {.op = &row, .modifiers = isa::default_modifiers(&row)};
    for (u32 slot = 0; slot < 3 && row.src[slot]; ++slot) instruction.src[slot] = random_source(slot, row.src[slot]);
    const Operand mask = Operand::sgpr(one_in(2) ? isa::kVcc : 40);
    instruction.dst = row.dst.kind == Kind::LaneMask ? mask : Operand::vgpr(2 * below(4));
    if (row.sdst) instruction.sdst = mask;
    if (row.reads_dst) fill(6, row.dst);
    if (one_in(3)) choose_modifiers(instruction);
    set_pair(isa::kVcc, random() & random());
    return instruction;
  }

  // Mostly ordinary numbers, as one NaN or infinity hides a whole row of results.
  void fill_matrix(u32 first, u32 dwords, isa::MatrixOp::Element element, u32 rarity) {
    const u32 bits = isa::element_bits(element);
    const isa::OperandType type = {Kind::Float, static_cast<u16>(std::max(bits, 32U))};
    const u64 ordinary = bits == 8 ? 0xFFFF'FFFF : bits == 16 ? 0xBFFF'BFFF : ~(u64{1} << (bits - 2));
    const u64 sizeable = bits == 8    ? 0x0101'0101
                         : bits == 16 ? 0x3C00'3C00
                         : bits == 32 ? 0x3C00'0000
                                      : u64{0x3F8} << 52;
    for (u32 reg = first; reg < first + dwords; reg += type.dwords()) {
      for (u32 lane = 0; lane < lanes; ++lane)
        set_lane(reg, lane, one_in(rarity) ? random_value(type) : (random() & ordinary) | sizeable);
    }
  }

  isa::Instruction random_product(const isa::OpInfo& row) {
    const isa::MatrixOp& matrix = row.matrix;
    const u32 rarity = one_in(2) ? 200 : 3;
    fill_matrix(0, row.src[0].dwords(), matrix.a, rarity);
    fill_matrix(2, row.src[1].dwords(), matrix.b, rarity);
    fill_matrix(8, row.dst.dwords(), matrix.a == isa::MatrixOp::Element::F64 ? matrix.a : isa::MatrixOp::Element::F32,
                rarity);
    // The result may lie over the factors, over C or apart from both.
    isa::Instruction instruction = {.op = &row,
                                    .dst = Operand::vgpr(std::array{0, 8, 44}[below(3)]),
                                    .src = {Operand::vgpr(0), Operand::vgpr(2), Operand::vgpr(8)}};
    if (!matrix.sparse && (one_in(4) || instruction.dst.value == 0))
      instruction.src[2] = {Operand::Kind::Inline, one_in(2) ? 128 + below(81) : 240 + below(9)};
    if (one_in(2)) return instruction;
    isa::Modifiers& modifiers = instruction.modifiers;
    modifiers.cbsz = matrix.sparse ? below(2) : below(std::bit_width(matrix.blocks));
    modifiers.abid = below(matrix.sparse ? 16 : 1 << modifiers.cbsz);
    modifiers.blgp = matrix.sparse ? 0 : below(8);
    return instruction;
  }

  // Offsets within `range`, in the patterns that have paths of their own.
  void choose_addresses(u64 base, u32 range, u32 bytes, u32 alignment) {
    const u32 pattern = below(5);
    const u32 start = below(range / 4);
    for (u32 lane = 0; lane < lanes; ++lane) {
      const std::array<u32, 5> offsets = {start + lane * bytes, start, below(range), start + lane % 16 * bytes,
                                          lane / 8 * 132};
      set_lane(0, lane, base + offsets[pattern] % range / alignment * alignment);
    }
  }

  isa::Instruction random_access(const isa::OpInfo& row) {
    const bool is_atomic = row.memory.kind == isa::MemoryOp::Kind::Atomic;
    const bool is_lds = row.format == isa::Format::Ds;
    isa::Instruction instruction = {.op = &row, .src = {Operand::vgpr(0)}, .imm = static_cast<i32>(4 * below(3))};
    if (row.src[1]) instruction.src[1] = Operand::vgpr(4);
    if (is_lds && row.src[2]) instruction.src[2] = Operand::vgpr(6);
    if (row.dst && (is_lds || !is_atomic || one_in(2))) instruction.dst = Operand::vgpr(one_in(2) ? 0 : 8);
    if (row.memory.pair_stride != 0) instruction.imm = below(2) | below(2) << 8;
    u64 base = is_lds ? 0 : fast->snippet.input_address();
    if (row.format == isa::Format::Global && one_in(2)) {
      instruction.src[2] = Operand::sgpr(10);
      set_pair(10, std::exchange(base, 0));
    }
    const u32 range = !is_lds ? 8192 : one_in(8) ? 600 : 496;
    choose_addresses(base, range, row.memory.bytes, is_atomic || !one_in(4) ? 4 : 1);
    const isa::OperandType type = {Kind::Float, static_cast<u16>(row.memory.bytes == 8 ? 64 : 32)};
    for (u32 lane = 0; lane < lanes; ++lane) {
      for (const u32 reg : {4, 6}) set_lane(reg, lane, is_atomic ? random_value(type) : random());
    }
    return instruction;
  }

  // Empty if the two waves agree.
  std::string register_difference() {
    const u32 stride = fast->wave().stride;
    for (u32 reg = 0; reg < Rig::kRegisters; ++reg) {
      const u32* got = fast->wave().vgprs + reg * stride;
      const u32* wanted = plain->wave().vgprs + reg * stride;
      if (std::memcmp(got, wanted, 4 * size_t{lanes}) == 0) continue;
      const u32 lane = std::mismatch(got, got + lanes, wanted).first - got;
      return fmt::format("v{} lane {} is {:#x}, not {:#x}", reg, lane, got[lane], wanted[lane]);
    }
    return fast->wave().sgprs == plain->wave().sgprs ? "" : "the SGPRs differ";
  }

  void expect_same_access() {
    const Access& got = fast->context.access;
    const Access& wanted = plain->context.access;
    EXPECT_TRUE(std::ranges::equal(got.lines(), wanted.lines()));
    EXPECT_EQ(got.bytes, wanted.bytes);
    ASSERT_EQ(got.contiguous, wanted.contiguous);
    if (got.contiguous) {
      EXPECT_EQ(got.address, wanted.address);
    } else {
      ASSERT_EQ(got.lanes, wanted.lanes);
      for_each_lane(got.lanes, [&](u32 lane) {
        EXPECT_EQ(got.lane_addresses[lane], wanted.lane_addresses[lane]);
        EXPECT_EQ(got.piece_bytes, wanted.piece_bytes);
      });
    }
    ASSERT_EQ(got.lds_lanes, wanted.lds_lanes);
    for_each_lane(got.lds_lanes, [&](u32 lane) {
      for (u32 part = 0; part < wanted.lds_parts; ++part) {
        EXPECT_EQ(got.lds_addresses[lane] + got.lds_offsets[part],
                  wanted.lds_addresses[lane] + wanted.lds_offsets[part]);
      }
    });
  }

  void expect_same_run(const isa::Instruction& instruction, bool timed) {
    choose_exec();
    fast->wave().mode = plain->wave().mode = one_in(10) ? below(1024) : isa::kDefaultMode;
    fast->run(instruction, timed);
    plain->run(instruction, timed);
    ASSERT_EQ(register_difference(), "") << isa::print(instruction);
    if (instruction.op->action != isa::Action::Memory) return;
    SCOPED_TRACE(isa::print(instruction));
    ASSERT_EQ(std::memcmp(fast->buffer().data(), plain->buffer().data(), Snippet::kBufferBytes), 0);
    ASSERT_EQ(std::memcmp(fast->group.lds().data(), plain->group.lds().data(), plain->group.lds().size()), 0);
    if (timed) expect_same_access();
  }

  // A handler for a new kind of row fails here until it has random instructions of its own.
  void compare_handler(const isa::OpInfo& row) {
    using enum isa::Format;
    if (row.action == isa::Action::Compute && row.is_vector_alu()) {
      for (u32 trial = 0; trial < lanes * 3 && !HasFailure(); ++trial) expect_same_run(random_arithmetic(row), false);
    } else if (row.action == isa::Action::Memory && (row.format == Ds || row.format == Flat || row.format == Global)) {
      for (u32 trial = 0; trial < 80 && !HasFailure(); ++trial) expect_same_run(random_access(row), trial % 2 == 0);
    } else if (row.action == isa::Action::Matrix) {
      for (u32 trial = 0; lanes == 64 && trial < 24 && !HasFailure(); ++trial)
        expect_same_run(random_product(row), false);
    } else {
      ADD_FAILURE() << "nothing compares the SIMD handler of " << row.name << " with the plain one";
    }
  }

  FloatScope float_scope;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  u32 lanes = 0;
  Handlers no_handlers;
  std::unique_ptr<Rig> fast;
  std::unique_ptr<Rig> plain;
};

INSTANTIATE_TEST_SUITE_P(Targets, Simd, testing::Combine(testing::ValuesIn(kTargets), testing::Values(8, 32, 64)));

TEST_P(Simd, EveryHandlerMatchesThePlainOne) {
  std::map<isa::Action, u32> rows;
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (fast->code.simd->find(row).handler == nullptr) continue;
    ++rows[row.action];
    compare_handler(row);
  }
  EXPECT_GT(rows[isa::Action::Compute], 200);
  EXPECT_GT(rows[isa::Action::Memory], 80);
  EXPECT_GT(rows[isa::Action::Matrix], 40);
}

// These use approximations of their own, which go wrong only near a rounding boundary, so they need many more values.
TEST_P(Simd, TranscendentalsMatchAcrossAllFloats) {
  constexpr u32 kStep = 16411;
  set_pair(isa::kExec, low_bits(lanes));
  for (const char* name : {"v_exp_f32", "v_log_f32", "v_sin_f32", "v_cos_f32"}) {
    const isa::Instruction instruction = {
        .op = isa::opcode_named(name), .dst = Operand::vgpr(2), .src = {Operand::vgpr(0)}};
    for (u64 bits = lanes; bits >> 32 == 0;) {
      for (u32 lane = 0; lane < lanes; ++lane, bits += kStep) set_lane(0, lane, bits);
      fast->run(instruction, false);
      plain->run(instruction, false);
      ASSERT_EQ(register_difference(), "") << name << " before " << bits;
    }
  }
}

// Offers the engine each of Highway's targets in turn, so that a new one cannot go untested.
TEST(SimdTargets, TheEngineUsesOnlyThoseThatAreTested) {
  for (i64 targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    const i64 target = targets & -targets;
    hwy::SetSupportedTargetsForTest(target);
    const bool is_tested = std::ranges::count(kTargets, target) != 0;
    EXPECT_EQ(simd_target(), hwy::TargetName(is_tested ? target : HWY_SCALAR));
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(ScalarTarget, RunsWithoutSimdHandlers) {
  hwy::SetSupportedTargetsForTest(HWY_SCALAR | HWY_EMU128);
  EXPECT_EQ(simd_target(), hwy::TargetName(HWY_SCALAR));
  EXPECT_EQ(Snippet("v_add_u32 v2, v0, v1").run(), for_items(64, [](u32 i) { return 5 * i; }));
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace lanewise::exec
