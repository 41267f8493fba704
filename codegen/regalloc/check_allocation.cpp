// Runs the allocated function on symbols: each register and slot holds the set of the original function's values that
// it is sure to equal. Moves carry sets, results replace them, and a join keeps what every edge brings. An operand is
// right if its place holds the value that the original instruction read. Of the allocated function's own registers
// only the places count, so neither its liveness nor its renaming is taken on trust.
//
// Vector places are followed along the lane's graph: a lane keeps its registers while others run the other arm.
#include "codegen/regalloc/check_allocation.h"

#include <algorithm>
#include <map>
#include <set>

#include "codegen/machine/calling_convention.h"
#include "codegen/machine/passes.h"
#include "isa/error.h"

namespace lanewise::codegen::regalloc {
namespace {

using mir::BlockId;
using mir::Instr;
using mir::Operand;
using mir::Pseudo;
using mir::Reg;
using mir::RegClass;

struct Flaw {
  std::string text;
};

struct Place {
  RegClass kind;
  u32 index;

  auto operator<=>(const Place&) const = default;
  bool is_slot() const { return kind == RegClass::SgprSlot || kind == RegClass::VgprSlot; }
  bool is_vcc() const { return kind == RegClass::Sgpr && (index == isa::kVcc || index == isa::kVcc + 1); }
};

Place place_of(const mir::Function& function, Reg reg) { return {function.class_of(reg), function.regs[reg].physical}; }

// A copy that stays within one graph makes no new value.
bool is_move(const mir::Function& function, const Instr& instr) {
  if (instr.pseudo != Pseudo::Copy) return false;
  const auto is_vector = [&](const Operand& operand) { return mir::is_vector(function.class_of(operand.regs[0])); };
  return instr.copied_constant() ||
         (instr.uses[0].is_virtual() && is_vector(instr.uses[0]) == is_vector(instr.defs[0]));
}

// What the hardware and the calling convention demand of places, whatever they hold.
class PlaceRules {
 public:
  explicit PlaceRules(const mir::Function& function) : function_(function) {}

  void check_budget() const {
    // Outside the calling convention, scalar slots need a VGPR above the others.
    const bool needs_lanes = function_.used_of(RegClass::SgprSlot) > 0 && !function_.uses_calling_convention;
    const u32 vgprs = function_.used_of(RegClass::Vgpr) + (needs_lanes ? 1 : 0);
    if (vgprs > std::min(function_.budget.vgprs, isa::kAddressableVgprs) ||
        function_.used_of(RegClass::Sgpr) > function_.budget.sgprs) {
      throw Flaw{fmt::format("{} VGPRs and {} SGPRs are over the budget", vgprs, function_.used_of(RegClass::Sgpr))};
    }
  }

  void check(Reg reg) const {
    const Place place = place_of(function_, reg);
    const bool has_calls = function_.uses_calling_convention;
    if (function_.reserved.contains({place.kind, place.index})) throw Flaw{"inline assembly names this register"};
    if (place.is_vcc()) {
      if (has_calls || function_.used_of(RegClass::SgprSlot) > 0) throw Flaw{"spill code and calls overwrite VCC"};
      return;
    }
    if (place.index >= function_.used_of(place.kind)) throw Flaw{"a place is beyond those that the function claims"};
    if (place.kind == RegClass::SgprSlot && place.index < function_.parking_slots)
      throw Flaw{"a parked mask has this slot"};
    if (has_calls && (place == Place{RegClass::Sgpr, mir::kStackPointerSgpr} ||
                      place == Place{RegClass::Vgpr, mir::kSpillCarrierVgpr})) {
      throw Flaw{"the calling convention reserves this register"};
    }
  }

  void check(const Instr& instr) const {
    for (const Operand& operand : instr.defs) check(instr, operand);
    for (const Operand& operand : instr.uses) check(instr, operand);
    for (u32 i = 0; i < instr.tied; ++i) {
      if (start_of(instr.uses[instr.uses.size() - instr.tied + i]) == start_of(instr.defs[i])) continue;
      throw Flaw{"a tied operand is not in its result's registers"};
    }
  }

 private:
  i64 start_of(const Operand& operand) const {
    std::optional<i64> start;
    for (u32 lane = 0; lane < operand.regs.size(); ++lane) {
      if (!operand.regs[lane]) continue;
      const i64 implied = i64{function_.regs[operand.regs[lane]].physical} - lane;
      if (start.value_or(implied) != implied) throw Flaw{"a tuple's registers are not adjacent"};
      start = implied;
    }
    return start.value_or(-1);
  }

