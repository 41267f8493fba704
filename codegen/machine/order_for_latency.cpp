// A wave issues in order, and stalls only for loads and for the few results that need wait states.
#include <ranges>

#include "codegen/machine/orders.h"

namespace lanewise::codegen::mir {
namespace {

constexpr u32 kLongestLatency = 128;
constexpr u32 kLargestSlice = 16;    // Of the instructions that a load needs, and takes with it.
constexpr u32 kRetryInterval = 8;    // How often to look for loads while nothing stalls.
constexpr u32 kFailuresAllowed = 8;  // In one look.
constexpr u32 kFillDistance = 40;

// In instructions that one wave could issue meanwhile. Zero if the next instruction can use the result.
u32 latency(const Node& node) {
  const Instr& instr = node.instrs.back();
  if (instr.op == nullptr || instr.defs.empty()) return 0;
  switch (instr.op->issue) {
    case isa::IssueClass::Vmem: return kLongestLatency;
    case isa::IssueClass::Smem: return 40;
    case isa::IssueClass::Lds: return 24;
    default: return 0;
  }
}

// Before a vector instruction may read the result.
u32 wait_states(const Function& function, const Node& node) {
  const Instr& instr = node.instrs.back();
  if (instr.op == nullptr || !instr.op->is_vector_alu()) return 0;
  if (function.class_of(instr.defs[0].regs[0]) == RegClass::Sgpr) return 2;
  return instr.op->issue == isa::IssueClass::Transcendental || instr.op->issue == isa::IssueClass::TranscendentalF64
             ? 1
             : 0;
}

class LatencyScheduler {
 public:
  LatencyScheduler(const Function& function, const Region& region, PressureTracker& tracker, PressureLimits limits)
      : function_(function),
        nodes_(region.nodes),
        limits_(limits),
        states_(nodes_.size()),
        ahead_(function, region.instrs(), tracker) {
    for (u32 node = nodes_.size(); node-- > 0;) {
      states_[node].latency = latency(nodes_[node]);
      for (const Instr& instr : std::views::reverse(nodes_[node].instrs)) {
        states_[node].pressure = max(states_[node].pressure, tracker.recede(instr).peak);
      }
    }
  }

  Order run() {
    for (cursor_ = 0; cursor_ < nodes_.size(); ++cursor_) {
      if (states_[cursor_].is_done) continue;
      const bool stalls = ready_time(cursor_) > now_;
      if (stalls || cursor_ >= next_look_) pull_loads();
      if (stalls) fill_stall();
      if (states_[cursor_].is_done) continue;
      ahead_.advance(nodes_[cursor_].instrs);
      issue(cursor_);
      if (stalls) next_look_ = 0;
    }
    return std::move(order_);
  }

 private:
  struct State {
    Pressure pressure;  // When the cursor gets here, with what has been pulled past it.
    u32 latency = 0;
    u32 result_time = 0;
    bool is_done = false;
  };

  u32 ready_time(u32 node) const {
    u32 time = 0;
    const isa::Opcode op = nodes_[node].instrs[0].op;
    for (const u32 pred : std::span(nodes_[node].preds).first(nodes_[node].operand_preds)) {
      const bool waits = states_[pred].latency > 0 || (op != nullptr && !op->is_scalar_alu());
      if (waits) time = std::max(time, states_[pred].result_time);
    }
    return time;
  }

  void issue(u32 node) {
    now_ = std::max(now_, ready_time(node)) + nodes_[node].instrs.size();
    states_[node].result_time = now_ + states_[node].latency + wait_states(function_, nodes_[node]);
    states_[node].is_done = true;
    order_.push_back(node);
  }

  void pull_loads() {
    next_look_ = cursor_ + kRetryInterval;
    const u32 end = std::min<u32>(nodes_.size(), cursor_ + kLongestLatency);
    for (u32 node = cursor_, failures = 0; node < end && failures < kFailuresAllowed; ++node) {
      if (states_[node].is_done || states_[node].latency <= node - cursor_) continue;
      if (!pull(node, limits_.for_loads)) ++failures;
    }
  }

  void fill_stall() {
    const u32 end = std::min<u32>(nodes_.size(), cursor_ + kFillDistance);
    const auto is_done = [&](u32 node) { return states_[node].is_done; };
    for (u32 node = cursor_ + 1; node < end && ready_time(cursor_) > now_; ++node) {
      const bool changes_mode =
          nodes_[node].instrs[0].mode_value != (function_.mode & nodes_[node].instrs[0].mode_mask);
      if (is_done(node) || changes_mode || nodes_[node].instrs[0].has_side_effects()) continue;
      if (std::ranges::all_of(nodes_[node].preds, is_done)) pull(node, limits_.for_arithmetic);
    }
  }

  // The node and what it still needs, in order; empty if that is too much or would have to wait.
  Order slice_of(u32 node) const {
    Order slice = {node};
    for (size_t i = 0; i < slice.size(); ++i) {
      if (ready_time(slice[i]) > now_ || (i > 0 && states_[slice[i]].latency > 0)) return {};
      for (const u32 pred : nodes_[slice[i]].preds) {
        if (states_[pred].is_done || std::ranges::find(slice, pred) != slice.end()) continue;
        if (slice.size() == kLargestSlice) return {};
        slice.push_back(pred);
      }
    }
    std::ranges::sort(slice);
    return slice;
  }

  bool pull(u32 node, Pressure limit) {
    const Order slice = slice_of(node);
    if (slice.empty()) return false;

    // What the slice's members define is live from now on, until the cursor reaches their old places.
    llvm::SmallVector<Pressure, kLargestSlice> growth;
    for (const u32 member : slice) growth.push_back(ahead_.advance(nodes_[member].instrs));
    const auto for_each_place = [&](auto visit) {
      Pressure extra;
      size_t member = slice.size();
      for (u32 place = node; place-- > cursor_;) {
        while (member > 0 && slice[member - 1] > place) extra = extra + growth[--member];
        if (!states_[place].is_done) visit(states_[place].pressure, extra);
      }
    };
    bool fits = true;
    for_each_place([&](Pressure pressure, Pressure extra) {
      fits &= extra.vgprs <= 0 || pressure.vgprs + extra.vgprs <= limit.vgprs;
      fits &= extra.sgprs <= 0 || pressure.sgprs + extra.sgprs <= limit.sgprs;
    });
    if (!fits) {
      for (const u32 member : slice) ahead_.take_back(nodes_[member].instrs);
      return false;
    }
    for_each_place([](Pressure& pressure, Pressure extra) { pressure = pressure + extra; });
    for (const u32 member : slice) issue(member);
    return true;
  }

  const Function& function_;
  const std::vector<Node>& nodes_;
  const PressureLimits limits_;
  std::vector<State> states_;
  DownwardTracker ahead_;
  Order order_;
  u32 cursor_ = 0;
  u32 next_look_ = 0;
  u32 now_ = 0;
};

}  // namespace

Order order_for_latency(const Function& function, const Region& region, PressureTracker& tracker,
                        PressureLimits limits) {
  return LatencyScheduler(function, region, tracker, limits).run();
}

}  // namespace lanewise::codegen::mir
