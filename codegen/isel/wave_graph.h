// The machine function's blocks and both of its graphs, laid out before any instruction is selected.
//
//   if/else   head -> first arm -> flip -> second arm -> restore -> join     (the wave)
//             head -> either arm -> join                                     (a lane)
//   loop      latch -> back edge -> header, or latch -> restore -> exit
//
// A wave with no lane for an arm goes round it, through a cold block.
#pragma once

#include "codegen/analysis/loops.h"
#include "codegen/machine/function.h"

namespace lanewise::codegen::isel {

struct DivergentIf {
  ir::BlockId head;
  bool true_arm_first = true;
  std::array<ir::BlockId, 2> arm_ends;
  mir::BlockId flip;     // Its predecessors are the first arm's end, then the way round that arm.
  mir::BlockId restore;  // Likewise for the second arm.
};

struct DivergentLoop {
  ir::BlockId header;
  ir::BlockId latch;
  bool exits_if_true = true;
  mir::BlockId restore;
};

// Gives each critical edge of a structured function a block. An if without an else gets an empty one.
void split_edges(ir::Function& function);

class WaveGraph {
 public:
  // Needs a structured function with no critical edge. Fills in `result`'s blocks and loops.
  WaveGraph(const ir::Function& function, const analysis::ControlFlow& flow, mir::Function& result);

  mir::BlockId block(ir::BlockId source) const { return blocks_[source]; }

  std::span<const DivergentIf> ifs() const { return ifs_; }
  std::span<const DivergentLoop> loops() const { return loops_; }
  const DivergentIf* if_joining_at(ir::BlockId block) const;
  const DivergentLoop* loop_exiting_to(ir::BlockId block) const;

 private:
  // Indices in ifs_ or loops_.
  struct Role {
    std::optional<u32> opens_if;
    std::optional<u32> starts_second_arm;
    std::optional<u32> joins_if;
    std::optional<u32> follows_loop;
  };

  void find_divergent_regions(const ir::Function& function);
  void add_blocks(const ir::Function& function, const analysis::ControlFlow& flow);
  void add_edges(const ir::Function& function);
  void add_wave_edge(mir::BlockId from, mir::BlockId to);

  mir::Function& result_;
  IdVector<ir::BlockId, mir::BlockId> blocks_;
  IdVector<ir::BlockId, Role> roles_;
  std::vector<DivergentIf> ifs_;
  std::vector<DivergentLoop> loops_;
};

}  // namespace lanewise::codegen::isel
