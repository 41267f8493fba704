// Addressing modes: how much of an address a memory instruction can add up by itself.
#pragma once

#include "codegen/isel/selection.h"

namespace lanewise::codegen::isel {

struct Address {
  mir::Operand vector;  // For a scalar load, the offset register.
  mir::Operand scalar;
  i32 offset = 0;
};

// For `op`'s format. The offset leaves room for `span` more bytes, so that an access can be made in parts.
Address select_address(Selection& s, isa::Opcode op, ValueId address, u32 span = 0);

}  // namespace lanewise::codegen::isel
