// Machine code does not tell some accesses from ordinary ones, and --check needs to. Our frontend gives them
// columns that no source has, which both backends carry into the line table.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

inline constexpr u32 kAtomicColumn = 0xFFFF;   // An atomic load or store.
inline constexpr u32 kHoistedColumn = 0xFFFE;  // A load that now runs for work-items which discard its value.
inline constexpr u32 kMergedColumn = 0xFFFD;   // A store made from several, in a function with a barrier.
inline constexpr u32 kForAllColumn = 0xFFFC;   // A barrier that no work-item can miss by having returned.

// An access to a kernel's only private variable has this column plus the variable's size, which the size of the stack
// hides. Both backends put such a variable at address 0, as long as the stack is under kLargestMarkedStack.
inline constexpr u32 kStackColumn = 0xF000;
inline constexpr u32 kLargestMarkedStack = 4000;

}  // namespace lanewise::isa
