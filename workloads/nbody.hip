// The pull of every body on every other, with bodies staged through LDS: dense arithmetic and reciprocal square roots.
#include "workload.h"

constexpr int kBlock = 128;
constexpr float kSoftening = 0.01f;

struct alignas(16) Body {
  float x, y, z, mass;
};

__global__ void nbody(const Body* bodies, int count, float* accelerations) {
  __shared__ Body staged[kBlock];
  const int index = global_index();
  const Body self = bodies[index < count ? index : 0];

  float ax = 0, ay = 0, az = 0;
  for (int first = 0; first < count; first += kBlock) {
    const int next = first + threadIdx.x;
    staged[threadIdx.x] = next < count ? bodies[next] : Body{};
    __syncthreads();
#pragma unroll 4
    for (int i = 0; i < kBlock; ++i) {
      const Body other = staged[i];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + kSoftening);
      const float pull = other.mass * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }

  if (index >= count) return;
  accelerations[3 * index] = ax;
  accelerations[3 * index + 1] = ay;
  accelerations[3 * index + 2] = az;
}

std::vector<float> accelerations_on_cpu(const std::vector<Body>& bodies) {
  std::vector<float> accelerations;
  for (const Body& self : bodies) {
    double sums[3] = {};
    for (const Body& other : bodies) {
      const double d[3] = {other.x - self.x, other.y - self.y, other.z - self.z};
      const double square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + kSoftening;
      const double pull = other.mass / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis) sums[axis] += d[axis] * pull;
    }
    for (const double sum : sums) accelerations.push_back(sum);
  }
  return accelerations;
}

int main(int argc, char** argv) {
  int size = 2048;
  parse_arguments(argc, argv, {{"--size", &size}});

  Random random;
  std::vector<Body> bodies(size);
  for (Body& body : bodies) {
    body = {random.between(-1, 1), random.between(-1, 1), random.between(-1, 1), random.between(1, 3) / size};
  }

  DeviceArray<Body> device_bodies(bodies);
  DeviceArray<float> accelerations(3 * bodies.size());
  nbody<<<blocks_for(size, kBlock), kBlock>>>(device_bodies, size, accelerations);
  return verify("nbody", accelerations.read(), accelerations_on_cpu(bodies), 1e-4);
}
