// The element-wise operations: how LLVM spells each, and what its language reference says that it computes.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tests/fuzz/program.h"

namespace lanewise::fuzz {

enum class Family : u8 {
  Logic,  // Also takes booleans.
  Integer,
  Shift,
  Divide,
  Float,
  IntCompare,
  FloatCompare,
  Extend,
  Truncate,
  FloatExtend,
  FloatTruncate,
  IntToFloat,
  FloatToInt,
};

struct Inputs {
  std::array<u64, 3> operands = {};
  u32 bits = 0;  // Of the operands.
  u32 result_bits = 0;
};

// Empty if the result is poison, or is not one fixed pattern of bits. Bits above the result's width are ignored.
using Result = std::optional<u64>;

struct Operation {
  std::string_view name;  // An instruction, or an intrinsic if it starts with "llvm.".
  Family family;
  u32 arity;
  Result (*apply)(const Inputs&);  // Rounds as the host does at the time.
  bool rounds = false;             // There is a constrained intrinsic of this name.
  std::string_view atomic;         // Its name in atomicrmw, if it has one.
  std::string_view last_argument;  // Of an intrinsic.

  // A name such as "add nsw" is the plain instruction with a promise.
  std::string_view plain_name() const {
    return family == Family::IntCompare || family == Family::FloatCompare ? name : name.substr(0, name.find(' '));
  }
};

std::span<const Operation> all_operations();
const Operation& operation_named(std::string_view name);

u64 float_bits(long double number, u32 bits);  // Rounds as the host does at the time.

}  // namespace lanewise::fuzz
