// Software-pipelines counted loops of one block, by the schedule of modulo_schedule.h. Needs `simplify-loops`, and
// keeps its form. An iteration starts only once the counter shows that the source would run it:
//
//   if (enough iterations) { prologue; do kernel while (enough iterations); epilogue; }
//   the original loop, for any that are left
#include <algorithm>
#include <deque>

#include "codegen/analysis/aliasing.h"
#include "codegen/analysis/vgpr_estimate.h"
#include "codegen/transform/counted_loops.h"
#include "codegen/transform/modulo_schedule.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

using ir::IntPredicate;

// A step that leaves this many top bits clear can be multiplied by any count of copies that a schedule has.
constexpr u32 kHeadroomBits = 9;

struct Direction {
  bool is_up = true;
  std::optional<u64> stride;  // The step's size, if it is constant.
};

Direction direction_of(const Function& function, const CountedLoop& loop) {
  const Instr& step = function[loop.counter.step];
  if (step.op != Op::Const) return {};
  const bool is_up = sign_extend(step.imm, step.type.bits()) >= 0;
  return {is_up, (is_up ? step.imm : -step.imm) & low_bits(step.type.bits())};
}

bool has_shape(const Function& function, const CountedLoop& loop) {
  const std::vector<ValueId>& instrs = function[loop.header].instrs;
  const u32 bits = function[loop.bound].type.bits();
  if (loop.header != loop.latch || instrs.size() > LoopBody::kLongest || bits < 32) return false;
  const auto [is_up, stride] = direction_of(function, loop);
  if (stride == 0 || stride > low_bits(bits - kHeadroomBits)) return false;
  if (is_order(loop.predicate) && is_less(loop.predicate) != is_up) return false;
  const auto concerns_one_lane = [&](ValueId id) {
    const Instr& instr = function[id];
    return instr.is_pure() || (instr.op >= Op::Load && instr.op <= Op::CmpSwap) || instr.op == Op::Phi ||
           instr.is_terminator();
  };
  return std::ranges::all_of(instrs, concerns_one_lane) &&
         std::ranges::any_of(instrs, [&](ValueId id) { return analysis::is_free_in_block(function, function[id]); });
}

u64 most_trips(const Function& function, const CountedLoop& loop) {
  const auto [is_up, stride] = direction_of(function, loop);
  const std::optional<u64> start = function.constant_bits(loop.counter.start);
  const std::optional<u64> bound = function.constant_bits(loop.bound);
  if (!start || !bound || !stride) return ~u64{0};
  return ((is_up ? *bound - *start : *start - *bound) & low_bits(function[loop.bound].type.bits())) / *stride;
}

class Pipeliner {
 public:
  Pipeliner(Function& function, const CountedLoop& loop, LoopBody body, ModuloSchedule schedule)
      : function_(function),
        loop_(loop),
        body_(std::move(body)),
        schedule_(std::move(schedule)),
        builder_(function, loop.preheader),
        stages_(schedule_.stages.size()) {}

  void run() {
    for (Stage& stage : stages_) {
      stage.values.resize(body_.size());
      for (const ValueId phi : function_.phis(loop_.header)) {
        stage.next_phis.push_back(incoming(function_[phi], loop_.preheader));
      }
    }
    emit_guard();
    const u32 last = schedule_.last_stage();
    for (u32 step = 0; step < last; ++step) emit_interval(0, step);
    emit_kernel();
    for (u32 step = 1; step <= last; ++step) emit_interval(step, last);
    rejoin();
  }

 private:
  using Elements = llvm::SmallVector<ValueId, 4>;  // There are no phis of vectors.

  struct Stage {
    std::vector<ValueId> values;  // Of its latest iteration.
    std::vector<ValueId> next_phis;
    u32 iterations = 0;
  };

  // A block for each interval keeps the machine scheduler from starting a load while its register is still in use.
  BlockId start_block(std::string name) {
    const BlockId block = function_.add_block(std::move(name));
    builder_.jump(block);
    builder_.move_to(block);
    return block;
  }

