// Searches backwards, putting a tentative phi at each join, and then drops those that prove needless.
#include "codegen/transform/ssa_updater.h"

#include <algorithm>

namespace lanewise::codegen::transform {

ValueId SsaUpdater::at_start(BlockId block) {
  const ValueId value = find_start(block);
  // The list grows as the search goes on.
  for (size_t i = 0; i < tentative_.size(); ++i) {
    Instr& phi = function_[tentative_[i]];
    for (const BlockId pred : cfg_.preds(phi.parent)) add_incoming(phi, find_end(pred), pred);
  }
  settle_phis();
  return resolve(value);
}

ValueId SsaUpdater::at_end(BlockId block) {
  const auto definition = definitions_.find(block.index);
  return definition != definitions_.end() ? definition->second : at_start(block);
}

ValueId SsaUpdater::find_end(BlockId block) {
  const auto definition = definitions_.find(block.index);
  return definition != definitions_.end() ? definition->second : find_start(block);
}

ValueId SsaUpdater::find_start(BlockId block) {
  llvm::SmallVector<BlockId> path;
  ValueId value;
  while (!value) {
    if (const auto known = starts_.find(block.index); known != starts_.end()) {
      value = known->second;
      break;
    }
    path.push_back(block);
    const std::span<const BlockId> preds = cfg_.preds(block);
    if (preds.empty() || !cfg_.is_reachable(block)) {
      value = function_.undef(function_[model_].type);
      break;
    }
    BlockId source = shortcut ? shortcut(block) : BlockId();
    if (!source && preds.size() == 1 && !(needs_phi && needs_phi(block))) source = preds[0];
    if (!source) {
      value = tentative_.emplace_back(function_.create(phi_like(function_[model_])));
      function_[value].parent = block;
    } else if (const auto definition = definitions_.find(source.index); definition != definitions_.end()) {
      value = definition->second;
    }
    block = source;
  }
  for (const BlockId passed : path) starts_[passed.index] = value;
  return value;
}

ValueId SsaUpdater::resolve(ValueId id) const {
  for (auto found = substitutes_.find(id.index); found != substitutes_.end(); found = substitutes_.find(id.index)) {
    id = found->second;
  }
  return id;
}

ValueId SsaUpdater::substitute(ValueId id) {
  Instr& phi = function_[id];
  ValueId sole;
  bool is_trivial = !(needs_phi && needs_phi(phi.parent));
  for (ValueId& operand : phi.operands) {
    operand = resolve(operand);
    if (operand == id || operand == sole) continue;
    if (sole) is_trivial = false;
    sole = operand;
  }
  if (is_trivial) return sole;

  for (const ValueId other : function_.phis(phi.parent)) {
    const auto same = [&](ValueId mine, ValueId theirs) { return mine == theirs || (mine == id && theirs == other); };
    const Instr& old = function_[other];
    if (std::ranges::equal(phi.operands, old.operands, same) && old.blocks == phi.blocks) return other;
  }
  return {};
}

void SsaUpdater::settle_phis() {
  // In forward order, a round settles all that does not wait for a back edge.
  std::ranges::sort(tentative_, {}, [&](ValueId id) { return cfg_.order(function_[id].parent); });
  const auto drop_if_needless = [&](ValueId id) {
    const ValueId by = substitute(id);
    if (!by) return false;
    substitutes_[id.index] = by;
    function_[id].parent = {};
    return true;
  };
  while (std::erase_if(tentative_, drop_if_needless) != 0) {
  }
  for (const ValueId id : std::exchange(tentative_, {})) {
    std::vector<ValueId>& instrs = function_[function_[id].parent].instrs;
    instrs.insert(instrs.begin() + function_.phis(function_[id].parent).size(), id);
    added_.push_back(id);
  }
}

}  // namespace lanewise::codegen::transform
