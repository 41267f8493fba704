// The device libraries' wave and work-group functions, for waves of fewer than 64 lanes. As there, every lane of the
// wave, or every item of the group, must make the call together.

#define DEVICE __attribute__((device))
#define LIBRARY extern "C" DEVICE

using uint = unsigned;
using ulong = unsigned long;
using half = __fp16;  // Has the mangled name of OpenCL's.

LIBRARY __attribute__((const)) ulong __ockl_get_local_size(uint);
LIBRARY __attribute__((const)) ulong __ockl_get_enqueued_local_size(uint);
LIBRARY __attribute__((const)) ulong __ockl_get_local_linear_id();

namespace {

constexpr uint kLanes = __AMDGCN_WAVEFRONT_SIZE;
constexpr uint kMostWaves = 1024 / kLanes;

DEVICE uint lane() { return __builtin_amdgcn_mbcnt_lo(~0U, 0); }
DEVICE uint wave() { return uint(__ockl_get_local_linear_id()) / kLanes; }
DEVICE uint items() { return __ockl_get_local_size(0) * __ockl_get_local_size(1) * __ockl_get_local_size(2); }
DEVICE uint enqueued_items() {
  return __ockl_get_enqueued_local_size(0) * __ockl_get_enqueued_local_size(1) * __ockl_get_enqueued_local_size(2);
}
DEVICE uint waves_for(uint count) { return (count + kLanes - 1) / kLanes; }
DEVICE uint lanes_for(uint count) { return count < kLanes ? count : kLanes; }
DEVICE uint lanes_present() { return lanes_for(items() - wave() * kLanes); }

template <class T>
DEVICE T from_lane(T value, uint source) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(source % kLanes * 4, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

DEVICE void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <class T>
constexpr bool kIsInteger = __is_integral(T);

template <class T>
DEVICE T largest() {
  if constexpr (!kIsInteger<T>) return __builtin_inff();
  return T(~0UL >> (64 - 8 * sizeof(T) + __is_signed(T)));
}

template <class T>
DEVICE T smallest() {
  if constexpr (kIsInteger<T>) {
    return ~largest<T>();
  } else {
    return -largest<T>();
  }
}

// A NaN loses to a number, as in fmin and fmax.
#define OPERATION(name, neutral, result)               \
  template <class T>                                   \
  struct name##_operation {                            \
    static DEVICE T identity() { return neutral; }     \
    static DEVICE T apply(T a, T b) { return result; } \
  };
OPERATION(add, T(0), a + b)
OPERATION(min, largest<T>(), a < b || b != b ? a : b)
OPERATION(max, smallest<T>(), a > b || b != b ? a : b)
OPERATION(bit_and, ~T(0), (a & b))
OPERATION(bit_or, T(0), a | b)
OPERATION(bit_xor, T(0), a ^ b)

template <class Operation, class T>
DEVICE T wave_scan(T value, bool inclusive) {
  for (uint distance = 1; distance < kLanes; distance *= 2) {
    const T earlier = from_lane(value, lane() - distance);
    if (lane() >= distance) value = Operation::apply(earlier, value);
  }
  if (inclusive) return value;
  const T previous = from_lane(value, lane() - 1);
  return lane() == 0 ? Operation::identity() : previous;
}

template <class Operation, class T>
DEVICE T wave_reduce(T value) {
  return from_lane(wave_scan<Operation>(value, true), lanes_present() - 1);
}

__attribute__((shared)) ulong wave_totals[kMostWaves];

// Over the first `count` waves of the group.
template <class Operation, class T>
DEVICE T total_of_waves(T value, uint count) {
  const T own = wave_reduce<Operation>(value);
  if (lane() == 0) __builtin_memcpy(&wave_totals[wave()], &own, sizeof(T));
  barrier();
  T total = Operation::identity();
  for (uint i = 0; i < count; ++i) {
    T part;
    __builtin_memcpy(&part, &wave_totals[i], sizeof(T));
    total = Operation::apply(total, part);
  }
  barrier();
  return total;
}

template <class Operation, class T>
DEVICE T group_reduce(T value) {
  return total_of_waves<Operation>(value, waves_for(items()));
}

template <class Operation, class T>
DEVICE T group_scan(T value, bool inclusive) {
  const T before = total_of_waves<Operation>(value, wave());
  return Operation::apply(before, wave_scan<Operation>(value, inclusive));
}

}  // namespace

#define OCKL(name, op, T, suffix)                                                             \
  LIBRARY T __ockl_wfred_##name##_##suffix(T x) { return wave_reduce<op##_operation<T>>(x); } \
  LIBRARY T __ockl_wfscan_##name##_##suffix(T x, bool inclusive) { return wave_scan<op##_operation<T>>(x, inclusive); }

#define OPENCL(op, T)                                                                             \
  DEVICE T sub_group_reduce_##op(T x) { return wave_reduce<op##_operation<T>>(x); }               \
  DEVICE T sub_group_scan_inclusive_##op(T x) { return wave_scan<op##_operation<T>>(x, true); }   \
  DEVICE T sub_group_scan_exclusive_##op(T x) { return wave_scan<op##_operation<T>>(x, false); }  \
  DEVICE T work_group_reduce_##op(T x) { return group_reduce<op##_operation<T>>(x); }             \
  DEVICE T work_group_scan_inclusive_##op(T x) { return group_scan<op##_operation<T>>(x, true); } \
  DEVICE T work_group_scan_exclusive_##op(T x) { return group_scan<op##_operation<T>>(x, false); }

// clang-format off
#define NUMBER(T, suffix)                                                            \
  OCKL(add, add, T, suffix) OCKL(min, min, T, suffix) OCKL(max, max, T, suffix)      \
  OPENCL(add, T) OPENCL(min, T) OPENCL(max, T)
#define INTEGER(T, suffix) \
  NUMBER(T, suffix) OCKL(and, bit_and, T, suffix) OCKL(or, bit_or, T, suffix) OCKL(xor, bit_xor, T, suffix)

INTEGER(int, i32) INTEGER(uint, u32) INTEGER(long, i64) INTEGER(ulong, u64)
NUMBER(half, f16) NUMBER(float, f32) NUMBER(double, f64)
    // clang-format on

    LIBRARY int __ockl_wgred_add_i32(int x) {
  return group_reduce<add_operation<int>>(x);
}
LIBRARY int __ockl_wgred_and_i32(int x) { return group_reduce<bit_and_operation<int>>(x); }
LIBRARY int __ockl_wgred_or_i32(int x) { return group_reduce<bit_or_operation<int>>(x); }
LIBRARY int __ockl_readuplane_i32(int x, int offset) { return from_lane(x, lane() + offset); }
LIBRARY long __ockl_readuplane_i64(long x, int offset) { return from_lane(x, lane() + offset); }

DEVICE int work_group_all(int x) { return __ockl_wgred_and_i32(x != 0); }
DEVICE int work_group_any(int x) { return __ockl_wgred_or_i32(x != 0); }
DEVICE uint get_sub_group_local_id() { return lane(); }
DEVICE uint get_sub_group_id() { return wave(); }
DEVICE uint get_sub_group_size() { return lanes_present(); }
DEVICE uint get_max_sub_group_size() { return lanes_for(enqueued_items()); }
DEVICE uint get_num_sub_groups() { return waves_for(items()); }
DEVICE uint get_enqueued_num_sub_groups() { return waves_for(enqueued_items()); }
