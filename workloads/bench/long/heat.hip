// Many steps of heat diffusion, back and forth between two buffers. The border is insulated, so the heat is conserved.
#include <numeric>

#include "../../workload.h"

__global__ void diffuse(const int* in, int* out, int size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int own = in[y * size + x];
  const auto flow = [&](int from_x, int from_y) { return (in[from_y * size + from_x] - own) / 8; };
  out[y * size + x] = own + flow(max(x - 1, 0), y) + flow(min(x + 1, size - 1), y) + flow(x, max(y - 1, 0)) +
                      flow(x, min(y + 1, size - 1));
}

int main(int argc, char** argv) {
  int size = 1024, steps = 40;
  parse_arguments(argc, argv, {{"--size", &size}, {"--steps", &steps}});
  require(size % 64 == 0, "--size must be a multiple of 64");

  const std::vector<int> start = Random().integers(size * size, 1000);
  DeviceArray<int> even(start), odd(start.size());
  const dim3 block(64, 4), grid(size / 64, size / 4);
  for (int step = 0; step < steps; ++step) {
    diffuse<<<grid, block>>>(step % 2 == 0 ? even : odd, step % 2 == 0 ? odd : even, size);
  }
  const auto heat = [](const std::vector<int>& cells) {
    return std::vector{std::reduce(cells.begin(), cells.end(), 0LL)};
  };
  return verify("heat", heat((steps % 2 == 0 ? even : odd).read()), heat(start));
}
