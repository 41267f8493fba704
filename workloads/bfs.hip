// Breadth-first search, a launch per level and a work-item per vertex. Few lanes are on the frontier, and their
// degrees differ.
#include "sparse.h"

constexpr int kBlock = 256;
constexpr int kUnreached = -1;

__global__ void bfs(const int* edge_starts, const int* neighbours, int count, int* levels, int level, int* grew) {
  const int vertex = global_index();
  if (vertex >= count || levels[vertex] != level) return;
  const int end = edge_starts[vertex + 1];
  for (int edge = edge_starts[vertex]; edge < end; ++edge) {
    const int neighbour = neighbours[edge];
    if (levels[neighbour] != kUnreached) continue;
    // Work-items that race here all store the same values.
    levels[neighbour] = level + 1;
    *grew = 1;
  }
}

std::vector<int> search_on_cpu(const SparsePattern& graph, std::vector<int> levels) {
  std::vector<int> queue = {0};
  for (size_t next = 0; next < queue.size(); ++next) {
    const int vertex = queue[next];
    for (int edge = graph.row_starts[vertex]; edge < graph.row_starts[vertex + 1]; ++edge) {
      const int neighbour = graph.columns[edge];
      if (levels[neighbour] != kUnreached) continue;
      levels[neighbour] = levels[vertex] + 1;
      queue.push_back(neighbour);
    }
  }
  return levels;
}

int main(int argc, char** argv) {
  int size = 1 << 15;
  parse_arguments(argc, argv, {{"--size", &size}});

  Random random;
  const SparsePattern graph = random_pattern(size, random);
  std::vector<int> start(size, kUnreached);
  start[0] = 0;

  DeviceArray<int> edge_starts(graph.row_starts), neighbours(graph.columns), levels(start), grew(1);
  int level = 0;
  do {
    grew.clear();
    bfs<<<blocks_for(size, kBlock), kBlock>>>(edge_starts, neighbours, size, levels, level++, grew);
  } while (grew.read()[0] != 0 && level < size);
  return verify("bfs", levels.read(), search_on_cpu(graph, start));
}
