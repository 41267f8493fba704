// The forest of natural loops. A cycle with several entries is not a loop.
#pragma once

#include "codegen/analysis/dominators.h"

namespace lanewise::codegen::analysis {

using LoopId = Id<struct LoopTag>;

struct Loop {
  BlockId header;
  LoopId parent;
  u32 depth = 1;
  std::span<const BlockId> blocks;  // The header first; those of inner loops too.
  BlockId preheader;                // The only block that enters, if it has no other successor.
  BlockId latch;                    // The source of the back edge, if there is only one.
};

class Loops {
 public:
  Loops(const Cfg& cfg, const Dominators& dominators);
  Loops(const Loops&) = delete;
  Loops(Loops&&) = default;

  // An inner loop has a lower id than the loops around it.
  u32 count() const { return loops_.size(); }
  IdRange<LoopId> ids() const { return IdRange<LoopId>(count()); }
  const Loop& operator[](LoopId loop) const { return loops_[loop]; }

  LoopId loop_of(BlockId block) const { return loop_of_[block]; }  // The innermost, or none.
  u32 depth(BlockId block) const { return loop_of(block) ? loops_[loop_of(block)].depth : 0; }
  bool is_header(BlockId block) const { return loop_of(block) && loops_[loop_of(block)].header == block; }

  // No loop stands for the whole function.
  bool contains(LoopId loop, BlockId block) const {
    return !loop || position_[block] - position_[loops_[loop].header] < loops_[loop].blocks.size();
  }

  bool is_reducible() const { return is_reducible_; }  // Every cycle is a loop.

 private:
  void find_loops(const Cfg& cfg, const Dominators& dominators);
  void list_blocks(const Cfg& cfg);

  IdVector<LoopId, Loop> loops_;
  IdVector<BlockId, LoopId> loop_of_;
  std::vector<BlockId> blocks_;
  IdVector<BlockId, u32> position_;  // In blocks_.
  bool is_reducible_ = true;
};

// The three analyses that most passes want together.
struct ControlFlow {
  explicit ControlFlow(const ir::Function& function) : cfg(function), dominators(cfg), loops(cfg, dominators) {}

  Cfg cfg;
  Dominators dominators;
  Loops loops;
};

}  // namespace lanewise::codegen::analysis
