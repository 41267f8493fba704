// DPP and SDWA on every opcode that has them: each must equal the plain instruction on operands that were moved or cut
// out beforehand.
#include <gtest/gtest.h>

#include <random>

#include "isa/cross_lane.h"
#include "isa/encode.h"
#include "isa/print.h"
#include "sim/exec/simd/simd.h"
#include "tests/exec/rig.h"

namespace lanewise::exec {
namespace {

using isa::Encoding;
using isa::Operand;
using isa::SdwaSelect;

constexpr u32 kDst = 4;

class LaneSelect : public testing::Test {
 protected:
  u32 below(u32 limit) { return random() % limit; }
  static u32& at(Rig& rig, u32 reg, u32 lane) { return rig.wave().vgprs[reg * 64 + lane]; }

  // Gives both waves the same random state.
  isa::Instruction random_instruction(const isa::OpInfo& row, Encoding encoding) {
    for (u32 word = 0; word < 6 * 64; ++word) selecting.wave().vgprs[word] = plain.wave().vgprs[word] = random();
    selecting.wave().set_sgpr_pair(isa::kVcc, random());
    selecting.wave().set_sgpr_pair(isa::kExec, random() | random());
    plain.wave().sgprs = selecting.wave().sgprs;
    const Operand vcc = Operand::sgpr(isa::kVcc);
    return {.op = &row,
            .encoding = encoding,
            .dst = row.scalar_dst ? vcc : Operand::vgpr(kDst),
            .sdst = row.sdst ? vcc : Operand{},
            .src = {Operand::vgpr(0), row.src[1] ? Operand::vgpr(2) : Operand{}, row.src[2] ? vcc : Operand{}},
            .modifiers = {.neg = static_cast<u8>(below(4) & row.negatable),
                          .abs = static_cast<u8>(below(4) & row.negatable)}};
  }

  void run_both(isa::Instruction instruction) {
    ASSERT_EQ(isa::why_illegal(instruction), "");
    selecting.run(instruction, false);
    instruction.encoding = Encoding::Vop3;
    instruction.modifiers = {.neg = instruction.modifiers.neg, .abs = instruction.modifiers.abs};
    plain.run(instruction, false);
  }

  void expect_same_results(const isa::Instruction& instruction) {
    EXPECT_EQ(std::memcmp(&at(selecting, kDst, 0), &at(plain, kDst, 0), 2 * 64 * 4), 0) << isa::print(instruction);
    EXPECT_EQ(selecting.wave().sgpr_pair(isa::kVcc), plain.wave().sgpr_pair(isa::kVcc)) << isa::print(instruction);
  }

  FloatScope float_scope;
  std::mt19937_64 random{1};  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  Handlers no_handlers;
  Rig selecting{64, simd_handlers()};
  Rig plain{64, no_handlers};
};

TEST_F(LaneSelect, DppMovesTheFirstSourceAndMasksTheResult) {
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    for (u32 trial = 0; row.has(isa::HasDpp) && row.statement != nullptr && trial < 8; ++trial) {
      isa::Instruction instruction = random_instruction(row, Encoding::Dpp);
      isa::Modifiers& modifiers = instruction.modifiers;
      modifiers.row_mask = below(16) | below(16);
      modifiers.bank_mask = below(16) | below(16);
      modifiers.bound_ctrl = trial % 2 == 0;
      do {
        modifiers.dpp_ctrl = 0xF0 + below(0x70);
      } while (isa::why_illegal(instruction).find("DPP") != std::string::npos);

      const u64 exec = plain.wave().exec();
      u64 writing = 0;
      for_each_lane(exec, [&](u32 lane) {
        const auto from = isa::dpp_source_lane(modifiers.dpp_ctrl, lane);
        const bool present = from && (exec >> *from & 1) != 0;
        for (const u32 reg : {0, 1}) at(plain, reg, lane) = present ? at(selecting, reg, *from) : 0;
        const bool enabled = (modifiers.row_mask >> lane / 16 & modifiers.bank_mask >> lane % 16 / 4 & 1) != 0;
        writing |= u64{enabled && (present || modifiers.bound_ctrl)} << lane;
      });
      plain.wave().set_sgpr_pair(isa::kExec, writing);
      run_both(instruction);
      expect_same_results(instruction);
    }
  }
}

u32 field_mask(SdwaSelect select) {
  return std::array<u32, 7>{0xFF, 0xFF00, 0xFF'0000, 0xFF00'0000, 0xFFFF, 0xFFFF'0000, ~0U}[static_cast<u32>(select)];
}

u32 cut_out(u32 word, SdwaSelect select, bool extends) {
  const u32 mask = field_mask(select);
  const u32 field = (word & mask) >> std::countr_zero(mask);
  return extends ? sign_extend(field, std::popcount(mask)) : field;
}

u32 put_back(u32 old, u32 value, const isa::Modifiers& modifiers) {
  const u32 mask = field_mask(modifiers.dst_sel);
  const u32 field = value << std::countr_zero(mask) & mask;
  if (modifiers.dst_unused == isa::UnusedPreserve) return field | (old & ~mask);
  const u32 top = std::bit_floor(mask);
  return modifiers.dst_unused == isa::UnusedSignExtend && (field & top) != 0 ? field | (0U - top) : field;
}

TEST_F(LaneSelect, SdwaCutsOutTheSourcesAndPlacesTheResult) {
  for (const isa::OpInfo& row : isa::all_opcodes()) {
    for (u32 trial = 0; row.has(isa::HasSdwa) && row.statement != nullptr && trial < 8; ++trial) {
      isa::Instruction instruction = random_instruction(row, Encoding::Sdwa);
      isa::Modifiers& modifiers = instruction.modifiers;
      const bool places = !row.scalar_dst && !row.has(isa::SdwaSourceOnly);
      if (places) modifiers.dst_sel = static_cast<SdwaSelect>(below(7)), modifiers.dst_unused = below(3);
      for (u32 slot = 0; slot < 2 && row.src[slot]; ++slot) {
        const bool extends = below(2) == 0 && (row.negatable >> slot & 1) == 0 && !row.has(isa::SdwaSourceOnly);
        modifiers.src_sel[slot] = static_cast<SdwaSelect>(below(7));
        modifiers.sext |= extends << slot;
        for (u32& word : std::span(&at(plain, 2 * slot, 0), 64)) word = cut_out(word, modifiers.src_sel[slot], extends);
      }
      const u64 exec = plain.wave().exec();
      const Words old(&at(plain, kDst, 0), &at(plain, kDst, 64));
      run_both(instruction);
      for_each_lane(places ? exec : 0,
                    [&](u32 lane) { at(plain, kDst, lane) = put_back(old[lane], at(plain, kDst, lane), modifiers); });
      expect_same_results(instruction);
    }
  }
}

}  // namespace
}  // namespace lanewise::exec