  ValueId strides(u32 count) {
    return builder_.binary(Op::Mul, stride_, builder_.constant(builder_.type_of(stride_), count));
  }

  // If the first test is `distance` short of the bound, the tests that are less than that further on pass too.
  void emit_guard() {
    function_[loop_.preheader].instrs.pop_back();
    builder_.location = function_.terminator(loop_.latch).location;
    const ir::Type type = builder_.type_of(loop_.bound);
    const auto [is_up, stride] = direction_of(function_, loop_);
    const Counter& counter = loop_.counter;
    stride_ = stride ? builder_.constant(type, *stride) : counter.step;
    const ValueId first = loop_.tests_next ? builder_.binary(Op::Add, counter.start, counter.step) : counter.start;
    const ValueId distance = builder_.binary(Op::Sub, is_up ? loop_.bound : first, is_up ? first : loop_.bound);
    const ValueId needed = strides(schedule_.last_stage() + schedule_.unroll - 2);
    ValueId enough = builder_.compare(IntPredicate::UGt, distance, needed);
    const auto also = [&](IntPredicate predicate, ValueId a, ValueId b) {
      enough = builder_.binary(Op::And, enough, builder_.compare(predicate, a, b));
    };
    if (is_order(loop_.predicate)) also(loop_.predicate, first, loop_.bound);
    if (!stride) also(IntPredicate::ULe, stride_, builder_.constant(type, low_bits(type.bits() - kHeadroomBits)));

    const BlockId prologue = function_.add_block("prologue");
    builder_.branch(enough, prologue, loop_.header);
    builder_.move_to(prologue);
    slack_ = builder_.binary(Op::Sub, distance, needed);
  }

  ValueId value_in(const Stage& stage, ValueId id) const {
    const std::optional<u32> index = body_.index_of(id);
    return index ? stage.values[*index] : id;
  }

  ValueId copy(const Stage& stage, Instr instr) {
    for (ValueId& operand : instr.operands) operand = value_in(stage, operand);
    return function_.append(builder_.block(), std::move(instr));
  }

  void hand_on(u32 load, ValueId value) {
    const ir::Type type = builder_.type_of(value);
    Elements& elements = in_flight_[load].emplace_back();
    for (u32 i = 0; i < type.elements; ++i) {
      elements.push_back(type.is_vector() ? builder_.emit(Op::Extract, type.element(), {value}, i) : value);
    }
  }

  ValueId take_over(u32 load, const Stage& stage) {
    const Elements& elements = in_flight_[load][stage.iterations - stages_.back().iterations];
    if (elements.size() == 1) return elements[0];
    return builder_.emit({.op = Op::Build, .type = body_[load].type, .operands = {elements.begin(), elements.end()}});
  }

  void emit_stage(u32 number) {
    Stage& stage = stages_[number];
    const LoopBody::Set& needs = schedule_.stages[number];
    std::ranges::copy(stage.next_phis, stage.values.begin());
    for (u32 i = stage.next_phis.size(); i < body_.size(); ++i) {
      if (!needs[i]) continue;
      const auto early = schedule_.early_loads.find(i);
      const bool is_early = early != schedule_.early_loads.end();
      stage.values[i] = is_early && early->second < number ? take_over(i, stage) : copy(stage, body_[i]);
      if (is_early && early->second == number) hand_on(i, stage.values[i]);
    }
    for (u32 i = 0; i < stage.next_phis.size(); ++i) {
      if (needs[i]) stage.next_phis[i] = value_in(stage, incoming(body_[i], loop_.latch));
    }
    ++stage.iterations;
    if (number != schedule_.last_stage()) return;
    for (auto& [load, values] : in_flight_) values.pop_front();
  }

  void emit_interval(u32 first_stage, u32 last_stage) {
    for (u32 stage = first_stage; stage <= last_stage; ++stage) emit_stage(stage);
  }

