#include "codegen/regalloc/spill.h"

#include <llvm/ADT/STLExtras.h>
#include <algorithm>

#include "codegen/machine/clean_up.h"
#include "codegen/machine/pressure.h"
#include "codegen/regalloc/next_uses.h"
#include "codegen/regalloc/store_once.h"

namespace lanewise::codegen::regalloc {
namespace {

using mir::Instr;
using mir::Operand;

// How much cheaper than a store and a reload it is to give up a value's register.
constexpr f32 kConstantDiscount = 8;
constexpr f32 kStoredDiscount = 1.5;

// A value of the input function, and what holds it now.
struct Whereabouts {
  Reg value;
  Reg reg;
  Reg slot;
};

// Where a value or a phi is to be at the start of a block with several predecessors.
struct Arrival {
  Reg value;
  llvm::SmallVector<Reg, 2> sources;  // The value that each edge brings.
  bool is_phi = false;
  bool in_reg = false;
  bool in_slot = false;
  f32 priority = 0;
};

// A phi whose source on the back edge is still to come.
struct OpenPhi {
  u32 index;
  Reg source;
};

class Spiller {
 public:
  Spiller(mir::Function& function, RegClass kind, u32 limit)
      : function_(function),
        kind_(kind),
        limit_(limit),
        liveness_(function, kind),
        positions_(function),
        uses_(function, kind, positions_),
        constants_(function.regs.size()),
        now_(function.regs.size()),
        exits_(function.blocks.size()),
        carried_(function.loops.size()),
        open_phis_(function.loops.size()) {
    survey();
  }

  void run() {
    for (const BlockId id : function_.block_ids()) {
      const mir::Edges& edges = function_.blocks[id].edges(kind_);
      if (id.index != 0 && edges.preds.empty()) continue;
      block_ = id;
      resident_.clear();
      if (edges.preds.size() == 1) inherit(edges.preds[0]);
      if (edges.preds.size() > 1) join();
      rewrite_block();
      if (edges.succs.size() == 1 && edges.succs[0] <= id) close_loop(edges.succs[0]);
    }
    if (kind_ == RegClass::Sgpr) store_scalars_once(function_, originals_);
  }

 private:
  bool is_ours(Reg reg) const { return reg && function_.class_of(reg) == kind_; }
  bool is_constant(Reg value) const { return constants_[value].kind != isa::Operand::Kind::None; }

  void survey() {
    const IdVector<BlockId, mir::Pressure> peaks = mir::peak_pressure_by_block(function_, liveness_);
    loop_peaks_.resize(function_.loops.size());
    for (const BlockId id : function_.block_ids()) {
      i32 peak = peaks[id].of(kind_);
      for (const Instr& instr : function_.blocks[id].instrs) {
        if (instr.pseudo == mir::Pseudo::Call) peak = function_.regs.size() + limit_;
        if (const std::optional<isa::Operand> constant = instr.copied_constant())
          constants_[instr.defs[0].regs[0]] = *constant;
      }
      for (mir::LoopId loop = function_.blocks[id].loop; loop && loop_peaks_[loop] < peak;
           loop = function_.loops[loop].parent) {
        loop_peaks_[loop] = peak;
      }
    }
  }

  // Stores and reloads.

  Reg add_reg(RegClass kind, Reg value) {
    originals_.resize(function_.regs.size());
    originals_.push_back(value);
    return function_.add_reg(kind, function_.regs[value].variable);
  }

  void ensure_in_reg(Whereabouts& where, std::vector<Instr>& out) {
    if (where.reg) return;
    where.reg = add_reg(kind_, where.value);
    const Operand source =
        is_constant(where.value) ? Operand{.fixed = constants_[where.value]} : Operand::of(where.slot);
    out.push_back(mir::make_copy(where.reg, source, isa::Origin::Reload, location_));
  }

  void ensure_in_slot(Whereabouts& where, std::vector<Instr>& out) {
    if (where.slot) return;
    Whereabouts source = where;
    ensure_in_reg(source, out);
    where.slot = add_reg(mir::slot_class(kind_), where.value);
    out.push_back(mir::make_copy(where.slot, Operand::of(source.reg), isa::Origin::Spill, location_));
  }

  // Edges.

  Whereabouts& at_exit(BlockId block, Reg value) {
    return *std::ranges::lower_bound(exits_[block], value, {}, &Whereabouts::value);
  }

  void start_with(Whereabouts where) {
    now_[where.value] = where;
    if (where.reg) resident_.push_back(where.value);
  }

  void inherit(BlockId pred) {
    for (const Reg value : liveness_.live_in(block_)) {
      if (is_ours(value)) start_with(at_exit(pred, value));
    }
  }

  std::vector<Arrival> take_arrivals() {
    mir::Block& block = function_.blocks[block_];
    std::vector<Arrival> arrivals;
    for (const Reg value : liveness_.live_in(block_)) {
      if (is_ours(value))
        arrivals.push_back({value, llvm::SmallVector<Reg, 2>(block.edges(kind_).preds.size(), value)});
    }
    std::erase_if(block.phis, [&](const mir::Phi& phi) {
      if (is_ours(phi.result)) arrivals.push_back({phi.result, phi.sources, true});
      return is_ours(phi.result);
    });
    return arrivals;
  }