  void check(const Instr& instr, const Operand& operand) const {
    if (!operand.is_virtual()) return;
    for (const Reg reg : operand.regs) {
      if (reg) check(reg);
    }
    const RegClass kind = function_.class_of(operand.any_reg());
    const i64 width = operand.regs.size();
    const i64 start = operand.is_pinned() ? operand.fixed.value : start_of(operand);
    const Place first{kind, static_cast<u32>(start)};
    if (first.is_slot() && instr.pseudo != Pseudo::Copy) throw Flaw{"only a copy can reach a slot"};

    const bool is_special = kind == RegClass::Sgpr && start >= isa::kAddressableSgprs;
    if (start < 0 || (!is_special && start + width > function_.used_of(kind))) {
      throw Flaw{"a tuple reaches beyond the places that the function claims"};
    }
    const i64 alignment = width == 1 ? 1 : kind == RegClass::Sgpr && width > 2 ? 4 : 2;
    if (!operand.is_pinned() && start % alignment != 0) throw Flaw{"a tuple is not aligned"};
  }

  const mir::Function& function_;
};

// A register of the original function, or a constant.
using Value = u64;
using Values = std::set<Value>;

struct Contents {
  std::map<Place, Values> places;
  Values undefined;  // Any place will do for these.

  bool operator==(const Contents&) const = default;

  Values at(Place place) const {
    const auto found = places.find(place);
    return found == places.end() ? Values() : found->second;
  }

  bool holds(Place place, Value value) const {
    const auto found = places.find(place);
    return undefined.contains(value) || (found != places.end() && found->second.contains(value));
  }

  // All at once; each pair is a destination and a source.
  void move(const std::vector<std::pair<Place, Place>>& moves) {
    std::vector<Values> carried;
    for (const auto& [to, from] : moves) carried.push_back(at(from));
    for (size_t i = 0; i < moves.size(); ++i) places[moves[i].first] = std::move(carried[i]);
  }
};

Contents common(const Contents& a, const Contents& b) {
  Contents result;
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    for (const auto& [place, values] : one->places) {
      for (const Value value : values) {
        if (other->holds(place, value)) result.places[place].insert(value);
      }
    }
  }
  std::ranges::set_intersection(a.undefined, b.undefined, std::inserter(result.undefined, result.undefined.end()));
  return result;
}

// Follows the places of one graph: `graph` is Sgpr or Vgpr.
class ValueFlow {
 public:
  ValueFlow(const mir::Function& original, const mir::Function& allocated, RegClass graph)
      : original_(original), allocated_(allocated), graph_(graph), starts_(allocated.blocks.size()) {
    name_values();
    starts_[BlockId{0}].emplace();
    // Whole sweeps: going back to the earliest block would settle an inner loop again for each change around it.
    BlockId id{0};
    for (std::set<BlockId> pending = {id}; !pending.empty();) {
      const auto next = pending.upper_bound(id);
      id = pending.extract(next == pending.end() ? pending.begin() : next).value();
      Contents now = *starts_[id];
      run_block(id, now, false);
      for (const BlockId succ : allocated.blocks[id].edges(graph).succs) {
        Contents arriving = across_edge(id, succ, now);
        if (starts_[succ]) arriving = common(*starts_[succ], arriving);
        if (std::exchange(starts_[succ], arriving) != arriving) pending.insert(succ);
      }
    }
  }

  void check(BlockId id) {
    if (std::optional<Contents> now = starts_[id]) run_block(id, *now, true);
  }

 private:
  static Value constant(isa::Operand operand) { return u64{1 + static_cast<u32>(operand.kind)} << 32 | operand.value; }

  bool is_ours(const mir::Function& function, Reg reg) const {
    return reg && mir::is_vector(function.class_of(reg)) == mir::is_vector(graph_);
  }

  void name_values() {
    for (const Reg reg : original_.reg_ids()) values_.push_back(reg.index);
    for (const BlockId id : original_.block_ids()) {
      for (const Instr& instr : original_.blocks[id].instrs) {
        for (u32 i = 0; is_move(original_, instr) && i < instr.defs.size(); ++i) {
          const Operand& source = instr.uses[i];
          values_[instr.defs[i].regs[0]] = source.is_virtual() ? values_[source.regs[0]] : constant(source.fixed);
        }
      }
    }
  }

