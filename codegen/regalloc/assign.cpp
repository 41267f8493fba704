#include "codegen/regalloc/assign.h"

#include <algorithm>

#include "codegen/analysis/lists.h"
#include "codegen/regalloc/constraints.h"

namespace lanewise::codegen::regalloc {
namespace {

constexpr u32 kUnassigned = mir::RegInfo::kUnassigned;
constexpr u32 kNoLimit = 1 << 30;

// The positions at which one register is taken.
class Timeline {
 public:
  bool is_free(u32 begin, u32 end) const {
    end = std::min<u32>(end, 64 * words_.size());
    for (u32 word = begin / 64; 64 * word < end; ++word) {
      if ((words_[word] & bits_in(word, begin, end)) != 0) return false;
    }
    return true;
  }

  void take(u32 begin, u32 end) {
    if (64 * words_.size() < end) words_.resize(ceil_div(end, 64));
    for (u32 word = begin / 64; 64 * word < end; ++word) words_[word] |= bits_in(word, begin, end);
  }

 private:
  static u64 bits_in(u32 word, u32 begin, u32 end) {
    return low_bits(end - 64 * word) & ~low_bits(std::max(begin, 64 * word) - 64 * word);
  }

  std::vector<u64> words_;
};

u32 start_of(const Group& group) {
  u32 start = ~0U;
  for (const auto& lane : group.lanes) start = lane.empty() ? start : std::min(start, lane.front().begin);
  return start;
}

i64 length_of(const Group& group) {
  i64 length = 0;
  for (const auto& lane : group.lanes) {
    for (const Group::Stay& stay : lane) length += stay.end - stay.begin;
  }
  return length;
}

// No order is best for all code. By start is exact for single registers that were not coalesced; the others place the
// awkward groups first, and let small ones fill the gaps.
using Priority = std::pair<i64, i64> (*)(const Group&);
constexpr std::array<Priority, 4> kPriorities = {
    [](const Group& group) { return std::pair<i64, i64>(-i64{group.width()}, start_of(group)); },
    [](const Group& group) { return std::pair<i64, i64>(-length_of(group), 0); },
    [](const Group& group) { return std::pair<i64, i64>(start_of(group), -i64{group.width()}); },
    [](const Group& group) { return std::pair<i64, i64>(-i64{group.width()}, -length_of(group)); },
};

std::vector<const Group*> in_order(const std::vector<Group>& groups, Priority priority) {
  std::vector<std::tuple<bool, std::pair<i64, i64>, const Group*>> keyed;
  for (const Group& group : groups) keyed.emplace_back(!group.preferred, priority(group), &group);
  std::ranges::sort(keyed);
  std::vector<const Group*> order;
  for (const auto& entry : keyed) order.push_back(std::get<2>(entry));
  return order;
}

// Finds the tuples that a coalesced group was made of, and their affinities.
class Splitter {
 public:
  explicit Splitter(const Constraints& constraints) : tuple_led_by_(constraints.reg_count) {
    for (const Group& tuple : constraints.tuples) tuple_led_by_[tuple.members[0].reg] = &tuple;
    analysis::Lists<Reg, Reg>::Pairs pairs;
    for (const Affinity& affinity : constraints.affinities) {
      pairs.emplace_back(affinity.a, affinity.b);
      pairs.emplace_back(affinity.b, affinity.a);
    }
    partners_ = {constraints.reg_count, pairs};
  }

  std::vector<const Group*> parts_of(const Group& group) const {
    std::vector<const Group*> parts;
    for (const Group::Member& member : group.members) {
      if (tuple_led_by_[member.reg] != nullptr) parts.push_back(tuple_led_by_[member.reg]);
    }
    return parts;
  }
  std::span<const Reg> partners(Reg reg) const { return partners_[reg]; }

 private:
  IdVector<Reg, const Group*> tuple_led_by_;
  analysis::Lists<Reg, Reg> partners_;
};

class Attempt {
 public:
  Attempt(const Constraints& constraints, RegisterFile file, u32 limit)
      : kind_(constraints.kind),
        file_(file),
        limit_(limit),
        result_{{IdVector<Reg, u32>(constraints.reg_count, kUnassigned)}} {
    for (const u32 position : constraints.vcc_taken) {
      for (const u32 half : {0, 1}) timeline(isa::kVcc + half).take(position, position + 1);
    }
    for (const u32 place : constraints.reserved) timeline(place).take(0, constraints.positions);
  }

