#pragma once

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

// An access, or something that orders accesses.
bool touches_memory(const Instr& instr);

// Whether two such instructions must stay in this order.
bool must_precede(const Instr& earlier, const Instr& later);

// Nothing moves across it: it changes EXEC or MODE, reads the time, or passes control.
bool is_scheduling_boundary(const Instr& instr);

}  // namespace lanewise::codegen::mir
