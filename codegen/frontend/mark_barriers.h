// Tells --check which barriers every work-item must reach: see isa/line_marks.h.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lanewise::codegen::frontend {

void note_kernels_that_run_to_end(llvm::Module& module);  // Before optimising,
void mark_barriers(llvm::Function& function);             // and after.

}  // namespace lanewise::codegen::frontend
