// Turns the IR's phis into phis of the two graphs. A phi that lives in SGPRs must follow the wave, which passes
// through both arms of a divergent branch and stays in a loop after some lanes have left.
#pragma once

#include "codegen/isel/selection.h"
#include "codegen/isel/wave_graph.h"

namespace lanewise::codegen::isel {

// Appends to predecessors, so it must finish before their branches are emitted.
class PhiLowering {
 public:
  PhiLowering(Selection& s, const WaveGraph& graph, const analysis::Cfg& cfg) : s_(s), graph_(graph), cfg_(cfg) {}

  // Once the blocks before it are selected.
  void lower_phis(ir::BlockId block);
  // Once all are.
  void close_back_edges();

 private:
  struct OpenPhi {
    ValueId id;
    u32 first;  // In its header's phis.
    u32 dwords;
  };

  Value lower(ValueId id);
  Value plain_phi(ValueId id);
  Value scalar_join(ValueId id, const DivergentIf& region);
  Value loop_exit(ValueId id, const DivergentLoop& region);

  Value incoming(ValueId id, ir::BlockId pred) const;
  Value arriving_in_registers(ValueId id, ir::BlockId pred, u32 dwords);
  Value in_own_registers(const Value& value, mir::RegClass kind, mir::BlockId block);
  Value add_phi(mir::BlockId block, mir::RegClass kind, std::span<const Value> sources);
  bool is_defined_by(const Value& value, mir::BlockId block) const;
  mir::RegClass class_of(ValueId id) const;

  Selection& s_;
  const WaveGraph& graph_;
  const analysis::Cfg& cfg_;
  std::vector<OpenPhi> open_;
};

}  // namespace lanewise::codegen::isel
