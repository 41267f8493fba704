// Random kernels through the pipeline. The interpreter must give the same memory after every pass, and what the
// analyses claim must hold of what it sees. LANEWISE_SEEDS sets the number of kernels.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <set>

#include "codegen/analysis/ranges.h"
#include "codegen/analysis/uniformity.h"
#include "codegen/ir/interpreter.h"
#include "codegen/ir/text.h"
#include "codegen/pipeline.h"
#include "tests/codegen/random_function.h"
#include "tests/codegen/random_loops.h"

namespace lanewise::codegen {
namespace {

using ir::ValueId;

constexpr u32 kLanes = 6;

// Lanes run one at a time. Those that reach an instruction in the same iteration of each loop around it would have
// run it together, and so must agree if it is uniform.
class ClaimChecker {
 public:
  explicit ClaimChecker(const ir::Module& module)
      : module_(module),
        function_(module.functions[0]),
        flow_(function_),
        uniformity_(function_, flow_),
        ranges_(function_, flow_),
        iterations_(flow_.loops.count()) {}

  void observe(ValueId id, const ir::Value& value) {
    const ir::Instr& instr = function_[id];
    if (id == function_[instr.parent].instrs[0]) enter(instr.parent);
    if (instr.op == ir::Op::Branch) {
      ASSERT_TRUE(value.is_defined) << "a branch on undef: " << text(id);
    }
    if (!value.is_defined) return;
    if (instr.type.is_int()) check_range(id, value.words[0]);
    if (flow_.loops.is_reducible() && !uniformity_.is_divergent(id)) check_uniform(id, value.words[0]);
  }

 private:
  std::string text(ValueId id) const { return ir::print(module_, function_, id); }

  void enter(ir::BlockId block) {
    if (flow_.loops.is_header(block)) {
      const analysis::LoopId loop = flow_.loops.loop_of(block);
      iterations_[loop] = flow_.loops.contains(loop, previous_) ? iterations_[loop] + 1 : 0;
    }
    previous_ = block;
  }

  void check_range(ValueId id, u64 bits) const {
    const analysis::Range range = ranges_.of(id);
    const i64 number = sign_extend(bits, function_[id].type.bits());
    ASSERT_TRUE(bits >= range.unsigned_min && bits <= range.unsigned_max && number >= range.signed_min &&
                number <= range.signed_max && (bits & ~range.possible_ones) == 0)
        << number << " is out of range: " << text(id);
  }

  void check_uniform(ValueId id, u64 bits) {
    std::vector<u32> instance = {id.index};
    for (auto loop = flow_.loops.loop_of(function_[id].parent); loop; loop = flow_.loops[loop].parent) {
      instance.push_back(iterations_[loop]);
    }
    ASSERT_EQ(seen_.try_emplace(instance, bits).first->second, bits) << "not uniform: " << text(id);
  }

