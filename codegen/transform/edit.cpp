#include "codegen/transform/edit.h"

#include <algorithm>
#include <unordered_map>

namespace lanewise::codegen::transform {

void Replacements::replace(ValueId old, ValueId by) {
  if (!by_.has(old)) by_.resize(function_.value_count());
  by_[old] = by;
  ++count_;
  Instr& survivor = function_[by];
  if (survivor.variable == 0 && survivor.parent) survivor.variable = function_[old].variable;
}

ValueId Replacements::resolve(ValueId id) {
  ValueId last = id;
  while (is_replaced(last)) last = by_[last];
  while (id != last) id = std::exchange(by_[id], last);
  return last;
}

void Replacements::resolve_operands(Instr& instr) {
  for (ValueId& operand : instr.operands) operand = resolve(operand);
}

void Replacements::apply() {
  if (count_ == 0) return;
  erase_instrs(function_, [&](ValueId id) {
    resolve_operands(function_[id]);
    return is_replaced(id);
  });
}

bool is_movable(const Function& function, const Instr& instr) {
  const bool reads_mode = (instr.op >= Op::FAdd && instr.op <= Op::FCmp) ||
                          (instr.op >= Op::FpExt && instr.op <= Op::SToFp) || instr.op == Op::Machine;
  // A callee's address stays beside its call. Through a phi it could seem to differ between lanes.
  return instr.is_pure() && instr.op != Op::FunctionAddress && !(reads_mode && function.dynamic_mode);
}

ValueId insert_before_terminator(Function& function, BlockId block, Instr instr) {
  const ValueId id = function.append(block, std::move(instr));
  std::vector<ValueId>& instrs = function[block].instrs;
  std::swap(instrs.back(), instrs[instrs.size() - 2]);
  return id;
}

ValueId insert_phi(Function& function, BlockId block, Instr phi) {
  phi.parent = block;
  std::vector<ValueId>& instrs = function[block].instrs;
  const auto end = std::ranges::partition_point(instrs, [&](ValueId id) { return function[id].op == Op::Phi; });
  return *instrs.insert(end, function.create(std::move(phi)));
}

Instr phi_like(const Instr& model) {
  return {.op = Op::Phi,
          .type = model.type,
          .location = model.location,
          .origin = isa::Origin::Flow,
          .variable = model.variable};
}

void add_incoming(Instr& phi, ValueId value, BlockId from) {
  phi.operands.push_back(value);
  phi.blocks.push_back(from);
}

ValueId& incoming(Instr& phi, BlockId from) {
  return phi.operands[std::ranges::find(phi.blocks, from) - phi.blocks.begin()];
}

ValueId incoming(const Instr& phi, BlockId from) {
  return phi.operands[std::ranges::find(phi.blocks, from) - phi.blocks.begin()];
}

BlockId add_flow_block(Function& function, std::string name, BlockId target, ir::SourceLocation location) {
  const BlockId block = function.add_block(std::move(name));
  function.append(block, {.op = Op::Jump, .blocks = {target}, .location = location, .origin = isa::Origin::Flow});
  return block;
}

void make_jump(Instr& terminator, BlockId target) {
  terminator.op = Op::Jump;
  terminator.operands.clear();
  terminator.blocks = {target};
  terminator.flags = 0;
}

void retarget(Instr& terminator, BlockId old, BlockId target) { std::ranges::replace(terminator.blocks, old, target); }

std::vector<BlockId> split_predecessors(Function& function, BlockId block, std::span<const std::vector<BlockId>> groups,
                                        std::string_view suffix) {
  std::vector<BlockId> added;
  std::unordered_map<u32, size_t> group_of;
  const std::string name = function[block].name + (function[block].name.empty() ? "" : ".") + std::string(suffix);
  for (const std::vector<BlockId>& group : groups) {
    added.push_back(add_flow_block(function, name, block, function.terminator(group.front()).location));
    for (const BlockId pred : group) {
      group_of[pred.index] = added.size() - 1;
      retarget(function.terminator(pred), block, added.back());
    }
  }

  for (const ValueId id : function.phis(block)) {
    Instr& phi = function[id];
    const auto values = std::exchange(phi.operands, {});
    const auto sources = std::exchange(phi.blocks, {});
    std::vector<Instr> parts(groups.size(), phi_like(phi));
    for (size_t i = 0; i < values.size(); ++i) {
      const auto group = group_of.find(sources[i].index);
      add_incoming(group == group_of.end() ? phi : parts[group->second], values[i], sources[i]);
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      const ValueId first = parts[i].operands.front();
      const bool agree = std::ranges::count(parts[i].operands, first) == std::ssize(parts[i].operands);
      add_incoming(phi, agree ? first : insert_phi(function, added[i], std::move(parts[i])), added[i]);
    }
  }
  return added;
}

void tidy_phis(Function& function, const analysis::Cfg& cfg, const BlockMap& stands_for) {
  IdVector<BlockId, ValueId> value_from(function.block_count());
  for (const BlockId block : function.layout) {
    for (const ValueId id : function.phis(block)) {
      Instr& phi = function[id];
      for (size_t i = 0; i < phi.blocks.size(); ++i) value_from[phi.blocks[i]] = phi.operands[i];
      phi.operands.clear();
      phi.blocks.clear();
      for (const BlockId pred : cfg.preds(block)) {
        const BlockId old = stands_for.has(pred) && stands_for[pred] ? stands_for[pred] : pred;
        if (cfg.is_reachable(pred)) add_incoming(phi, value_from[old], pred);
      }
    }
  }
}

u32 tidy_cfg(Function& function, const BlockMap& stands_for) {
  const analysis::Cfg cfg(function);
  u32 dropped = 0;
  for (const BlockId block : function.layout) {
    if (cfg.is_reachable(block)) continue;
    for (const ValueId id : std::exchange(function[block].instrs, {})) function[id].parent = {};
    ++dropped;
  }
  function.layout.assign(cfg.reverse_post_order().begin(), cfg.reverse_post_order().end());
  function.is_structured = false;

  for (const BlockId block : function.layout) {
    if (cfg.succs(block).size() == 1) make_jump(function.terminator(block), cfg.succs(block).front());
  }
  tidy_phis(function, cfg, stands_for);
  return dropped;
}

}  // namespace lanewise::codegen::transform
