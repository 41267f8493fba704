// The allocator moves and spills a dword at a time. This joins neighbours whose registers are adjacent too.
#include "codegen/late/passes.h"
#include "isa/constants.h"
#include "isa/encode.h"

namespace lanewise::codegen::late {
namespace {

using isa::Operand;
using isa::operator""_op;

bool is_register(Operand operand) { return operand.kind == Operand::Kind::Sgpr || operand.kind == Operand::Kind::Vgpr; }

bool follows(Operand high, Operand low, u32 distance = 1) {
  return is_register(low) && low.value % 2 == 0 && high == Operand{low.kind, low.value + distance};
}

std::optional<Operand> joined_source(Operand low, Operand high, isa::OperandType wide) {
  if (is_register(low) || is_register(high)) return follows(high, low) ? std::optional(low) : std::nullopt;
  constexpr isa::OperandType kDword{.kind = isa::OperandType::Kind::Int, .bits = 32};
  return isa::inline_constant(isa::constant_value(low, kDword) | isa::constant_value(high, kDword) << 32, wide);
}

// Neither half can read what the other writes: a pair of sources is aligned as the pair of results is.
std::optional<isa::Instruction> joined_moves(isa::Instruction low, const isa::Instruction& high) {
  const bool is_move = low.op == "s_mov_b32"_op || low.op == "v_mov_b32"_op;
  const auto is_plain = [](const isa::Instruction& move) {
    return move.encoding == isa::Encoding::Native && move.src[0].kind != Operand::Kind::Special;
  };
  if (!is_move || low.op != high.op || !is_plain(low) || !is_plain(high) || !follows(high.dst, low.dst))
    return std::nullopt;
  low.op = low.op == "s_mov_b32"_op ? "s_mov_b64"_op : "v_mov_b64"_op;
  const std::optional<Operand> source = joined_source(low.src[0], high.src[0], low.op->src[0]);
  if (!source) return std::nullopt;
  low.src[0] = *source;
  return low;
}

std::optional<isa::Instruction> joined_spills(isa::Instruction low, const isa::Instruction& high) {
  static const std::array kLoads = {"scratch_load_dword"_op, "scratch_load_dwordx2"_op, "scratch_load_dwordx3"_op,
                                    "scratch_load_dwordx4"_op};
  static const std::array kStores = {"scratch_store_dword"_op, "scratch_store_dwordx2"_op, "scratch_store_dwordx3"_op,
                                     "scratch_store_dwordx4"_op};
  const bool is_load = high.op == kLoads[0];
  const auto& widths = is_load ? kLoads : kStores;
  const u32 dwords = std::ranges::find(widths, low.op) - widths.begin() + 1;
  if (high.op != widths[0] || dwords >= widths.size() || low.src[0] != Operand() || high.src[0] != Operand())
    return std::nullopt;
  const bool is_adjacent = is_load ? follows(high.dst, low.dst, dwords) : follows(high.src[1], low.src[1], dwords);
  if (!is_adjacent || low.src[2] != high.src[2] || high.imm != low.imm + static_cast<i32>(4 * dwords))
    return std::nullopt;
  low.op = widths[dwords];
  return low.modifiers == high.modifiers ? std::optional(low) : std::nullopt;
}

std::optional<isa::Instruction> joined(const isa::Instruction& first, isa::Instruction second) {
  if (first.op->format == isa::Format::Scratch) return joined_spills(first, second);
  if (second.src[0] == first.dst) second.src[0] = first.src[0];  // A constant is made once, and then copied.
  const std::optional<isa::Instruction> move =
      first.dst.value % 2 == 0 ? joined_moves(first, second) : joined_moves(second, first);
  return move && isa::why_illegal(*move).empty() ? move : std::nullopt;
}

}  // namespace

u32 widen_moves(Function& function) {
  u32 removed = 0;
  for (Block& block : function.blocks) {
    size_t kept = 0;
    for (const Instr& instr : block.instrs) {
      const bool may_join = kept > 0 && !instr.is_verbatim && !block.instrs[kept - 1].is_verbatim;
      const std::optional<isa::Instruction> both =
          may_join ? joined(block.instrs[kept - 1].machine, instr.machine) : std::nullopt;
      if (both) {
        block.instrs[kept - 1].machine = *both;
      } else {
        block.instrs[kept++] = instr;
      }
    }
    removed += block.instrs.size() - kept;
    block.instrs.resize(kept);
  }
  return removed;
}

}  // namespace lanewise::codegen::late
