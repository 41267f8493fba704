#include "codegen/analysis/cfg.h"
#include "codegen/ir/builder.h"
#include "codegen/isel/wave_graph.h"

namespace lanewise::codegen::isel {

void split_edges(ir::Function& function) {
  const analysis::Cfg cfg(function);
  const std::vector<ir::BlockId> layout = function.layout;
  IdVector<ir::BlockId, bool> placed(function.block_count());
  IdVector<ir::BlockId, ir::BlockId> empty_arm_before(function.block_count());
  std::vector<ir::BlockId> new_layout;

  for (const ir::BlockId block : layout) {
    if (empty_arm_before[block]) new_layout.push_back(empty_arm_before[block]);
    new_layout.push_back(block);
    placed[block] = true;
    ir::Instr& branch = function.terminator(block);
    if (branch.op != ir::Op::Branch) continue;
    if (branch.blocks[0] == branch.blocks[1]) {
      branch = {.op = ir::Op::Jump, .blocks = {branch.blocks[0]}, .parent = block, .location = branch.location};
      continue;
    }
    for (ir::BlockId& target : branch.blocks) {
      if (cfg.preds(target).size() == 1) continue;
      ir::Builder edge(function, function.add_block());
      edge.location = branch.location;
      edge.origin = isa::Origin::Flow;
      edge.jump(target);
      for (const ir::ValueId phi : function.phis(target))
        std::ranges::replace(function[phi].blocks, block, edge.block());
      if (branch.has(ir::Uniform) || placed[target]) {
        new_layout.push_back(edge.block());
      } else {
        empty_arm_before[target] = edge.block();
      }
      target = edge.block();
    }
  }
  function.layout = std::move(new_layout);
}

}  // namespace lanewise::codegen::isel
