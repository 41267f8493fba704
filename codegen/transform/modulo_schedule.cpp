#include "codegen/transform/modulo_schedule.h"

#include <algorithm>

#include "codegen/analysis/aliasing.h"

namespace lanewise::codegen::transform {
namespace {

using Set = LoopBody::Set;

// In cycles, and rough: they only choose between a few depths.
constexpr u32 kIssueCycles = 4;
constexpr u32 kLoadCycles = 600;
constexpr u32 kLdsCycles = 64;

constexpr u32 kLongestDistance = 3;  // In intervals, from a load to its use.
constexpr u32 kMostInstrs = 320;     // In the prologue, kernel and epilogue together.
constexpr u32 kMarginVgprs = 6;      // For addresses, alignment and the estimate's error.

bool is_arithmetic_or_phi(const Instr& instr) { return instr.is_pure() || instr.op == Op::Phi; }

bool only_renames(Op op) {
  return op == Op::Extract || op == Op::Bitcast || op == Op::Trunc || op == Op::ZExt || op == Op::Build;
}

class Scheduler {
 public:
  Scheduler(const Function& function, const LoopBody& body, const analysis::Uniformity& uniformity)
      : function_(function), body_(body), uniformity_(uniformity), inputs_(body.size()), heights_(body.size()) {
    find_inputs();
    find_early_loads();
  }

  // Starts from the distance that hides the latency, and backs off until the limits are met.
  std::optional<ModuloSchedule> run(const LoopLimits& limits) const {
    if (early_.none()) return std::nullopt;
    const u32 interval = std::max(resource_interval(limits.waves), recurrence_interval());
    for (u32 distance = std::min<u32>(ceil_div(kLoadCycles, interval), kLongestDistance); distance > 0; --distance) {
      ModuloSchedule schedule = at_distance(distance);
      const u32 copies = schedule.last_stage() + schedule.unroll;
      if (copies * body_.size() <= kMostInstrs && 2 * u64{copies} <= limits.trips &&
          extra_vgprs(schedule) <= limits.spare_vgprs) {
        return schedule;
      }
    }
    return std::nullopt;
  }

 private:
  void find_inputs() {
    for (u32 i = 0; i < body_.size(); ++i) {
      for (const ValueId operand : body_[i].operands) {
        if (const std::optional<u32> index = body_.index_of(operand)) inputs_[i].set(*index);
      }
      effects_[i] = !is_arithmetic_or_phi(body_[i]);
    }
    for (u32 through = 0; through < body_.size(); ++through) {
      for (Set& inputs : inputs_) {
        if (inputs[through]) inputs |= inputs_[through];
      }
    }
  }

  // Scalar loads return in any order, so a wait for one is a wait for all. Narrow elements need unpacking at once.
  bool can_start_early(u32 index) const {
    const Instr& load = body_[index];
    const bool is_global =
        load.memory.space == ir::AddressSpace::Global || load.memory.space == ir::AddressSpace::Constant;
    return is_global && uniformity_.is_divergent(body_.id(index)) &&
           (!load.type.is_vector() || load.type.element_bits >= 32) && analysis::is_free_in_block(function_, load);
  }

  // Two levels, so that a gather's indices come before its data. A load in a recurrence is its own input, and stays.
  void find_early_loads() {
    for (u32 level = 0; level < 2; ++level) {
      const Set late = effects_ & ~early_;
      for (u32 i = 0; i < body_.size(); ++i) {
        if (early_[i] || (inputs_[i] & late).any() || !can_start_early(i)) continue;
        early_.set(i);
        heights_[i] = 1;
        for (u32 input = 0; input < body_.size(); ++input) {
          if (inputs_[i][input] && early_[input]) heights_[input] = 2;
        }
      }
    }
  }

  u32 issue_cycles(u32 index) const {
    const Instr& instr = body_[index];
    return instr.op == Op::Phi || only_renames(instr.op) ? 0 : kIssueCycles * std::max(instr.type.dwords(), 1U);
  }

