// Encloses a polynomial's value in an interval, in f32 and f64. Lower bounds round down, upper bounds round up and the
// plain estimate rounds to nearest, so the wave's MODE register changes several times in each turn of a divergent loop.
#include <cfenv>

#include "workload.h"

#pragma clang fp contract(off)

constexpr int kBlock = 256;
constexpr int kOutputs = 4;

struct OnGpu {
  __device__ static float add_down(float a, float b) { return __fadd_rd(a, b); }
  __device__ static float add_up(float a, float b) { return __fadd_ru(a, b); }
  __device__ static float multiply_down(float a, float b) { return __fmul_rd(a, b); }
  __device__ static float multiply_up(float a, float b) { return __fmul_ru(a, b); }
  __device__ static float subtract_toward_zero(float a, float b) { return __fsub_rz(a, b); }

  __device__ static double add_down(double a, double b) { return __dadd_rd(a, b); }
  __device__ static double add_up(double a, double b) { return __dadd_ru(a, b); }
  __device__ static double multiply_down(double a, double b) { return __dmul_rd(a, b); }
  __device__ static double multiply_up(double a, double b) { return __dmul_ru(a, b); }
  __device__ static double subtract_toward_zero(double a, double b) { return __dsub_rz(a, b); }
};

template <class T>
struct OnCpu {
  static T add_down(T a, T b) { return rounded(FE_DOWNWARD, a, '+', b); }
  static T add_up(T a, T b) { return rounded(FE_UPWARD, a, '+', b); }
  static T multiply_down(T a, T b) { return rounded(FE_DOWNWARD, a, '*', b); }
  static T multiply_up(T a, T b) { return rounded(FE_UPWARD, a, '*', b); }
  static T subtract_toward_zero(T a, T b) { return rounded(FE_TOWARDZERO, a, '+', -b); }

  // `volatile` keeps the arithmetic between the two changes of mode.
  static T rounded(int mode, volatile T a, char operation, volatile T b) {
    std::fesetround(mode);
    const volatile T result = operation == '+' ? a + b : a * b;
    std::fesetround(FE_TONEAREST);
    return result;
  }
};

// Horner's rule. A negative `x` turns the interval round.
template <class Rounding, class T>
__host__ __device__ void enclose(const T* coefficients, int degree, T x, T* outputs) {
  T low = 0, high = 0, estimate = 0;
  for (int i = degree; i >= 0; --i) {
    const T product_low = Rounding::multiply_down(x < 0 ? high : low, x);
    const T product_high = Rounding::multiply_up(x < 0 ? low : high, x);
    low = Rounding::add_down(product_low, coefficients[i]);
    high = Rounding::add_up(product_high, coefficients[i]);
    estimate = estimate * x + coefficients[i];
  }
  outputs[0] = low;
  outputs[1] = high;
  outputs[2] = estimate;
  outputs[3] = Rounding::subtract_toward_zero(estimate, x);
}

template <class T>
__global__ void interval(const T* coefficients, const int* degrees, const T* xs, T* outputs, int count) {
  const int i = global_index();
  if (i < count) enclose<OnGpu>(coefficients, degrees[i], xs[i], outputs + i * kOutputs);
}

// Thirds have no finite binary form, so every bit of the significand is in use.
template <class T>
std::vector<T> random_thirds(int count, Random& random) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.between(-3, 3)) / 3;
  return values;
}

template <class T>
int run(const char* name, int size, int max_degree) {
  Random random;
  const std::vector<T> coefficients = random_thirds<T>(max_degree + 1, random), xs = random_thirds<T>(size, random);
  const std::vector<int> degrees = random.integers(size, max_degree + 1);

  std::vector<T> expected(xs.size() * kOutputs);
  for (size_t i = 0; i < xs.size(); ++i) {
    enclose<OnCpu<T>>(coefficients.data(), degrees[i], xs[i], &expected[i * kOutputs]);
  }

  DeviceArray<T> device_coefficients(coefficients), device_xs(xs), outputs(expected.size());
  DeviceArray<int> device_degrees(degrees);
  interval<T><<<blocks_for(size, kBlock), kBlock>>>(device_coefficients, device_degrees, device_xs, outputs, size);
  return verify(name, outputs.read(), expected);
}

int main(int argc, char** argv) {
  int size = 1 << 14, degree = 16;
  parse_arguments(argc, argv, {{"--size", &size}, {"--degree", &degree}});
  require(size <= 1 << 28, "--size must be at most 268435456");
  const int f32_status = run<float>("interval f32", size, degree);
  return run<double>("interval f64", size, degree) | f32_status;
}
