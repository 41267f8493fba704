// The structurizer guards a block whether or not it does anything. Where it does not, selects replace the `if`.
#include <algorithm>

#include "codegen/transform/algebra.h"
#include "codegen/transform/structurize.h"

namespace lanewise::codegen::transform {
namespace {

void select_at_join(Function& function, BlockId head, BlockId join, BlockId true_end, Replacements& replacements) {
  const Instr& branch = function.terminator(head);
  for (const ValueId id : function.phis(join)) {
    const Instr& phi = function[id];
    const size_t taken = phi.blocks[0] == true_end ? 0 : 1;
    const ValueId select =
        insert_before_terminator(function, head,
                                 {.op = Op::Select,
                                  .type = phi.type,
                                  .operands = {branch.operands[0], phi.operands[taken], phi.operands[1 - taken]},
                                  .location = branch.location,
                                  .origin = isa::Origin::Flow});
    ValueId simpler = select;
    while (simpler == select) simpler = apply_algebra(function, select, {});
    replacements.replace(id, simpler ? simpler : select);
  }
}

}  // namespace

u32 fold_empty_guards(Function& function) {
  Replacements replacements(function);
  IdVector<BlockId, bool> is_folded(function.block_count());
  const auto beyond = [&](BlockId block) {
    const Instr& first = function[function[block].instrs[0]];
    return first.op == Op::Jump ? first.blocks[0] : BlockId();
  };
  for (size_t i = 0; i < function.layout.size(); ++i) {
    const BlockId head = function.layout[i];
    Instr& branch = function.terminator(head);
    if (branch.op != Op::Branch || branch.origin != isa::Origin::Flow || branch.has(ir::Uniform)) continue;

    // The empty arms lie between the branch and its join.
    size_t end = i + 1;
    std::array<BlockId, 2> next = {branch.blocks[0], branch.blocks[1]};
    for (BlockId& block : next) {
      if (next[0] == next[1] || block != function.layout[end] || !beyond(block)) continue;
      block = beyond(block);
      ++end;
    }
    if (next[0] != next[1] || next[0] != function.layout[end]) continue;

    // There is no select of vectors.
    if (std::ranges::any_of(function.phis(next[0]), [&](ValueId id) { return function[id].type.is_vector(); }))
      continue;

    select_at_join(function, head, next[0], branch.blocks[0] == next[0] ? head : branch.blocks[0], replacements);
    make_jump(branch, next[0]);
    while (i + 1 < end) is_folded[function.layout[++i]] = true;
  }
  const u32 count = std::erase_if(function.layout, [&](BlockId block) { return is_folded[block]; });
  replacements.apply();
  return count;
}

}  // namespace lanewise::codegen::transform
