// The pairs of instructions that code must keep apart, a row for each hazard in the ISA guide. The compiler's checker
// and --check read them. The pass that inserts wait states has rules of its own, so that each tests the other.
#pragma once

#include <string_view>
#include <vector>

#include "isa/instruction.h"

namespace lanewise::isa {

inline constexpr u32 kMostWaitStates = 19;

struct HazardRule {
  std::string_view name;
  u32 wait_states = 0;  // Between the two. Each instruction is one, and s_nop N is N + 1.
  bool (*applies)(const Instruction& first, const Instruction& then) = nullptr;
  bool is_precaution = false;  // Our compiler keeps it, but LLVM's code or the guide does without.
};

// The rules in which the instruction can be the first.
std::vector<HazardRule> hazards_after(const Instruction& first);

}  // namespace lanewise::isa
