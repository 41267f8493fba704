// Gives each group the first place where its lanes are free.
#pragma once

#include "codegen/regalloc/groups.h"

namespace lanewise::codegen::regalloc {

struct RegisterFile {
  u32 first = 0;  // Those below are reserved.
  u32 goal = 0;   // An end that is worth some moves to stay within.
  u32 limit = 0;
  bool has_vcc = false;  // Lane masks may also live in VCC.
};

struct Assignment {
  IdVector<Reg, u32> places;
  u32 end = 0;  // Above the file's limit if no attempt fitted.
};

// `least` is the pressure: no assignment needs fewer.
Assignment assign(const Constraints& constraints, RegisterFile file, u32 least);

}  // namespace lanewise::codegen::regalloc