  const ir::Module& module_;
  const ir::Function& function_;
  analysis::ControlFlow flow_;
  analysis::Uniformity uniformity_;
  analysis::Ranges ranges_;
  IdVector<analysis::LoopId, u32> iterations_;
  ir::BlockId previous_;
  std::map<std::vector<u32>, u64> seen_;
};

struct Outcome {
  ir::Memory memory;
  std::set<std::pair<u32, u64>> loads;  // Lane and address.
};

Outcome run_wave(const ir::Module& module, u32 group, const ir::Memory& initial) {
  const ir::Function& function = module.functions[0];
  ClaimChecker checker(module);
  Outcome outcome = {.memory = initial};
  IdVector<ValueId, u64> latest(function.value_count());
  ir::Lane lane = {.is_alone = true};
  lane[ir::Special::GroupIdX] = group;
  for (u32 i = 0; i < kLanes && !testing::Test::HasFailure(); ++i) {
    lane[ir::Special::ItemIdX] = i * 11;
    lane.undefined_bits = i % 2 == 0 ? ~lane.undefined_bits : lane.undefined_bits * 5;
    lane.observe = [&](ValueId id, const ir::Value& value) {
      checker.observe(id, value);
      latest[id] = value.words[0];
      if (function[id].op != ir::Op::Load) return;
      const ValueId address = function[id].operands[0];
      outcome.loads.emplace(i, function.constant_bits(address).value_or(latest[address]));
    };
    ir::interpret(module, function, lane, outcome.memory);
  }
  return outcome;
}

bool is_optional(std::string_view name) { return std::ranges::find(all_passes(), name, &Pass::name)->optional; }

// The seed picks the options, the group id and the optional passes to skip. Adds to each pass's statistic.
void check_kernel(const std::string& kernel, u32 seed, const ir::Memory& initial = {},
                  std::map<std::string_view, u64>* counts = nullptr) {
  Unit unit = {.options = {.verify = true, .uniform_regions = static_cast<UniformRegions>(std::min(seed / 7 % 5, 3U))},
               .module = ir::parse(kernel, "random.lir")};
  const u32 group = seed * 2654435761U >> seed % 31;
  const Outcome expected = run_wave(unit.module, group, initial);
  u32 skipped = seed % 3 == 0 ? seed * 2246822519U >> 8 : 0;
  for (const std::string_view pass : pass_order()) {
    skipped >>= 1;
    if (skipped % 2 == 1 && is_optional(pass)) continue;
    const ir::Module before = unit.module;
    EXPECT_NO_THROW({
      const u64 count = run_pipeline(unit, {.passes = {std::string(pass)}}).at(0).count;
      if (counts != nullptr) (*counts)[pass] += count;
      const Outcome outcome = run_wave(unit.module, group, initial);
      EXPECT_TRUE(outcome.memory == expected.memory);
      EXPECT_TRUE(std::ranges::includes(expected.loads, outcome.loads)) << "a load that the source does not make";
    });
    ASSERT_FALSE(testing::Test::HasFailure()) << "seed " << seed << ", pass " << pass << ", from\n"
                                              << ir::print(before) << "to\n"
                                              << print(unit);
    if (unit.module.functions[0].is_structured) break;
  }
  const std::string text = print(unit);
  ASSERT_EQ(ir::print(ir::parse(text, "again.lir")), text);
}

u32 seed_count(u32 usual) {
  const char* setting = std::getenv("LANEWISE_SEEDS");
  return setting ? std::stoul(setting) : usual;
}

TEST(RandomKernels, KeepTheirMeaningThroughEveryPass) {
  for (u32 seed = 0; seed < seed_count(300) && !HasFailure(); ++seed) {
    const RandomShape shape = {.blocks = 3 + seed % 23,
                               .reach = 2 + seed % 5,
                               .back_edge_percent = seed % 4 * 15,
                               .divergent_percent = 10 + seed % 7 * 15};
    check_kernel(random_kernel(seed, shape), seed);
  }
}

TEST(RandomKernels, KeepTheirMeaningThroughTheLoopAndMemoryPasses) {
  std::vector<u8> bytes(kRandomLoopBytes);
  for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = i * i * 2654435761U >> 24;
  ir::Memory initial;
  initial.write(ir::AddressSpace::Global, 0, bytes);
  std::map<std::string_view, u64> counts;
  for (u32 seed = 0; seed < seed_count(60) && !HasFailure(); ++seed) {
    check_kernel(random_loops(seed), seed, initial, &counts);
  }
  for (const char* pass :
       {"merge-stores", "promote-uniforms", "restrict-loops", "combine-atomics", "reuse-loads", "pipeline-loops"}) {
    EXPECT_GT(counts[pass], 0) << pass << " found nothing to do";
  }
}

// Two nested loops. Each of the inner one's exits has a block of its own, and every other one leaves both loops.
std::string kernel_with_exits(u32 exits) {
  std::string text = R"(kernel @exits {
    entry:
      %id: i32 = special item_id_x
      %address: i32 = shl %id, 2
      jump outer
    outer:
      %start: i32 = phi [%id, entry], [%restart, again]
      jump inner
    again:
      %old: i32 = load lds %address
      %restart: i32 = add %old, 1
      jump outer
    end:
      return
    inner:
)";
  text += fmt::format("%i: i32 = phi [%start, outer], [%next, test{}]\n jump test0\n", exits);
  for (u32 i = 0; i < exits; ++i) {
    text += fmt::format(
        "test{0}:\n %v.{0}: i32 = add %i, {0}\n %c.{0}: i1 = icmp eq %v.{0}, {1}\n branch %c.{0}, exit{0}, test{2}\n"
        "exit{0}:\n store lds %address, %v.{0}\n jump {3}\n",
        i, i * 8, i + 1, i % 2 == 0 && i + 2 < exits ? "again" : "end");
  }
  return text + fmt::format("test{}:\n %next: i32 = add %i, 1\n jump inner\n}}\n", exits);
}

TEST(LoopWithManyExits, KeepsItsMeaning) {
  for (u32 seed = 0; seed < 28; ++seed) check_kernel(kernel_with_exits(20), seed);
}

size_t size_after_structurizing(const std::string& kernel) {
  Unit unit = {.options = {.verify = true}, .module = ir::parse(kernel, "large.lir")};
  run_pipeline(unit, {.passes = {"simplify", "structurize"}});
  const ir::Function& function = unit.module.functions[0];
  size_t operands = 0;
  for (const ir::BlockId block : function.layout) {
    for (const ValueId id : function[block].instrs) operands += function[id].operands.size();
  }
  return operands;
}

TEST(LargeKernels, GrowLinearly) {
  EXPECT_LT(size_after_structurizing(kernel_with_exits(5000)), 12 * size_after_structurizing(kernel_with_exits(500)));
  EXPECT_LT(size_after_structurizing(random_kernel(1, {.blocks = 10000})),
            15 * size_after_structurizing(random_kernel(1, {.blocks = 1000})));
}

}  // namespace
}  // namespace lanewise::codegen
