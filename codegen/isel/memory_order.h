// The gfx942 memory model: the scope bits, waits and cache operations that order an access or make a fence.
#pragma once

#include "codegen/isel/emitter.h"

namespace lanewise::codegen::isel {

// For a load or a store to the vector caches; `is_atomic` for a read-modify-write.
isa::Modifiers cache_modifiers(const ir::MemoryAccess& access, bool is_atomic);

// What must come before and after the access. A fence is both with nothing between.
void emit_release(Emitter& emit, const ir::MemoryAccess& access, bool writes);
void emit_acquire(Emitter& emit, const ir::MemoryAccess& access, bool reads);

}  // namespace lanewise::codegen::isel
