// Machine code does not tell some accesses from ordinary ones, and --check needs to. Our frontend gives them
// columns that no source has, which both backends carry into the line table.
#pragma once

#include "isa/types.h"

namespace lanewise::isa {

inline constexpr u32 kAtomicColumn = 0xFFFF;   // An atomic load or store.
inline constexpr u32 kHoistedColumn = 0xFFFE;  // A load that now runs for work-items which discard its value.
inline constexpr u32 kMergedColumn = 0xFFFD;   // A store made from several, in a function with a barrier.

}  // namespace lanewise::isa
