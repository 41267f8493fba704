// Where a loop's whole body is guarded by comparisons of its counter with invariants, runs only the iterations that
// pass them. Needs `simplify-loops`, and keeps its form. The counter steps by one, up or down, and is known not to
// wrap.
#include <algorithm>

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/ir/evaluate.h"
#include "codegen/transform/counted_loops.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using ir::IntPredicate;

constexpr size_t kMostTerms = 8;

// The body runs only if `counter predicate value`.
struct Limit {
  IntPredicate predicate;
  ValueId value;
};

class Restriction {
 public:
  Restriction(Function& function, const CountedLoop& loop)
      : function_(function),
        loop_(loop),
        guard_(function.terminator(loop.header)),
        counts_up_(function.constant_bits(loop.counter.step) == 1),
        builder_(function, loop.preheader) {}

  // The header branches to the body or straight to the latch, and neither of those has a side effect.
  bool has_shape() const {
    const u64 minus_one = low_bits(function_[loop_.counter.phi].type.bits());
    if (!counts_up_ && function_.constant_bits(loop_.counter.step) != minus_one) return false;
    if (is_order(loop_.predicate) && (is_less(loop_.predicate) != counts_up_ || may_wrap(loop_.predicate)))
      return false;
    if (loop_.header == loop_.latch || guard_.op != Op::Branch || std::ranges::count(guard_.blocks, loop_.latch) != 1)
      return false;
    return only_computes(loop_.header) && only_computes(loop_.latch);
  }

  bool plan(const analysis::Loops& loops, const analysis::Uniformity& uniformity) {
    for (const ValueId phi : function_.phis(loop_.header)) {
      if (phi == loop_.counter.phi || carrier_of(incoming(function_[phi], loop_.latch)) == phi) continue;
      const std::optional<Counter> counter = counter_of(function_, loops, loop_.id, phi);
      if (!counter) return false;
      other_counters_.push_back(*counter);
    }
    for (const ValueId phi : function_.phis(loop_.exit)) {
      const ValueId value = function_[phi].operands[0];
      if (!carrier_of(value) && !is_invariant(function_, loops, loop_.id, value)) return false;
    }
    std::vector<ValueId> terms = {guard_.operands[0]};
    for (size_t i = 0; i < terms.size(); ++i) {
      const Instr& term = function_[terms[i]];
      if (term.op == conjunction() && terms.size() < kMostTerms) {
        terms.insert(terms.end(), term.operands.begin(), term.operands.end());
      } else if (const std::optional<Limit> limit = as_limit(term, loops); limit && is_usable(*limit, uniformity)) {
        limits_.push_back(*limit);
      } else {
        other_terms_.push_back(terms[i]);
      }
    }
    return !limits_.empty();
  }

  void apply() {
    function_[loop_.preheader].instrs.pop_back();
    builder_.location = guard_.location;
    std::array<ValueId, 2> ends = {loop_.counter.start, last_count()};
    if (!counts_up_) std::swap(ends[0], ends[1]);
    const ValueId runs = narrow(ends[0], ends[1]);
    start_at(ends[counts_up_ ? 0 : 1]);
    builder_.branch(runs, loop_.header, loop_.exit);
    end_at(ends[counts_up_ ? 1 : 0]);

    for (const ValueId phi : function_.phis(loop_.exit)) {
      const ValueId value = function_[phi].operands[0];
      const ValueId carrier = carrier_of(value);
      add_incoming(function_[phi], carrier ? incoming(function_[carrier], loop_.preheader) : value, loop_.preheader);
    }
    keep_other_terms();
  }

 private:
  bool runs_if_true() const { return guard_.blocks[1] == loop_.latch; }
  Op conjunction() const { return runs_if_true() ? Op::And : Op::Or; }

  bool may_wrap(IntPredicate order) const {
    const Instr& next = function_[loop_.counter.next];
    return is_signed(order) ? !next.has(ir::NoSignedWrap) : !counts_up_ || !next.has(ir::NoUnsignedWrap);
  }

  bool only_computes(BlockId block) const {
    return std::ranges::all_of(function_[block].instrs, [&](ValueId id) {
      const Instr& instr = function_[id];
      return instr.is_pure() || instr.op == Op::Phi || instr.is_terminator() ||
             (instr.op == Op::Load && analysis::is_plain_access(instr));
    });
  }

  // The header phi that this latch phi feeds, and passes on unchanged when the body is skipped.
  ValueId carrier_of(ValueId value) const {
    if (function_[value].op != Op::Phi || function_[value].parent != loop_.latch) return {};
    const ValueId skipped = incoming(function_[value], loop_.header);
    const Instr& phi = function_[skipped];
    return phi.op == Op::Phi && phi.parent == loop_.header && incoming(phi, loop_.latch) == value ? skipped : ValueId();
  }

  std::optional<Limit> as_limit(const Instr& term, const analysis::Loops& loops) const {
    if (term.op != Op::ICmp) return std::nullopt;
    const u32 side = term.operands[0] == loop_.counter.phi ? 0 : 1;
    const ValueId value = term.operands[1 - side];
    if (term.operands[side] != loop_.counter.phi || !is_invariant(function_, loops, loop_.id, value))
      return std::nullopt;
    auto predicate = static_cast<IntPredicate>(term.imm);
    if (side == 1) predicate = swapped(predicate);
    return Limit{runs_if_true() ? predicate : inverse(predicate), value};
  }

