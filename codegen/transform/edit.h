// Changes that several passes make. Each sweeps the function at most once, so passes batch them.
#pragma once

#include "codegen/analysis/loops.h"
#include "codegen/ir/builder.h"

namespace lanewise::codegen::transform {

using analysis::LoopId;
using ir::BlockId;
using ir::Function;
using ir::Instr;
using ir::Op;
using ir::ValueId;
using BlockMap = IdVector<BlockId, BlockId>;

// Values that are to take the place of others. The IR has no use lists, so one sweep applies them all.
class Replacements {
 public:
  explicit Replacements(Function& function) : function_(function) {}

  void replace(ValueId old, ValueId by);
  bool is_replaced(ValueId id) const { return by_.has(id) && by_[id]; }
  u32 count() const { return count_; }

  ValueId resolve(ValueId id);
  void resolve_operands(Instr& instr);
  void apply();  // Rewrites every use, and removes the replaced instructions.

 private:
  Function& function_;
  IdVector<ValueId, ValueId> by_;
  u32 count_ = 0;
};

// One operand of an instruction.
struct Use {
  ValueId user;
  u32 index = 0;
};

// The block that reads it: for a phi, the predecessor.
inline BlockId place_of(const Function& function, Use use) {
  const Instr& user = function[use.user];
  return user.op == Op::Phi ? user.blocks[use.index] : user.parent;
}

// Removes the instructions that `is_doomed` picks, and counts them.
template <class Predicate>
u32 erase_instrs(Function& function, Predicate is_doomed) {
  u32 count = 0;
  for (const BlockId block : function.layout) {
    count += std::erase_if(function[block].instrs, [&](ValueId id) {
      if (!is_doomed(id)) return false;
      function[id].parent = {};
      return true;
    });
  }
  return count;
}

// Pure, and independent of MODE or in a function where that never changes.
bool is_movable(const Function& function, const Instr& instr);

ValueId insert_before_terminator(Function& function, BlockId block, Instr instr);
ValueId insert_phi(Function& function, BlockId block, Instr phi);

// A phi without entries for values like `model`.
Instr phi_like(const Instr& model);
void add_incoming(Instr& phi, ValueId value, BlockId from);
ValueId& incoming(Instr& phi, BlockId from);
ValueId incoming(const Instr& phi, BlockId from);

// A block that only steers control, and only jumps so far.
BlockId add_flow_block(Function& function, std::string name, BlockId target, ir::SourceLocation location);

void make_jump(Instr& terminator, BlockId target);
void retarget(Instr& terminator, BlockId old, BlockId target);

// Gives each group of `block`'s predecessors a new block to pass through, and splits the phis to match.
std::vector<BlockId> split_predecessors(Function& function, BlockId block, std::span<const std::vector<BlockId>> groups,
                                        std::string_view suffix);

// Leaves each phi one entry per reachable predecessor, in the graph's order. A new predecessor takes the value of the
// block that it `stands_for`.
void tidy_phis(Function& function, const analysis::Cfg& cfg, const BlockMap& stands_for = {});

// After edges have changed: drops unreachable blocks and counts them, lays the rest out in reverse post-order, turns a
// branch with one target into a jump, and tidies the phis.
u32 tidy_cfg(Function& function, const BlockMap& stands_for = {});

// Replaces each phi that merges one value (undefined ones aside) or repeats another. A structured function keeps its
// exit phis.
u32 simplify_phis(Function& function, const analysis::ControlFlow& flow);

}  // namespace lanewise::codegen::transform