  // The allocated phis move sets, and then the original ones give new names to what is in them.
  Contents across_edge(BlockId from, BlockId to, Contents now) const {
    const u32 edge = allocated_.blocks[to].edges(graph_).index_of_pred(from);
    std::vector<std::pair<Place, Place>> moves;
    for (const mir::Phi& phi : allocated_.blocks[to].phis) {
      if (!is_ours(allocated_, phi.result) || !phi.sources[edge]) continue;
      moves.emplace_back(place_of(allocated_, phi.result), place_of(allocated_, phi.sources[edge]));
    }
    now.move(moves);

    std::multimap<Value, Value> results_by_source;
    Values results, without_source;
    for (const mir::Phi& phi : original_.blocks[to].phis) {
      if (!is_ours(original_, phi.result)) continue;
      results.insert(phi.result.index);
      if (phi.sources[edge]) results_by_source.emplace(values_[phi.sources[edge]], phi.result.index);
      if (!phi.sources[edge]) without_source.insert(phi.result.index);
    }
    const auto rename = [&](Values& values) {
      for (const Value value : std::exchange(values, {})) {
        if (!results.contains(value)) values.insert(value);
        for (auto [next, end] = results_by_source.equal_range(value); next != end; ++next) values.insert(next->second);
      }
    };
    for (auto& [place, values] : now.places) rename(values);
    rename(now.undefined);
    now.undefined.merge(without_source);
    return now;
  }

  void run_block(BlockId id, Contents& now, bool checks) const {
    std::span<const Instr> originals = original_.blocks[id].instrs;
    for (const Instr& instr : allocated_.blocks[id].instrs) {
      try {
        if (is_move(allocated_, instr)) {
          run_move(instr, now);
        } else if (instr.pseudo != Pseudo::Keep) {
          const Instr& original = take_original(originals, instr);
          read_operands(original, instr, now, checks);
          write_results(original, instr, now);
        }
      } catch (const Flaw& flaw) {
        throw Flaw{fmt::format("{}: {}", flaw.text, mir::print(allocated_, instr))};
      }
    }
    if (std::ranges::any_of(originals, is_needed)) throw Flaw{"an instruction with a side effect is missing"};
  }

  static bool is_needed(const Instr& instr) { return instr.pseudo != Pseudo::Keep && instr.has_side_effects(); }

  // The allocator may drop dead instructions, but it keeps the order and the results of the others.
  static const Instr& take_original(std::span<const Instr>& originals, const Instr& instr) {
    while (!originals.empty()) {
      const Instr& next = originals.front();
      originals = originals.subspan(1);
      if (next.op == instr.op && next.pseudo == instr.pseudo && next.defs == instr.defs &&
          next.uses.size() == instr.uses.size()) {
        return next;
      }
      if (is_needed(next)) break;
    }
    throw Flaw{"this is not the original's next instruction"};
  }

  void run_move(const Instr& copy, Contents& now) const {
    if (!is_ours(allocated_, copy.defs[0].regs[0])) return;
    if (const std::optional<isa::Operand> bits = copy.copied_constant()) {
      now.places[place_of(allocated_, copy.defs[0].regs[0])] = {constant(*bits)};
      return;
    }
    std::vector<std::pair<Place, Place>> moves;
    for (u32 i = 0; i < copy.defs.size(); ++i) {
      moves.emplace_back(place_of(allocated_, copy.defs[i].regs[0]), place_of(allocated_, copy.uses[i].regs[0]));
    }
    now.move(moves);
  }

  // Where the instruction itself has a dword.
  Place seat(const Operand& operand, u32 lane) const {
    return operand.is_pinned() ? Place{graph_, operand.fixed.value + lane} : place_of(allocated_, operand.regs[lane]);
  }

  std::vector<std::pair<Place, Place>> pinned_moves(std::span<const Operand> operands, bool to_seats) const {
    std::vector<std::pair<Place, Place>> moves;
    for (const Operand& operand : operands) {
      for (u32 lane = 0; operand.is_pinned() && lane < operand.regs.size(); ++lane) {
        if (!is_ours(allocated_, operand.regs[lane])) continue;
        auto& [to, from] = moves.emplace_back(seat(operand, lane), place_of(allocated_, operand.regs[lane]));
        if (!to_seats) std::swap(to, from);
      }
    }
    return moves;
  }

