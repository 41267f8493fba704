// The structurizer's loose ends: edges that have yet to be given a block, and the lanes that wait on them.
#pragma once

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// Negating is free until the predicate meets one of the other sense in a phi.
struct Predicate {
  ValueId value;
  bool negated = false;

  Predicate operator!() const { return {value, !negated}; }
  bool operator==(const Predicate&) const = default;
};

// Lanes on their way to one block of the original graph.
struct Route {
  u32 slot = 0;  // In the nested order.
  BlockId target;
  u32 edges = 1;  // How many of the original edges it stands for.
  Predicate taken;
  llvm::SmallVector<ValueId, 2> arguments;  // For the target's phis.
};

// An edge that all active lanes take together. Each lane follows the first of its routes whose predicate holds, so the
// last predicate is always true, and the predicates after a lane's own route may be undefined.
struct Tail {
  BlockId block;
  u32 successor = 0;
  LoopId loop;                // The innermost loop around `block`.
  std::vector<Route> routes;  // By slot.

  u32 slot() const { return routes.front().slot; }
};

// A wave leaves a piece of structured code by exactly one of its tails. The earliest slot is on top.
class Tails {
 public:
  Tails() = default;
  explicit Tails(Tail tail) { push(std::move(tail)); }

  bool empty() const { return heap_.empty(); }
  const Tail& top() const { return heap_.front(); }
  void push(Tail tail);
  void absorb(Tails other);
  std::vector<Tail> pop_earliest();  // All that have the top's slot.
  std::vector<Tail> pop_all() { return std::exchange(heap_, {}); }

 private:
  std::vector<Tail> heap_;
};

// Leads tails into blocks.
class TailJoiner {
 public:
  explicit TailJoiner(Function& function) : function_(function) {}

  // The innermost loop around new blocks, and their place in the source.
  LoopId loop;
  ir::SourceLocation location;

  // Each tail has one route, and all have the same target.
  void connect(std::vector<Tail> tails);

  // One tail for all the routes, from a block of `loop` that ends in a jump. If there is a `first_taken`, it tells
  // the lanes of the first of two tails from those of the second.
  Tail merge(std::vector<Tail> tails, Predicate first_taken = {});

  // Turns the two ways of one branch into data. The branch becomes a jump.
  Tail fuse(Tail a, Tail b);

  // Turns the jump of a merged tail into a branch between its first route and the others.
  std::pair<Tail, Tail> fork(Tail tail);

 private:
  using Ways = llvm::SmallVector<const Route*>;  // For each tail, its route to one slot, or null.

  void fuse_siblings(std::vector<Tail>& tails);
  void lead_into(std::span<Tail> tails, BlockId block);
  Route merge_routes(std::span<const Tail> tails, const Ways& ways, BlockId block, Predicate first_taken);
  Predicate merge_predicates(std::span<const Tail> tails, std::span<const Predicate> inputs, BlockId block);
  ValueId merge_values(std::span<const Tail> tails, std::span<const ValueId> inputs, BlockId block, const Instr& model);
  ValueId with_sense(Predicate predicate, bool negated, BlockId block);
  Predicate constant(bool value) { return {function_.constant(ir::kBool, value)}; }

  Function& function_;
};

}  // namespace lanewise::codegen::transform
