// Keeps the EXEC that each divergent region needs at its end.
//
// A mask is an ordinary value, unless the masks of the regions inside would by themselves fill the SGPRs. Then it is
// sure to be spilled, and is parked at once in a slot for its depth. As a value it would be live in every block of the
// nest, and compile time would grow with the square of the depth.
#pragma once

#include <map>
#include <optional>

#include "codegen/isel/emitter.h"
#include "codegen/isel/wave_graph.h"

namespace lanewise::codegen::isel {

// A region, which is an arm or a loop, is named by the block that ends it. Both calls emit where the emitter stands.
class SavedMasks {
 public:
  SavedMasks(Emitter& emit, const WaveGraph& graph);

  void save(mir::BlockId region, const Value& mask);
  Value fetch(mir::BlockId region);

 private:
  struct Home {
    Value mask;
    std::optional<u32> first_slot;
  };

  Emitter& emit_;
  std::map<mir::BlockId, Home> homes_;
};

}  // namespace lanewise::codegen::isel