  void read_operands(const Instr& original, const Instr& instr, Contents& now, bool checks) const {
    now.move(pinned_moves(instr.uses, true));
    for (u32 i = 0; checks && i < instr.uses.size(); ++i) {
      const Operand &wanted = original.uses[i], &given = instr.uses[i];
      if (wanted.fixed != given.fixed || wanted.regs.size() != given.regs.size()) throw Flaw{"an operand has changed"};
      for (u32 lane = 0; lane < wanted.regs.size(); ++lane) {
        if (!is_ours(original_, wanted.regs[lane])) continue;
        const Value value = values_[wanted.regs[lane]];
        if (given.regs[lane] ? now.holds(seat(given, lane), value) : now.undefined.contains(value)) continue;
        throw Flaw{fmt::format("dword {} of operand {} may not hold the value of register {}", lane, i,
                               wanted.regs[lane].index)};
      }
    }
  }

  void write_results(const Instr& original, const Instr& instr, Contents& now) const {
    const auto is_vcc = [](const Operand& def) {
      return !def.is_virtual() && def.fixed == isa::Operand::sgpr(isa::kVcc);
    };
    const bool writes_vcc = (instr.op != nullptr && (instr.op->implicit_writes & isa::UsesVcc) != 0) ||
                            std::ranges::any_of(instr.defs, is_vcc);
    if (writes_vcc) std::erase_if(now.places, [](const auto& entry) { return entry.first.is_vcc(); });
    if (instr.pseudo == Pseudo::Call)
      std::erase_if(now.places, [](const auto& entry) { return !entry.first.is_slot(); });

    for (const Operand& def : original.defs) {
      for (u32 lane = 0; lane < def.regs.size(); ++lane) {
        if (is_ours(original_, def.regs[lane])) now.places[seat(def, lane)] = {values_[def.regs[lane]]};
      }
    }
    now.move(pinned_moves(instr.defs, false));
  }

  const mir::Function& original_;
  const mir::Function& allocated_;
  const RegClass graph_;
  IdVector<Reg, Value> values_;
  IdVector<BlockId, std::optional<Contents>> starts_;
};

// A phi's moves go at the end of each predecessor, where they must run for that edge alone.
void check_phi(const mir::Function& function, const mir::Block& block, const mir::Phi& phi) {
  const RegClass kind = function.class_of(phi.result);
  PlaceRules(function).check(phi.result);
  for (const BlockId pred : block.edges(kind).preds) {
    if (function.blocks[pred].edges(kind).succs.size() > 1) throw Flaw{"a phi's moves would run on another edge too"};
  }
}

// Once EXEC has been narrowed for one successor, a move would miss the lanes of the other.
void check_moves_reach_all_lanes(const mir::Function& function, const mir::Block& block) {
  if (block.lane.succs.size() < 2) return;
  const auto last_write = std::find_if(block.instrs.rbegin(), block.instrs.rend(), std::mem_fn(&Instr::writes_exec));
  const auto is_vector_move = [&](const Instr& instr) {
    return instr.pseudo == Pseudo::Copy && mir::is_vector(function.class_of(instr.defs[0].regs[0]));
  };
  if (last_write != block.instrs.rend() && std::any_of(block.instrs.rbegin(), last_write, is_vector_move)) {
    throw Flaw{"a vector move comes after the branch's change of EXEC"};
  }
}

void check_places(const mir::Function& function, const mir::Block& block) {
  for (const mir::Phi& phi : block.phis) check_phi(function, block, phi);
  check_moves_reach_all_lanes(function, block);
  for (const Instr& instr : block.instrs) {
    try {
      PlaceRules(function).check(instr);
    } catch (const Flaw& flaw) {
      throw Flaw{fmt::format("{}: {}", flaw.text, mir::print(function, instr))};
    }
  }
}

}  // namespace

std::optional<std::string> check_allocation(const mir::Function& original, const mir::Function& allocated) {
  std::string block;
  try {
    PlaceRules(allocated).check_budget();
    std::array flows = {ValueFlow(original, allocated, RegClass::Sgpr), ValueFlow(original, allocated, RegClass::Vgpr)};
    for (const BlockId id : allocated.block_ids()) {
      block = fmt::format(", b{}", id.index);
      check_places(allocated, allocated.blocks[id]);
      for (ValueFlow& flow : flows) flow.check(id);
    }
  } catch (const Flaw& flaw) {
    return fmt::format("in @{}{}: {}", allocated.name, block, flaw.text);
  }
  return std::nullopt;
}

}  // namespace lanewise::codegen::regalloc
