// Gives each cycle with several entries a new header, the hub, which sends every lane on to the entry that it wanted.
// No block is copied. Dominance between the old blocks holds, so only the entries' phis need repair.
#include <algorithm>

#include "codegen/transform/hub.h"
#include "codegen/transform/normalize.h"

namespace lanewise::codegen::transform {
namespace {

using Blocks = std::vector<BlockId>;

// Tarjan's strongly connected components, within a set of blocks.
class CycleFinder {
 public:
  explicit CycleFinder(const Function& function) : function_(function), low_(function.block_count(), kDone) {}

  // Those of more than one block.
  std::vector<Blocks> find(const Blocks& region) {
    for (const BlockId block : region) low_[block] = kUnseen;
    std::vector<Blocks> cycles;
    for (const BlockId root : region) {
      if (low_[root] == kUnseen) enter(root);
      while (!path_.empty()) step(cycles);
    }
    return cycles;
  }

 private:
  static constexpr u32 kUnseen = 0;
  static constexpr u32 kDone = ~u32{0};

  struct Visit {
    BlockId block;
    u32 number = 0;
    u32 next = 0;
  };

  void enter(BlockId block) {
    open_.push_back(block);
    path_.push_back({.block = block, .number = low_[block] = open_.size()});
  }

  void step(std::vector<Blocks>& cycles) {
    Visit& visit = path_.back();
    const std::span<const BlockId> succs = function_.successors(visit.block);
    for (; visit.next < succs.size(); ++visit.next) {
      if (!low_.has(succs[visit.next])) continue;
      if (low_[succs[visit.next]] == kUnseen) return enter(succs[visit.next]);
      low_[visit.block] = std::min(low_[visit.block], low_[succs[visit.next]]);
    }
    if (low_[visit.block] == visit.number) {
      const auto first = open_.begin() + (visit.number - 1);
      for (auto block = first; block != open_.end(); ++block) low_[*block] = kDone;
      if (open_.end() - first > 1) cycles.emplace_back(first, open_.end());
      open_.erase(first, open_.end());
    }
    path_.pop_back();
  }

  const Function& function_;
  IdVector<BlockId, u32> low_;
  std::vector<Visit> path_;
  Blocks open_;
};

class Reducer {
 public:
  Reducer(Function& function, const analysis::ControlFlow& flow)
      : function_(function), flow_(flow), preds_(function.block_count()), cycle_of_(function.block_count()) {
    for (const BlockId block : function.layout) {
      preds_[block].assign(flow.cfg.preds(block).begin(), flow.cfg.preds(block).end());
    }
  }

  u32 run() {
    u32 hubs = 0;
    CycleFinder finder(function_);
    std::vector<Blocks> work = finder.find(function_.layout);
    while (!work.empty()) {
      Blocks cycle = std::move(work.back());
      work.pop_back();
      const Blocks entries = find_entries(cycle);
      if (entries.size() > 1) add_hub(entries);
      hubs += entries.size() > 1;
      std::erase(cycle, entries[0]);
      std::ranges::move(finder.find(cycle), std::back_inserter(work));
    }
    return hubs;
  }

 private:
  bool is_outside(BlockId block) const { return !cycle_of_.has(block) || cycle_of_[block] != cycle_count_; }

  Blocks find_entries(const Blocks& cycle) {
    ++cycle_count_;
    for (const BlockId block : cycle) cycle_of_[block] = cycle_count_;
    Blocks entries;
    std::ranges::copy_if(cycle, std::back_inserter(entries), [&](BlockId block) {
      return std::ranges::any_of(preds_[block], [&](BlockId pred) { return is_outside(pred); });
    });
    std::ranges::sort(entries, {}, [&](BlockId block) { return flow_.cfg.order(block); });
    return entries;
  }

  // Forward edges and the entries' own loops stay, so that one trip round the hub gets as far as it can. The first
  // entry keeps no edge, which leaves less to do each time.
  void add_hub(const Blocks& entries) {
    Hub hub(function_, entries);
    for (size_t i = 0; i < entries.size(); ++i) {
      const BlockId entry = entries[i];
      Blocks captured;
      for (const BlockId pred : std::exchange(preds_[entry], {hub.block()})) {
        const bool stays = i != 0 && !is_outside(pred) &&
                           (flow_.cfg.order(pred) < flow_.cfg.order(entry) || flow_.dominators.dominates(entry, pred));
        (stays ? preds_[entry] : captured).push_back(pred);
      }
      hub.capture(i, captured);
    }
  }

  Function& function_;
  const analysis::ControlFlow& flow_;
  IdVector<BlockId, Blocks> preds_;
  IdVector<BlockId, u32> cycle_of_;
  u32 cycle_count_ = 0;
};

}  // namespace

u32 make_reducible(Function& function, const analysis::ControlFlow& flow) {
  const u32 hubs = Reducer(function, flow).run();
  tidy_cfg(function);
  return hubs;
}

}  // namespace lanewise::codegen::transform
