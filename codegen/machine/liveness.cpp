#include "codegen/machine/liveness.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace lanewise::codegen::mir {
namespace {

// A compact copy, as a long-lived register's walk would otherwise miss the host's cache at every block.
analysis::Lists<BlockId, BlockId> predecessors(const Function& function, RegClass graph) {
  return analysis::Lists<BlockId, BlockId>::gather(function.blocks.size(), [&](auto add) {
    for (const BlockId id : function.block_ids()) {
      for (const BlockId pred : function.blocks[id].edges(graph).preds) add(id, pred);
    }
  });
}

}  // namespace

// Goes back from each use to the definition, one register after another, so that every set comes out sorted.
class Liveness::Walk {
 public:
  Walk(const Function& function, const Liveness& liveness)
      : function_(function), defined_in_(defining_blocks(function)) {
    for (const RegClass graph : {RegClass::Sgpr, RegClass::Vgpr}) {
      if (liveness.follows(graph)) preds_[is_vector(graph) ? 1 : 0] = predecessors(function, graph);
    }
    for (const BlockId id : function.block_ids()) find_uses(id, liveness);
    std::ranges::sort(uses_);
  }

  template <class Add>
  void run(Add add) const {
    IdVector<Edge, Reg> last_added(2 * function_.blocks.size());
    std::vector<BlockId> pending;
    for (const auto& [reg, edge] : uses_) {
      const auto add_once = [&, live = reg](Edge at) {
        if (std::exchange(last_added[at], live) == live) return false;
        add(at, live);
        return true;
      };
      const auto& preds = preds_[is_vector(function_.class_of(reg)) ? 1 : 0];
      const BlockId user{edge.index / 2};
      if (edge == exit_of(user)) add_once(edge);
      for (pending.push_back(user); !pending.empty();) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (block == defined_in_[reg] || !add_once(entry_of(block))) continue;
        for (const BlockId pred : preds[block]) {
          if (add_once(exit_of(pred))) pending.push_back(pred);
        }
      }
    }
  }

 private:
  void find_uses(BlockId id, const Liveness& liveness) {
    const Block& block = function_.blocks[id];
    for (const Phi& phi : block.phis) {
      const RegClass kind = function_.class_of(phi.result);
      for (u32 i = 0; liveness.follows(kind) && i < phi.sources.size(); ++i) {
        if (phi.sources[i]) uses_.emplace_back(phi.sources[i], exit_of(block.edges(kind).preds[i]));
      }
    }
    for (const Instr& instr : block.instrs) {
      for_each_reg(instr.uses, [&](Reg reg) {
        if (defined_in_[reg] != id && liveness.follows(function_.class_of(reg))) uses_.emplace_back(reg, entry_of(id));
      });
    }
  }

  const Function& function_;
  const IdVector<Reg, BlockId> defined_in_;
  std::array<analysis::Lists<BlockId, BlockId>, 2> preds_;
  std::vector<std::pair<Reg, Edge>> uses_;  // Outside the defining block, and by phis.
};

IdVector<Reg, BlockId> defining_blocks(const Function& function) {
  IdVector<Reg, BlockId> defined_in(function.regs.size());
  for (const BlockId id : function.block_ids()) {
    for (const Phi& phi : function.blocks[id].phis) defined_in[phi.result] = id;
    for (const Instr& instr : function.blocks[id].instrs) {
      for_each_reg(instr.defs, [&](Reg reg) { defined_in[reg] = id; });
    }
  }
  return defined_in;
}

Liveness::Liveness(const Function& function, std::optional<RegClass> graph) : graph_(graph) {
  const Walk walk(function, *this);
  sets_ = analysis::Lists<Edge, Reg>::gather(2 * function.blocks.size(), [&](auto add) { walk.run(add); });
}

}  // namespace lanewise::codegen::mir
