// A random sparse matrix, or graph, in compressed rows.
#pragma once

#include "workload.h"

struct SparsePattern {
  std::vector<int> row_starts = {0};
  std::vector<int> columns;
};

// Most rows are short and one in 16 is long, as in real graphs. The mean is about 7 entries.
inline SparsePattern random_pattern(int size, Random& random) {
  SparsePattern pattern;
  for (int row = 0; row < size; ++row) {
    const int length = 1 + random.below(random.below(16) == 0 ? 64 : 10);
    for (int i = 0; i < length; ++i) pattern.columns.push_back(random.below(size));
    pattern.row_starts.push_back(pattern.columns.size());
  }
  return pattern;
}
