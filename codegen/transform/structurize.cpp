// Leaves the structured form of analysis/verify.h. Runs `normalize`, `simplify-loops` and `lcssa` if they are needed.
//
// It works backwards through the nested order, turning each block and its scope into structured code with one entry
// and some tails (tails.h). A uniform branch just passes both its sides' tails on. A divergent one merges each arm
// into one tail, and joins the two. A block that several tails lead to is connected directly if they lead nowhere
// else, and otherwise becomes the arm of a new `if` on its predicate. A loop whose back edge shares a tail with an
// exit gets one latch for all its tails. No block is copied, and a block still dominates what it did, loop exits aside.
#include "codegen/transform/structurize.h"

#include <algorithm>

#include "codegen/transform/close_loops.h"
#include "codegen/transform/passes.h"
#include "codegen/transform/tails.h"
#include "codegen/transform/uniform_regions.h"

namespace lanewise::codegen::transform {
namespace {

using analysis::ControlFlow;
using analysis::NestedOrder;

class Structurizer {
 public:
  Structurizer(Function& function, const ControlFlow& flow, const NestedOrder& order)
      : function_(function),
        flow_(flow),
        order_(order),
        joiner_(function),
        edges_(function.block_count()),
        tails_after_(function.block_count()) {}

  void run() {
    for (const BlockId block : order_.blocks()) cut_edges(block);
    for (const BlockId block : order_.blocks()) move_phi_entries_to_edges(block);
    for (size_t i = order_.blocks().size(); i-- > 0;) structure_scope(order_.blocks()[i]);
  }

 private:
  void cut_edges(BlockId block) {
    const Predicate always = {function_.constant(ir::kBool, 1)};
    for (const BlockId next : function_.successors(block)) {
      const Route route = {.slot = order_.target_slot(block, next), .target = next, .taken = always};
      const u32 successor = edges_[block].size();
      edges_[block].push_back({block, successor, flow_.loops.loop_of(block), {route}});
    }
  }

  void move_phi_entries_to_edges(BlockId block) {
    for (const ValueId id : function_.phis(block)) {
      Instr& phi = function_[id];
      const auto values = std::exchange(phi.operands, {});
      const auto sources = std::exchange(phi.blocks, {});
      for (size_t i = 0; i < values.size(); ++i) {
        const size_t successor = function_.successors(sources[i])[0] == block ? 0 : 1;
        edges_[sources[i]][successor].routes[0].arguments.push_back(values[i]);
      }
    }
  }

  void structure_scope(BlockId block) {
    const bool is_header = flow_.loops.is_header(block);
    joiner_.loop = flow_.loops.loop_of(block);
    joiner_.location = function_.terminator(block).location;
    scope_end_ = is_header ? order_.back_edge_slot(block) : order_.scope_end(block);
    Tails tails = structure_terminator(block);
    place_targets(tails);
    if (is_header) {
      close_loop(tails);
      joiner_.loop = flow_.loops[joiner_.loop].parent;
      scope_end_ = order_.scope_end(block);
      place_targets(tails);
    }
    tails_after_[block] = std::move(tails);
  }

  Tails structure_terminator(BlockId block) {
    auto edges = std::move(edges_[block]);
    const Instr& terminator = function_.terminator(block);
    if (terminator.op == Op::Branch && !terminator.has(ir::Uniform)) {
      if (can_enter(edges[0]) || can_enter(edges[1])) return structure_if(std::move(edges[0]), std::move(edges[1]));
      return Tails(joiner_.fuse(std::move(edges[0]), std::move(edges[1])));
    }
    Tails tails;
    for (Tail& edge : edges) tails.push(std::move(edge));
    return tails;
  }

  // Whether a tail with one route, together with `other_edges`, is the only way to a block of this scope.
  bool can_enter(const Tail& tail, u32 other_edges = 0) const {
    const Route& route = tail.routes.front();
    return tail.routes.size() == 1 && route.slot < scope_end_ &&
           route.edges + other_edges == flow_.cfg.preds(route.target).size();
  }

  Tails enter(std::vector<Tail> tails) {
    const BlockId target = tails[0].routes[0].target;
    joiner_.connect(std::move(tails));
    return std::move(tails_after_[target]);
  }

  static std::vector<Tail> only(Tail tail) {
    std::vector<Tail> tails;
    tails.push_back(std::move(tail));
    return tails;
  }

  Tail structure_arm(Tail edge) {
    if (!can_enter(edge)) return edge;
    std::vector<Tail> ends = enter(only(std::move(edge))).pop_all();
    return ends.size() == 1 ? std::move(ends[0]) : joiner_.merge(std::move(ends));
  }

