// Every SIMD handler against the plain one, which runs the scalar statement, on each target that the host has.
#include "sim/exec/simd/simd.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <random>

#include "isa/constants.h"
#include "isa/print.h"
#include "isa/registers.h"
#include "sim/exec/context.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using isa::Operand;
using Kind = isa::OperandType::Kind;

constexpr u32 kRegisters = 12;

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

// One wave, and memory for it, that runs single instructions.
struct Rig {
  Rig(u32 wave_size, const Handlers& handlers)
      : snippet("", {.wave_size = wave_size}), launch(snippet.program(), snippet.request()), context(launch, {}) {
    group.start(launch, 0);
    code = {.layout = snippet.program().code().layout, .simd = &handlers};
  }

  Wave& wave() { return group.waves()[0]; }
  std::span<u8> buffer() { return snippet.memory().view(snippet.input_address(), Snippet::kBufferBytes); }

  void run(const isa::Instruction& instruction, bool timed) {
    context.stores = timed ? &stores : nullptr;
    const Op op = make_op(instruction, 0, code);
    op.handler(op, wave(), context);
    StoreBuffer::commit(std::array{&stores}, snippet.memory());
  }

  Snippet snippet;
  Launch launch;
  Context context;
  WorkGroup group;
  StoreBuffer stores;
  Code code;
};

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
    if (row.packing != isa::Packing::None) {
      modifiers.op_sel = below(row.src[2] ? 8 : 4);
      modifiers.op_sel_hi = below(row.src[2] ? 8 : 4);
    } else if (row.has(isa::HasSdwa) && one_in(2)) {
      instruction.encoding = isa::Encoding::Sdwa;
      modifiers.src_sel = {static_cast<isa::SdwaSelect>(below(7)), static_cast<isa::SdwaSelect>(below(7))};
      modifiers.sext = below(4) & ~row.negatable;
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
    fast->wave().mode = plain->wave().mode = one_in(10) ? below(1024) : isa::kDefaultMode;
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
    for (u32 lane = 0; lane < lanes; ++lane) set_lane(4, lane, random()), set_lane(6, lane, random());
    return instruction;
  }

  // Empty if the two waves agree.
  std::string register_difference() {
    const u32 stride = fast->wave().stride;
    for (u32 reg = 0; reg < kRegisters; ++reg) {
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
    ASSERT_EQ(got.lds_lanes, wanted.lds_lanes);
    for_each_lane(got.lds_lanes, [&](u32 lane) {
      for (u32 part = 0; part < wanted.lds_parts; ++part) {
        EXPECT_EQ(got.lds_addresses[lane] + got.lds_offsets[part],
                  wanted.lds_addresses[lane] + wanted.lds_offsets[part]);
      }
    });
  }

  bool has_handler(const isa::OpInfo& row) const { return fast->code.simd->find(row).handler != nullptr; }

  FloatScope float_scope;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  u32 lanes = 0;
  Handlers no_handlers;
  std::unique_ptr<Rig> fast;
  std::unique_ptr<Rig> plain;
};

INSTANTIATE_TEST_SUITE_P(Targets, Simd,
                         testing::Combine(testing::Values(HWY_AVX2, HWY_AVX3), testing::Values(8, 32, 64)));

TEST_P(Simd, ArithmeticMatchesTheScalarStatement) {
  u32 rows = 0;
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (!row.is_vector_alu() || !has_handler(row)) continue;
    ++rows;
    for (u32 trial = 0; trial < lanes * 3; ++trial) {
      const isa::Instruction instruction = random_arithmetic(row);
      choose_exec();
      fast->run(instruction, false);
      plain->run(instruction, false);
      ASSERT_EQ(register_difference(), "") << isa::print(instruction);
    }
  }
  EXPECT_GT(rows, 200);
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

TEST_P(Simd, AccessesMatchThePlainHandlers) {
  u32 rows = 0;
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    if (row.action != isa::Action::Memory || !has_handler(row)) continue;
    ++rows;
    for (u32 trial = 0; trial < 80; ++trial) {
      const isa::Instruction instruction = random_access(row);
      const bool timed = trial % 2 == 0;
      choose_exec();
      fast->run(instruction, timed);
      plain->run(instruction, timed);
      SCOPED_TRACE(isa::print(instruction));
      ASSERT_EQ(register_difference(), "");
      ASSERT_EQ(std::memcmp(fast->buffer().data(), plain->buffer().data(), Snippet::kBufferBytes), 0);
      ASSERT_EQ(std::memcmp(fast->group.lds().data(), plain->group.lds().data(), plain->group.lds().size()), 0);
      if (timed) expect_same_access();
    }
  }
  EXPECT_GT(rows, 80);
}

TEST(ScalarTarget, RunsWithoutSimdHandlers) {
  hwy::SetSupportedTargetsForTest(HWY_SCALAR | HWY_EMU128);
  EXPECT_EQ(simd_target(), hwy::TargetName(HWY_SCALAR));
  EXPECT_EQ(Snippet("v_add_u32 v2, v0, v1").run(), for_items(64, [](u32 i) { return 5 * i; }));
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace lanewise::exec
