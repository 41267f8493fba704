// Which memory accesses may change places, judged by address space and object alone.
#pragma once

#include "codegen/ir/function.h"

namespace lanewise::codegen::analysis {

// A load or store that is neither volatile nor atomic.
bool is_plain_access(const ir::Instr& instr);

// Whether `other` may write what the plain access touches, read what it writes, or order it. Holds across iterations.
bool may_conflict(const ir::Instr& access, const ir::Instr& other);

// A plain load that nothing in its block conflicts with.
bool is_free_in_block(const ir::Function& function, const ir::Instr& load);

}  // namespace lanewise::codegen::analysis
