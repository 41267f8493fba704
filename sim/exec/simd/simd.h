// The handlers that use host SIMD, and the choice of one for an op. On Highway's scalar target there are none, and
// every instruction runs through its scalar statement.
#pragma once

#include <string_view>
#include <vector>

#include "sim/exec/op.h"

namespace lanewise::exec {

// How an opcode can share another's handler.
enum Variant : u8 { Plain = 0, Swapped = 1, Inverted = 2 };

struct Handlers {
  struct Entry {
    Handler handler = nullptr;
    u8 variant = Plain;
  };

  void add(std::string_view name, Handler handler, u8 variant = Plain);
  void add(const isa::OpInfo& row, Handler handler, u8 variant = Plain);
  const Entry& find(const isa::OpInfo& row) const;

  std::vector<Entry> entries = std::vector<Entry>(isa::all_opcodes().size());
};

// For the best target that the host has and Highway has not been told to leave out.
const Handlers& simd_handlers();

// Gives the op a SIMD handler, with operands to suit it, if one covers its opcode and modifiers.
void use_simd(Op& op, const Handlers& handlers, const RegisterLayout& layout);

void add_integer_handlers(Handlers& handlers);
void add_float_handlers(Handlers& handlers);
void add_matrix_handlers(Handlers& handlers);
void add_memory_handlers(Handlers& handlers);

}  // namespace lanewise::exec
