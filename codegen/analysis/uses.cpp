#include "codegen/analysis/uses.h"

namespace lanewise::codegen::analysis {

Users find_users(const ir::Function& function) {
  Users::Pairs uses;
  uses.reserve(2 * function.value_count());
  for (const BlockId block : function.layout) {
    for (const ValueId user : function[block].instrs) {
      for (const ValueId operand : function[user].operands) uses.emplace_back(operand, user);
    }
  }
  return {function.value_count(), uses};
}

IdVector<ValueId, u32> count_uses(const ir::Function& function) {
  IdVector<ValueId, u32> counts(function.value_count());
  for (const BlockId block : function.layout) {
    for (const ValueId user : function[block].instrs) {
      for (const ValueId operand : function[user].operands) ++counts[operand];
    }
  }
  return counts;
}

}  // namespace lanewise::codegen::analysis
