// Folds constants, applies identities (algebra.h), and reuses an equal value that dominates. Leaves the graph alone,
// and removes the code that this makes dead.
#include <algorithm>
#include <bit>

#include "codegen/analysis/uses.h"
#include "codegen/transform/algebra.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

// Flags that only permit or promise something, so that two instructions can settle for those that both have.
constexpr u16 kDroppableFlags =
    ir::NoUnsignedWrap | ir::NoSignedWrap | ir::Disjoint | ir::Contract | ir::NoNans | ir::PointerAdd;

bool is_commutative(const Instr& instr) {
  const Op op = instr.op;
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::FAdd ||
         op == Op::FMul || (op >= Op::UMin && op <= Op::SMax);
}

bool has_swapped_operands(const Instr& a, const Instr& b) {
  return is_commutative(a) && !a.has(ir::PointerAdd) && !b.has(ir::PointerAdd) && a.operands[0] == b.operands[1] &&
         a.operands[1] == b.operands[0];
}

bool computes_the_same(const Instr& a, const Instr& b) {
  return a.op == b.op && a.type == b.type && a.imm == b.imm && a.rounding == b.rounding && a.opcode == b.opcode &&
         ((a.flags ^ b.flags) & ~kDroppableFlags) == 0 && a.memory == b.memory &&
         (a.operands == b.operands || has_swapped_operands(a, b));
}

// An open-addressed table with one instruction for each computation.
class ValueTable {
 public:
  explicit ValueTable(const Function& function)
      : function_(function), slots_(std::bit_ceil(2 * function.value_count())) {}

  ValueId& slot_for(const Instr& instr) {
    constexpr u64 kMixer = 0x9E3779B97F4A7C15;
    u64 hash = (instr.imm << 8 ^ static_cast<u64>(instr.op)) * kMixer;
    for (const ValueId operand : instr.operands) {
      const u64 mixed = (operand.index + u64{1}) * kMixer;
      hash = (is_commutative(instr) ? hash : std::rotl(hash, 7)) + (mixed ^ mixed >> 29);
    }
    for (size_t at = hash * kMixer >> 32;; ++at) {
      ValueId& slot = slots_[at & (slots_.size() - 1)];
      if (!slot || computes_the_same(function_[slot], instr)) return slot;
    }
  }

 private:
  const Function& function_;
  std::vector<ValueId> slots_;
};

class Simplifier {
 public:
  Simplifier(Function& function, const analysis::ControlFlow& flow)
      : function_(function),
        flow_(flow),
        uses_(analysis::count_uses(function)),
        table_(function),
        replacements_(function) {}

  u32 run() {
    for (const BlockId block : flow_.dominators.preorder()) {
      for (const ValueId id : function_[block].instrs) {
        replacements_.resolve_operands(function_[id]);
        if (const ValueId equal = simplest(id)) replacements_.replace(id, equal);
      }
    }
    replacements_.apply();
    return rewrites_ + replacements_.count();
  }

 private:
  ValueId simplest(ValueId id) {
    while (const ValueId result = apply_algebra(function_, id, uses_)) {
      if (result != id) return result;
      ++rewrites_;
    }
    const Instr& instr = function_[id];
    const bool reads_constants =
        instr.op == Op::Load && instr.memory.space == ir::AddressSpace::Constant && !instr.has_side_effects();
    if (!is_movable(function_, instr) && !reads_constants) return {};

    // In preorder, an entry that does not dominate this block dominates no later one either.
    ValueId& earlier = table_.slot_for(instr);
    if (earlier && flow_.dominators.dominates(function_[earlier].parent, instr.parent)) {
      function_[earlier].flags &= instr.flags;
      return earlier;
    }
    earlier = id;
    return {};
  }

  Function& function_;
  const analysis::ControlFlow& flow_;
  IdVector<ValueId, u32> uses_;
  ValueTable table_;
  Replacements replacements_;
  u32 rewrites_ = 0;
};

}  // namespace

u32 simplify(Function& function) {
  function.is_structured = false;
  const analysis::ControlFlow flow(function);
  u32 count = simplify_phis(function, flow);
  count += Simplifier(function, flow).run();
  if (count != 0) count += simplify_phis(function, flow);
  return count;
}

}  // namespace lanewise::codegen::transform
