// The passes that follow register allocation, in the order that they run. Each returns its statistic.
#pragma once

#include "codegen/late/program.h"

namespace lanewise::codegen::late {

u32 widen_moves(Function& function);              // Pairs joined.
u32 remove_dead_exec_writes(Function& function);  // Writes removed.
u32 simplify_branches(Function& function);        // Branches removed.
u32 shrink(Function& function);                   // Instructions made shorter.
u32 insert_setreg(Function& function);            // MODE writes added.

u32 insert_waits(Function& function);             // Waits in the result.
u32 wait_after_every_access(Function& function);  // The slow, safe stand-in for insert_waits.

u32 fill_hazard_slots(Function& function);  // Instructions moved.
u32 insert_nops(Function& function);        // Wait states added.

// The checkers share no logic with the passes. Each throws an internal error that names the instruction at fault.
void check_mode(const Function& function);
void check_waits(const Function& function);
void check_hazards(const Function& function);

}  // namespace lanewise::codegen::late
