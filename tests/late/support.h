// Tests write programs as assembly. llvm-mc assembles them and the decoder turns them into blocks.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "codegen/late/program.h"

namespace lanewise::codegen::late {

// Returns what an LLVM tool prints, and throws if it fails or warns.
std::string run_tool(std::string_view tool, std::vector<std::string> arguments);

// The bytes of .text, before linking.
std::vector<u8> assemble(std::string_view text);

// A block starts at each branch target and after each run of branches.
Function lift(std::span<const u8> code);

// `|` separates lines. The result is a kernel. s_waitcnt stands for a fence's request.
Function parse(std::string_view text);

// The instructions, with ` | ` between them and `bbN:` before each branch target.
std::string flat(const Function& function);

// The kernels that clang makes from kernels.cl.
std::vector<Function> llvm_kernels();

}  // namespace lanewise::codegen::late
