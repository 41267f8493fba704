// What the code object and the assembly text must agree on.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "codegen/late/program.h"

namespace lanewise::codegen::emit {

inline constexpr u32 kKernelAlign = 256;
inline constexpr u32 kPreloadHeaderBytes = 256;  // Firmware that preloads kernargs starts the wave after these.
inline constexpr u32 kNopWord = 0xBF800000;
inline constexpr u32 kTrapWord = 0xBF920002;
inline constexpr u32 kTextEndAlign = 64;
inline constexpr u32 kTextEndWords = 256;  // The instruction prefetcher may run this far past the last function.

// The kernels in order, with their names, modes and register counts filled in.
std::vector<isa::Kernel> describe_kernels(const late::Program& program);

// A copy of the function in which far branches hop along jumps placed on their way, or none if it is short enough.
std::optional<late::Function> with_branch_islands(const late::Function& function);

u32 code_bytes(const late::Instr& instr);

// The two additions that turn the result of `getpc` into an address `distance` bytes further on.
std::array<isa::Instruction, 2> address_additions(const late::Instr& getpc, i64 distance);

std::string symbol_name(const late::Program& program, u32 variable);

// The loader writes to a variable that holds addresses, even a constant one.
inline bool is_read_only(const ir::Variable& variable) { return variable.is_constant && variable.pointers.empty(); }

i64 addend_of(const ir::Variable& variable, const ir::Variable::Pointer& pointer);

}  // namespace lanewise::codegen::emit
