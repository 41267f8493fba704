#include "codegen/analysis/cfg.h"

#include <algorithm>

namespace lanewise::codegen::analysis {
namespace {

Cfg::Edges distinct_edges(const ir::Function& function) {
  Cfg::Edges edges;
  edges.reserve(2 * function.layout.size());
  IdVector<BlockId, BlockId> last_source(function.block_count());
  for (const BlockId from : function.layout) {
    for (const BlockId to : function.successors(from)) {
      if (std::exchange(last_source[to], from) != from) edges.emplace_back(from, to);
    }
  }
  return edges;
}

Cfg::Edges reversed(Cfg::Edges edges) {
  for (auto& [from, to] : edges) std::swap(from, to);
  return edges;
}

}  // namespace

Cfg::Cfg(const ir::Function& function) : Cfg(function.block_count(), function.entry(), distinct_edges(function)) {}

Cfg::Cfg(u32 block_count, BlockId entry, const Edges& edges)
    : preds_(block_count, reversed(edges)), succs_(block_count, edges), order_(block_count, BlockId::kNone) {
  std::vector<std::pair<BlockId, size_t>> stack = {{entry, succs(entry).size()}};
  order_[entry] = 0;
  while (!stack.empty()) {
    auto& [block, unvisited] = stack.back();
    if (unvisited == 0) {
      reverse_post_order_.push_back(block);
      stack.pop_back();
    } else if (const BlockId next = succs(block)[--unvisited]; !is_reachable(next)) {
      order_[next] = 0;
      stack.emplace_back(next, succs(next).size());
    }
  }
  std::ranges::reverse(reverse_post_order_);
  for (u32 i = 0; i < reverse_post_order_.size(); ++i) order_[reverse_post_order_[i]] = i;
}

}  // namespace lanewise::codegen::analysis
