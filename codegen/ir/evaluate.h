// What the IR's arithmetic means, for the interpreter and for constant folding.
#pragma once

#include <span>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

// Whether `evaluate` covers the operation: Add to Select, in the order of Op.
constexpr bool is_arithmetic(Op op) { return op >= Op::Add && op <= Op::Select; }

// The value of an arithmetic instruction on scalars, or one element of a packed one. Values are zero-extended bits.
// `mode` is the MODE register. Follows the conventions of isa/semantics.h for NaNs, zeros and denormals.
u64 evaluate(const Function& function, const Instr& instr, std::span<const u64> operands, u32 mode);

// Likewise for a Machine instruction, in the given lane.
u64 evaluate_machine(const Function& function, const Instr& instr, std::span<const u64> operands, u32 mode, u32 lane);

bool compare(IntPredicate predicate, u64 a, u64 b, u32 bits);
IntPredicate inverse(IntPredicate predicate);  // Holds exactly when the given one does not.
IntPredicate swapped(IntPredicate predicate);  // For the operands in the other order.

}  // namespace lanewise::codegen::ir
