// What LDS and vector memory rows share: shapes of access, and how atomics combine values.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "isa/opcode.h"
#include "isa/table/arithmetic.h"

namespace lanewise::isa::table {

using D16 = MemoryOp::D16;
using Combine = decltype(MemoryOp::combine);

constexpr MemoryOp load(u8 bytes, D16 d16 = D16::No) { return {MemoryOp::Kind::Load, bytes, false, d16}; }
constexpr MemoryOp signed_load(u8 bytes, D16 d16 = D16::No) { return {MemoryOp::Kind::Load, bytes, true, d16}; }
constexpr MemoryOp store(u8 bytes, D16 d16 = D16::No) { return {MemoryOp::Kind::Store, bytes, false, d16}; }
constexpr MemoryOp atomic(u8 bytes, Combine combine) {
  return {.kind = MemoryOp::Kind::Atomic, .bytes = bytes, .combine = combine};
}

// The registers that hold the data for one address.
constexpr OperandType data_type(const MemoryOp& memory) { return int_type(std::max(8 * memory.bytes, 32)); }

// An atomic from a lambda of (old, data) or (old, data, data2).
template <class T, class F>
constexpr MemoryOp atomic(F /*combine*/) {
  return atomic(sizeof(T), [](u64 old, u64 data, u64 data2) {
    if constexpr (std::is_invocable_v<F, T, T>) {
      return result_bits<T>(F{}(from_bits<T>(old), from_bits<T>(data)));
    } else {
      return to_bits<T>(F{}(from_bits<T>(old), from_bits<T>(data), from_bits<T>(data2)));
    }
  });
}

// clang-format off
template <class T> constexpr MemoryOp kAtomicSwap = atomic<T>([](T /*old*/, T data) { return data; });
template <class T> constexpr MemoryOp kAtomicAdd = atomic<T>(kAdd<T>);
template <class T> constexpr MemoryOp kAtomicSub = atomic<T>(kSub<T>);
template <class T> constexpr MemoryOp kAtomicMin = atomic<T>([](T old, T data) { return std::min(old, data); });
template <class T> constexpr MemoryOp kAtomicMax = atomic<T>([](T old, T data) { return std::max(old, data); });
template <class T> constexpr MemoryOp kAtomicAnd = atomic<T>([](T old, T data) { return old & data; });
template <class T> constexpr MemoryOp kAtomicOr = atomic<T>([](T old, T data) { return old | data; });
template <class T> constexpr MemoryOp kAtomicXor = atomic<T>([](T old, T data) { return old ^ data; });
template <class T> constexpr MemoryOp kAtomicInc = atomic<T>([](T old, T limit) { return old >= limit ? 0 : old + 1; });
template <class T> constexpr MemoryOp kAtomicDec = atomic<T>([](T old, T limit) {
  return old == 0 || old > limit ? limit : old - 1;
});
// clang-format on

// Calls `add(name, suffix, number, memory, data type)` for the integer atomics that scalar and vector memory share.
template <class U = u32, class I = i32, class F>
void for_each_integer_atomic(F add) {
  constexpr MemoryOp kCompareSwap = atomic<U>([](U old, U next, U expected) { return old == expected ? next : old; });
  static constexpr std::array<std::pair<std::string_view, MemoryOp>, 13> kAtomics = {{
      {"atomic_swap", kAtomicSwap<U>},
      {"atomic_cmpswap", kCompareSwap},
      {"atomic_add", kAtomicAdd<U>},
      {"atomic_sub", kAtomicSub<U>},
      {"atomic_smin", kAtomicMin<I>},
      {"atomic_umin", kAtomicMin<U>},
      {"atomic_smax", kAtomicMax<I>},
      {"atomic_umax", kAtomicMax<U>},
      {"atomic_and", kAtomicAnd<U>},
      {"atomic_or", kAtomicOr<U>},
      {"atomic_xor", kAtomicXor<U>},
      {"atomic_inc", kAtomicInc<U>},
      {"atomic_dec", kAtomicDec<U>},
  }};
  constexpr bool kWide = sizeof(U) == 8;
  for (u32 index = 0; index < kAtomics.size(); ++index) {
    const auto& [name, memory] = kAtomics[index];
    const u32 values = memory.combine == kCompareSwap.combine ? 2 : 1;
    add(name, kWide ? "_x2" : "", index + (kWide ? 0x20 : 0), memory, int_type(values * kWidth<U>));
  }
  if constexpr (!kWide) for_each_integer_atomic<u64, i64>(add);
}

}  // namespace lanewise::isa::table
