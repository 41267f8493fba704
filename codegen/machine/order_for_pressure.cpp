#include <ranges>

#include "codegen/machine/orders.h"

namespace lanewise::codegen::mir {
namespace {

// Looking no further keeps the result near the source's order, and the time linear.
constexpr size_t kCandidates = 24;

// Follows which MODE the instructions ask for, in either direction.
class ModeChanges {
 public:
  bool would_change(const Instr& instr) const { return ((value_ ^ instr.mode_value) & instr.mode_mask & known_) != 0; }
  void pass(const Instr& instr) {
    count_ += would_change(instr) ? 1 : 0;
    value_ = (value_ & ~instr.mode_mask) | instr.mode_value;
    known_ |= instr.mode_mask;
  }
  u32 count() const { return count_; }

 private:
  u32 known_ = 0;
  u32 value_ = 0;
  u32 count_ = 0;
};

// An order as it is built from the bottom up.
struct Walk {
  Order reversed;
  Pressure peak;
  ModeChanges modes;

  void take(const Region& region, u32 node, PressureTracker& tracker) {
    reversed.push_back(node);
    for (const Instr& instr : std::views::reverse(region.nodes[node].instrs)) {
      peak = max(peak, tracker.recede(instr).peak);
      modes.pass(instr);
    }
  }
};

Walk greedy_walk(const Region& region, PressureTracker& tracker, i32 affordable) {
  std::vector<u32> waiting_users(region.nodes.size());
  for (const Node& node : region.nodes) {
    for (const u32 pred : node.preds) ++waiting_users[pred];
  }
  std::vector<u32> ready;  // Sorted.
  for (u32 node = 0; node < region.nodes.size(); ++node) {
    if (waiting_users[node] == 0) ready.push_back(node);
  }
  Walk walk;
  while (!ready.empty()) {
    const auto cost = [&](u32 node) {
      const Instr& instr = region.nodes[node].instrs.back();
      const i32 vgprs = tracker.what_if(instr).before.vgprs;
      return std::pair(tracker.current().vgprs < affordable && walk.modes.would_change(instr), vgprs);
    };
    const auto last = ready.rbegin() + std::min(ready.size(), kCandidates);
    auto best = ready.rbegin();
    auto best_cost = cost(*best);
    for (auto candidate = best + 1; candidate < last; ++candidate) {
      if (const auto own = cost(*candidate); own < best_cost) std::tie(best, best_cost) = std::pair(candidate, own);
    }
    const u32 node = *best;
    ready.erase(std::next(best).base());
    walk.take(region, node, tracker);
    for (const u32 pred : region.nodes[node].preds) {
      if (--waiting_users[pred] == 0) ready.insert(std::ranges::lower_bound(ready, pred), pred);
    }
  }
  return walk;
}

}  // namespace

Order order_for_pressure(const Region& region, PressureTracker& tracker, i32 affordable) {
  const PressureTracker::Mark at_end = tracker.mark();
  Walk present;
  for (u32 node = region.nodes.size(); node-- > 0;) present.take(region, node, tracker);
  tracker.return_to(at_end);
  const Walk greedy = greedy_walk(region, tracker, affordable);

  const auto cost = [&](const Walk& walk) {
    return std::tuple(std::max(walk.peak.vgprs, affordable), walk.modes.count(), walk.peak.vgprs);
  };
  const Order& reversed = cost(greedy) < cost(present) ? greedy.reversed : present.reversed;
  return {reversed.rbegin(), reversed.rend()};
}

}  // namespace lanewise::codegen::mir
