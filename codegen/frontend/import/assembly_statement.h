// Turns assembly text with LLVM's constraints into an Op::Assembly.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

#include "codegen/frontend/import/bit_string.h"

namespace lanewise::codegen::frontend {

struct AssemblyStatement {
  std::string text;
  std::string constraints;  // As in LLVM IR, such as "=&v,s,~{vcc}".
  std::vector<BitString> inputs;
  std::vector<u32> output_bits;
  u16 flags = 0;
};

// Gives the outputs. What it cannot do is refused as bad input at `place`.
std::vector<BitString> emit_assembly(expression::Emitter& emitter, const AssemblyStatement& statement,
                                     const std::string& place);

// An i32, or a vector of them.
Value as_words(const BitString& bits);

}  // namespace lanewise::codegen::frontend
