// How soon, and how often, a register is needed again. Distances run along the layout, so both arms of a branch count.
#pragma once

#include "codegen/analysis/lists.h"
#include "codegen/regalloc/intervals.h"

namespace lanewise::codegen::regalloc {

class NextUses {
 public:
  NextUses(const mir::Function& function, RegClass kind, const Positions& positions);

  bool is_used_in(Reg reg, u32 begin, u32 end) const { return first_use_from(reg, begin) < end; }

  // From `position` in `block`. Leaving a loop counts as far. `is_carried(loop)` says whether the value is wanted in a
  // register on that loop's back edge.
  template <class IsCarried>
  f32 distance(Reg reg, BlockId block, u32 position, IsCarried is_carried) const {
    constexpr f32 kLoopExit = 1e5;
    const u32 next = first_use_from(reg, position);
    f32 exits = 0;
    for (mir::LoopId id = function_.blocks[block].loop; id; id = function_.loops[id].parent) {
      const u32 begin = positions_.start(function_.loops[id].header);
      const u32 end = positions_.end(function_.loops[id].last);
      if (next < end) break;
      if (is_carried(id) && is_used_in(reg, begin, end))
        return exits + static_cast<f32>(end - position + first_use_from(reg, begin) - begin);
      exits += kLoopExit;
    }
    return exits + static_cast<f32>(next - position);
  }

  // The sum of the frequencies of its uses in the loop.
  f32 weight_in(Reg reg, const mir::Loop& loop) const;

 private:
  struct Use {
    u32 position;
    f32 frequency;
  };

  std::span<const Use> uses_from(Reg reg, u32 position) const;
  u32 first_use_from(Reg reg, u32 position) const;

  const mir::Function& function_;
  const Positions& positions_;
  analysis::Lists<Reg, Use> uses_;
};

}  // namespace lanewise::codegen::regalloc
