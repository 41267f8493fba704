#include "codegen/isel/placement.h"

#include <algorithm>

#include "codegen/analysis/uses.h"

namespace lanewise::codegen::isel {

using ir::Op;

bool is_scalar_cacheable(const ir::Instr& load) {
  const ir::MemoryAccess& access = load.memory;
  if (access.space == ir::AddressSpace::Constant) return access.align >= 4;
  return access.space == ir::AddressSpace::Global && access.invariant && access.align >= 4 && !access.is_volatile &&
         access.ordering == ir::Ordering::NotAtomic;
}

Placement::Placement(const ir::Function& function, const analysis::Uniformity& uniformity)
    : function_(function), varying_(function.value_count()) {
  std::vector<ir::ValueId> pending;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function[block].instrs) varying_[id] = uniformity.is_divergent(id);
  }
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId phi : function.phis(block)) pending.push_back(phi);
  }
  const analysis::Users users = analysis::find_users(function);
  while (!pending.empty()) {
    const ir::ValueId id = pending.back();
    pending.pop_back();
    if (varying_[id] || !varies(id)) continue;
    varying_[id] = true;
    pending.insert(pending.end(), users[id].begin(), users[id].end());
  }
}

bool Placement::varies(ir::ValueId value) const {
  const ir::Instr& instr = function_[value];
  if (instr.op == Op::Ballot || instr.op == Op::ReadFirstLane || instr.op == Op::ReadLane) return false;
  if (instr.op == Op::Assembly) return !instr.has(ir::Uniform);
  if (!std::ranges::all_of(instr.operands, [&](ir::ValueId operand) { return is_uniform(operand); })) return true;
  if (instr.op != Op::Phi || (!instr.type.is_bool() && is_scalar_phi(value))) return false;
  return std::ranges::any_of(instr.operands, [&](ir::ValueId operand) { return function_[operand].op == Op::Undef; });
}

bool Placement::starts_in_sgprs(ir::ValueId value) const {
  const ir::Instr& instr = function_[value];
  switch (instr.op) {
    case Op::Const:
    case Op::Undef: return true;
    case Op::Load: return is_scalar_cacheable(instr);
    case Op::Bitcast:
    case Op::Extract: return starts_in_sgprs(instr.operands[0]);
    default: return instr.type.is_int();
  }
}

bool Placement::is_scalar_phi(ir::ValueId phi) const {
  const ir::Instr& instr = function_[phi];
  if (instr.type.is_bool()) return true;
  return is_uniform(phi) && (instr.type.is_int() ||
                             std::ranges::all_of(instr.operands, [&](ir::ValueId id) { return starts_in_sgprs(id); }));
}

}  // namespace lanewise::codegen::isel
