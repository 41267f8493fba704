// Inline assembly and matrix instructions: the two kinds whose operands are wide tuples, tied to their results.
#include "codegen/isel/selection.h"
#include "codegen/machine/calling_convention.h"
#include "isa/error.h"

namespace lanewise::codegen::isel {
namespace {

using File = isa::Operand::Kind;
using mir::RegClass;

// A wider result may not overlap only a part of its addend, so it accumulates in place.
constexpr u32 kWidestUntiedMatrix = 4;

RegClass class_for(const ir::Assembly::Registers& registers) {
  return registers.file == File::Sgpr ? RegClass::Sgpr : RegClass::Vgpr;
}

// Lanes may differ in a value that the text wants in SGPRs, so it is read here, among the lanes that are active here.
Value in_first_lane(Selection& s, const Value& value) {
  Value result;
  for (u32 i = 0; i < value.dwords(); ++i) {
    const Value dword = value.dword(i);
    result = result.joined(s.emit.has_vgprs(dword) ? Value::of(s.emit.in_own_register(dword.pieces[0], RegClass::Sgpr))
                                                   : dword);
  }
  return result;
}

// Equal values may share a register, but the text may overwrite a tied one before it reads the other.
Value apart_from(Selection& s, const Value& value, std::span<const Value> others, RegClass kind) {
  Value result;
  for (u32 i = 0; i < value.dwords(); ++i) {
    Value dword = value.dword(i);
    const auto has_it = [&](const Value& other) { return std::ranges::count(other.pieces, dword.pieces[0]) != 0; };
    if (!dword.is_undefined() && std::ranges::any_of(others, has_it)) {
      dword = kind == RegClass::Sgpr ? s.emit.salu("s_mov_b32"_op, {dword}) : s.emit.valu("v_mov_b32"_op, {dword});
    }
    result = result.joined(dword);
  }
  return result;
}

mir::Operand in_registers(Selection& s, const Value& value, RegClass kind) {
  if (kind == RegClass::Vgpr) return s.emit.in_vgprs(value);
  if (value != Value::exec()) return s.emit.in_sgprs(value);
  return s.emit.in_sgprs(s.emit.salu("s_mov_b64"_op, {value}));
}

void reserve_named_registers(mir::Function& function, const ir::Assembly& assembly) {
  for (const auto* list : {&assembly.outputs, &assembly.inputs, &assembly.clobbers}) {
    for (const ir::Assembly::Registers& named : *list) {
      if (!named.first || named.file == File::Agpr) continue;
      for (u32 i = 0; i < named.dwords; ++i) function.reserved.emplace(class_for(named), *named.first + i);
    }
  }
}

// One more tied operand, which the text does not know of, carries it across the statement; `rewrite` puts it back.
void keep_stack_pointer(Selection& s, mir::Instr& statement) {
  statement.uses.push_back(s.emit.in_sgprs({{{Piece::Kind::Physical, mir::kStackPointerSgpr}}}));
  statement.defs.insert(statement.defs.begin() + statement.tied, s.emit.define(RegClass::Sgpr, 1));
  ++statement.tied;
}

u32 agprs_named(const ir::Function& function) {
  u32 end = 0;
  for (const ir::Assembly& assembly : function.assembly) {
    for (const auto* list : {&assembly.outputs, &assembly.inputs, &assembly.clobbers}) {
      for (const ir::Assembly::Registers& named : *list) {
        if (named.file == File::Agpr) end = std::max(end, *named.first + named.dwords);
      }
    }
  }
  return end;
}

}  // namespace

Value select_assembly(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const ir::Assembly& assembly = s.function.assembly[instr.imm];
  if (instr.has(ir::ScalarsMayDiffer))
    s.refuse(instr, "assembly whose scalar operands may differ, unless it is expanded,");
  mir::Function& function = s.emit.function();
  reserve_named_registers(function, assembly);

  mir::Instr result{.pseudo = mir::Pseudo::Assembly,
                    .tied = static_cast<u8>(assembly.tied),
                    .imm = static_cast<i32>(instr.imm),
                    .mode_mask = s.emit.stamp.fixed_mode,
                    .mode_value = static_cast<u8>(s.emit.stamp.mode & s.emit.stamp.fixed_mode)};
  std::vector<Value> untied;
  for (u32 i = 0; i < instr.operands.size(); ++i) {
    const RegClass kind = class_for(assembly.inputs[i]);
    Value value = s.value(instr.operands[i]);
    if (kind == RegClass::Sgpr) value = in_first_lane(s, value);
    if (i + assembly.tied < instr.operands.size()) {
      untied.push_back(value);
    } else {
      value = apart_from(s, value, untied, kind);
    }
    result.uses.push_back(in_registers(s, value, kind));
  }
  Value outputs;
  for (const ir::Assembly::Registers& output : assembly.outputs) {
    outputs = outputs.joined(Value::of(result.defs.emplace_back(s.emit.define(class_for(output), output.dwords))));
  }
  if (!function.kernel && function.reserved.contains({RegClass::Sgpr, mir::kStackPointerSgpr}))
    keep_stack_pointer(s, result);
  s.emit.append(std::move(result));
  return outputs;
}

Value select_matrix(Selection& s, ValueId id) {
  const ir::Instr& instr = s.function[id];
  const u32 dwords = instr.type.dwords();
  mir::Instr result{.op = instr.opcode,
                    .tied = instr.opcode->reads_dst || dwords > kWidestUntiedMatrix,
                    .modifiers = {.cbsz = static_cast<u8>(instr.imm / ir::MachineCbsz & 7),
                                  .abid = static_cast<u8>(instr.imm / ir::MachineAbid & 15),
                                  .blgp = static_cast<u8>(instr.imm / ir::MachineBlgp & 7)}};
  for (const ValueId operand : instr.operands) {
    const Value value = s.value(operand);
    const bool is_free_zero = result.tied == 0 && result.uses.size() == 2 &&
                              std::ranges::count(value.pieces, Piece{Piece::Kind::Constant}) == dwords;
    result.uses.push_back(is_free_zero ? mir::constant_dword(0) : s.emit.in_vgprs(value));
  }
  return s.emit.append_with_result(std::move(result), RegClass::Vgpr, dwords);
}

// AGPRs start at a multiple of four. A budget within the VGPRs also keeps spills out of the AGPRs.
void leave_room_for_named_agprs(const ir::Module& module, const ir::Function& source, mir::Function& result) {
  u32 agprs = agprs_named(source);
  if (result.uses_calling_convention) {
    for (const ir::Function& other : module.functions) agprs = std::max(agprs, agprs_named(other));
  }
  if (agprs == 0) return;
  u32& vgprs = result.budget.vgprs;
  if (agprs + 4 > vgprs) {
    bad_input("{} does not fit in {} VGPRs: its inline assembly needs {} AGPRs; raise codegen.max_vgprs", source.name,
              vgprs, agprs);
  }
  vgprs = std::min((vgprs - agprs) / 4 * 4, isa::kAddressableVgprs);
}

}  // namespace lanewise::codegen::isel
