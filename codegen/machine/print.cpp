// Machine IR as text. %s7 and %v7 are registers, %ss7 and %vs7 spill slots; an assigned one is followed by its place.
#include "isa/print.h"

#include "codegen/machine/passes.h"
#include "codegen/machine/pressure_classes.h"
#include "isa/constants.h"
#include "isa/error.h"

namespace lanewise::codegen::mir {
namespace {

std::string reg_text(const Function& function, Reg reg) {
  constexpr std::array<std::string_view, 4> kPrefixes = {"s", "v", "ss", "vs"};
  if (!reg) return "undef";
  const RegInfo& info = function.regs[reg];
  const std::string name = fmt::format("%{}{}", kPrefixes[static_cast<size_t>(info.kind)], reg.index);
  return info.physical == RegInfo::kUnassigned ? name : fmt::format("{}:{}", name, info.physical);
}

std::string fixed_text(isa::Operand fixed) {
  switch (fixed.kind) {
    case isa::Operand::Kind::None: return "off";
    case isa::Operand::Kind::Literal: return fmt::format("{:#x}", fixed.value);
    case isa::Operand::Kind::Inline: {
      const u64 bits = isa::constant_value(fixed, {.kind = isa::OperandType::Kind::Int, .bits = 32});
      const i64 value = sign_extend(bits, 32);
      return value >= -16 && value <= 64 ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
    }
    default: return isa::register_name(fixed, fixed == isa::Operand::sgpr(isa::kExec) ? 2 : 1);
  }
}

template <class Items, class Text>
std::string listed(const Items& items, Text text, std::string_view separator = ", ") {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : std::string(separator)) + text(item);
  return result;
}

std::string operand_text(const Function& function, const Operand& operand) {
  if (!operand.is_virtual()) return fixed_text(operand.fixed);
  std::string text = listed(operand.regs, [&](Reg reg) { return reg_text(function, reg); }, " ");
  if (operand.regs.size() > 1) text = "[" + text + "]";
  return operand.is_pinned() ? text + "@" + fixed_text(operand.fixed) : text;
}

std::string blocks_text(std::span<const BlockId> blocks) {
  return listed(blocks, [](BlockId block) { return fmt::format("b{}", block.index); }, " ");
}

std::string peak_text(const ClassPressures& peak) {
  constexpr std::string_view kNames[] = {"SGPRs", "VGPRs", "scalar slots", "AGPRs or scratch"};
  std::string text;
  for (size_t kind = 0; kind < peak.size(); ++kind) {
    if (peak[kind].dwords > 0) text += fmt::format("; {} {}", kNames[kind], peak[kind].dwords);
    if (peak[kind].in_tuples > 0) text += fmt::format(", {} in tuples", peak[kind].in_tuples);
  }
  return text;
}

}  // namespace

std::string print(const Function& function, const Instr& instr) {
  constexpr std::string_view kPseudos[] = {"",       "copy",       "undefined",    "entry", "call", "assembly",
                                           "return", "address_of", "order_memory", "keep",  "park", "unpark"};
  const auto operands = [&](std::span<const Operand> list) {
    return listed(list, [&](const Operand& operand) { return operand_text(function, operand); });
  };
  std::string text = instr.defs.empty() ? "" : operands(instr.defs) + " = ";
  text += instr.op != nullptr ? instr.op->name : kPseudos[static_cast<size_t>(instr.pseudo)];
  if (!instr.uses.empty()) text += " " + operands(instr.uses);
  if (instr.imm != 0) text += fmt::format(" imm:{}", instr.imm);
  if (instr.modifiers.neg != 0) text += fmt::format(" neg:{}", instr.modifiers.neg);
  if (instr.modifiers.abs != 0) text += fmt::format(" abs:{}", instr.modifiers.abs);
  if (instr.mode_value != (function.mode & instr.mode_mask))
    text += fmt::format(" mode:{:#x}/{:#x}", instr.mode_value, instr.mode_mask);
  return text;
}

std::string print(const Function& function) {
  const IdVector<BlockId, ClassPressures> peaks = peak_pressure_by_class(function);
  std::string text = fmt::format("machine @{} {{\n", function.name);
  for (const BlockId id : function.block_ids()) {
    const Block& block = function.blocks[id];
    text += fmt::format("b{}:  ; wave [{}] -> [{}], lane [{}] -> [{}]{}\n", id.index, blocks_text(block.wave.preds),
                        blocks_text(block.wave.succs), blocks_text(block.lane.preds), blocks_text(block.lane.succs),
                        peak_text(peaks[id]));
    for (const Phi& phi : block.phis) {
      text += fmt::format("  {} = phi {}\n", reg_text(function, phi.result),
                          listed(phi.sources, [&](Reg reg) { return reg_text(function, reg); }));
    }
    for (const Instr& instr : block.instrs) text += "  " + print(function, instr) + "\n";
  }
  return text + "}\n";
}

}  // namespace lanewise::codegen::mir
