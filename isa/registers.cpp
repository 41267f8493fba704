#include "isa/registers.h"

namespace lanewise::isa {
namespace {

using Kind = Operand::Kind;

void add_operand(RegisterList& list, Operand operand, OperandType type) {
  if (operand.kind == Kind::Sgpr || operand.kind == Kind::Vgpr || operand.kind == Kind::Agpr) {
    list.add({operand.kind, static_cast<u16>(operand.value), static_cast<u16>(type.dwords())});
  } else if (operand.kind == Kind::Special && (operand.value == kVccz || operand.value == kExecz)) {
    list.add({Kind::Sgpr, operand.value == kVccz ? kVcc : kExec, 2, true});
  }
}

void add_implicit(RegisterList& list, u32 uses) {
  if ((uses & UsesVcc) != 0) list.add({Kind::Sgpr, kVcc, 2, true});
  if ((uses & UsesExec) != 0) list.add({Kind::Sgpr, kExec, 2, true});
  if ((uses & UsesM0) != 0) list.add({Kind::Sgpr, kM0, 1, true});
}

bool keeps_some_of_dst(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (instruction.op->reads_dst || instruction.encoding == Encoding::Dpp) return true;
  if (instruction.encoding == Encoding::Sdwa) {
    return modifiers.dst_unused == UnusedPreserve && modifiers.dst_sel != SdwaSelect::Dword;
  }
  return instruction.op->format == Format::Vop3 && (modifiers.op_sel & 8) != 0;
}

}  // namespace

OperandType source_type(const Instruction& instruction, u32 slot) {
  OperandType type = instruction.op->src[slot];
  if (slot != 0) return type;
  const Format format = instruction.op->format;
  if (format == Format::Global && instruction.src[2].kind != Kind::None) type.bits = 32;
  if (instruction.op->is_buffer() && instruction.modifiers.offen && instruction.modifiers.idxen) type.bits = 64;
  return type;
}

RegisterList registers_read(const Instruction& instruction) {
  RegisterList list;
  for (u32 slot = 0; slot < instruction.src.size(); ++slot) {
    add_operand(list, instruction.src[slot], source_type(instruction, slot));
  }
  if (keeps_some_of_dst(instruction)) add_operand(list, instruction.dst, instruction.op->dst);
  add_implicit(list, instruction.op->implicit_reads | (instruction.modifiers.lds ? UsesM0 : 0));
  return list;
}

RegisterList registers_written(const Instruction& instruction) {
  const OpInfo& op = *instruction.op;
  RegisterList list;
  add_operand(list, instruction.dst, op.dst);
  add_operand(list, instruction.sdst, op.sdst);
  if (op.action == Action::Swap) add_operand(list, instruction.src[0], op.src[0]);
  add_implicit(list, op.implicit_writes);
  return list;
}

}  // namespace lanewise::isa
