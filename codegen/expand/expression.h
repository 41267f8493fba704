// Writes IR as C++ expressions: `select(x < 0, -x, x)`. Constants and identities fold as it goes, and
// a pure instruction is made once in a block.
#pragma once

#include <concepts>
#include <span>
#include <unordered_map>

#include "codegen/ir/builder.h"

namespace lanewise::codegen::expression {

using ir::IntPredicate;
using ir::Op;
using ir::Type;

class Emitter;

struct Value {
  Emitter* emitter = nullptr;
  ir::ValueId id;

  const ir::Instr& instr() const;
  Type type() const { return instr().type; }
  u32 bits() const { return type().bits(); }
  std::optional<u64> constant() const;
  explicit operator bool() const { return static_cast<bool>(id); }
};

using Values = llvm::SmallVector<Value, 4>;

// A value, or a number that takes the type of the value beside it.
class Operand {
 public:
  Operand(Value value) : value_(value) {}
  template <std::integral T>
  Operand(T number) : integer_(number), real_(number) {}
  Operand(f64 number) : real_(number) {}

  Value as(Emitter& emitter, Type type) const;
  Value like(Value peer) const { return as(*peer.emitter, peer.type()); }

 private:
  Value value_;
  u64 integer_ = 0;
  f64 real_ = 0;
};

class Emitter : public ir::Builder {
 public:
  using Builder::Builder;

  // Given to each floating-point instruction that may round.
  ir::Rounding rounding = ir::Rounding::Default;
  bool keep_denormals = false;

  Value value(ir::ValueId id) { return {this, id}; }
  Value number(Type type, Operand number) { return number.as(*this, type); }
  Value undef(Type type) { return value(function().undef(type)); }

  Value make(ir::Instr instr, std::span<const Value> operands = {});
  Value make(Op op, Type type, std::initializer_list<Value> operands = {}, u64 imm = 0, u16 flags = 0) {
    return make({.op = op, .type = type, .imm = imm, .flags = flags}, operands);
  }

  bool flushes_f32_denormals() const { return (function().mode & isa::kModeDenormF32) != isa::kModeDenormF32; }

 private:
  ir::BlockId made_in_;
  std::unordered_multimap<size_t, ir::ValueId> made_;  // By hash.
};

// Sets an emitter's rounding until the end of a scope.
class RoundingScope {
 public:
  RoundingScope(Emitter& emitter, ir::Rounding rounding);
  ~RoundingScope() { emitter_.rounding = saved_; }
  RoundingScope(const RoundingScope&) = delete;
  RoundingScope& operator=(const RoundingScope&) = delete;

 private:
  Emitter& emitter_;
  ir::Rounding saved_;
};

Value binary(Op op, Value a, Operand b, u16 flags = 0);
Value unary(Op op, Value a);

// On integers or floats.
Value operator+(Value a, Operand b);
Value operator-(Value a, Operand b);
Value operator*(Value a, Operand b);
Value operator-(Value a);

// On integers, and the first four on booleans. `>>` is logical.
Value operator&(Value a, Operand b);
Value operator|(Value a, Operand b);
Value operator^(Value a, Operand b);
Value operator~(Value a);
Value operator<<(Value a, Operand count);
Value operator>>(Value a, Operand count);
Value sign_mask(Value a);  // All ones if negative.

// Unsigned on integers; on floats, false if either is NaN.
Value operator==(Value a, Operand b);
Value operator!=(Value a, Operand b);
Value operator<(Value a, Operand b);
Value operator<=(Value a, Operand b);
Value operator>(Value a, Operand b);
Value operator>=(Value a, Operand b);
Value compare(IntPredicate predicate, Value a, Operand b);
Value compare_floats(u32 relations, Value a, Operand b);

Value select(Value condition, Value a, Operand b);
Value fma(Value a, Operand b, Operand c);
inline Value fabs(Value a) { return unary(Op::FAbs, a); }

Value convert(Op op, Value a, Type type, u16 flags = 0);
Value bitcast(Value a, Type type);
inline Value as_integer(Value a) { return bitcast(a, ir::int_type(a.bits())); }
Value resize(Value a, Type type, bool is_signed = false);  // Integers or floats.

// A vector of one element is that element.
Value build(std::span<const Value> elements);
Value extract(Value vector, u32 index);
Values elements_of(Value vector);

// The 32-bit halves of any 64 bits, and an i64 from its halves.
Value low_half(Value a);
Value high_half(Value a);
Value join(Value low, Value high);

Value machine(std::string_view name, Type type, std::initializer_list<Value> operands, u64 bits = 0);

// The instruction for the first operand's type, such as v_rcp_f64 for "v_rcp", with a result of that type.
Value float_machine(std::string_view stem, std::initializer_list<Value> operands, u64 bits = 0);
Value ldexp(Value a, Operand exponent);
Value exponent_of(Value a);  // As frexp's, an i32.

// Bits of the mask are those of v_cmp_class and llvm.is.fpclass.
enum FloatClass : u32 { NegativeZero = 1 << 5, PositiveZero = 1 << 6, PositiveInfinity = 1 << 9 };
Value is_in_class(Value a, Operand mask);

}  // namespace lanewise::codegen::expression
