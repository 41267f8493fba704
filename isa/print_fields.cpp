#include "isa/print_fields.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <string_view>

#include "isa/constants.h"
#include "isa/cross_lane.h"
#include "isa/mode.h"

namespace lanewise::isa {
namespace {

std::string quad_selectors(u32 bits) {
  return fmt::format("{},{},{},{}", bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
}

std::string hwreg_name(u32 id) {
  static constexpr std::array<std::string_view, 7> kFrom1 = {"MODE",      "STATUS",    "TRAPSTS", "HW_ID",
                                                             "GPR_ALLOC", "LDS_ALLOC", "IB_STS"};
  static constexpr std::array<std::string_view, 10> kFrom15 = {"SH_MEM_BASES",
                                                               "TBA_LO",
                                                               "TBA_HI",
                                                               "TMA_LO",
                                                               "TMA_HI",
                                                               "XCC_ID",
                                                               "SQ_PERF_SNAPSHOT_DATA",
                                                               "SQ_PERF_SNAPSHOT_DATA1",
                                                               "SQ_PERF_SNAPSHOT_PC_LO",
                                                               "SQ_PERF_SNAPSHOT_PC_HI"};
  if (id - 1 < kFrom1.size()) return fmt::format("HW_REG_{}", kFrom1[id - 1]);
  if (id - 15 < kFrom15.size()) return fmt::format("HW_REG_{}", kFrom15[id - 15]);
  return std::to_string(id);
}

}  // namespace

std::string waitcnt_text(u32 imm) {
  const Waitcnt counts = unpack_waitcnt(imm);
  if (pack_waitcnt(counts) != imm) return fmt::format("{:#x}", imm);
  const bool all = counts == Waitcnt{};
  std::string text;
  if (all || counts.vm != Waitcnt::kMaxVm) text += fmt::format(" vmcnt({})", counts.vm);
  if (all || counts.exp != Waitcnt::kMaxExp) text += fmt::format(" expcnt({})", counts.exp);
  if (all || counts.lgkm != Waitcnt::kMaxLgkm) text += fmt::format(" lgkmcnt({})", counts.lgkm);
  return text.substr(1);
}

std::string hwreg_text(u32 imm) {
  const HwRegField field = unpack_hwreg(imm);
  if (field.offset == 0 && field.size == 32) return fmt::format("hwreg({})", hwreg_name(field.id));
  return fmt::format("hwreg({}, {}, {})", hwreg_name(field.id), field.offset, field.size);
}

// Only graphics messages have operands, and those stay numbers.
std::string message_text(u32 imm) {
  static constexpr std::array<std::string_view, 16> kNames = {"",
                                                              "INTERRUPT",
                                                              "",
                                                              "GS_DONE, GS_OP_NOP",
                                                              "SAVEWAVE",
                                                              "STALL_WAVE_GEN",
                                                              "HALT_WAVES",
                                                              "ORDERED_PS_DONE",
                                                              "EARLY_PRIM_DEALLOC",
                                                              "GS_ALLOC_REQ",
                                                              "GET_DOORBELL"};
  if (imm >= kNames.size()) return std::to_string(imm);
  return kNames[imm].empty() ? fmt::format("sendmsg({}, 0, 0)", imm) : fmt::format("sendmsg(MSG_{})", kNames[imm]);
}

std::string gpr_index_mode_text(u32 imm) {
  static constexpr std::array<std::string_view, 4> kNames = {"SRC0", "SRC1", "SRC2", "DST"};
  std::string names;
  for (u32 bit = 0; bit < kNames.size(); ++bit) {
    if ((imm >> bit & 1) != 0) names += fmt::format("{}{}", names.empty() ? "" : ",", kNames[bit]);
  }
  return fmt::format("gpr_idx({})", names);
}

std::string swizzle_text(u32 offset) {
  if (offset >> 8 == 0x80) return fmt::format("swizzle(QUAD_PERM,{})", quad_selectors(offset));
  const u32 keep = offset & 31;
  const u32 set = offset >> 5 & 31;
  const u32 flip = offset >> 10;
  // The named forms cannot spell every pattern of bits.
  if (offset >= 0x8000 || (set & keep) != 0 || (flip & ~keep) != 0) return std::to_string(offset);
  if (keep == 31 && std::has_single_bit(flip)) return fmt::format("swizzle(SWAP,{})", flip);
  if (keep == 31 && flip != 0 && std::has_single_bit(flip + 1)) return fmt::format("swizzle(REVERSE,{})", flip + 1);
  const u32 group = 32 - keep;
  if (flip == 0 && group > 1 && std::has_single_bit(group)) return fmt::format("swizzle(BROADCAST,{},{})", group, set);
  std::string pattern;
  for (u32 bit = 16; bit != 0; bit >>= 1) {
    pattern += (keep & bit) != 0 ? "pi"[(flip & bit) != 0] : "01"[(set & bit) != 0];
  }
  return fmt::format("swizzle(BITMASK_PERM,\"{}\")", pattern);
}

std::string dpp_control_text(u32 control) {
  if (!is_valid_dpp_control(control)) return fmt::format("dpp_ctrl:{:#x}", control);
  if (control < DppRowShiftLeft) return fmt::format("quad_perm:[{}]", quad_selectors(control));
  if (control < DppWaveShiftLeft)
    return fmt::format("row_{}:{}", std::array{"shl", "shr", "ror"}[control >> 4 & 3], control & 15);
  if (control < DppRowMirror) return fmt::format("wave_{}:1", std::array{"shl", "rol", "shr", "ror"}[control >> 2 & 3]);
  if (control >= DppRowNewBroadcast) return fmt::format("row_newbcast:{}", control & 15);
  return std::array{"row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"}[control & 3];
}

}  // namespace lanewise::isa
