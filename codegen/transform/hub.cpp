#include "codegen/transform/hub.h"

#include <algorithm>
#include <unordered_map>

namespace lanewise::codegen::transform {

Hub::Hub(Function& function, std::span<const BlockId> targets)
    : function_(function),
      block_(add_flow_block(function, "hub", {}, function.terminator(targets[0]).location)),
      selector_type_(targets.size() == 2 ? ir::kBool : ir::kI32) {
  Instr& dispatch = function.terminator(block_);
  selector_ = insert_phi(function, block_, phi_like({.type = selector_type_, .location = dispatch.location}));
  dispatch.op = targets.size() == 2 ? Op::Branch : Op::Switch;
  dispatch.operands = {selector_};
  dispatch.blocks.assign(targets.begin(), targets.end());
  for (size_t i = 1; dispatch.op == Op::Switch && i < targets.size(); ++i) dispatch.operands.push_back(choice(i));
}

void Hub::capture(size_t index, std::span<const BlockId> sources) {
  std::unordered_map<u32, size_t> position;  // Among the hub's predecessors.
  for (const BlockId source : sources) {
    position[source.index] = function_[selector_].blocks.size();
    add_predecessor(source, index);
  }
  std::map<TypeKey, size_t> used;
  for (const ValueId id : function_.phis(function_.successors(block_)[index])) {
    Instr& phi = function_[id];
    const ValueId carrier = carrier_for(phi, used[key(phi.type)]++);
    const auto values = std::exchange(phi.operands, {});
    const auto from = std::exchange(phi.blocks, {});
    for (size_t i = 0; i < values.size(); ++i) {
      if (const auto found = position.find(from[i].index); found != position.end()) {
        function_[carrier].operands[found->second] = values[i];
      } else {
        add_incoming(phi, values[i], from[i]);
      }
    }
    add_incoming(phi, carrier, block_);
  }
}

ValueId Hub::choice(size_t index) {
  return function_.constant(selector_type_, selector_type_.is_bool() ? index == 0 : index);
}

void Hub::add_predecessor(BlockId source, size_t index) {
  Instr& terminator = function_.terminator(source);
  const bool is_second_edge = std::ranges::find(terminator.blocks, block_) != terminator.blocks.end();
  const BlockId pred = is_second_edge ? add_flow_block(function_, "flow", block_, terminator.location) : source;
  retarget(terminator, function_.successors(block_)[index], is_second_edge ? pred : block_);
  for (const ValueId id : function_.phis(block_)) {
    add_incoming(function_[id], id == selector_ ? choice(index) : function_.undef(function_[id].type), pred);
  }
}

// A lane wants one target at a time, so the targets share the hub's phis, and with them their registers.
ValueId Hub::carrier_for(const Instr& phi, size_t nth) {
  std::vector<ValueId>& carriers = carriers_[key(phi.type)];
  if (nth < carriers.size()) return carriers[nth];
  Instr carrier = phi_like(phi);
  for (const BlockId pred : function_[selector_].blocks) add_incoming(carrier, function_.undef(phi.type), pred);
  return carriers.emplace_back(insert_phi(function_, block_, std::move(carrier)));
}

}  // namespace lanewise::codegen::transform
