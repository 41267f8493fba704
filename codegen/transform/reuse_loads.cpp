// In a loop of one block, replaces a load of what another load read in the iteration before by a phi, as in a sliding
// window. Its first value is loaded in the preheader. Needs `simplify-loops`.
#include <map>

#include "codegen/analysis/aliasing.h"
#include "codegen/transform/counted_loops.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

constexpr size_t kLongestLoop = 256;
constexpr u32 kDeepestAddress = 8;
constexpr u16 kNoWrap = ir::NoUnsignedWrap | ir::NoSignedWrap;

// A sum of multiples of invariants and counters, each perhaps extended, and a constant.
struct Linear {
  std::map<std::pair<ValueId, Op>, u64> terms;  // Op::Undef for no extension.
  u64 offset = 0;
  u64 stride = 0;       // The growth in one iteration.
  u16 exact = kNoWrap;  // The senses in which no step has wrapped.

  void add(const Linear& other, u64 factor) {
    for (const auto& [term, multiple] : other.terms) terms[term] += multiple * factor;
    offset += other.offset * factor;
    stride += other.stride * factor;
    exact &= other.exact;
  }
};

class LoadReuser {
 public:
  LoadReuser(Function& function, const analysis::Loops& loops, LoopId loop)
      : function_(function), loops_(loops), id_(loop), loop_(loops[loop]) {}

  void run(Replacements& replacements) {
    std::vector<std::pair<ValueId, Linear>> loads;
    for (const ValueId id : function_[loop_.header].instrs) {
      const Instr& load = function_[id];
      if (load.type.is_vector() || !analysis::is_free_in_block(function_, load)) continue;
      std::optional<Linear> address = linear(load.operands[0], kDeepestAddress);
      if (address && address->stride != 0) loads.emplace_back(id, std::move(*address));
    }
    for (const auto& [id, address] : loads) {
      for (const auto& [ahead, its] : loads) {
        if (its.offset != address.offset + address.stride || its.terms != address.terms) continue;
        if (function_[id].type != function_[ahead].type || function_[id].memory.space != function_[ahead].memory.space)
          continue;
        Instr phi = phi_like(function_[id]);
        add_incoming(phi, in_first_iteration(id), loop_.preheader);
        add_incoming(phi, ahead, loop_.header);
        replacements.replace(id, insert_phi(function_, loop_.header, std::move(phi)));
        break;
      }
    }
  }

 private:
  static Linear constant(const Instr& instr) {
    const i64 number = sign_extend(instr.imm, instr.type.bits());
    return {.offset = static_cast<u64>(number), .exact = number < 0 ? u16{ir::NoSignedWrap} : kNoWrap};
  }

  std::optional<Linear> linear(ValueId id, u32 depth) const {
    if (function_[id].op == Op::Const) return constant(function_[id]);
    if (std::optional<Linear> sum = depth > 0 ? decomposed(function_[id], depth - 1) : std::nullopt) return sum;
    Linear leaf = {.terms = {{{id, Op::Undef}, 1}}};
    if (is_invariant(function_, loops_, id_, id)) return leaf;
    const std::optional<Counter> counter = counter_of(function_, loops_, id_, id);
    if (!counter || function_[counter->step].op != Op::Const) return std::nullopt;
    const Linear step = constant(function_[counter->step]);
    leaf.stride = step.offset;
    leaf.exact = step.exact & function_[counter->next].flags;
    return leaf;
  }

  std::optional<Linear> decomposed(const Instr& instr, u32 depth) const {
    if (instr.op == Op::ZExt || instr.op == Op::SExt) return extended(instr, depth);
    const bool is_sum = instr.op == Op::Add || (instr.op == Op::Or && instr.has(ir::Disjoint));
    if (!is_sum && instr.op != Op::Mul && instr.op != Op::Shl) return std::nullopt;
    const std::optional<Linear> a = linear(instr.operands[0], depth);
    const std::optional<Linear> b = linear(instr.operands[1], depth);
    if (!a || !b || (!is_sum && function_[instr.operands[1]].op != Op::Const)) return std::nullopt;
    Linear result = is_sum ? *b : Linear{.exact = b->exact};
    result.add(*a, is_sum ? 1 : instr.op == Op::Mul ? b->offset : u64{1} << b->offset % instr.type.bits());
    if (instr.op != Op::Or) result.exact &= instr.flags;
    return result;
  }

  std::optional<Linear> extended(const Instr& instr, u32 depth) const {
    if (function_[instr.operands[0]].type.is_bool()) return std::nullopt;
    std::optional<Linear> sum = linear(instr.operands[0], depth);
    const u16 sense = instr.op == Op::ZExt ? ir::NoUnsignedWrap : ir::NoSignedWrap;
    if (!sum || (sum->exact & sense) == 0) return std::nullopt;
    for (const auto& [term, multiple] : std::exchange(sum->terms, {})) {
      if (term.second != Op::Undef) return std::nullopt;
      sum->terms[{term.first, instr.op}] = multiple;
    }
    sum->exact = sense;
    return sum;
  }

  ValueId in_first_iteration(ValueId id) {
    if (function_[id].parent != loop_.header) return id;
    if (function_[id].op == Op::Phi) return incoming(function_[id], loop_.preheader);
    ValueId& copy = copies_[id];
    if (copy) return copy;
    Instr instr = function_[id];
    for (ValueId& operand : instr.operands) operand = in_first_iteration(operand);
    return copy = insert_before_terminator(function_, loop_.preheader, std::move(instr));
  }

  Function& function_;
  const analysis::Loops& loops_;
  LoopId id_;
  const analysis::Loop& loop_;
  std::map<ValueId, ValueId> copies_;
};

}  // namespace

u32 reuse_loads(Function& function) {
  const analysis::ControlFlow flow(function);
  Replacements replacements(function);
  for (const LoopId id : flow.loops.ids()) {
    const analysis::Loop& loop = flow.loops[id];
    if (loop.blocks.size() != 1 || !loop.preheader || flow.cfg.preds(loop.header).size() != 2) continue;
    if (function[loop.header].instrs.size() <= kLongestLoop) LoadReuser(function, flow.loops, id).run(replacements);
  }
  if (replacements.count() == 0) return 0;
  replacements.apply();
  remove_dead_code(function);
  return replacements.count();
}

}  // namespace lanewise::codegen::transform
