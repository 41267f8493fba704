#include "codegen/regalloc/groups.h"

#include <algorithm>
#include <ranges>

namespace lanewise::codegen::regalloc {
namespace {

class ConstraintFinder {
 public:
  ConstraintFinder(const mir::Function& function, RegClass kind, const mir::Liveness& liveness)
      : function_(function),
        positions_(function),
        intervals_(live_intervals(function, liveness, positions_)),
        values_(function.regs.size()),
        places_(function.regs.size()),
        result_{.kind = kind, .reg_count = function.regs.size(), .positions = positions_.count()} {}

  Constraints run() {
    for (const BlockId id : function_.block_ids()) {
      const mir::Block& block = function_.blocks[id];
      for (const mir::Phi& phi : block.phis) add_phi(block, phi);
      for (u32 i = 0; i < block.instrs.size(); ++i)
        add_instr(block.instrs[i], block.frequency(), positions_.write(id, i));
    }
    for (const auto& [kind, place] : function_.reserved) {
      if (kind == result_.kind) result_.reserved.push_back(place);
    }
    for (Group& group : result_.tuples) add_stays(group);
    std::ranges::sort(result_.affinities, {},
                      [](const Affinity& move) { return std::tuple(-move.weight, move.a, move.b); });
    return std::move(result_);
  }

 private:
  struct Place {
    u32 tuple = ~0U;
    u32 lane = 0;
  };

  bool is_ours(Reg reg) const { return reg && function_.class_of(reg) == result_.kind; }
  bool is_ours(const mir::Operand& operand) const { return operand.is_virtual() && is_ours(operand.any_reg()); }
  Reg value_of(Reg reg) const { return values_[reg] ? values_[reg] : reg; }

  void add_members(u32 tuple, std::span<const Reg> regs) {
    for (u32 lane = 0; lane < regs.size(); ++lane) {
      if (!regs[lane]) continue;
      // The results of an isolating copy start out alone, until the instruction that reads them.
      if (places_[regs[lane]].tuple != Place().tuple) result_.tuples[places_[regs[lane]].tuple] = {};
      places_[regs[lane]] = {tuple, lane};
      result_.tuples[tuple].members.push_back({regs[lane], lane});
    }
  }

  Group& add_tuple(std::span<const Reg> regs) {
    result_.tuples.emplace_back().lanes.resize(regs.size());
    add_members(result_.tuples.size() - 1, regs);
    return result_.tuples.back();
  }

  void add_phi(const mir::Block& block, const mir::Phi& phi) {
    if (!is_ours(phi.result)) return;
    add_tuple({&phi.result, 1});
    for (u32 i = 0; i < phi.sources.size(); ++i) {
      const mir::Block& pred = function_.blocks[block.edges(result_.kind).preds[i]];
      // A move in a block that would otherwise vanish costs a branch too.
      const f32 weight = pred.frequency() * (pred.instrs.empty() ? 2 : 1);
      if (phi.sources[i]) result_.affinities.push_back({phi.result, phi.sources[i], weight});
    }
  }

  void add_instr(const mir::Instr& instr, f32 frequency, u32 written) {
    for (const mir::Operand& def : instr.defs) {
      if (is_ours(def))
        add_tuple(def.regs).is_lane_mask = def.regs.size() == 2 && instr.op != nullptr && instr.op->is_vector_alu();
    }
    for (const mir::Operand& use : instr.uses) {
      if (!is_ours(use)) continue;
      if (const auto def = &use - (instr.uses.end() - instr.tied); def >= 0) {
        add_members(places_[instr.defs[def].any_reg()].tuple, use.regs);
      } else if (use.regs.size() > result_.tuples[places_[use.any_reg()].tuple].width()) {
        add_tuple(use.regs);
      }
    }
    for (const auto& operands :
         {std::span<const mir::Operand>(instr.defs), std::span<const mir::Operand>(instr.uses)}) {
      for (const mir::Operand& operand : operands) {
        if (operand.is_pinned() && is_ours(operand)) add_pin(operand, written);
      }
    }
    for (u32 i = 0; instr.pseudo == mir::Pseudo::Copy && i < instr.defs.size(); ++i) {
      if (!is_ours(instr.defs[i]) || !is_ours(instr.uses[i])) continue;
      const Reg to = instr.defs[i].regs[0];
      values_[to] = value_of(instr.uses[i].regs[0]);
      result_.affinities.push_back({to, instr.uses[i].regs[0], frequency});
    }
  }

  void add_pin(const mir::Operand& operand, u32 written) {
    const Place place = places_[operand.any_reg()];
    if (operand.fixed == isa::Operand::sgpr(isa::kVcc)) {
      result_.vcc_taken.push_back(written);
    } else if (operand.fixed.value >= place.lane) {
      result_.tuples[place.tuple].preferred = operand.fixed.value - place.lane;
    }
  }

  void add_stays(Group& group) const {
    // A tied operand is added after the result, and is live before it.
    for (const auto [reg, lane] : std::views::reverse(group.members)) {
      for (const Segment segment : intervals_[reg])
        group.lanes[lane].push_back({segment.begin, segment.end, value_of(reg)});
    }
  }

  const mir::Function& function_;
  const Positions positions_;
  const IdVector<Reg, Interval> intervals_;
  IdVector<Reg, Reg> values_;
  IdVector<Reg, Place> places_;
  Constraints result_;
};

}  // namespace

Constraints find_constraints(const mir::Function& function, RegClass kind, const mir::Liveness& liveness) {
  Constraints constraints = ConstraintFinder(function, kind, liveness).run();
  std::erase_if(constraints.tuples, [](const Group& group) { return group.members.empty(); });
  return constraints;
}

}  // namespace lanewise::codegen::regalloc