  // Takes the two edges of a masking branch.
  Tails structure_if(Tail first, Tail second) {
    const Predicate first_taken = {function_.terminator(first.block).operands[0], first.successor == 1};
    std::vector<Tail> ends = only(structure_arm(std::move(first)));
    ends.push_back(structure_arm(std::move(second)));

    const bool has_own_join =
        ends[1].routes.size() == 1 && ends[0].slot() == ends[1].slot() && can_enter(ends[0], ends[1].routes[0].edges);
    if (!has_own_join) return Tails(joiner_.merge(std::move(ends), first_taken));
    Tails tails(std::move(ends[0]));
    tails.push(std::move(ends[1]));
    return tails;
  }

  // Each block of the scope comes first in every tail that leads to it, once those before it are placed.
  void place_targets(Tails& tails) {
    while (!tails.empty() && tails.top().slot() < scope_end_) {
      std::vector<Tail> arriving = tails.pop_earliest();
      if (std::ranges::all_of(arriving, [](const Tail& tail) { return tail.routes.size() == 1; })) {
        tails.absorb(enter(std::move(arriving)));
      } else {
        auto [to_target, onwards] = joiner_.fork(joiner_.merge(std::move(arriving)));
        tails.absorb(structure_if(std::move(to_target), std::move(onwards)));
      }
    }
  }

  // The one tail with the back edge is on top. Leaves the loop's exits.
  void close_loop(Tails& tails) {
    if (tails.top().routes.size() == 1) return joiner_.connect(tails.pop_earliest());
    auto [again, done] = joiner_.fork(joiner_.merge(tails.pop_all()));
    joiner_.connect(only(std::move(again)));
    tails.push(std::move(done));
  }

  Function& function_;
  const ControlFlow& flow_;
  const NestedOrder& order_;
  TailJoiner joiner_;
  IdVector<BlockId, llvm::SmallVector<Tail, 2>> edges_;
  IdVector<BlockId, Tails> tails_after_;  // Those of a block's whole scope.
  u32 scope_end_ = 0;
};

bool has_simple_loops(const ControlFlow& flow) {
  for (const LoopId id : flow.loops.ids()) {
    if (!flow.loops[id].preheader || !flow.loops[id].latch) return false;
  }
  return std::ranges::all_of(flow.cfg.reverse_post_order(), [&](BlockId block) {
    const std::span<const BlockId> preds = flow.cfg.preds(block);
    const auto loop_of = [&](BlockId pred) { return flow.loops.loop_of(pred); };
    return std::ranges::all_of(preds, [&](BlockId pred) { return flow.loops.contains(loop_of(pred), block); }) ||
           std::ranges::count(preds, loop_of(preds[0]), loop_of) == std::ssize(preds);
  });
}

bool is_normal(const Function& function, const ControlFlow& flow) {
  const std::span<const BlockId> order = flow.cfg.reverse_post_order();
  u32 returns = 0;
  for (const BlockId block : order) {
    const Instr& terminator = function.terminator(block);
    returns += terminator.op == Op::Return;
    if (terminator.op == Op::Switch || terminator.op == Op::Unreachable) return false;
    if (terminator.blocks.size() != flow.cfg.succs(block).size()) return false;
    for (const ValueId phi : function.phis(block)) {
      if (function[phi].blocks.size() != flow.cfg.preds(block).size()) return false;
    }
  }
  const analysis::PostDominators post_dominators(flow.cfg);
  const auto reaches_end = [&](BlockId block) { return post_dominators.post_dominates(block, block); };
  return returns == 1 && order.size() == function.layout.size() && flow.loops.is_reducible() &&
         std::ranges::all_of(order, reaches_end);
}

}  // namespace

u32 structurize(Function& function, UniformRegions uniform_regions) {
  function.is_structured = false;
  std::optional<ControlFlow> flow;
  do {
    flow.emplace(function);
    if (!is_normal(function, *flow) || !has_simple_loops(*flow)) {
      normalize(function);
      simplify_loops(function);
      flow.emplace(function);
    }
    close_loops(function, *flow);
  } while (merge_numerous_exits(function, *flow) != 0);

  const u32 old_blocks = function.layout.size();
  const NestedOrder old_order(*flow);
  flag_uniform_branches(function, *flow, old_order, uniform_regions);
  Structurizer(function, *flow, old_order).run();

  const NestedOrder order(flow.emplace(function));
  function.layout.assign(order.blocks().begin(), order.blocks().end());
  flow.emplace(function);  // Predecessors, and so phi entries, follow the layout.
  tidy_phis(function, flow->cfg);
  function.is_structured = true;
  remove_dead_code(function);
  close_loops(function, *flow);
  simplify_phis(function, *flow);
  if (fold_empty_guards(function) != 0) remove_dead_code(function);
  return std::max<u32>(function.layout.size(), old_blocks) - old_blocks;
}

}  // namespace lanewise::codegen::transform
