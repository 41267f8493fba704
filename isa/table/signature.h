// Turns a lambda into a row's operand types and statement.
//
// Its parameters are the sources in order, and then any of Old, Flag, Lane, Imm and Mode. It returns the destination's
// value, a Flagged value, or a bool for a compare.
#pragma once

#include <utility>

#include "isa/opcode.h"
#include "isa/table/numbers.h"

namespace lanewise::isa::table {

// A lane mask source.
struct Bit {
  bool set;
};

// The destination's old value.
template <class T>
struct Old {
  T value;
};

// SCC, or for a vector row an implicit VCC.
struct Flag {
  bool set;
};

struct Lane {
  u32 index;
};

struct Imm {
  i32 value;
};

struct Mode {
  u32 bits;
};

// A result together with SCC, or for a vector row its bit of `sdst`.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

constexpr OperandType int_type(u32 bits) { return {OperandType::Kind::Int, static_cast<u16>(bits)}; }
inline constexpr OperandType kLaneMask = {OperandType::Kind::LaneMask, 64};

template <class T>
constexpr OperandType kTypeOf = [] {
  if constexpr (Real<T>) return OperandType{OperandType::Kind::Float, kWidth<T>};
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, Bit>) return kLaneMask;
  if constexpr (std::is_integral_v<T>) return OperandType{OperandType::Kind::Int, kWidth<T>, std::is_signed_v<T>};
  return OperandType{};
}();
template <class T>
constexpr OperandType kTypeOf<Pair<T>> = {Real<T> ? OperandType::Kind::PackedFloat : OperandType::Kind::PackedInt,
                                          2 * kWidth<T>, std::is_signed_v<T>};
template <class T>
constexpr OperandType kTypeOf<Flagged<T>> = kTypeOf<T>;

template <class T, template <class> class Wrapper>
constexpr bool kIs = false;
template <class T, template <class> class Wrapper>
constexpr bool kIs<Wrapper<T>, Wrapper> = true;

template <class T>
T argument(const LaneInputs& inputs, size_t slot) {
  if constexpr (std::is_same_v<T, Bit>) {
    return {(inputs.src[slot] & 1) != 0};
  } else if constexpr (kIs<T, Old>) {
    return {from_bits<decltype(T::value)>(inputs.dst)};
  } else if constexpr (std::is_same_v<T, Flag>) {
    return {inputs.flag};
  } else if constexpr (std::is_same_v<T, Lane>) {
    return {inputs.lane};
  } else if constexpr (std::is_same_v<T, Imm>) {
    return {inputs.imm};
  } else if constexpr (std::is_same_v<T, Mode>) {
    return {inputs.mode};
  } else {
    return from_bits<T>(inputs.src[slot]);
  }
}

template <class T>
LaneResult lane_result(T result) {
  if constexpr (std::is_same_v<T, bool>) {
    return {result, result};
  } else if constexpr (kIs<T, Flagged>) {
    return {result_bits(result.value), result.flag};
  } else {
    return {result_bits(result)};
  }
}

struct Signature {
  OperandType dst;
  std::array<OperandType, 4> src;
  bool reads_dst;
  bool reads_flag;
  bool writes_flag;
};

template <class Method, class Slots>
struct Adaptor;

template <class F, class Result, class... Args, size_t... kSlots>
struct Adaptor<Result (F::*)(Args...) const, std::index_sequence<kSlots...>> {
  static constexpr Signature kSignature = {kTypeOf<Result>,
                                           {kTypeOf<Args>...},
                                           (kIs<Args, Old> || ...),
                                           (std::is_same_v<Args, Flag> || ...),
                                           kIs<Result, Flagged>};
  static LaneResult run(const LaneInputs& inputs) { return lane_result(F{}(argument<Args>(inputs, kSlots)...)); }
};

template <class F, class Result, class... Args>
Adaptor<Result (F::*)(Args...) const, std::index_sequence_for<Args...>> adaptor_for(Result (F::*)(Args...) const);

// What a lambda says about its row.
struct Behaviour {
  template <class F, class A = decltype(adaptor_for(&F::operator()))>
  constexpr Behaviour(F /*lambda*/) : signature(&A::kSignature), statement(A::run) {}

  const Signature* signature;
  Statement statement;
};

}  // namespace lanewise::isa::table
