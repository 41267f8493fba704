// The rates of arithmetic and matrix instructions, and the cost of branches and barriers.
#include <type_traits>

#include "micro.h"

using Float2 = float __attribute__((ext_vector_type(2)));
using Float16 = float __attribute__((ext_vector_type(16)));
using Double4 = double __attribute__((ext_vector_type(4)));
using Half4 = _Float16 __attribute__((ext_vector_type(4)));

constexpr int kSimds = 4;
constexpr int kUnroll = 128;
constexpr int kRounds = 4;
constexpr int kSteps = kUnroll * kRounds;

struct Timed {
  long long cycles;
  double value;
};

// Each is one instruction, whose result is the next one's operand. `kFinal` is where kSteps of them lead from 1.
#define CHAIN(Name, Type, step, final)                                            \
  struct Name {                                                                   \
    using Value = Type;                                                           \
    static constexpr double kFinal = final;                                       \
    static __device__ Value next(Value x, Value one, Half4 ones) { return step; } \
  }

CHAIN(AddU32, unsigned, x + one, 1 + kSteps);
CHAIN(MulU32, unsigned, x* one, 1);
CHAIN(FmaF32, float, __builtin_fmaf(x, one, one), 1 + kSteps);
CHAIN(PackedFmaF32, Float2, __builtin_elementwise_fma(x, one, one), 1 + kSteps);
CHAIN(FmaF64, double, __builtin_fma(x, one, one), 1 + kSteps);
CHAIN(SqrtF32, float, __builtin_amdgcn_sqrtf(x), 1);
CHAIN(RsqF32, float, __builtin_amdgcn_rsqf(x), 1);
CHAIN(Matrix4F16, Float4, __builtin_amdgcn_mfma_f32_4x4x4f16(ones, ones, x, 0, 0, 0), 1 + 4 * kSteps);
CHAIN(Matrix16F16, Float4, __builtin_amdgcn_mfma_f32_16x16x16f16(ones, ones, x, 0, 0, 0), 1 + 16 * kSteps);
CHAIN(Matrix32F16, Float16, __builtin_amdgcn_mfma_f32_32x32x8f16(ones, ones, x, 0, 0, 0), 1 + 8 * kSteps);
CHAIN(Matrix32F32, Float16, __builtin_amdgcn_mfma_f32_32x32x2f32(one.x, one.x, x, 0, 0, 0), 1 + 2 * kSteps);
CHAIN(Matrix16F64, Double4, __builtin_amdgcn_mfma_f64_16x16x4f64(one.x, one.x, x, 0, 0, 0), 1 + 4 * kSteps);

template <class Value>
__device__ double first_of(Value value) {
  if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return value.x;
  }
}

template <class Chain>
__global__ void __launch_bounds__(1024) repeat(const int* lane_ones, Timed* result) {
  using Value = typename Chain::Value;
  const Value one = opaque<Value>(lane_ones[threadIdx.x]);  // No compiler can know these.
  const Half4 ones = opaque<Half4>(1);
  Value x = opaque(one);
  const long long cycles = group_cycles([&] {
#pragma nounroll
    for (int round = 0; round < kRounds; ++round) {
#pragma unroll
      for (int i = 0; i < kUnroll; ++i) {
        x = Chain::next(x, one, ones);
        if constexpr (std::is_integral_v<Value>) x = opaque(x);  // Or the optimiser would regroup the chain.
      }
    }
    x = opaque(x);
  });
  if (threadIdx.x == 0) *result = {cycles, first_of(x)};
}

__global__ void empty_loop(int steps, Timed* result) {
  int step = 0;
  const long long cycles = group_cycles([&] {
#pragma nounroll
    do asm volatile("");
    while (++step < steps);
  });
  *result = {cycles, static_cast<double>(step)};
}

__global__ void __launch_bounds__(1024) barriers(Timed* result) {
  const long long cycles = group_cycles([] {
#pragma unroll
    for (int i = 0; i < kSteps; ++i) __builtin_amdgcn_s_barrier();
  });
  if (threadIdx.x == 0) *result = {cycles, kSteps};
}

class Timer {
 public:
  Table table;

  // With several waves on a SIMD this is the ALU's rate, and with one it is the latency.
  template <class Chain>
  void chain(const char* name, Published published, int waves_per_simd = 4) {
    repeat<Chain><<<1, kSimds * waves_per_simd * kWave>>>(ones_, result_);
    report(name, Chain::kFinal, kSteps * waves_per_simd, published);
  }

  void control() {
    empty_loop<<<1, kWave>>>(kSteps, result_);
    report("An add, a compare and a taken branch", kSteps, kSteps, {32});
    barriers<<<1, 1024>>>(result_);
    report("A barrier of 16 waves", kSteps, kSteps, {});
  }

 private:
  void report(const char* name, double value, int count, Published published) {
    const Timed timed = result_.read()[0];
    table.expect(timed.value == value, name);
    table.add(name, static_cast<double>(timed.cycles) / count, "cycles", published);
  }

  DeviceArray<int> ones_{std::vector<int>(1024, 1)};
  DeviceArray<Timed> result_{1};
};

int main(int argc, char** argv) {
  int tolerance_percent = 0;
  parse_arguments(argc, argv, {{"--tolerance", &tolerance_percent}});
  Timer timer;
  timer.table.tolerance_percent = tolerance_percent;
  timer.chain<AddU32>("v_add_u32", {4});
  timer.chain<MulU32>("v_mul_lo_u32", {4});
  timer.chain<FmaF32>("v_fma_f32", {4});
  timer.chain<FmaF32>("v_fma_f32, one wave on a SIMD", {4}, 1);
  timer.chain<PackedFmaF32>("v_pk_fma_f32", {4});
  timer.chain<FmaF64>("v_fma_f64", {4});
  timer.chain<SqrtF32>("v_sqrt_f32", {16});
  timer.chain<RsqF32>("v_rsq_f32", {16});
  timer.chain<Matrix4F16>("v_mfma_f32_4x4x4_16b_f16", {8});
  timer.chain<Matrix16F16>("v_mfma_f32_16x16x16_f16", {16});
  timer.chain<Matrix32F16>("v_mfma_f32_32x32x8_f16", {32}, 2);
  timer.chain<Matrix32F32>("v_mfma_f32_32x32x2_f32", {64}, 2);
  timer.chain<Matrix16F64>("v_mfma_f64_16x16x4_f64", {32}, 2);
  timer.control();
  return timer.table.exit_status();
}
