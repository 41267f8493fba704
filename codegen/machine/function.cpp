#include "codegen/machine/function.h"

#include <algorithm>
#include <ranges>

#include "isa/constants.h"

namespace lanewise::codegen::mir {

Reg Operand::any_reg() const {
  return *std::ranges::find_if(regs, [](Reg reg) { return static_cast<bool>(reg); });
}

bool Instr::writes_exec() const {
  if (op == nullptr) return false;
  return (op->implicit_writes & isa::UsesExec) != 0 ||
         (!defs.empty() && defs[0].fixed == isa::Operand::sgpr(isa::kExec));
}

std::optional<isa::Operand> Instr::copied_constant() const {
  if (pseudo != Pseudo::Copy) return std::nullopt;
  const isa::Operand source = uses[0].fixed;
  const bool is_constant = source.kind == isa::Operand::Kind::Inline || source.kind == isa::Operand::Kind::Literal;
  return is_constant ? std::optional(source) : std::nullopt;
}

bool Instr::has_side_effects() const {
  using isa::Action;
  if (op == nullptr) return pseudo != Pseudo::Copy && pseudo != Pseudo::Undefined && pseudo != Pseudo::AddressOf;
  switch (op->action) {
    case Action::Compute: return writes_exec();
    case Action::Memory: return !is_load() || memory.is_volatile || memory.ordering != ir::Ordering::NotAtomic;
    case Action::Matrix:
    case Action::GetReg:
    case Action::ReadFirstLane:
    case Action::ReadLane:
    case Action::WriteLane:
    case Action::Permute:
    case Action::BPermute:
    case Action::Swizzle: return false;
    default: return true;
  }
}

Instr make_copy(Reg to, Operand from, isa::Origin origin, ir::SourceLocation location) {
  return {.pseudo = Pseudo::Copy,
          .defs = {Operand::of(to)},
          .uses = {std::move(from)},
          .location = location,
          .origin = origin};
}

Operand constant_dword(u32 bits) {
  return {.fixed = *isa::constant_operand(bits, {.kind = isa::OperandType::Kind::Int, .bits = 32})};
}

u32 Edges::index_of_pred(BlockId pred) const { return std::ranges::find(preds, pred) - preds.begin(); }

void insert(Block& block, Insertions& insertions) {
  size_t from = block.instrs.size();
  block.instrs.resize(from + insertions.size());
  auto to = block.instrs.end();
  for (auto& [index, instr] : std::views::reverse(insertions)) {
    to = std::move_backward(block.instrs.begin() + index, block.instrs.begin() + from, to);
    *--to = std::move(instr);
    from = index;
  }
}

f32 Block::frequency() const {
  const auto trips = static_cast<f32>(u64{1} << 3 * std::min(loop_depth, 12U));
  return is_cold ? trips / 4 : trips;
}

}  // namespace lanewise::codegen::mir
