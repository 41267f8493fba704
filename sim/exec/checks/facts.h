// What the checks need to know about an instruction, worked out once for each program.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "isa/registers.h"
#include "sim/exec/program.h"

namespace lanewise::exec {

// What a load or a store of LDS is for. An atomic one is the same instruction as a plain one.
enum class LdsRole : u8 {
  Plain,
  Synchronising,  // Atomic in the source, or a load that a loop polls.
  Tentative,      // A load that the compiler hoisted out of a condition, or the first guess of a compare-swap loop.
};

struct Facts {
  isa::RegisterList reads;
  isa::RegisterList writes;
  isa::RegisterList inputs;  // Those that can change an ALU result, without the implicit EXEC.
  bool reads_scc = false;

  bool copies_bits = false;  // It selects, moves or packs, as code may do with a struct's padding.
  bool is_uniform = false;   // Which result bits depend on which input bits is the same for nearly all values.
  bool exchanges = false;    // An atomic exchange.
  bool compares = false;     // An atomic compare-swap.
  bool ands = false;         // An atomic `and`.
  bool ors = false;          // An atomic `or`.
  LdsRole role = LdsRole::Plain;
  bool has_merged_lines = false;  // The compiler made it from instructions on several lines.
  u16 variable_bytes = 0;         // Of the private variable that it indexes, if that is known.
  bool may_break_hazard = false;  // On some path that leads to it.
};

struct CheckFacts {
  std::once_flag once;
  std::vector<Facts> facts;
};

// By Pc. Any thread may call it.
std::span<const Facts> facts_of(const Program& program);

void list_registers(const isa::Instruction& instruction, Facts& facts);

// The steps of facts_of that belong to one check.
void find_lds_roles(const Program& program, std::span<Facts> facts);
void find_possible_hazards(const Program& program, std::span<Facts> facts);

// The row of the line table that holds at an instruction, or null.
const isa::LineRow* line_of(const Program& program, Pc pc);

}  // namespace lanewise::exec
