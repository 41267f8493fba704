// Turns a finished program into a code object, or into assembly text.
#pragma once

#include <string>

#include "codegen/late/program.h"
#include "isa/code_object.h"

namespace lanewise::codegen::emit {

// isa::write_code_object makes the ELF file from this. A branch of any length is fine, and needs no register.
isa::CodeObject emit_code_object(const late::Program& program);

// Text that llvm-mc assembles to the same instructions, and ld.lld links into a working code object.
std::string emit_assembly(const late::Program& program);

}  // namespace lanewise::codegen::emit
