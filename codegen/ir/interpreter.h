// Runs a function for one lane. It is the reference against which passes are tested, and is written for clarity.
#pragma once

#include <functional>
#include <map>

#include "codegen/ir/function.h"

namespace lanewise::codegen::ir {

struct Value {
  std::array<u64, 8> words = {};  // Little-endian and zero-extended.
  bool is_defined = true;         // False if it was worked out from an undef.

  u64 element(Type type, u32 index) const;
  void set_element(Type type, u32 index, u64 bits);
  bool operator==(const Value&) const = default;
};

// Sparse, and zero until written. Lanes that share it run one after another.
class Memory {
 public:
  void read(AddressSpace space, u64 address, std::span<u8> bytes) const;
  void write(AddressSpace space, u64 address, std::span<const u8> bytes);
  void clear(AddressSpace space);
  bool operator==(const Memory&) const = default;

 private:
  std::map<std::pair<AddressSpace, u64>, u8> bytes_;  // Constant memory is global memory.
};

struct Lane {
  std::array<u64, static_cast<size_t>(Special::LaneId) + 1> specials = {};
  u64 undefined_bits = 0xBAD0BAD1BAD2BAD3;  // What an undef gives.
  bool is_alone = false;                    // It is its wave's only active lane, which gives a ballot a meaning.
  u64 max_steps = 1'000'000;
  std::function<void(ValueId, const Value&)> observe;  // Sees each instruction of the outermost function.

  u64& operator[](Special special) { return specials[static_cast<size_t>(special)]; }
  u64 operator[](Special special) const { return specials[static_cast<size_t>(special)]; }
};

// Copies the module's variables to the addresses that `interpret` gives them.
void load_variables(const Module& module, Memory& memory);

// The module must pass the verifier. Private memory is cleared at the end. Faults at `unreachable`, at a trap and after
// `max_steps`; refuses barriers and whatever else needs other lanes.
Value interpret(const Module& module, const Function& function, const Lane& lane, Memory& memory,
                std::span<const Value> arguments = {});

}  // namespace lanewise::codegen::ir
