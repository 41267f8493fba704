// Everything about a compilation that a user can choose, apart from the machine (isa::Target).
#pragma once

#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen {

enum class Backend : u8 { Own, Llvm };

// Which regions the structurizer leaves as scalar branches.
enum class UniformRegions : u8 {
  Structurize,  // None.
  Strict,       // Those whose branches, and their sub-regions' branches, are all uniform.
  Relaxed,      // Also those with at most one conditional branch of their own, uniform, around divergent sub-regions.
  All,          // Every uniform branch stays, whatever its region holds.
};

struct Options {
  Backend backend = Backend::Own;
  u32 max_vgprs = 0;                 // VGPRs plus AGPRs; zero leaves it to the machine and the launch bounds.
  u32 max_sgprs = 0;                 // Without the special registers; likewise.
  std::vector<std::string> disable;  // Passes to skip.
  bool verify = false;               // Run the verifier and the checkers after every pass.
  UniformRegions uniform_regions = UniformRegions::All;
  bool track_subregisters = true;   // A dead lane of a tuple is free at once.
  bool share_arm_registers = true;  // The arms of a divergent branch share vector registers.
  u32 stack_bytes = 16384;          // Per work-item, for recursion; and as much again for arrays of variable size.

  bool operator==(const Options&) const = default;
};

}  // namespace lanewise::codegen
