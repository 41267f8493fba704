// Loops that a counter steers: `do { ... } while (counter predicate bound)`, with no other way out.
#pragma once

#include <functional>

#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// A header phi that grows by an invariant step in each iteration.
struct Counter {
  ValueId phi;
  ValueId start;
  ValueId next;
  ValueId step;
};

struct CountedLoop {
  LoopId id;
  BlockId preheader;
  BlockId header;
  BlockId latch;
  BlockId exit;  // Only the latch leads there.
  Counter counter;
  bool tests_next = false;  // The latch compares Counter::next, and not the phi.
  ir::IntPredicate predicate = ir::IntPredicate::Ne;
  ValueId bound;
};

constexpr bool is_signed(ir::IntPredicate predicate) { return predicate >= ir::IntPredicate::SLt; }
constexpr bool is_order(ir::IntPredicate predicate) { return predicate >= ir::IntPredicate::ULt; }
constexpr bool is_strict(ir::IntPredicate predicate) { return is_order(predicate) && u32(predicate) % 2 == 0; }
constexpr bool is_less(ir::IntPredicate predicate) { return is_order(predicate) && u32(predicate) % 4 >= 2; }

bool is_invariant(const Function& function, const analysis::Loops& loops, LoopId loop, ValueId value);

// The loop must have a preheader and one latch.
std::optional<Counter> counter_of(const Function& function, const analysis::Loops& loops, LoopId loop, ValueId phi);

// The counted loops that `is_wanted` picks. If there are any, it first puts the function in loop-closed form, so that
// a new way to a loop's exit needs only new entries in the exit's phis.
std::vector<CountedLoop> close_counted_loops(Function& function, const analysis::ControlFlow& flow,
                                             const std::function<bool(const CountedLoop&)>& is_wanted);

}  // namespace lanewise::codegen::transform
