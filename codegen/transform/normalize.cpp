// Leaves a reducible graph of jumps and two-way branches in which every block reaches the one return.
#include "codegen/transform/normalize.h"

#include <algorithm>

#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

// Gives each loop without an exit one that is never taken.
u32 end_endless_loops(Function& function, const analysis::ControlFlow& flow) {
  u32 count = 0;
  for (const LoopId id : flow.loops.ids()) {
    const analysis::Loop& loop = flow.loops[id];
    const auto is_inside = [&](BlockId block) { return flow.loops.contains(id, block); };
    const auto stays = [&](BlockId block) { return std::ranges::all_of(flow.cfg.succs(block), is_inside); };
    if (loop.parent || !std::ranges::all_of(loop.blocks, stays)) continue;

    std::vector<BlockId> latches;
    std::ranges::copy_if(flow.cfg.preds(loop.header), std::back_inserter(latches), is_inside);
    Instr& latch = function.terminator(split_predecessors(function, loop.header, {&latches, 1}, "latch")[0]);
    const BlockId never = function.add_block("never");
    function.append(never, {.op = Op::Unreachable, .location = latch.location, .origin = isa::Origin::Flow});
    latch.op = Op::Branch;
    latch.operands = {function.constant(ir::kBool, 1)};
    latch.blocks.push_back(never);
    ++count;
  }
  return count;
}

u32 merge_returns(Function& function) {
  std::vector<BlockId> ends;
  std::ranges::copy_if(function.layout, std::back_inserter(ends),
                       [&](BlockId block) { return function.successors(block).empty(); });
  if (ends.size() == 1 && function.terminator(ends[0]).op == Op::Return) return 0;

  ir::Builder builder(function, function.add_block("return"));
  builder.location = function.terminator(ends.back()).location;
  Instr ret = {.op = Op::Return};
  if (!function.result.is_void()) {
    // A phi cannot hold a vector, so one is taken apart and built again.
    const ir::Type type = function.result;
    Instr build = {.op = Op::Build, .type = type};
    for (u32 element = 0; element < type.elements; ++element) {
      Instr phi = {.op = Op::Phi, .type = type.element()};
      for (const BlockId block : ends) {
        const Instr& end = function.terminator(block);
        ValueId value = end.operands.empty() ? function.undef(phi.type) : end.operands[0];
        if (function[value].type.is_vector()) {
          Instr part = {.op = Op::Extract, .type = phi.type, .operands = {value}, .imm = element};
          part.location = end.location;
          value = insert_before_terminator(function, block, std::move(part));
        }
        add_incoming(phi, value, block);
      }
      build.operands.push_back(builder.emit(std::move(phi)));
    }
    ret.operands = {type.is_vector() ? builder.emit(std::move(build)) : build.operands[0]};
  }
  builder.emit(std::move(ret));
  for (const BlockId block : ends) make_jump(function.terminator(block), builder.block());
  return ends.size();
}

}  // namespace

u32 normalize(Function& function) {
  u32 count = tidy_cfg(function);
  count += lower_switches(function);
  std::optional<analysis::ControlFlow> flow(function);
  if (!flow->loops.is_reducible()) {
    count += make_reducible(function, *flow);
    lower_switches(function);
    flow.emplace(function);
  }
  simplify_phis(function, *flow);
  const u32 endless = end_endless_loops(function, *flow);
  count += endless + merge_returns(function);
  if (endless != 0) tidy_cfg(function);
  return count;
}

}  // namespace lanewise::codegen::transform
