// The generator's own form of a kernel. It shares nothing with the compiler's IR: variables may be assigned any number
// of times, and hold their initial value until then, so every edit of a program leaves a well-formed one.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::fuzz {

inline constexpr u32 kMostElements = 8;

struct Type {
  bool is_float = false;
  u8 bits = 32;  // Of one element.
  u8 count = 1;

  bool is_bool() const { return bits == 1; }
  bool is_storable() const { return bits >= 8 && std::has_single_bit(bits); }
  Type storable() const { return {is_float, std::bit_ceil(std::max<u8>(bits, 8)), count}; }
  Type times(u32 elements) const { return {is_float, bits, static_cast<u8>(elements)}; }
  Type element() const { return times(1); }
  u32 bytes() const { return bits / 8 * count; }
  bool operator==(const Type&) const = default;
};

inline constexpr Type kBool{.bits = 1};
inline constexpr Type kI32;

struct Value {
  std::array<u64, kMostElements> elements = {};
  u32 defined = 0;  // A bit for each element.

  bool has(u32 index) const { return (defined >> index & 1) != 0; }
  void set(u32 index, u64 bits, bool is_defined = true) {
    elements[index] = bits;
    defined = (defined & ~(1U << index)) | u32{is_defined} << index;
  }
};

using Var = u32;  // An index in Function::variables. A constant is a variable that nothing assigns.
inline constexpr Var kNoVar = ~0U;

struct Variable {
  Type type;
  Value initial;
};

// All threads read the same input. Each has its own slice of the other spaces.
enum class Space : u8 { Input, Output, Private, Lds };
inline constexpr u32 kArrayBytes = 64;  // Of a slice of Private or Lds, and the part of Output that is reused.

enum class Rounding : u8 { Default, Up, Down, TowardZero };

struct Operation;

struct Statement {
  enum class Kind : u8 {
    Compute,  // `operation`, element by element.
    Copy,
    Select,
    Bitcast,
    Ballot,   // The lane's own bit of it, which is the operand again.
    Permute,  // From the lane itself.
    Extract,  // Vector, index.
    Insert,   // Vector, element, index.
    Shuffle,
    Load,    // Index.
    Store,   // Index, value.
    Atomic,  // Index, value. Applies `operation`.
    Fence,
    Call,
    ItemId,
    GroupId,
  };

  Kind kind = Kind::Copy;
  Var result = kNoVar;
  std::vector<Var> operands;
  const Operation* operation = nullptr;
  Rounding rounding = Rounding::Default;
  std::vector<int> picks;  // Shuffle: a negative one leaves the element undefined.
  u32 callee = 0;

  // An access is at offset + index * stride.
  Space space = Space::Input;
  u32 offset = 0;
  u32 stride = 0;
  i32 detour = 0;  // Added to the base first, and taken off again last.
  bool is_flat = false;

  bool is_access() const { return kind == Kind::Load || kind == Kind::Store || kind == Kind::Atomic; }
};

struct Exit {
  enum class Kind : u8 { Return, Jump, Branch, Switch, Unreachable };

  Kind kind = Kind::Return;
  Var operand = kNoVar;
  std::vector<u32> targets;  // The last is taken on false, or by default.
  std::vector<u64> cases;

  static Exit jump(u32 target) { return {.kind = Kind::Jump, .targets = {target}}; }
};

struct Block {
  std::vector<Statement> statements;
  Exit exit;
};

struct Function {
  std::vector<Variable> variables;
  std::vector<Var> params;
  Var result = kNoVar;        // What a return gives.
  std::vector<Block> blocks;  // Nothing jumps to the first.

  Type type_of(Var variable) const { return variables[variable].type; }
  Var add(Type type, const Value& initial) {
    variables.push_back({type, initial});
    return variables.size() - 1;
  }
  Var constant(Type type, u64 bits) {
    Value value;
    for (u32 i = 0; i < type.count; ++i) value.set(i, bits & low_bits(type.bits));
    return add(type, value);
  }
};

struct Program {
  std::vector<Function> functions;  // The kernel is first, and is given its parameters' initial values.
  u32 groups = 1;
  u32 group_size = 64;
  u32 output_bytes = kArrayBytes;         // Of one thread's slice.
  Rounding rounding = Rounding::Default;  // Any other is set at run time, for the whole kernel.
  u32 frame_padding = 0;                  // Private bytes that put spills beyond the reach of an offset field.
  bool input_is_constant = false;         // In the constant address space, rather than the global one.
};

std::string to_llvm(const Program& program);

}  // namespace lanewise::fuzz
