#include "isa/table/float_atomics.h"

#include "isa/table/float_math.h"
#include "isa/table/numbers.h"

namespace lanewise::isa::table {
namespace {

using InMode = decltype(MemoryOp::combine_in_lds);

template <InMode kCombine, u32 kMemoryMode = kDefaultMode>
constexpr MemoryOp float_atomic(u8 bytes) {
  return {.kind = MemoryOp::Kind::Atomic,
          .bytes = bytes,
          .combine = [](u64 old, u64 data, u64 data2) { return kCombine(old, data, data2, kMemoryMode); },
          .combine_in_lds = kCombine};
}

// `keep` is kModeKeepInputs or kModeKeepResults, and `width` picks MODE's field.
template <Real T>
T flushed(u64 bits, u32 mode, u32 keep, u32 width = kWidth<T>) {
  return from_bits<T>((mode & keep & denormal_field(width)) != 0 ? bits : kFormat<T>.flush(bits));
}

template <Real T>
u64 add(u64 old, u64 data, u64 /*data2*/, u32 mode) {
  const T sum = flushed<T>(old, mode, kModeKeepInputs) + flushed<T>(data, mode, kModeKeepInputs);
  return result_bits(flushed<T>(to_bits(sum), mode, kModeKeepResults));
}

u64 add_bfloat16(u64 old, u64 data, u64 /*data2*/, u32 mode) {
  const auto widened = [&](u64 bits, u32 keep) { return flushed<f32>(bits << 16, mode, keep, 16); };
  const u64 sum = result_bits(widened(old, kModeKeepInputs) + widened(data, kModeKeepInputs));
  return to_bits(widened((sum + 0x7FFF + (sum >> 16 & 1)) >> 16, kModeKeepResults)) >> 16;
}

template <InMode kAdd>
u64 add_pairs(u64 old, u64 data, u64 /*data2*/, u32 mode) {
  return kAdd(old & 0xFFFF, data & 0xFFFF, 0, mode) | kAdd(old >> 16, data >> 16, 0, mode) << 16;
}

// Only the comparison flushes: the result is one of the two values as it was.
template <Real T, bool kMax>
u64 pick(u64 old, u64 data, u64 /*data2*/, u32 mode) {
  const u64 a = to_bits(flushed<T>(old, mode, kModeKeepInputs));
  const u64 b = to_bits(flushed<T>(data, mode, kModeKeepInputs));
  const u64 picked = float_min_max(a, b, kMax, kFormat<T>, kModeIeee);
  return kFormat<T>.is_nan(picked) ? kFormat<T>.quiet_nan() : picked == a ? old : data;
}

template <Real T>
u64 compare_store(u64 old, u64 expected, u64 next, u32 mode) {
  const auto input = [&](u64 bits) { return flushed<T>(bits, mode, kModeKeepInputs); };
  return to_bits(input(input(old) == input(expected) ? next : old));
}

}  // namespace

constexpr MemoryOp kAtomicAddF32 = float_atomic<add<f32>, 0>(4);
constexpr MemoryOp kAtomicAddHalves = float_atomic<add_pairs<add<Half>>>(4);
constexpr MemoryOp kAtomicAddBfloats = float_atomic<add_pairs<add_bfloat16>>(4);

template <class T>
MemoryOp atomic_float_min() {
  return float_atomic<pick<T, false>>(sizeof(T));
}

template <class T>
MemoryOp atomic_float_max() {
  return float_atomic<pick<T, true>>(sizeof(T));
}

template <class T>
MemoryOp atomic_float_compare_store() {
  return float_atomic<compare_store<T>>(sizeof(T));
}

template MemoryOp atomic_float_min<f32>();
template MemoryOp atomic_float_min<f64>();
template MemoryOp atomic_float_max<f32>();
template MemoryOp atomic_float_max<f64>();
template MemoryOp atomic_float_compare_store<f32>();
template MemoryOp atomic_float_compare_store<f64>();

}  // namespace lanewise::isa::table
