#include "codegen/transform/tails.h"

#include <algorithm>
#include <map>

namespace lanewise::codegen::transform {
namespace {

bool is_later(const Tail& a, const Tail& b) { return a.slot() > b.slot(); }

// The value of all the inputs that are not undefined, if it is a constant or all of them have it.
template <class Input, class ValueOf>
std::optional<Input> common_input(const Function& function, std::span<const Input> inputs, ValueOf value_of) {
  const auto is_undefined = [&](const Input& input) { return function[value_of(input)].op == Op::Undef; };
  const auto defined = std::ranges::find_if_not(inputs, is_undefined);
  if (defined == inputs.end()) return inputs.front();
  const bool is_constant = function[value_of(*defined)].op == Op::Const;
  const auto agrees = [&](const Input& input) { return input == *defined || (is_constant && is_undefined(input)); };
  return std::ranges::all_of(inputs, agrees) ? std::optional(*defined) : std::nullopt;
}

}  // namespace

void Tails::push(Tail tail) {
  heap_.push_back(std::move(tail));
  std::ranges::push_heap(heap_, is_later);
}

void Tails::absorb(Tails other) {
  if (other.heap_.size() > heap_.size()) std::swap(heap_, other.heap_);
  for (Tail& tail : other.heap_) push(std::move(tail));
}

std::vector<Tail> Tails::pop_earliest() {
  std::vector<Tail> earliest;
  for (const u32 slot = top().slot(); !empty() && top().slot() == slot; heap_.pop_back()) {
    std::ranges::pop_heap(heap_, is_later);
    earliest.push_back(std::move(heap_.back()));
  }
  return earliest;
}

// Keeps loop exits dedicated.
void TailJoiner::lead_into(std::span<Tail> tails, BlockId block) {
  const bool from_one_loop = std::ranges::count(tails, tails[0].loop, &Tail::loop) == std::ssize(tails);
  for (Tail& tail : tails) {
    BlockId& successor = function_.terminator(tail.block).blocks[tail.successor];
    const bool splits = !from_one_loop && tail.loop != loop;
    successor = splits ? add_flow_block(function_, "exit", block, location) : block;
    if (splits) tail.block = successor;
  }
}

void TailJoiner::connect(std::vector<Tail> tails) {
  const BlockId target = tails[0].routes[0].target;
  lead_into(tails, target);
  const std::span<const ValueId> phis = function_.phis(target);
  for (const Tail& tail : tails) {
    for (size_t i = 0; i < phis.size(); ++i) add_incoming(function_[phis[i]], tail.routes[0].arguments[i], tail.block);
  }
}

Tail TailJoiner::fuse(Tail a, Tail b) {
  if (b.slot() < a.slot()) std::swap(a, b);
  Instr& branch = function_.terminator(a.block);
  a.routes[0].taken = {.value = branch.operands[0], .negated = a.successor == 1};
  a.routes.push_back(std::move(b.routes[0]));
  a.successor = 0;
  make_jump(branch, {});
  return a;
}

std::pair<Tail, Tail> TailJoiner::fork(Tail tail) {
  Tail first = {.block = tail.block, .loop = tail.loop};
  first.routes.push_back(std::move(tail.routes.front()));
  tail.routes.erase(tail.routes.begin());
  const Predicate taken = std::exchange(first.routes[0].taken, constant(true));
  (taken.negated ? first : tail).successor = 1;

  Instr& branch = function_.terminator(tail.block);
  branch.op = Op::Branch;
  branch.operands = {taken.value};
  branch.blocks.resize(2);
  return {std::move(first), std::move(tail)};
}

// Two edges from one block cannot bring different values to a phi.
void TailJoiner::fuse_siblings(std::vector<Tail>& tails) {
  std::ranges::sort(tails, {}, &Tail::block);
  std::vector<Tail> fused;
  for (Tail& tail : tails) {
    if (fused.empty() || fused.back().block != tail.block) {
      fused.push_back(std::move(tail));
    } else {
      fused.back() = fuse(std::move(fused.back()), std::move(tail));
    }
  }
  tails = std::move(fused);
}

Tail TailJoiner::merge(std::vector<Tail> tails, Predicate first_taken) {
  if (!first_taken.value && tails.size() > 1) fuse_siblings(tails);
  if (tails.size() == 1 && function_.terminator(tails[0].block).op == Op::Jump) return std::move(tails[0]);

  Tail merged = {.block = add_flow_block(function_, "flow", {}, location), .loop = loop};
  lead_into(tails, merged.block);
  std::map<u32, Ways> ways_by_slot;
  for (size_t i = 0; i < tails.size(); ++i) {
    for (const Route& route : tails[i].routes)
      ways_by_slot.try_emplace(route.slot, tails.size()).first->second[i] = &route;
  }
  for (const auto& [slot, ways] : ways_by_slot) {
    merged.routes.push_back(merge_routes(tails, ways, merged.block, first_taken));
  }
  return merged;
}

Route TailJoiner::merge_routes(std::span<const Tail> tails, const Ways& ways, BlockId block, Predicate first_taken) {
  const Route& sample = **std::ranges::find_if(ways, [](const Route* way) { return way != nullptr; });
  Route route = {.slot = sample.slot, .target = sample.target, .edges = 0};

  llvm::SmallVector<Predicate> predicates;
  for (size_t i = 0; i < tails.size(); ++i) {
    const bool all_go_earlier = tails[i].routes.back().slot < route.slot;
    predicates.push_back(ways[i]          ? ways[i]->taken
                         : all_go_earlier ? Predicate{function_.undef(ir::kBool)}
                                          : constant(false));
    if (ways[i]) route.edges += ways[i]->edges;
  }
  const auto is_only = [&](size_t side) {
    return first_taken.value && predicates[side] == constant(true) && predicates[1 - side] == constant(false);
  };
  route.taken = is_only(0) ? first_taken : is_only(1) ? !first_taken : merge_predicates(tails, predicates, block);

  for (const ValueId phi : function_.phis(route.target)) {
    const size_t index = route.arguments.size();
    llvm::SmallVector<ValueId> inputs;
    for (const Route* way : ways) inputs.push_back(way ? way->arguments[index] : function_.undef(function_[phi].type));
    route.arguments.push_back(merge_values(tails, inputs, block, function_[phi]));
  }
  return route;
}

Predicate TailJoiner::merge_predicates(std::span<const Tail> tails, std::span<const Predicate> inputs, BlockId block) {
  if (const auto common = common_input(function_, inputs, [](Predicate input) { return input.value; })) return *common;
  int negated_lead = 0;
  for (const Predicate input : inputs) {
    if (function_[input.value].parent) negated_lead += input.negated ? 1 : -1;
  }
  llvm::SmallVector<ValueId> values;
  for (size_t i = 0; i < inputs.size(); ++i) values.push_back(with_sense(inputs[i], negated_lead > 0, tails[i].block));
  return {merge_values(tails, values, block, {.type = ir::kBool, .location = location}), negated_lead > 0};
}

ValueId TailJoiner::with_sense(Predicate predicate, bool negated, BlockId block) {
  const Instr& value = function_[predicate.value];
  if (predicate.negated == negated || value.op == Op::Undef) return predicate.value;
  if (value.op == Op::Const) return constant(value.imm == 0).value;
  return insert_before_terminator(function_, block,
                                  {.op = Op::Xor,
                                   .type = ir::kBool,
                                   .operands = {predicate.value, constant(true).value},
                                   .location = location,
                                   .origin = isa::Origin::Flow});
}

ValueId TailJoiner::merge_values(std::span<const Tail> tails, std::span<const ValueId> inputs, BlockId block,
                                 const Instr& model) {
  if (const auto common = common_input(function_, inputs, std::identity())) return *common;
  Instr phi = phi_like(model);
  for (size_t i = 0; i < inputs.size(); ++i) add_incoming(phi, inputs[i], tails[i].block);
  return insert_phi(function_, block, std::move(phi));
}

}  // namespace lanewise::codegen::transform
