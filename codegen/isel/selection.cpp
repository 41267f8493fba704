#include "codegen/isel/selection.h"

#include "isa/error.h"

namespace lanewise::codegen::isel {

Selection::Selection(const ir::Module& module, const ir::Function& source, const analysis::ControlFlow& flow,
                     const isa::Target& machine, SpecialSet passed_to_callees, mir::Function& result)
    : function(source),
      target(machine),
      placement(source, analysis::Uniformity(source, flow)),
      emit(result),
      inputs(source, passed_to_callees, emit),
      extensions(source.value_count()),
      module_(module),
      users_(analysis::find_users(source)),
      ranges_(source, flow),
      high_half_is_read_(find_high_half_reads(source)),
      values_(source.value_count()) {}

Value Selection::value(ValueId id) const {
  const ir::Instr& instr = function[id];
  if (instr.op == Op::Undef) return Value::undefined(instr.type.is_bool() ? 2 : instr.type.dwords());
  if (instr.op != Op::Const) return values_[id];
  if (instr.type.is_bool()) return Value::all_lanes(instr.imm != 0);
  if (instr.type.dwords() == 2) return Value::constant64(instr.imm);
  // Small negative integers are inline constants only when sign-extended.
  return Value::constant32(instr.type.is_int() ? sign_extend(instr.imm, instr.type.bits()) : instr.imm);
}

void Selection::stamp_like(ValueId id, isa::Origin origin) {
  constexpr u32 kRounding = isa::kModeRoundF32 | isa::kModeRoundF64;
  constexpr u32 kDenormals = isa::kModeDenormF32 | isa::kModeDenormF64;
  const ir::Instr& instr = function[id];
  u32 mode = function.mode;
  u32 fixed = function.dynamic_mode ? 0 : kRounding | kDenormals;
  if (instr.rounding != ir::Rounding::Default) {
    const u32 field = static_cast<u32>(instr.rounding) - static_cast<u32>(ir::Rounding::NearestEven);
    mode = (mode & ~kRounding) | field | field << 2;
    fixed |= kRounding;
  }
  if (instr.has(ir::KeepDenormals)) {
    mode |= kDenormals;
    fixed |= kDenormals;
  }
  emit.stamp = {instr.location, origin, instr.variable, static_cast<u8>(mode), static_cast<u8>(fixed)};
}

bool Selection::fits(ValueId id, u32 bits) const { return ranges_.unsigned_max(id) <= low_bits(bits); }

const ir::Instr* Selection::match_foldable(ValueId id, Op op) const {
  const ir::Instr* instr = match(id, op);
  if (instr == nullptr || users(id).size() != 1) return nullptr;
  return function[users(id)[0]].parent == instr->parent ? instr : nullptr;
}

void Selection::refuse(const ir::Instr& instr, std::string_view what) const {
  const ir::SourceLocation at = instr.location;
  const std::string place = at.line == 0 ? "" : fmt::format("{}:{}: ", module_.files[at.file], at.line);
  bad_input("{}in {}: {} is not supported", place, function.name, what);
}

}  // namespace lanewise::codegen::isel
