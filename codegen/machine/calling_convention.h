// How our functions call each other. They are never linked with others, so the convention is our own: it keeps to low
// registers, which lets any budget work, and the caller saves everything.
#pragma once

#include "isa/types.h"

namespace lanewise::codegen::mir {

inline constexpr u32 kStackPointerSgpr = 0;   // The start of the running function's frame, in bytes per lane.
inline constexpr u32 kReturnAddressSgpr = 2;  // A pair.
inline constexpr u32 kFirstInputSgpr = 4;     // The launch's scalar inputs that callees read.
// Carries spilled SGPRs to memory. Its inactive lanes are overwritten, so no caller may keep a value in it.
inline constexpr u32 kSpillCarrierVgpr = 0;
inline constexpr u32 kFirstArgumentVgpr = 1;  // Arguments, then the item ids; also the result.
inline constexpr u32 kStackAlignment = 16;

}  // namespace lanewise::codegen::mir