  // All that one interval leaves for the next.
  std::vector<ValueId*> state() {
    std::vector<ValueId*> slots = {&slack_};
    for (Stage& stage : stages_) {
      for (ValueId& value : stage.next_phis) slots.push_back(&value);
    }
    for (auto& [load, values] : in_flight_) {
      for (Elements& elements : values) {
        for (ValueId& value : elements) slots.push_back(&value);
      }
    }
    return slots;
  }

  void emit_kernel() {
    const ValueId advance = strides(schedule_.unroll);
    const BlockId prologue = builder_.block();
    const BlockId kernel = start_block("kernel");
    for (ValueId* slot : state()) {
      Instr phi = phi_like(function_[*slot]);
      add_incoming(phi, *slot, prologue);
      *slot = builder_.emit(std::move(phi));
    }
    for (u32 step = 0; step < schedule_.unroll; ++step) {
      if (step != 0) start_block("kernel.next");
      emit_interval(0, schedule_.last_stage());
    }
    const ValueId again = builder_.compare(IntPredicate::UGt, slack_, advance);
    slack_ = builder_.binary(Op::Sub, slack_, advance);
    const std::vector<ValueId*> slots = state();
    for (size_t i = 0; i < slots.size(); ++i) {
      add_incoming(function_[function_[kernel].instrs[i]], *slots[i], builder_.block());
    }
    const BlockId epilogue = function_.add_block("epilogue");
    builder_.branch(again, kernel, epilogue);
    builder_.move_to(epilogue);
  }

  // Ends as the last iteration of the original would.
  void rejoin() {
    const Stage& last = stages_.back();
    copy(last, function_.terminator(loop_.latch));
    for (const BlockId next : {loop_.header, loop_.exit}) {
      for (const ValueId phi : function_.phis(next)) {
        add_incoming(function_[phi], value_in(last, incoming(function_[phi], loop_.latch)), builder_.block());
      }
    }
  }

  Function& function_;
  CountedLoop loop_;
  LoopBody body_;
  ModuloSchedule schedule_;
  ir::Builder builder_;
  std::vector<Stage> stages_;
  std::map<u32, std::deque<Elements>> in_flight_;  // For each early load, the iterations that have not ended.
  ValueId stride_;
  ValueId slack_;  // How far the counter may go beyond what the kernel's present turn needs.
};

}  // namespace

u32 pipeline_loops(Function& function, const isa::Target& target, u32 vgpr_budget) {
  const analysis::ControlFlow flow(function);
  const std::vector<CountedLoop> loops =
      close_counted_loops(function, flow, [&](const CountedLoop& loop) { return has_shape(function, loop); });
  if (loops.empty()) return 0;

  const analysis::Uniformity uniformity(function, flow);
  const IdVector<BlockId, u32> vgprs = analysis::estimate_vgprs(function, flow, uniformity);
  u32 peak = 1;
  for (const BlockId block : function.layout) peak = std::max(peak, vgprs[block]);
  const isa::ResourceUse use = {.vgprs = std::min(peak, vgpr_budget), .group_size = target.wave_size};
  const u32 waves = std::max(isa::occupancy(target, use).waves_per_simd, 1U);
  const u32 affordable = std::min({vgpr_budget, isa::max_vgprs_for(target, waves), isa::kAddressableVgprs});

  u32 count = 0;
  for (const CountedLoop& loop : loops) {
    LoopBody body(function, loop.header);
    const LoopLimits limits = {waves, affordable - std::min(affordable, vgprs[loop.header]),
                               most_trips(function, loop)};
    std::optional<ModuloSchedule> schedule = find_modulo_schedule(function, body, uniformity, limits);
    if (!schedule) continue;
    Pipeliner(function, loop, std::move(body), std::move(*schedule)).run();
    ++count;
  }
  if (count == 0) return 0;
  tidy_cfg(function);
  remove_dead_code(function);
  simplify_loops(function);
  return count;
}

}  // namespace lanewise::codegen::transform
