// Arithmetic on the intervals of the range analysis.
#pragma once

#include "codegen/analysis/ranges.h"

namespace lanewise::codegen::analysis {

using Interval = Ranges::Interval;

constexpr Interval anything(u32 bits) { return {0, low_bits(bits), low_bits(bits)}; }
constexpr Interval exactly(u64 value) { return {value, value, value}; }

Range bounds(const Interval& interval, u32 bits);
Interval unite(const Interval& a, const Interval& b, u32 bits);
bool includes(const Interval& outer, const Interval& inner, u32 bits);

// Includes both. Repeated widening reaches `anything` in a few steps.
Interval widen(const Interval& old, const Interval& next, u32 bits);

// What is left of `a` given that `a predicate b` holds.
Interval assume(const Interval& a, ir::IntPredicate predicate, const Interval& b, u32 bits);

// The result of an instruction that gives a scalar integer, other than a phi, from its first three operands.
Interval transfer(const ir::Function& function, const ir::Instr& instr, std::span<const Interval> operands);

}  // namespace lanewise::codegen::analysis
