// Keeps for --check what machine code would lose: see isa/line_marks.h.
#pragma once

#include "isa/types.h"

namespace llvm {
class Function;
class Instruction;
class Module;
}  // namespace llvm

namespace lanewise::codegen::frontend {

// In mark_accesses.cpp.
void keep_loads_of_unwritten_lds(llvm::Module& module);
void mark_accesses(llvm::Function& function);        // After anything that may hoist a load.
void mark_stack_accesses(llvm::Function& function);  // Once no more private variables will be made.

// In mark_barriers.cpp.
void note_kernels_that_run_to_end(llvm::Module& module);  // Before optimising,
void mark_barriers(llvm::Function& function);             // and after.

// For both.
bool has_line(const llvm::Instruction& instruction);
bool is_barrier(const llvm::Instruction& instruction);
// An instruction without a line takes the next one's, or its function's, which must have debug information.
void set_column(llvm::Instruction& instruction, u32 column);

}  // namespace lanewise::codegen::frontend