  void keep_best(std::vector<Arrival>& arrivals, i64 room) const {
    std::ranges::sort(arrivals, {}, [](const Arrival& arrival) { return std::pair(-arrival.priority, arrival.value); });
    for (Arrival& arrival : arrivals) {
      arrival.in_reg = arrival.in_reg && room-- > 0;
      arrival.in_slot |= !arrival.in_reg && !is_constant(arrival.value);
    }
  }

  // A value stays in its register only if no edge has to reload it.
  void plan_join(std::vector<Arrival>& arrivals) {
    const auto& preds = function_.blocks[block_].edges(kind_).preds;
    for (Arrival& arrival : arrivals) {
      u32 in_regs = 0;
      u32 in_slots = 0;
      for (u32 i = 0; i < preds.size(); ++i) {
        if (!arrival.sources[i]) continue;
        const Whereabouts& where = at_exit(preds[i], arrival.sources[i]);
        in_regs += where.reg || (arrival.is_phi && is_constant(where.value)) ? 1 : 0;
        in_slots += where.slot ? 1 : 0;
      }
      arrival.in_reg = arrival.is_phi ? in_regs > 0 : in_regs == preds.size();
      arrival.in_slot = !arrival.is_phi && in_slots == preds.size();
      arrival.priority = -distance(arrival.value, positions_.start(block_));
    }
    keep_best(arrivals, limit_);
  }

  void plan_header(std::vector<Arrival>& arrivals) {
    const mir::LoopId loop = function_.blocks[block_].loop;
    const BlockId preheader = function_.blocks[block_].edges(kind_).preds[0];
    const i64 excess = std::max<i64>(loop_peaks_[loop] - i64{limit_}, 0);
    for (Arrival& arrival : arrivals) {
      const f32 weight = uses_.weight_in(arrival.value, function_.loops[loop]);
      if (arrival.is_phi) {
        arrival.in_reg = true;
        arrival.priority = 2 * std::max(weight, function_.blocks[block_].frequency());
        continue;
      }
      const Whereabouts& where = at_exit(preheader, arrival.value);
      arrival.in_reg = weight > 0 || where.reg;
      // A store that the loop turns out not to need is removed again.
      arrival.in_slot = where.slot || (excess > 0 && !is_constant(arrival.value));
      arrival.priority =
          weight > 0 ? weight / discount(where) : -discount(where) * distance(arrival.value, positions_.start(block_));
    }
    keep_best(arrivals, std::min<i64>(limit_, std::ssize(arrivals) - excess));
    for (const Arrival& arrival : arrivals) {
      if (arrival.in_reg && !arrival.is_phi) carried_[loop].push_back(arrival.value);
    }
    std::ranges::sort(carried_[loop]);
  }

  Reg source_on_edge(BlockId pred, Reg value, bool in_slot) {
    if (!value) return {};
    Whereabouts& where = at_exit(pred, value);
    in_slot ? ensure_in_slot(where, function_.blocks[pred].instrs)
            : ensure_in_reg(where, function_.blocks[pred].instrs);
    return in_slot ? where.slot : where.reg;
  }

  Reg merge_edges(const Arrival& arrival, bool in_slot) {
    mir::Block& block = function_.blocks[block_];
    const bool is_header = function_.is_header(block_);
    mir::Phi phi;
    for (u32 i = 0; i < (is_header ? 1 : arrival.sources.size()); ++i) {
      phi.sources.push_back(source_on_edge(block.edges(kind_).preds[i], arrival.sources[i], in_slot));
    }
    // A slot keeps its value round a loop; a register may be reloaded under a new name.
    const bool agree = std::ranges::count(phi.sources, phi.sources[0]) == std::ssize(phi.sources);
    if (agree && !arrival.is_phi && (in_slot || !is_header)) return phi.sources[0];

    phi.result = add_reg(in_slot ? mir::slot_class(kind_) : kind_, arrival.value);
    if (is_header) open_phis_[block.loop].push_back({static_cast<u32>(block.phis.size()), arrival.sources[1]});
    return block.phis.emplace_back(std::move(phi)).result;
  }

  // Stores come first on each edge, to free their registers for the reloads.
  void join() {
    std::vector<Arrival> arrivals = take_arrivals();
    function_.is_header(block_) ? plan_header(arrivals) : plan_join(arrivals);
    std::vector<Reg> slots;
    for (const Arrival& arrival : arrivals) slots.push_back(arrival.in_slot ? merge_edges(arrival, true) : Reg());
    for (size_t i = 0; i < arrivals.size(); ++i) {
      start_with({arrivals[i].value, arrivals[i].in_reg ? merge_edges(arrivals[i], false) : Reg(), slots[i]});
    }
  }

