// Divides the body of a one-block loop into stages that run an interval apart. Each load that can start early goes to
// an early stage, with the arithmetic that its address needs; everything else is in the last. The machine scheduler
// orders the instructions within an interval.
#pragma once

#include <bitset>

#include "codegen/analysis/uniformity.h"
#include "codegen/transform/edit.h"

namespace lanewise::codegen::transform {

// A block's instructions but for its terminator. The rest of this file refers to them by index.
class LoopBody {
 public:
  static constexpr size_t kLongest = 128;
  using Set = std::bitset<kLongest>;

  LoopBody(const Function& function, BlockId block);

  u32 size() const { return ids_.size(); }
  ValueId id(u32 index) const { return ids_[index]; }
  const Instr& operator[](u32 index) const { return function_[ids_[index]]; }
  std::optional<u32> index_of(ValueId value) const;

 private:
  const Function& function_;
  std::vector<ValueId> ids_;
  std::map<ValueId, u32> indices_;
};

struct ModuloSchedule {
  // What each stage computes or takes from an earlier one. Cheap to repeat, arithmetic is not handed on: each stage has
  // its own copy of the phis that it needs.
  std::vector<LoopBody::Set> stages;
  std::map<u32, u32> early_loads;  // The stage of each.

  // The intervals that a loaded value lives for. With as many in the kernel, none is copied while its load is pending.
  u32 unroll = 1;

  u32 last_stage() const { return stages.size() - 1; }
};

struct LoopLimits {
  u32 waves = 1;        // That share a SIMD.
  u32 spare_vgprs = 0;  // That cost no occupancy.
  u64 trips = 0;        // The most that the loop can make.
};

std::optional<ModuloSchedule> find_modulo_schedule(const Function& function, const LoopBody& body,
                                                   const analysis::Uniformity& uniformity, const LoopLimits& limits);

}  // namespace lanewise::codegen::transform
