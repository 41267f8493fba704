#include "codegen/isel/wave_graph.h"

namespace lanewise::codegen::isel {
namespace {

// The cold block that goes round an arm comes just before the arm.
mir::BlockId next(mir::BlockId block, u32 distance = 1) { return {block.index + distance}; }

}  // namespace

WaveGraph::WaveGraph(const ir::Function& function, const analysis::ControlFlow& flow, mir::Function& result)
    : result_(result), blocks_(function.block_count()), roles_(function.block_count()) {
  find_divergent_regions(function);
  add_blocks(function, flow);
  add_edges(function);
}

const DivergentIf* WaveGraph::if_joining_at(ir::BlockId block) const {
  return roles_[block].joins_if ? &ifs_[*roles_[block].joins_if] : nullptr;
}

const DivergentLoop* WaveGraph::loop_exiting_to(ir::BlockId block) const {
  return roles_[block].follows_loop ? &loops_[*roles_[block].follows_loop] : nullptr;
}

void WaveGraph::find_divergent_regions(const ir::Function& function) {
  IdVector<ir::BlockId, u32> position(function.block_count());
  for (u32 i = 0; i < function.layout.size(); ++i) position[function.layout[i]] = i;
  const auto before = [&](ir::BlockId block) { return function.layout[position[block] - 1]; };

  for (const ir::BlockId block : function.layout) {
    const ir::Instr& branch = function.terminator(block);
    if (branch.op != ir::Op::Branch || branch.has(ir::Uniform)) continue;
    const bool true_first = position[branch.blocks[0]] < position[branch.blocks[1]];
    const ir::BlockId second = branch.blocks[true_first ? 1 : 0];
    const ir::BlockId after_first = function.successors(before(second))[0];
    if (position[after_first] <= position[block]) {
      roles_[second].follows_loop = loops_.size();
      loops_.push_back({.header = after_first, .latch = block, .exits_if_true = !true_first});
    } else {
      roles_[block].opens_if = roles_[second].starts_second_arm = roles_[after_first].joins_if = ifs_.size();
      ifs_.push_back({.head = block, .true_arm_first = true_first, .arm_ends = {before(second), before(after_first)}});
    }
  }
}

void WaveGraph::add_blocks(const ir::Function& function, const analysis::ControlFlow& flow) {
  mir::LoopId loop;
  std::vector<analysis::LoopId> open;
  const auto add = [&](bool is_cold = false) {
    return result_.blocks.push_back({.loop = loop, .loop_depth = static_cast<u32>(open.size()), .is_cold = is_cold});
  };
  // A loop spans from its header to its last block, whatever lies between.
  IdVector<analysis::LoopId, u32> unseen(flow.loops.count());
  for (const analysis::LoopId id : flow.loops.ids()) unseen[id] = flow.loops[id].blocks.size();

  for (const ir::BlockId source : function.layout) {
    const Role& role = roles_[source];
    if (role.starts_second_arm) {
      ifs_[*role.starts_second_arm].flip = add();
      add(true);
    }
    if (role.joins_if) ifs_[*role.joins_if].restore = add();
    if (role.follows_loop) loops_[*role.follows_loop].restore = add();
    if (flow.loops.is_header(source)) {
      loop = result_.loops.push_back({.header = {result_.blocks.size()}, .parent = loop});
      open.push_back(flow.loops.loop_of(source));
    }
    blocks_[source] = add();
    if (role.opens_if) add(true);

    for (analysis::LoopId id = flow.loops.loop_of(source); id; id = flow.loops[id].parent) --unseen[id];
    for (; !open.empty() && unseen[open.back()] == 0; open.pop_back()) {
      result_.loops[loop].last = {result_.blocks.size() - 1};
      loop = result_.loops[loop].parent;
    }
  }
}

void WaveGraph::add_wave_edge(mir::BlockId from, mir::BlockId to) {
  result_.blocks[from].wave.succs.push_back(to);
  result_.blocks[to].wave.preds.push_back(from);
}

// Blocks are visited in layout order, so a header's back edge is its last predecessor.
void WaveGraph::add_edges(const ir::Function& function) {
  for (const ir::BlockId source : function.layout) {
    for (const ir::BlockId successor : function.successors(source)) {
      const mir::BlockId from = blocks_[source];
      const mir::BlockId to = blocks_[successor];
      result_.blocks[from].lane.succs.push_back(to);
      result_.blocks[to].lane.preds.push_back(from);
      const Role& role = roles_[successor];
      if (!roles_[source].opens_if && !role.joins_if && !role.follows_loop) add_wave_edge(from, to);
    }
  }
  for (const DivergentIf& region : ifs_) {
    const std::array<mir::BlockId, 2> starts = {blocks_[region.head], region.flip};
    const std::array<mir::BlockId, 2> ends = {region.flip, region.restore};
    for (const u32 arm : {0, 1}) {
      add_wave_edge(starts[arm], next(starts[arm]));
      add_wave_edge(starts[arm], next(starts[arm], 2));
      add_wave_edge(blocks_[region.arm_ends[arm]], ends[arm]);
      add_wave_edge(next(starts[arm]), ends[arm]);
    }
    add_wave_edge(region.restore, next(region.restore));
  }
  for (const DivergentLoop& region : loops_) {
    add_wave_edge(blocks_[region.latch], region.restore);
    add_wave_edge(region.restore, next(region.restore));
  }
}

}  // namespace lanewise::codegen::isel
