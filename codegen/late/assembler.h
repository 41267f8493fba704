// LLVM's assembler, in this process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::codegen::late {

// The machine code of gfx942 text that refers to nothing outside itself. Errors start with `place`.
std::vector<u8> assemble_text(const std::string& text, std::string_view place);

}  // namespace lanewise::codegen::late
