// Inline assembly becomes instructions like any others, so waits, hazards and MODE are right within it and around it.
#pragma once

#include <span>
#include <vector>

#include "codegen/late/program.h"

namespace lanewise::codegen::late {

// `places` are the first registers that the allocator gave the outputs and then the inputs. Each instruction is `stamp`
// with the part of its mode that it needs. Until split_at_local_branches, a branch's `imm` counts instructions.
std::vector<Instr> expand_assembly(const ir::Assembly& assembly, std::span<const isa::Operand> places,
                                   const Instr& stamp, u32 wave_size);

// Starts a block at each label of inline assembly, and after each of its branches.
void split_at_local_branches(Function& function);

}  // namespace lanewise::codegen::late
