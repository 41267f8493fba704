// Finds the value that a variable with several definitions has at any point, and adds the phis that this needs.
#pragma once

#include <functional>
#include <unordered_map>

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// Adds no phi that merges one value, and none that its block already has. Where no definition reaches, the variable
// is undefined. Make every definition before the first question.
class SsaUpdater {
 public:
  // `model` gives new phis their type, location and name.
  SsaUpdater(Function& function, const analysis::Cfg& cfg, ValueId model)
      : function_(function), cfg_(cfg), model_(model) {}

  // Optional: a block that is known to end with the value that the given one starts with. It saves the search between.
  std::function<BlockId(BlockId)> shortcut;
  // Optional: whether a block needs a phi even for one value.
  std::function<bool(BlockId)> needs_phi;

  void define(BlockId block, ValueId value) { definitions_[block.index] = value; }  // The block's last definition.

  ValueId at_start(BlockId block);  // Also right for a use that precedes the definition in its block.
  ValueId at_end(BlockId block);

  std::span<const ValueId> added_phis() const { return added_; }

 private:
  ValueId find_start(BlockId block);
  ValueId find_end(BlockId block);
  ValueId resolve(ValueId id) const;
  ValueId substitute(ValueId phi);
  void settle_phis();

  Function& function_;
  const analysis::Cfg& cfg_;
  ValueId model_;
  std::unordered_map<u32, ValueId> definitions_;  // By block.
  std::unordered_map<u32, ValueId> starts_;       // By block.
  std::unordered_map<u32, ValueId> substitutes_;  // By phi that proved needless.
  std::vector<ValueId> tentative_;
  std::vector<ValueId> added_;
};

}  // namespace lanewise::codegen::transform
