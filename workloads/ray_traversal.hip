// Finds each ray's nearest sphere through a tree of boxes. Each lane keeps its own stack in private memory, and
// lanes at leaves wait for lanes at inner nodes.
#include <algorithm>

#include "workload.h"

// A ray that grazes a sphere must hit or miss it on the GPU and the CPU alike.
#pragma clang fp contract(off)

constexpr int kStackDepth = 64;
constexpr float kFar = 100;

struct Sphere {
  float centre[3];
  float radius;
};

struct Node {
  float low[3];
  int left;  // A leaf holds the complement of its sphere's index here.
  float high[3];
  int right;
};

// Rays start at the origin.
struct Ray {
  float direction[3];
};

__host__ __device__ float dot(const float* a, const float* b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

__host__ __device__ Ray ray_through(int column, int row, float step) {
  return {{(column + 0.25f) * step - 0.5f, (row + 0.25f) * step - 0.5f, 1}};
}

__host__ __device__ float distance_to(const Sphere& sphere, const Ray& ray) {
  const float a = dot(ray.direction, ray.direction), b = dot(ray.direction, sphere.centre);
  const float discriminant = b * b - a * (dot(sphere.centre, sphere.centre) - sphere.radius * sphere.radius);
  return discriminant < 0 ? kFar : (b - sqrtf(discriminant)) / a;
}

__device__ bool enters(const Node& box, const float* inverse_direction, float before) {
  float enter = 0, leave = before;
  for (int axis = 0; axis < 3; ++axis) {
    const float at_low = box.low[axis] * inverse_direction[axis], at_high = box.high[axis] * inverse_direction[axis];
    enter = fmaxf(enter, fminf(at_low, at_high));
    leave = fminf(leave, fmaxf(at_low, at_high));
  }
  return enter <= leave;
}

__global__ void ray_traversal(const Node* nodes, int root, const Sphere* spheres, float* distances, int size,
                              float step) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= size || row >= size) return;
  const Ray ray = ray_through(column, row, step);
  const float inverse_direction[3] = {1 / ray.direction[0], 1 / ray.direction[1], 1 / ray.direction[2]};

  int stack[kStackDepth];
  int depth = 0;
  stack[depth++] = root;
  float nearest = kFar;
  while (depth > 0) {
    const Node node = nodes[stack[--depth]];
    if (!enters(node, inverse_direction, nearest)) continue;
    if (node.left < 0) {
      nearest = fminf(nearest, distance_to(spheres[~node.left], ray));
    } else {
      stack[depth++] = node.right;
      stack[depth++] = node.left;
    }
  }
  distances[row * size + column] = nearest;
}

// Splits spheres [begin, end) at the median along each axis in turn, and gives the index of their node.
int build_tree(std::vector<Node>& nodes, std::vector<Sphere>& spheres, int begin, int end, int split_axis) {
  Node node = {};
  if (end - begin == 1) {
    const Sphere& sphere = spheres[begin];
    const float reach = sphere.radius + 0.001f;  // Rounding must not let a ray hit a sphere and miss its box.
    node.left = ~begin;
    for (int axis = 0; axis < 3; ++axis) {
      node.low[axis] = sphere.centre[axis] - reach;
      node.high[axis] = sphere.centre[axis] + reach;
    }
  } else {
    const int middle = (begin + end) / 2;
    std::sort(spheres.data() + begin, spheres.data() + end,
              [&](const Sphere& a, const Sphere& b) { return a.centre[split_axis] < b.centre[split_axis]; });
    node.left = build_tree(nodes, spheres, begin, middle, (split_axis + 1) % 3);
    node.right = build_tree(nodes, spheres, middle, end, (split_axis + 1) % 3);
    for (int axis = 0; axis < 3; ++axis) {
      node.low[axis] = std::fmin(nodes[node.left].low[axis], nodes[node.right].low[axis]);
      node.high[axis] = std::fmax(nodes[node.left].high[axis], nodes[node.right].high[axis]);
    }
  }
  nodes.push_back(node);
  return nodes.size() - 1;
}

int main(int argc, char** argv) {
  int size = 128, sphere_count = 512;
  parse_arguments(argc, argv, {{"--size", &size}, {"--spheres", &sphere_count}});
  require(size <= 32768, "--size must be at most 32768");

  Random random;
  std::vector<Sphere> spheres(sphere_count);
  for (Sphere& sphere : spheres) {
    sphere = {{random.between(-2, 2), random.between(-2, 2), random.between(3, 6)}, random.between(0.05f, 0.15f)};
  }
  std::vector<Node> nodes;
  const int root = build_tree(nodes, spheres, 0, sphere_count, 0);

  DeviceArray<Node> device_nodes(nodes);
  DeviceArray<Sphere> device_spheres(spheres);
  DeviceArray<float> distances(size * size);
  const float step = 1.0f / size;
  const dim3 block(8, 8), grid(blocks_for(size, block.x), blocks_for(size, block.y));
  ray_traversal<<<grid, block>>>(device_nodes, root, device_spheres, distances, size, step);

  std::vector<float> expected(size * size, kFar);
  for (int i = 0; i < size * size; ++i) {
    const Ray ray = ray_through(i % size, i / size, step);
    for (const Sphere& sphere : spheres) expected[i] = std::fmin(expected[i], distance_to(sphere, ray));
  }
  return verify("ray_traversal", distances.read(), expected, 1e-5);
}
