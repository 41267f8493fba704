#include <algorithm>

#include "codegen/regalloc/constraints.h"
#include "codegen/regalloc/groups.h"

namespace lanewise::codegen::regalloc {
namespace {

using Stays = llvm::SmallVector<Group::Stay, 1>;

// The first stay that ends after `position`.
template <class List>
auto* first_after(List& stays, u32 position) {
  return std::ranges::upper_bound(stays, position, {}, &Group::Stay::end);
}

bool interfere(const Stays& a, const Stays& b) {
  if (a.size() > b.size()) return interfere(b, a);
  for (const Group::Stay& stay : a) {
    for (const auto* other = first_after(b, stay.begin); other != b.end() && other->begin < stay.end; ++other) {
      if (other->value != stay.value) return true;
    }
  }
  return false;
}

void absorb(Stays& into, Stays& from) {
  if (from.size() > into.size()) std::swap(into, from);
  for (Group::Stay stay : from) {
    auto* first = first_after(into, stay.begin);
    auto* last = first;
    for (; last != into.end() && last->begin < stay.end; ++last) {
      stay.begin = std::min(stay.begin, last->begin);
      stay.end = std::max(stay.end, last->end);
    }
    into.insert(into.erase(first, last), stay);
  }
}

class Coalescer {
 public:
  explicit Coalescer(const Constraints& constraints)
      : kind_(constraints.kind), groups_(constraints.tuples), places_(constraints.reg_count) {
    for (u32 group = 0; group < groups_.size(); ++group) {
      for (const auto [reg, lane] : groups_[group].members) places_[reg] = {group, lane};
    }
  }

  void join(Reg a, Reg b) {
    // The one that is taken in is the narrower, or else the one with fewer members to rename.
    const auto size = [&](Reg reg) {
      return std::pair(groups_[places_[reg].group].width(), groups_[places_[reg].group].members.size());
    };
    if (size(a) < size(b)) std::swap(a, b);
    const Place host = places_[a];
    const Place guest = places_[b];
    if (host.group == guest.group || host.lane < guest.lane) return;

    Group& into = groups_[host.group];
    Group& from = groups_[guest.group];
    const u32 offset = host.lane - guest.lane;
    if (offset % tuple_alignment(kind_, from.width()) != 0 || offset + from.width() > into.width()) return;
    for (u32 lane = 0; lane < from.width(); ++lane) {
      if (interfere(into.lanes[offset + lane], from.lanes[lane])) return;
    }

    for (u32 lane = 0; lane < from.width(); ++lane) absorb(into.lanes[offset + lane], from.lanes[lane]);
    for (const auto [reg, lane] : from.members) {
      into.members.push_back({reg, offset + lane});
      places_[reg] = {host.group, offset + lane};
    }
    if (!into.preferred && from.preferred >= offset) into.preferred = *from.preferred - offset;
    into.is_lane_mask = false;
    from = {};
  }

  std::vector<Group> take_groups() {
    std::erase_if(groups_, [](const Group& group) { return group.members.empty(); });
    return std::move(groups_);
  }

 private:
  struct Place {
    u32 group = 0;
    u32 lane = 0;
  };

  const RegClass kind_;
  std::vector<Group> groups_;
  IdVector<Reg, Place> places_;
};

}  // namespace

std::vector<Group> coalesce(const Constraints& constraints) {
  Coalescer coalescer(constraints);
  for (const Affinity& affinity : constraints.affinities) coalescer.join(affinity.a, affinity.b);
  return coalescer.take_groups();
}

}  // namespace lanewise::codegen::regalloc
