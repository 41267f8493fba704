// The assignment step of k-means. Each work-item reads its own point again for every centre, so a wave has a working
// set of its own, and a few waves fill the vector L1.
#include <climits>

#include "workload.h"

constexpr int kBlock = 64;

__host__ __device__ int nearest_centre(const int* point, const int* centres, int centre_count, int features) {
  int nearest = 0, least = INT_MAX;
  for (int centre = 0; centre < centre_count; ++centre) {
    int distance = 0;
    for (int i = 0; i < features; ++i) {
      const int difference = point[i] - centres[centre * features + i];
      distance += difference * difference;
    }
    if (distance < least) nearest = centre, least = distance;
  }
  return nearest;
}

__global__ void kmeans(const int* points, const int* centres, int* clusters, int count, int centre_count,
                       int features) {
  const int i = global_index();
  if (i < count) clusters[i] = nearest_centre(points + i * features, centres, centre_count, features);
}

int main(int argc, char** argv) {
  int size = 1 << 14, centre_count = 8, features = 16;
  parse_arguments(argc, argv, {{"--size", &size}, {"--centres", &centre_count}, {"--features", &features}});
  require(size <= 1 << 20 && centre_count <= 1 << 20, "--size and --centres must be at most 1048576");
  require(features <= 1024, "--features must be at most 1024");

  Random random;
  const std::vector<int> points = random.integers(size * features, 256);
  const std::vector<int> centres = random.integers(centre_count * features, 256);
  DeviceArray<int> device_points(points), device_centres(centres), clusters(size);
  kmeans<<<blocks_for(size, kBlock), kBlock>>>(device_points, device_centres, clusters, size, centre_count, features);

  std::vector<int> expected(size);
  for (int i = 0; i < size; ++i) {
    expected[i] = nearest_centre(&points[i * features], centres.data(), centre_count, features);
  }
  return verify("kmeans", clusters.read(), expected);
}
