// CLBlast against CPU code. The values are small whole numbers, so every order of summing gives the same result.
#include "tests/opencl/support.h"
// It needs the version that support.h sets.
#include <clblast_c.h>

#include <numeric>
#include <random>

namespace lanewise {
namespace {

using ClBlast = OpenCl;

std::vector<float> numbers(size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 17) - 8;
  return values;
}

TEST_F(ClBlast, Sgemm) {
  const size_t m = 70, n = 45, k = 33;
  const std::vector<float> a = numbers(m * k, 1), b = numbers(k * n, 2);
  std::vector<float> c = numbers(m * n, 3);
  cl_mem result = buffer_of(c);
  ASSERT_EQ(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 2, buffer_of(a), 0, k,
                         buffer_of(b), 0, n, 3, result, 0, n, &queue, nullptr),
            CLBlastSuccess);
  for (size_t i = 0; i < c.size(); ++i) {
    c[i] *= 3;
    for (size_t step = 0; step < k; ++step) c[i] += 2 * a[i / n * k + step] * b[step * n + i % n];
  }
  EXPECT_EQ(contents<float>(result), c);
}

TEST_F(ClBlast, Axpy) {
  const std::vector<float> x = numbers(5000, 4);
  std::vector<float> y = numbers(x.size(), 5);
  cl_mem result = buffer_of(y);
  ASSERT_EQ(CLBlastSaxpy(x.size(), 3, buffer_of(x), 0, 1, result, 0, 1, &queue, nullptr), CLBlastSuccess);
  for (size_t i = 0; i < y.size(); ++i) y[i] += 3 * x[i];
  EXPECT_EQ(contents<float>(result), y);
}

TEST_F(ClBlast, Dot) {
  const std::vector<float> x = numbers(5000, 6), y = numbers(x.size(), 7);
  cl_mem result = buffer_of<float>({0.5});
  ASSERT_EQ(CLBlastSdot(x.size(), result, 0, buffer_of(x), 0, 1, buffer_of(y), 0, 1, &queue, nullptr), CLBlastSuccess);
  EXPECT_EQ(contents<float>(result)[0], std::inner_product(x.begin(), x.end(), y.begin(), 0.0F));
}

}  // namespace
}  // namespace lanewise
