// Cuts long chains of early exits and `else if`s into pieces that run one after another. Left whole, a chain becomes
// as many nested ifs, each with a saved EXEC that is live in all those within: SGPRs run out, and compile time grows
// with the square of its length.
//
// A cut is an edge that is never taken, from before the chain to the start of a piece. The earlier pieces then no
// longer dominate it, so the structurizer puts it after them. Needs `normalize`; no later pass may fold branches.
#include <map>

#include "codegen/analysis/uniformity.h"
#include "codegen/transform/passes.h"
#include "codegen/transform/ssa_updater.h"

namespace lanewise::codegen::transform {
namespace {

constexpr size_t kLongestPiece = 16;

using Cuts = std::map<BlockId, std::vector<BlockId>>;  // By the first block of their chain.

// A chain's branches are divergent, in one loop, have one post-dominator, and each dominates the next.
Cuts find_cuts(const Function& function, const analysis::ControlFlow& flow) {
  const analysis::Uniformity uniformity(function, flow);
  const analysis::PostDominators post_dominators(flow.cfg);
  std::map<std::pair<BlockId, LoopId>, std::vector<BlockId>> chains;
  Cuts cuts;
  for (const BlockId block : flow.dominators.preorder()) {
    if (function.terminator(block).op != Op::Branch || !uniformity.is_divergent_branch(block)) continue;
    std::vector<BlockId>& chain = chains[{post_dominators.ipdom(block), flow.loops.loop_of(block)}];
    while (!chain.empty() && !flow.dominators.dominates(chain.back(), block)) chain.pop_back();
    if (!chain.empty() && chain.size() % kLongestPiece == 0) cuts[chain.front()].push_back(block);
    chain.push_back(block);
  }
  return cuts;
}

// Returns the block that now has `first`'s branch. The edge to the last piece leaves first.
BlockId add_edges(Function& function, BlockId first, std::span<const BlockId> pieces) {
  const Instr branch = function.terminator(first);
  const BlockId moved = function.add_block("chain");
  function.append(moved, branch);
  BlockId next = moved;
  for (const BlockId piece : pieces) {
    next = add_flow_block(function, "cut", next, branch.location);
    Instr& never = function.terminator(next);
    never.op = Op::Branch;
    never.operands = {function.constant(ir::kBool, 1)};
    never.blocks.push_back(piece);
    for (const ValueId phi : function.phis(piece))
      add_incoming(function[phi], function.undef(function[phi].type), next);
  }
  make_jump(function.terminator(first), next);
  return moved;
}

// Gives phis to the uses that their definitions no longer dominate.
class Mender {
 public:
  Mender(Function& function, u32 old_blocks)
      : function_(function), cfg_(function), dominators_(cfg_), old_blocks_(old_blocks) {}

  void run() {
    for (const BlockId block : function_.layout) {
      for (const ValueId user : function_[block].instrs) {
        for (u32 i = 0; i < function_[user].operands.size(); ++i) {
          const ValueId value = function_[user].operands[i];
          const BlockId home = function_[value].parent;
          if (home && !dominators_.dominates(home, place_of(function_, {user, i}))) broken_[value].push_back({user, i});
        }
      }
    }
    // Vectors first, as they add uses of their elements.
    for (const bool is_vector : {true, false}) {
      for (const auto& [value, uses] : broken_) {
        if (function_[value].type.is_vector() == is_vector) is_vector ? take_apart(value, uses) : mend(value, uses);
      }
    }
  }

 private:
  // A phi cannot hold a vector.
  void take_apart(ValueId vector, std::span<const Use> uses) {
    const Instr whole = function_[vector];
    Instr build = {.op = Op::Build, .type = whole.type, .location = whole.location};
    for (u32 i = 0; i < whole.type.elements; ++i) {
      Instr part = {.op = Op::Extract, .type = whole.type.element(), .operands = {vector}, .imm = i};
      part.location = whole.location;
      build.operands.push_back(insert_before_terminator(function_, whole.parent, std::move(part)));
    }
    for (const Use use : uses) {
      const ValueId rebuilt = function_[use.user].operands[use.index] = function_.create(build);
      std::vector<ValueId>& instrs = function_[function_[rebuilt].parent = place_of(function_, use)].instrs;
      instrs.insert(std::ranges::find(instrs, use.user), rebuilt);
      for (u32 i = 0; i < whole.type.elements; ++i) broken_[build.operands[i]].push_back({rebuilt, i});
    }
  }

  void mend(ValueId value, std::span<const Use> uses) {
    SsaUpdater updater(function_, cfg_, value);
    updater.define(function_[value].parent, value);
    // Nothing defines the value before its own chain, which saves the search from there to the entry.
    updater.shortcut = [&](BlockId block) {
      const bool is_before = block.index >= old_blocks_ && dominators_.dominates(block, function_[value].parent);
      return is_before ? function_.layout.front() : BlockId();
    };
    for (const Use use : uses) function_[use.user].operands[use.index] = updater.at_start(place_of(function_, use));
  }

  Function& function_;
  const analysis::Cfg cfg_;
  const analysis::Dominators dominators_;
  const u32 old_blocks_;
  std::map<ValueId, std::vector<Use>> broken_;
};

}  // namespace

u32 flatten_chains(Function& function) {
  if (function.layout.size() <= kLongestPiece) return 0;
  const Cuts cuts = find_cuts(function, analysis::ControlFlow(function));
  if (cuts.empty()) return 0;

  const u32 old_blocks = function.block_count();
  BlockMap stands_for;
  u32 count = 0;
  for (const auto& [first, pieces] : cuts) {
    const BlockId moved = add_edges(function, first, pieces);
    stands_for.resize(function.block_count());
    stands_for[moved] = first;
    count += pieces.size();
  }
  tidy_cfg(function, stands_for);
  Mender(function, old_blocks).run();
  return count;
}

}  // namespace lanewise::codegen::transform
