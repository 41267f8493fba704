#include "codegen/isel/mask_lowering.h"

#include "codegen/isel/saved_masks.h"

namespace lanewise::codegen::isel {
namespace {

Condition start_masking(Selection& s, const WaveGraph& graph, ir::BlockId block) {
  s.stamp_like(s.function[block].instrs.back(), isa::Origin::Mask);
  s.emit.move_to(graph.block(block));
  return condition_mask(s, s.function.terminator(block).operands[0]);
}

void lower_if(Selection& s, const WaveGraph& graph, SavedMasks& masks, const DivergentIf& region) {
  const auto [mask, inverted] = start_masking(s, graph, region.head);
  const isa::Opcode narrow = inverted == region.true_arm_first ? "s_andn1_saveexec_b64"_op : "s_and_saveexec_b64"_op;
  masks.save(region.flip, s.emit.salu(narrow, {mask}));
  s.emit.append({.op = "s_cbranch_execz"_op});

  s.emit.move_to(region.flip);
  const Value saved = masks.fetch(region.flip);
  masks.save(region.restore, saved);
  s.emit.write_exec("s_andn2_b64"_op, {saved, Value::exec()});
  s.emit.append({.op = "s_cbranch_execz"_op});

  s.emit.move_to(region.restore);
  s.emit.write_exec("s_mov_b64"_op, {masks.fetch(region.restore)});
}

void lower_loop(Selection& s, const WaveGraph& graph, SavedMasks& masks, const DivergentLoop& region) {
  const auto [mask, inverted] = start_masking(s, graph, region.latch);
  s.emit.write_exec(inverted == region.exits_if_true ? "s_and_b64"_op : "s_andn2_b64"_op, {Value::exec(), mask});
  s.emit.append({.op = "s_cbranch_execnz"_op});

  s.emit.move_to(s.emit.function().blocks[graph.block(region.header)].wave.preds[0]);
  masks.save(region.restore, s.emit.salu("s_mov_b64"_op, {Value::exec()}));
  s.emit.move_to(region.restore);
  s.emit.write_exec("s_mov_b64"_op, {masks.fetch(region.restore)});
}

void lower_uniform_branch(Selection& s, const WaveGraph& graph, ir::BlockId block) {
  const ir::Instr& branch = s.function.terminator(block);
  s.stamp_like(s.function[block].instrs.back(), branch.origin);
  s.emit.move_to(graph.block(block));
  s.emit.append({.op = set_scc(s, branch.operands[0]) ? "s_cbranch_scc0"_op : "s_cbranch_scc1"_op});
}

}  // namespace

// A move that is hoisted out of a loop goes to the preheader, which ends in no branch, so the order is free.
void lower_branches(Selection& s, const WaveGraph& graph) {
  SavedMasks masks(s.emit, graph);
  for (const DivergentIf& region : graph.ifs()) lower_if(s, graph, masks, region);
  for (const DivergentLoop& region : graph.loops()) lower_loop(s, graph, masks, region);
  for (const ir::BlockId block : s.function.layout) {
    const ir::Instr& last = s.function.terminator(block);
    if (last.op == Op::Branch && last.has(ir::Uniform)) lower_uniform_branch(s, graph, block);
  }
}

}  // namespace lanewise::codegen::isel
