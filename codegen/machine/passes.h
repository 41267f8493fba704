// The passes over machine IR that come before register allocation. Each keeps SSA form and returns its statistic.
#pragma once

#include <optional>
#include <string>

#include "codegen/machine/function.h"
#include "isa/target.h"

namespace lanewise::codegen::mir {

u32 merge_accesses(Function& function);                       // Pairs of LDS accesses made one.
u32 schedule(Function& function, const isa::Target& target);  // Instructions moved.

// The first flaw in the graphs, the phis or the SSA form, or nothing.
std::optional<std::string> verify(const Function& function);

std::string print(const Function& function, const Instr& instr);
std::string print(const Function& function);

}  // namespace lanewise::codegen::mir
