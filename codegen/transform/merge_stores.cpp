// Where every way into a join ends by storing to one address, stores a phi in the join instead. That covers diamonds,
// and triangles whose arm overwrites what was stored before the branch. A store passes nothing that might see it.
#include <algorithm>
#include <ranges>

#include "codegen/analysis/aliasing.h"
#include "codegen/transform/edit.h"
#include "codegen/transform/passes.h"

namespace lanewise::codegen::transform {
namespace {

constexpr size_t kWindow = 64;  // Instructions at the end of a block.
constexpr size_t kWidestJoin = 8;
constexpr u32 kDeepestAddress = 4;

using Values = llvm::SmallVector<ValueId, 2>;

class StoreMerger {
 public:
  StoreMerger(Function& function, const analysis::Cfg& cfg, BlockId join)
      : function_(function), cfg_(cfg), join_(join), preds_(cfg.preds(join)) {}

  u32 run() {
    if (preds_.size() < 2 || preds_.size() > kWidestJoin) return 0;
    if (!std::ranges::all_of(preds_, [&](BlockId pred) { return jumps(pred) || arm_after(pred); })) return 0;
    u32 count = 0;
    const std::span<const ValueId> tail = window(preds_[0]);
    for (const ValueId id : std::vector(tail.rbegin(), tail.rend())) {
      if (!is_candidate(function_[id])) continue;
      const Values stores = partners(id);
      if (stores.empty()) continue;
      merge(stores);
      count += stores.size() - 1;
    }
    return count;
  }

 private:
  bool jumps(BlockId block) const {
    return block != join_ && cfg_.is_reachable(block) && function_.terminator(block).op == Op::Jump;
  }

  // The arm of a triangle that starts here.
  BlockId arm_after(BlockId head) const {
    const Instr& branch = function_.terminator(head);
    if (branch.op != Op::Branch || head == join_) return {};
    const BlockId arm = branch.blocks[branch.blocks[0] == join_ ? 1 : 0];
    return jumps(arm) && cfg_.succs(arm)[0] == join_ && cfg_.preds(arm).size() == 1 ? arm : BlockId();
  }

  std::span<const ValueId> window(BlockId block) const {
    const std::span<const ValueId> instrs = function_[block].instrs;
    return instrs.last(std::min(instrs.size(), kWindow));
  }

  // There are no phis of vectors.
  bool is_candidate(const Instr& instr) const {
    return instr.op == Op::Store && analysis::is_plain_access(instr) && !function_[instr.operands[1]].type.is_vector();
  }

  bool is_same_value(ValueId a, ValueId b, u32 depth = kDeepestAddress) const {
    if (a == b) return true;
    const Instr& x = function_[a];
    const Instr& y = function_[b];
    const bool is_integer = (x.op >= Op::Add && x.op <= Op::SMax) || (x.op >= Op::Trunc && x.op <= Op::SExt);
    return depth > 0 && is_integer && x.op == y.op && x.type == y.type &&
           std::ranges::equal(x.operands, y.operands,
                              [&](ValueId p, ValueId q) { return is_same_value(p, q, depth - 1); });
  }

  bool matches(const Instr& model, const Instr& store) const {
    return is_candidate(store) && store.memory == model.memory &&
           function_[store.operands[1]].type == function_[model.operands[1]].type &&
           is_same_value(store.operands[0], model.operands[0]);
  }

  // The first of `instrs` that conflicts with the model, if it is a store to the same place.
  template <class Instrs>
  ValueId first_match(const Instr& model, Instrs instrs) const {
    const auto found =
        std::ranges::find_if(instrs, [&](ValueId id) { return analysis::may_conflict(model, function_[id]); });
    return found != instrs.end() && matches(model, function_[*found]) ? *found : ValueId();
  }

  // One store for each predecessor, or none.
  Values partners(ValueId id) const {
    const Instr& model = function_[id];
    Values stores;
    for (const BlockId pred : preds_) {
      stores.push_back(first_match(model, std::views::reverse(window(pred))));
      if (!stores.back()) return {};
      if (jumps(pred)) continue;
      const std::span<const ValueId> arm = function_[arm_after(pred)].instrs;
      if (arm.size() > kWindow || !first_match(model, arm)) return {};
    }
    return stores[0] == id ? stores : Values();
  }

  Values operands_of(const Values& instrs, size_t index) const {
    Values operands;
    for (const ValueId id : instrs) operands.push_back(function_[id].operands[index]);
    return operands;
  }

  static bool all_equal(const Values& values) { return std::ranges::count(values, values[0]) == std::ssize(values); }

  ValueId add_to_join(Instr instr) {
    instr.parent = join_;
    return added_.emplace_back(function_.create(std::move(instr)));
  }

  // The paths may each have computed the address for themselves.
  ValueId in_join(const Values& copies) {
    if (all_equal(copies)) return copies[0];
    Instr instr = function_[copies[0]];
    for (const ValueId copy : copies) instr.flags &= function_[copy].flags;
    for (size_t i = 0; i < instr.operands.size(); ++i) instr.operands[i] = in_join(operands_of(copies, i));
    return add_to_join(std::move(instr));
  }

  void merge(const Values& stores) {
    Instr merged = function_[stores[0]];
    merged.operands[0] = in_join(operands_of(stores, 0));
    if (const Values values = operands_of(stores, 1); !all_equal(values)) {
      Instr phi = {.op = Op::Phi, .type = function_[values[0]].type, .location = merged.location};
      for (size_t i = 0; i < values.size(); ++i) add_incoming(phi, values[i], preds_[i]);
      merged.operands[1] = insert_phi(function_, join_, std::move(phi));
    }
    add_to_join(std::move(merged));
    std::vector<ValueId>& instrs = function_[join_].instrs;
    instrs.insert(instrs.begin() + std::ssize(function_.phis(join_)), added_.begin(), added_.end());
    added_.clear();
    for (const ValueId store : stores) std::erase(function_[std::exchange(function_[store].parent, {})].instrs, store);
  }

  Function& function_;
  const analysis::Cfg& cfg_;
  BlockId join_;
  std::span<const BlockId> preds_;
  Values added_;
};

}  // namespace

u32 merge_stores(Function& function) {
  const analysis::Cfg cfg(function);
  u32 count = 0;
  for (const BlockId block : cfg.reverse_post_order()) count += StoreMerger(function, cfg, block).run();
  if (count == 0) return 0;
  function.is_structured = false;
  remove_dead_code(function);
  return count;
}

}  // namespace lanewise::codegen::transform