  // The waves take turns at the vector unit.
  u32 resource_interval(u32 waves) const {
    u32 cycles = kIssueCycles;
    for (u32 i = 0; i < body_.size(); ++i) {
      cycles += issue_cycles(i) * (uniformity_.is_divergent(body_.id(i)) && body_[i].is_pure() ? waves : 1);
    }
    return cycles;
  }

  // The longest chain of instructions that are on a cycle.
  u32 recurrence_interval() const {
    std::vector<u32> ready(body_.size());
    for (u32 i = 0; i < body_.size(); ++i) {
      const Instr& instr = body_[i];
      if (!inputs_[i][i] || instr.op == Op::Phi) continue;
      for (const ValueId operand : instr.operands) {
        if (const std::optional<u32> index = body_.index_of(operand)) ready[i] = std::max(ready[i], ready[*index]);
      }
      ready[i] += !effects_[i]                                  ? issue_cycles(i)
                  : instr.memory.space == ir::AddressSpace::Lds ? kLdsCycles
                                                                : kLoadCycles;
    }
    return std::ranges::max(ready);
  }

  // The load whose register this value shares, and the number of phis between them.
  std::pair<u32, u32> source_of(u32 index) const {
    u32 phis = 0;
    for (u32 steps = 0; steps < body_.size(); ++steps) {
      const Instr& instr = body_[index];
      const bool is_phi = instr.op == Op::Phi;
      if (!is_phi && !only_renames(instr.op)) break;
      const std::optional<u32> next = body_.index_of(is_phi ? incoming(instr, instr.parent) : instr.operands[0]);
      if (!next) break;
      index = *next;
      phis += is_phi;
    }
    return {index, phis};
  }

  ModuloSchedule at_distance(u32 distance) const {
    ModuloSchedule schedule;
    schedule.stages.resize(std::ranges::max(heights_) * distance + 1);
    schedule.stages.back().set();
    for (u32 i = 0; i < body_.size(); ++i) {
      const auto [source, phis] = source_of(i);
      if (early_[source]) schedule.unroll = std::max(schedule.unroll, heights_[source] * distance + phis + 1);
      if (!early_[i]) continue;
      const u32 stage = schedule.early_loads[i] = schedule.last_stage() - heights_[i] * distance;
      schedule.stages[stage] |= inputs_[i];
      schedule.stages[stage].set(i);
    }
    return schedule;
  }

  u32 extra_vgprs(const ModuloSchedule& schedule) const {
    u32 vgprs = kMarginVgprs;
    for (const auto [load, stage] : schedule.early_loads) {
      vgprs += (schedule.last_stage() - stage) * body_[load].type.dwords();
    }
    for (u32 i = 0; i < body_.size(); ++i) {
      if (body_[i].op != Op::Phi || !uniformity_.is_divergent(body_.id(i))) continue;
      const auto copies = std::ranges::count_if(schedule.stages, [&](const Set& stage) { return stage[i]; });
      vgprs += copies * body_[i].type.dwords();
    }
    return vgprs;
  }

  const Function& function_;
  const LoopBody& body_;
  const analysis::Uniformity& uniformity_;
  std::vector<Set> inputs_;  // Direct or not, of this iteration or an earlier one.
  Set effects_;
  Set early_;
  std::vector<u32> heights_;  // The early loads on the longest chain from one to the last stage.
};

}  // namespace

LoopBody::LoopBody(const Function& function, BlockId block)
    : function_(function), ids_(function[block].instrs.begin(), function[block].instrs.end() - 1) {
  for (u32 i = 0; i < size(); ++i) indices_[ids_[i]] = i;
}

std::optional<u32> LoopBody::index_of(ValueId value) const {
  const auto found = indices_.find(value);
  return found == indices_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<ModuloSchedule> find_modulo_schedule(const Function& function, const LoopBody& body,
                                                   const analysis::Uniformity& uniformity, const LoopLimits& limits) {
  return Scheduler(function, body, uniformity).run(limits);
}

}  // namespace lanewise::codegen::transform