  // With a splitter, a group that does not fit whole is placed tuple by tuple.
  std::optional<Assignment> run(const std::vector<const Group*>& order, const Splitter* splitter) {
    for (const Group* group : order) {
      if (place(*group)) continue;
      if (splitter == nullptr) return std::nullopt;
      for (const Group* part : splitter->parts_of(*group)) {
        if (!place_beside_partner(*part, *splitter) && !place(*part)) return std::nullopt;
      }
    }
    return std::move(result_);
  }

 private:
  Timeline& timeline(u32 place) {
    if (place >= timelines_.size()) timelines_.resize(place + 1);
    return timelines_[place];
  }

  bool take_if_free(const Group& group, u32 base) {
    for (u32 lane = 0; lane < group.width(); ++lane) {
      const Timeline& line = timeline(base + lane);
      for (const Group::Stay& stay : group.lanes[lane]) {
        if (!line.is_free(stay.begin, stay.end)) return false;
      }
    }
    for (u32 lane = 0; lane < group.width(); ++lane) {
      for (const Group::Stay& stay : group.lanes[lane]) timelines_[base + lane].take(stay.begin, stay.end);
    }
    for (const auto [reg, lane] : group.members) result_.places[reg] = base + lane;
    return true;
  }

  bool place_at(const Group& group, u32 base) {
    const bool is_allowed =
        base >= file_.first && base + group.width() <= limit_ && base % tuple_alignment(kind_, group.width()) == 0;
    if (!is_allowed || !take_if_free(group, base)) return false;
    result_.end = std::max(result_.end, base + group.width());
    return true;
  }

  bool place(const Group& group) {
    if (group.is_lane_mask && file_.has_vcc && take_if_free(group, isa::kVcc)) return true;
    if (group.preferred && *group.preferred + group.width() <= file_.limit && place_at(group, *group.preferred))
      return true;
    for (u32 base = file_.first; base + group.width() <= limit_; ++base) {
      if (place_at(group, base)) return true;
    }
    return false;
  }

  bool place_beside_partner(const Group& group, const Splitter& splitter) {
    for (const auto [reg, lane] : group.members) {
      for (const Reg partner : splitter.partners(reg)) {
        const u32 place = result_.places[partner];
        if (place != kUnassigned && place >= lane && place_at(group, place - lane)) return true;
      }
    }
    return false;
  }

  const RegClass kind_;
  const RegisterFile file_;
  const u32 limit_;
  std::vector<Timeline> timelines_;
  Assignment result_;
};

std::optional<Assignment> assign_with_splitting(const Constraints& constraints, const std::vector<Group>& groups,
                                                RegisterFile file, u32 limit) {
  const Splitter splitter(constraints);
  for (const Priority priority : kPriorities) {
    if (auto result = Attempt(constraints, file, limit).run(in_order(groups, priority), &splitter)) return result;
  }
  return std::nullopt;
}

}  // namespace

Assignment assign(const Constraints& constraints, RegisterFile file, u32 least) {
  const std::vector<Group> groups = coalesce(constraints);
  // Fewer VGPRs always count for something; other registers only have to meet the goal.
  const u32 good_enough = constraints.kind == RegClass::Vgpr ? file.first + least : file.goal;
  Assignment best = *Attempt(constraints, file, kNoLimit).run(in_order(groups, kPriorities[0]), nullptr);
  for (const Priority priority : std::span(kPriorities).subspan(1)) {
    if (best.end <= good_enough) break;
    if (auto better = Attempt(constraints, file, best.end - 1).run(in_order(groups, priority), nullptr))
      best = std::move(*better);
  }
  for (const u32 limit : {file.goal, file.limit}) {
    if (best.end <= limit) break;
    if (auto split = assign_with_splitting(constraints, groups, file, limit)) return std::move(*split);
  }
  return best;
}

}  // namespace lanewise::codegen::regalloc
