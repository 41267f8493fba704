// Turns each switch into branches: a search tree over runs of cases, ending in short chains of tests.
// A chain tests each target once, so that the targets nest as else-ifs.
#include <algorithm>

#include "codegen/transform/normalize.h"

namespace lanewise::codegen::transform {
namespace {

using ir::IntPredicate;

constexpr size_t kLongestChain = 6;

// Consecutive cases with one target.
struct Run {
  u64 low = 0;
  u64 high = 0;
  BlockId target;
};

std::vector<Run> find_runs(const Function& function, const Instr& terminator) {
  std::vector<Run> cases;
  for (size_t i = 1; i < terminator.operands.size(); ++i) {
    const u64 value = function[terminator.operands[i]].imm;
    if (terminator.blocks[i] != terminator.blocks[0]) cases.push_back({value, value, terminator.blocks[i]});
  }
  std::ranges::sort(cases, {}, &Run::low);
  std::vector<Run> runs;
  for (const Run& run : cases) {
    const bool extends = !runs.empty() && runs.back().target == run.target && runs.back().high + 1 == run.low;
    (extends ? runs.back() : runs.emplace_back(run)).high = run.high;
  }
  return runs;
}

class SwitchLowering {
 public:
  SwitchLowering(Function& function, BlockId block, BlockMap& stands_for)
      : function_(function),
        builder_(function, block),
        block_(block),
        switch_(function.terminator(block)),
        stands_for_(stands_for) {
    builder_.location = switch_.location;
    builder_.origin = switch_.origin;
  }

  void run() {
    switch_.parent = {};
    function_[block_].instrs.pop_back();
    search(find_runs(function_, switch_), 0, low_bits(builder_.type_of(value()).bits()));
  }

 private:
  ValueId value() const { return switch_.operands[0]; }
  ValueId constant(u64 bits) { return builder_.constant(builder_.type_of(value()), bits); }

  BlockId add_block() {
    const BlockId block = function_.add_block("switch");
    stands_for_.grow(block) = block_;
    return block;
  }

  // The value is known to lie in [low, high].
  void search(std::span<const Run> runs, u64 low, u64 high) {
    if (runs.size() <= kLongestChain) return chain(runs, low, high);
    const size_t half = runs.size() / 2;
    const BlockId below = add_block();
    const BlockId above = add_block();
    builder_.branch(builder_.compare(IntPredicate::ULt, value(), constant(runs[half].low)), below, above);
    builder_.move_to(below);
    search(runs.first(half), low, runs[half].low - 1);
    builder_.move_to(above);
    search(runs.subspan(half), runs[half].low, high);
  }

  void chain(std::span<const Run> runs, u64 low, u64 high) {
    llvm::SmallVector<BlockId> targets;
    u64 covered = 0;
    for (const Run& run : runs) {
      if (std::ranges::find(targets, run.target) == targets.end()) targets.push_back(run.target);
      covered += run.high - run.low + 1;
    }
    const BlockId otherwise = covered - 1 == high - low && covered != 0 ? targets.pop_back_val() : switch_.blocks[0];
    if (targets.empty()) builder_.jump(otherwise);
    for (const BlockId target : targets) {
      ValueId matches;
      for (const Run& run : runs) {
        if (run.target == target) matches = matches ? builder_.binary(Op::Or, matches, test(run)) : test(run);
      }
      const BlockId next = target == targets.back() ? otherwise : add_block();
      builder_.branch(matches, target, next);
      builder_.move_to(next);
    }
  }

  ValueId test(const Run& run) {
    if (run.low == run.high) return builder_.compare(IntPredicate::Eq, value(), constant(run.low));
    const ValueId offset = run.low == 0 ? value() : builder_.binary(Op::Add, value(), constant(-run.low));
    return builder_.compare(IntPredicate::ULe, offset, constant(run.high - run.low));
  }

  Function& function_;
  ir::Builder builder_;
  BlockId block_;
  Instr& switch_;
  BlockMap& stands_for_;
};

}  // namespace

u32 lower_switches(Function& function) {
  u32 count = 0;
  BlockMap stands_for;
  for (size_t i = 0, end = function.layout.size(); i < end; ++i) {
    if (function.terminator(function.layout[i]).op != Op::Switch) continue;
    SwitchLowering(function, function.layout[i], stands_for).run();
    ++count;
  }
  if (count != 0) tidy_cfg(function, stands_for);
  return count;
}

}  // namespace lanewise::codegen::transform
