// A block that gathers the edges to several targets, and sends each lane on to the one that it wanted.
#pragma once

#include <map>

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// Ends in a branch for two targets, and in a switch for more.
class Hub {
 public:
  Hub(Function& function, std::span<const BlockId> targets);

  BlockId block() const { return block_; }

  // Leads the edges from `sources` to target `index` through the hub.
  void capture(size_t index, std::span<const BlockId> sources);

 private:
  using TypeKey = std::pair<ir::Type::Kind, u8>;
  static TypeKey key(ir::Type type) { return {type.kind, type.element_bits}; }

  ValueId choice(size_t index);
  void add_predecessor(BlockId source, size_t index);
  ValueId carrier_for(const Instr& phi, size_t nth);

  Function& function_;
  BlockId block_;
  ir::Type selector_type_;
  ValueId selector_;
  std::map<TypeKey, std::vector<ValueId>> carriers_;
};

}  // namespace lanewise::codegen::transform
