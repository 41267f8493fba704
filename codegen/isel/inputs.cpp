#include "codegen/isel/inputs.h"

#include "codegen/isel/call_graph.h"
#include "codegen/machine/calling_convention.h"

namespace lanewise::codegen::isel {
namespace {

using ir::Special;
using isa::operator""_op;

struct ScalarInput {
  Special which;
  u32 dwords;
};

// In the order that the hardware packs them, which has no implicit argument pointer.
constexpr std::array<ScalarInput, 8> kScalarInputs = {{{Special::DispatchPointer, 2},
                                                       {Special::QueuePointer, 2},
                                                       {Special::KernargPointer, 2},
                                                       {Special::DispatchId, 2},
                                                       {Special::ImplicitArgPointer, 2},
                                                       {Special::GroupIdX, 1},
                                                       {Special::GroupIdY, 1},
                                                       {Special::GroupIdZ, 1}}};
constexpr u32 kItemIdBits = 10;

bool has(SpecialSet set, Special which) { return set[static_cast<size_t>(which)]; }

u32 item_dimensions(SpecialSet set) {
  return has(set, Special::ItemIdZ) ? 3 : has(set, Special::ItemIdY) ? 2 : has(set, Special::ItemIdX) ? 1 : 0;
}

SpecialSet specials_read(const ir::Function& function) {
  SpecialSet set;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function[block].instrs) {
      if (function[id].op == ir::Op::Special) set.set(function[id].imm);
    }
  }
  return set;
}

}  // namespace

SpecialSet specials_read_by_callees(const ir::Module& module) {
  SpecialSet set;
  for (const ir::Function& function : module.functions) {
    if (!function.kernel) set |= specials_read(function);
  }
  return set;
}

Inputs::Inputs(const ir::Function& function, SpecialSet passed_to_callees, Emitter& emit)
    : emit_(emit), passed_(passed_to_callees) {
  mir::Instr entry{.pseudo = mir::Pseudo::Entry};
  function.kernel ? receive_launch(function, entry) : receive_call(function, entry);
  emit_.append(std::move(entry));
}

Value Inputs::receive(mir::Instr& instr, isa::Operand first, u32 dwords) {
  const bool is_scalar = first.kind == isa::Operand::Kind::Sgpr;
  mir::Operand& operand =
      instr.defs.emplace_back(emit_.define(is_scalar ? mir::RegClass::Sgpr : mir::RegClass::Vgpr, dwords));
  operand.fixed = first;
  return Value::of(operand);
}

// The elements of a vector go one by one, since the convention does not align them.
void Inputs::send(mir::Instr& instr, isa::Operand first, const Value& value) {
  for (u32 i = 0; i < value.dwords(); ++i, ++first.value) {
    if (value.dword(i).is_undefined()) continue;
    const bool is_scalar = first.kind == isa::Operand::Kind::Sgpr;
    instr.uses.push_back(is_scalar ? emit_.in_sgprs(value.dword(i)) : emit_.in_vgprs(value.dword(i)));
    instr.uses.back().fixed = first;
  }
}

void Inputs::receive_launch(const ir::Function& function, mir::Instr& entry) {
  SpecialSet needed = specials_read(function);
  if (makes_calls(function)) needed |= passed_;
  if (has(needed, Special::ImplicitArgPointer)) needed.set(static_cast<size_t>(Special::KernargPointer));
  implicit_arg_offset_ = function.kernel->implicit_arg_offset;

  u32 next = 0;
  for (const auto [which, dwords] : kScalarInputs) {
    if (!has(needed, which) || which == Special::ImplicitArgPointer) continue;
    scalars_[which] = receive(entry, isa::Operand::sgpr(next), dwords);
    next += dwords;
  }
  item_dimensions_ = std::max(item_dimensions(needed), 1U);
  item_ids_ = receive(entry, isa::Operand::vgpr(0), 1);

  emit_.function().kernel->initial = {
      .dispatch_pointer = has(needed, Special::DispatchPointer),
      .queue_pointer = has(needed, Special::QueuePointer),
      .kernarg_pointer = has(needed, Special::KernargPointer),
      .dispatch_id = has(needed, Special::DispatchId),
      .group_id = {has(needed, Special::GroupIdX), has(needed, Special::GroupIdY), has(needed, Special::GroupIdZ)},
      .item_id_dimensions = item_dimensions_};
}

