#include "tests/fuzz/ssa.h"

#include <optional>

namespace lanewise::fuzz {

Ssa::Ssa(const Function& function) : function_(function), blocks_(function.blocks.size()) {
  while (forward_.size() < function.variables.size()) new_id();
  reach(0);
  for (const auto name : {&Ssa::name_results, &Ssa::name_operands}) {
    for (u32 block = 0; block < blocks_.size(); ++block) {
      if (blocks_[block].is_reachable) (this->*name)(block);
    }
  }
  for (size_t removed = 1; removed != 0;) {
    removed = 0;
    for (BlockForm& form : blocks_) removed += std::erase_if(form.phis, [&](Phi& x) { return forward_if_trivial(x); });
  }
}

Ssa::Id Ssa::resolve(Id id) const {
  while (forward_[id] != id) id = forward_[id];
  return id;
}

void Ssa::reach(u32 block) {
  blocks_[block].is_reachable = true;
  for (const u32 target : function_.blocks[block].exit.targets) {
    blocks_[target].predecessors.push_back(block);
    if (!blocks_[target].is_reachable) reach(target);
  }
}

Ssa::Id Ssa::new_id() { return forward_.emplace_back(forward_.size()); }

void Ssa::name_results(u32 block) {
  for (const Statement& statement : function_.blocks[block].statements) {
    blocks_[block].steps.push_back({.result = new_id()});
    at_end_[{block, statement.result}] = blocks_[block].steps.back().result;
  }
  blocks_[block].steps.emplace_back();
}

void Ssa::name_operands(u32 block) {
  std::map<Var, Id> assigned;
  const auto read = [&](Var variable) {
    return assigned.contains(variable) ? assigned[variable] : at_start(block, variable);
  };
  const Block& source = function_.blocks[block];
  for (size_t i = 0; i < source.statements.size(); ++i) {
    const Statement& statement = source.statements[i];
    Step& step = blocks_[block].steps[i];
    for (const Var operand : statement.operands) step.operands.push_back(read(operand));
    if (statement.kind == Statement::Kind::Copy) forward_[step.result] = step.operands[0];
    assigned[statement.result] = step.result;
  }
  const Var last = source.exit.kind == Exit::Kind::Return ? function_.result : source.exit.operand;
  if (last != kNoVar) blocks_[block].steps.back().operands.push_back(read(last));
}

Ssa::Id Ssa::at_start(u32 block, Var variable) {
  const std::vector<u32>& predecessors = blocks_[block].predecessors;
  if (predecessors.empty()) return variable;
  if (predecessors.size() == 1) return at_end(predecessors[0], variable);
  if (const auto known = at_start_.find({block, variable}); known != at_start_.end()) return known->second;
  Phi phi{.id = new_id(), .type = function_.type_of(variable)};
  at_start_[{block, variable}] = phi.id;
  for (const u32 predecessor : predecessors) phi.inputs.push_back(at_end(predecessor, variable));
  return blocks_[block].phis.emplace_back(std::move(phi)).id;
}

Ssa::Id Ssa::at_end(u32 block, Var variable) {
  const auto known = at_end_.find({block, variable});
  return known != at_end_.end() ? known->second : at_start(block, variable);
}

bool Ssa::forward_if_trivial(const Phi& phi) {
  std::optional<Id> only;
  for (const Id input : phi.inputs) {
    const Id source = resolve(input);
    if (source == phi.id) continue;
    if (only && only != source) return false;
    only = source;
  }
  forward_[phi.id] = only.value();
  return true;
}

}  // namespace lanewise::fuzz
