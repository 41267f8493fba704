// Preparations that turn the allocator's constraints into plain copies and uses.
#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::regalloc {

// A tuple starts on a multiple of this.
u32 tuple_alignment(mir::RegClass kind, u32 dwords);

// Copies each tied operand, and each tuple that is not part of one result as it stands, to new registers just before
// its instruction. No register is then in two tuples that disagree; coalescing removes the copies that it can.
void isolate_tuples(mir::Function& function, mir::RegClass kind);

// For measuring what lane-aware allocation is worth: each adds uses that take one of its savings away.
void keep_whole_tuples(mir::Function& function);
void keep_through_first_arms(mir::Function& function);

}  // namespace lanewise::codegen::regalloc
