// Registers that are given their places together: the lanes of a tuple, and what coalescing has joined to them.
#pragma once

#include <optional>

#include "codegen/regalloc/intervals.h"

namespace lanewise::codegen::regalloc {

// A live interval with a sub-range for each dword. Where a lane is dead, its register is free for others.
struct Group {
  struct Stay {
    u32 begin;
    u32 end;
    Reg value;  // Copies of one value may share a register.
  };
  struct Member {
    Reg reg;
    u32 lane;
  };

  llvm::SmallVector<llvm::SmallVector<Stay, 1>, 1> lanes;
  llvm::SmallVector<Member, 2> members;
  std::optional<u32> preferred;  // A first register that saves a move.
  bool is_lane_mask = false;     // From a vector instruction, whose short form writes VCC.

  u32 width() const { return lanes.size(); }
};

// A move that goes away if both ends get the same place.
struct Affinity {
  Reg a;
  Reg b;
  f32 weight;
};

// What the instructions demand of one class, after isolate_tuples.
struct Constraints {
  RegClass kind;
  u32 reg_count = 0;
  u32 positions = 0;
  std::vector<Group> tuples;         // Every register is in exactly one.
  std::vector<Affinity> affinities;  // Heaviest first.
  std::vector<u32> vcc_taken;        // Positions at which an instruction has VCC to itself.
  std::vector<u32> reserved;         // Places that are never free.
};

Constraints find_constraints(const mir::Function& function, RegClass kind, const mir::Liveness& liveness);

// Joins the two ends of each affinity unless they interfere, or neither group fits aligned within the other.
std::vector<Group> coalesce(const Constraints& constraints);

}  // namespace lanewise::codegen::regalloc
