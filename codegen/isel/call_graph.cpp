#include "codegen/isel/call_graph.h"

#include <algorithm>

namespace lanewise::codegen::isel {
namespace {

std::vector<const ir::Instr*> callees(const ir::Function& function) {
  std::vector<const ir::Instr*> found;
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function[block].instrs) {
      if (function[id].op == ir::Op::Call) found.push_back(&function[function[id].operands[0]]);
    }
  }
  return found;
}

}  // namespace

bool makes_calls(const ir::Function& function) { return !callees(function).empty(); }

bool may_recurse(const ir::Module& module) {
  std::vector<bool> is_bounded(module.functions.size());
  const auto calls_bounded = [&](const ir::Instr* callee) {
    return callee->op == ir::Op::FunctionAddress && is_bounded[callee->imm];
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t i = 0; i < module.functions.size(); ++i) {
      const ir::Function& function = module.functions[i];
      if (is_bounded[i] || !(function.kernel || std::ranges::all_of(callees(function), calls_bounded))) continue;
      is_bounded[i] = changed = true;
    }
  }
  return std::ranges::count(is_bounded, false) > 0;
}

}  // namespace lanewise::codegen::isel