void Inputs::receive_call(const ir::Function& function, mir::Instr& entry) {
  return_address_ = receive(entry, isa::Operand::sgpr(mir::kReturnAddressSgpr), 2);
  u32 next = mir::kFirstInputSgpr;
  for (const auto [which, dwords] : kScalarInputs) {
    if (!has(passed_, which)) continue;
    scalars_[which] = receive(entry, isa::Operand::sgpr(next), dwords);
    next += dwords;
  }
  next = mir::kFirstArgumentVgpr;
  for (const ir::Type type : function.params) {
    Value& parameter = parameters_.emplace_back();
    for (u32 i = 0; i < type.dwords(); ++i) parameter = parameter.joined(receive(entry, isa::Operand::vgpr(next++), 1));
  }
  if (item_dimensions(passed_) > 0) item_ids_ = receive(entry, isa::Operand::vgpr(next), 1);
}

Value Inputs::item_id(u32 dimension) {
  if (item_dimensions_ == 1) return item_ids_;
  if (dimension == 0) return emit_.valu("v_and_b32"_op, {Value::constant32(low_bits(kItemIdBits)), item_ids_});
  return emit_.valu("v_bfe_u32"_op,
                    {item_ids_, Value::constant32(dimension * kItemIdBits), Value::constant32(kItemIdBits)});
}

Value Inputs::special(Special which) {
  if (which <= Special::ItemIdZ) return item_id(static_cast<u32>(which));
  if (which != Special::ImplicitArgPointer || !implicit_arg_offset_) return scalars_.at(which);
  const Value& kernarg = scalars_.at(Special::KernargPointer);
  const Value low = emit_.salu("s_add_u32"_op, {kernarg.low(), Value::constant32(*implicit_arg_offset_)});
  return low.joined(emit_.salu("s_addc_u32"_op, {kernarg.high(), Value::constant32(0)}));
}

Value Inputs::call(const Value& callee, std::span<const Value> arguments, u32 result_dwords) {
  mir::Instr instr{.pseudo = mir::Pseudo::Call};
  send(instr, isa::Operand::sgpr(mir::kReturnAddressSgpr), callee);
  u32 next = mir::kFirstInputSgpr;
  for (const auto [which, dwords] : kScalarInputs) {
    if (!has(passed_, which)) continue;
    send(instr, isa::Operand::sgpr(next), special(which));
    next += dwords;
  }
  next = mir::kFirstArgumentVgpr;
  for (const Value& argument : arguments) {
    send(instr, isa::Operand::vgpr(next), argument);
    next += argument.dwords();
  }
  if (item_dimensions(passed_) > 0) send(instr, isa::Operand::vgpr(next), item_ids_);

  Value result;
  for (u32 i = 0; i < result_dwords; ++i) {
    result = result.joined(receive(instr, isa::Operand::vgpr(mir::kFirstArgumentVgpr + i), 1));
  }
  emit_.append(std::move(instr));
  return result;
}

void Inputs::leave(const Value& result) {
  if (emit_.function().kernel) {
    emit_.append({.op = "s_endpgm"_op});
    return;
  }
  mir::Instr instr{.pseudo = mir::Pseudo::Return};
  send(instr, isa::Operand::sgpr(mir::kReturnAddressSgpr), return_address_);
  send(instr, isa::Operand::vgpr(mir::kFirstArgumentVgpr), result);
  emit_.append(std::move(instr));
}

}  // namespace lanewise::codegen::isel
