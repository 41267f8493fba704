// Where an instruction would need an s_nop, moves nearby arithmetic into the gap, from below or from above.
// Nothing crosses a wait, a MODE write or control flow, so the passes before this one stay right.
#include <algorithm>

#include "codegen/late/hazards.h"
#include "codegen/late/passes.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;

constexpr size_t kSearchDistance = 12;
constexpr size_t kHazardReach = 5;

bool is_movable(const Footprint& footprint) {
  return footprint.op().action == Action::Compute && !footprint.instr->is_verbatim;
}

bool is_crossable(const Footprint& footprint) {
  if (footprint.instr->is_verbatim) return false;
  switch (footprint.op().action) {
    case Action::Compute:
    case Action::Memory:
    case Action::SaveExec:
    case Action::ReadFirstLane:
    case Action::ReadLane:
    case Action::WriteLane:
    case Action::Permute:
    case Action::BPermute:
    case Action::Swizzle: return true;
    default: return false;
  }
}

bool reads_flags(const Footprint& footprint) {
  return std::ranges::count(footprint.machine().src, isa::Operand::Kind::Special, &isa::Operand::kind) != 0;
}

bool writes_what_is_used(const Footprint& writer, const Footprint& user) {
  if ((writer.op().implicit_writes & (user.op().implicit_reads | user.op().implicit_writes)) != 0) return true;
  return std::ranges::any_of(writer.writes, [&](const isa::RegisterRange& written) {
    return user.reads.overlaps(written) || user.writes.overlaps(written);
  });
}

bool independent(const Footprint& a, const Footprint& b) {
  return !reads_flags(a) && !reads_flags(b) && !writes_what_is_used(a, b) && !writes_what_is_used(b, a);
}

class BlockFiller {
 public:
  explicit BlockFiller(Block& block) : block_(block), footprints_(block.instrs.begin(), block.instrs.end()) {
    for (const Footprint& footprint : footprints_) order_.push_back(&footprint);
  }

  u32 run() {
    u32 moved = 0;
    RecentHazards recent;
    for (size_t i = 0; i < order_.size(); ++i) {
      // Each move lowers the padding around here, and a gap has only so many slots.
      for (size_t tries = 0; tries < kHazardReach && recent.wait_states_before(*order_[i]) != 0; ++tries) {
        if (!raise_into(i) && !lower_into(i)) break;
        ++moved;
        recent = {};
        padding(window_begin(i), i, recent);
      }
      padding(i, i + 1, recent);
    }
    if (moved != 0) store_order();
    return moved;
  }

 private:
  static size_t window_begin(size_t gap) { return gap - std::min(gap, kSearchDistance + kHazardReach); }

  u32 padding(size_t begin, size_t end, RecentHazards& recent) const {
    u32 total = 0;
    for (size_t i = begin; i < end; ++i) {
      const u32 missing = recent.wait_states_before(*order_[i]);
      recent.pass(missing);
      recent.issue(*order_[i]);
      total += missing;
    }
    return total;
  }

  bool can_cross(size_t mover, size_t begin, size_t end) const {
    return is_movable(*order_[mover]) &&
           std::all_of(order_.begin() + begin, order_.begin() + end,
                       [&](const Footprint* other) { return independent(*order_[mover], *other); });
  }

  // Rotates [begin, end) so that `middle` comes first, if that needs less padding.
  bool rotate_if_better(size_t begin, size_t middle, size_t end) {
    const auto nearby_padding = [&] {
      RecentHazards recent;
      return padding(begin - std::min(begin, kHazardReach), std::min(end + kHazardReach, order_.size()), recent);
    };
    const u32 before = nearby_padding();
    const auto moved = std::rotate(order_.begin() + begin, order_.begin() + middle, order_.begin() + end);
    if (nearby_padding() < before) return true;
    std::rotate(order_.begin() + begin, moved, order_.begin() + end);
    return false;
  }

  bool raise_into(size_t gap) {
    const size_t end = std::min(gap + kSearchDistance, order_.size());
    for (size_t i = gap + 1; i < end && is_crossable(*order_[i - 1]); ++i) {
      if (can_cross(i, gap, i) && rotate_if_better(gap, i, i + 1)) return true;
    }
    return false;
  }

  bool lower_into(size_t gap) {
    for (size_t distance = 2; distance <= std::min(gap, kSearchDistance); ++distance) {
      const size_t i = gap - distance;
      if (!is_crossable(*order_[i + 1])) break;
      if (can_cross(i, i + 1, gap) && rotate_if_better(i, i + 1, gap)) return true;
    }
    return false;
  }

  void store_order() {
    std::vector<Instr> instrs;
    instrs.reserve(order_.size());
    for (const Footprint* footprint : order_) instrs.push_back(*footprint->instr);
    block_.instrs = std::move(instrs);
  }

  Block& block_;
  std::vector<Footprint> footprints_;
  std::vector<const Footprint*> order_;
};

// Under GPR indexing the operands do not say which registers an instruction uses.
bool uses_gpr_indexing(const Block& block) {
  return std::ranges::count(block.instrs, Action::GprIndexOn, &Instr::action) != 0;
}

}  // namespace

u32 fill_hazard_slots(Function& function) {
  u32 moved = 0;
  for (Block& block : function.blocks) {
    if (block.instrs.size() > 2 && !uses_gpr_indexing(block)) moved += BlockFiller(block).run();
  }
  return moved;
}

}  // namespace lanewise::codegen::late