  // Lanes that skipped different numbers of iterations at the start would no longer run the body together.
  bool is_usable(const Limit& limit, const analysis::Uniformity& uniformity) const {
    if (!is_order(limit.predicate) || may_wrap(limit.predicate)) return false;
    return is_less(limit.predicate) == counts_up_ ||
           !(uniformity.is_divergent(limit.value) || uniformity.is_divergent(loop_.counter.phi));
  }

  ValueId plus(ValueId value, i64 amount) {
    if (amount == 0) return value;
    return builder_.binary(Op::Add, value, builder_.constant(builder_.type_of(value), amount));
  }

  // The lesser for a `less` predicate, and otherwise the greater.
  ValueId extreme(IntPredicate order, ValueId a, ValueId b) {
    if (builder_.type_of(a) == ir::kI64) return builder_.select(builder_.compare(order, a, b), a, b);
    if (is_signed(order)) return builder_.binary(is_less(order) ? Op::SMin : Op::SMax, a, b);
    return builder_.binary(is_less(order) ? Op::UMin : Op::UMax, a, b);
  }

  // The counter in the last iteration.
  ValueId last_count() {
    const i64 step = counts_up_ ? 1 : -1;
    const i64 lead = loop_.tests_next ? step : 0;
    if (!is_order(loop_.predicate)) return plus(loop_.bound, -lead);
    const ValueId first_to_fail = plus(loop_.bound, is_strict(loop_.predicate) ? 0 : step);
    return plus(extreme(swapped(loop_.predicate), first_to_fail, plus(loop_.counter.start, lead)), -lead);
  }

  // Narrows low..high, both included, and gives whether anything is left. Only if not can a step past a limit wrap.
  ValueId narrow(ValueId& low, ValueId& high) {
    ValueId runs = builder_.constant(ir::kBool, 1);
    for (const auto [predicate, value] : limits_) {
      const bool is_upper = is_less(predicate);
      runs = builder_.binary(Op::And, runs, builder_.compare(predicate, is_upper ? low : high, value));
      ValueId& end = is_upper ? high : low;
      end = extreme(predicate, end, plus(value, !is_strict(predicate) ? 0 : is_upper ? -1 : 1));
    }
    return runs;
  }

  void start_at(ValueId first) {
    const ValueId start = loop_.counter.start;
    if (first == start) return;
    incoming(function_[loop_.counter.phi], loop_.preheader) = first;
    const ValueId skipped = builder_.binary(Op::Sub, counts_up_ ? first : start, counts_up_ ? start : first);
    for (const Counter& counter : other_counters_) {
      const ir::Type type = builder_.type_of(counter.phi);
      const Op resize = type.bits() > builder_.type_of(skipped).bits() ? Op::ZExt : Op::Trunc;
      const ValueId steps = type == builder_.type_of(skipped) ? skipped : builder_.emit(resize, type, {skipped});
      incoming(function_[counter.phi], loop_.preheader) =
          builder_.binary(Op::Add, counter.start, builder_.binary(Op::Mul, steps, counter.step));
    }
  }

  void end_at(ValueId last) {
    Instr& branch = function_.terminator(loop_.latch);
    branch.blocks = {loop_.header, loop_.exit};
    branch.operands[0] = insert_before_terminator(function_, loop_.latch,
                                                  {.op = Op::ICmp,
                                                   .type = ir::kBool,
                                                   .operands = {loop_.counter.phi, last},
                                                   .imm = static_cast<u64>(IntPredicate::Ne),
                                                   .location = branch.location});
  }

  void keep_other_terms() {
    ValueId condition = builder_.constant(ir::kBool, runs_if_true());
    for (const ValueId term : other_terms_) {
      condition = insert_before_terminator(
          function_, loop_.header,
          {.op = conjunction(), .type = ir::kBool, .operands = {term, condition}, .location = guard_.location});
    }
    guard_.operands[0] = condition;
  }

  Function& function_;
  CountedLoop loop_;
  Instr& guard_;
  bool counts_up_;
  ir::Builder builder_;
  std::vector<Counter> other_counters_;
  std::vector<Limit> limits_;
  std::vector<ValueId> other_terms_;
};

}  // namespace

u32 restrict_loops(Function& function) {
  const analysis::ControlFlow flow(function);
  const std::vector<CountedLoop> loops = close_counted_loops(
      function, flow, [&](const CountedLoop& loop) { return Restriction(function, loop).has_shape(); });
  if (loops.empty()) return 0;

  const analysis::Uniformity uniformity(function, flow);
  std::vector<Restriction> restrictions;
  for (const CountedLoop& loop : loops) {
    if (!restrictions.emplace_back(function, loop).plan(flow.loops, uniformity)) restrictions.pop_back();
  }
  if (restrictions.empty()) return 0;
  for (Restriction& restriction : restrictions) restriction.apply();
  simplify_cfg(function);
  simplify(function);
  remove_dead_code(function);
  simplify_loops(function);
  return restrictions.size();
}

}  // namespace lanewise::codegen::transform
