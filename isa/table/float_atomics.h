// Floating-point atomics. They round to nearest. In LDS most follow MODE's denormal fields; elsewhere only the f32 add
// flushes, and it always does.
#pragma once

#include "isa/opcode.h"

namespace lanewise::isa::table {

extern const MemoryOp kAtomicAddF32;
extern const MemoryOp kAtomicAddHalves;
extern const MemoryOp kAtomicAddBfloats;

// For f32 and f64.
template <class T>
MemoryOp atomic_float_min();
template <class T>
MemoryOp atomic_float_max();
template <class T>
MemoryOp atomic_float_compare_store();

}  // namespace lanewise::isa::table
