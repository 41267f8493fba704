// What LDS and vector memory rows share: shapes of access, and how atomics combine values.
#pragma once

#include <algorithm>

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

inline u16 add_bfloat16(u16 a, u16 b) {
  const f32 sum = from_bits<f32>(u32{a} << 16) + from_bits<f32>(u32{b} << 16);
  const u64 bits = result_bits(sum);
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

// clang-format off
template <class T> constexpr MemoryOp kAtomicSwap = atomic<T>([](T /*old*/, T data) { return data; });
template <class T> constexpr MemoryOp kAtomicAdd = atomic<T>(kAdd<T>);
template <class T> constexpr MemoryOp kAtomicSub = atomic<T>(kSub<T>);
template <class T> constexpr MemoryOp kAtomicMin = atomic<T>([](T old, T data) { return minimum(old, data, {}); });
template <class T> constexpr MemoryOp kAtomicMax = atomic<T>([](T old, T data) { return maximum(old, data, {}); });
template <class T> constexpr MemoryOp kAtomicAnd = atomic<T>([](T old, T data) { return old & data; });
template <class T> constexpr MemoryOp kAtomicOr = atomic<T>([](T old, T data) { return old | data; });
template <class T> constexpr MemoryOp kAtomicXor = atomic<T>([](T old, T data) { return old ^ data; });
template <class T> constexpr MemoryOp kAtomicInc = atomic<T>([](T old, T limit) { return old >= limit ? 0 : old + 1; });
template <class T> constexpr MemoryOp kAtomicDec = atomic<T>([](T old, T limit) {
  return old == 0 || old > limit ? limit : old - 1;
});
// clang-format on

inline constexpr MemoryOp kAtomicAddHalves = atomic<Pair<Half>>(
    [](Pair<Half> old, Pair<Half> data) { return Pair<Half>{old.low + data.low, old.high + data.high}; });
inline constexpr MemoryOp kAtomicAddBfloats = atomic<Pair<u16>>([](Pair<u16> old, Pair<u16> data) {
  return Pair<u16>{add_bfloat16(old.low, data.low), add_bfloat16(old.high, data.high)};
});

}  // namespace lanewise::isa::table