  void close_loop(BlockId header) {
    for (const OpenPhi& open : open_phis_[function_.blocks[header].loop]) {
      mir::Phi& phi = function_.blocks[header].phis[open.index];
      phi.sources.push_back(source_on_edge(block_, open.source, !is_ours(phi.result)));
    }
  }

  // Within a block.

  f32 discount(const Whereabouts& where) const {
    return is_constant(where.value) ? kConstantDiscount : where.slot ? kStoredDiscount : 1;
  }

  f32 distance(Reg value, u32 position) const {
    return uses_.distance(value, block_, position,
                          [&](mir::LoopId loop) { return std::ranges::binary_search(carried_[loop], value); });
  }

  void evict_down_to(i64 count, std::span<const Reg> kept, u32 position, std::vector<Instr>& out) {
    const i64 excess = std::ssize(resident_) - count;
    if (excess <= 0) return;
    std::vector<std::pair<f32, Reg>> candidates;
    for (const Reg value : resident_) {
      if (std::ranges::find(kept, value) == kept.end())
        candidates.emplace_back(distance(value, position) * discount(now_[value]), value);
    }
    const auto last = candidates.begin() + std::min(excess, std::ssize(candidates));
    std::ranges::partial_sort(candidates, last, std::greater());
    // The lanes of a tuple then get adjacent slots, and one store can take them all.
    std::ranges::sort(candidates.begin(), last, {}, [](const auto& candidate) { return candidate.second; });
    for (const auto& [score, value] : std::span(candidates.begin(), last)) {
      if (!is_constant(value)) ensure_in_slot(now_[value], out);
      now_[value].reg = {};
      std::erase(resident_, value);
    }
  }

  void release_dead(std::span<const Reg> values, u32 position) {
    for (const Reg value : values) {
      const bool is_live = uses_.is_used_in(value, position, positions_.end(block_)) ||
                           std::ranges::binary_search(liveness_.live_out(block_), value);
      if (!is_live) std::erase(resident_, value);
    }
  }

  llvm::SmallVector<Reg, 8> our_regs(std::span<const Operand> operands) const {
    llvm::SmallVector<Reg, 8> regs;
    mir::for_each_reg(operands, [&](Reg reg) {
      if (is_ours(reg) && std::ranges::find(regs, reg) == regs.end()) regs.push_back(reg);
    });
    return regs;
  }

  void rewrite_instr(Instr& instr, u32 position, std::vector<Instr>& out) {
    if (instr.location.line != 0) location_ = instr.location;
    if (instr.pseudo == mir::Pseudo::Keep) {
      llvm::erase_if(instr.uses, [&](const Operand& use) { return is_ours(use.regs[0]) && !now_[use.regs[0]].reg; });
    }
    const auto read = our_regs(instr.uses);
    const auto written = our_regs(instr.defs);
    const i64 missing = std::ranges::count_if(read, [&](Reg value) { return !now_[value].reg; });
    evict_down_to(i64{limit_} - missing, read, position, out);
    for (const Reg value : read) {
      if (!now_[value].reg) resident_.push_back(value);
      ensure_in_reg(now_[value], out);
    }
    mir::for_each_reg(instr.uses, [&](Reg& reg) { reg = is_ours(reg) ? now_[reg].reg : reg; });

    release_dead(read, position + 1);
    evict_down_to(instr.pseudo == mir::Pseudo::Call ? 0 : std::max<i64>(limit_ - std::ssize(written), 0), {},
                  position + 1, out);
    for (const Reg value : written) start_with({.value = value, .reg = value});
    release_dead(written, position + 1);
    out.push_back(std::move(instr));
  }

  void rewrite_block() {
    std::vector<Instr>& instrs = function_.blocks[block_].instrs;
    std::vector<Instr> out;
    out.reserve(instrs.size());
    for (u32 i = 0; i < instrs.size(); ++i) rewrite_instr(instrs[i], positions_.read(block_, i), out);
    instrs = std::move(out);
    for (const Reg value : liveness_.live_out(block_)) {
      if (is_ours(value)) exits_[block_].push_back(now_[value]);
    }
  }

  mir::Function& function_;
  const RegClass kind_;
  const u32 limit_;
  const mir::Liveness liveness_;
  const Positions positions_;
  const NextUses uses_;
  IdVector<Reg, isa::Operand> constants_;
  IdVector<mir::LoopId, i32> loop_peaks_;

  BlockId block_;
  ir::SourceLocation location_;
  IdVector<Reg, Whereabouts> now_;
  IdVector<Reg, Reg> originals_;  // The value that each new register or slot holds.
  std::vector<Reg> resident_;
  IdVector<BlockId, std::vector<Whereabouts>> exits_;  // Sorted by value.
  IdVector<mir::LoopId, std::vector<Reg>> carried_;    // Invariants that are in registers at the header; sorted.
  IdVector<mir::LoopId, std::vector<OpenPhi>> open_phis_;
};

}  // namespace

void spill(mir::Function& function, RegClass kind, u32 limit) {
  Spiller(function, kind, limit).run();
  mir::remove_trivial_phis(function);
  mir::remove_dead_code(function);
}

}  // namespace lanewise::codegen::regalloc
