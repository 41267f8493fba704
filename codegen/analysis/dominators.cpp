// The semi-NCA algorithm, from Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems" (2005).
#include "codegen/analysis/dominators.h"

#include <algorithm>

namespace lanewise::codegen::analysis {
namespace {

// Vertices are numbered in depth-first preorder.
class SemiNca {
 public:
  struct Vertex {
    BlockId block;
    u32 idom;  // The depth-first parent until the last step.
    u32 ancestor;
    u32 semi;
    u32 least_semi;  // On the path up to `ancestor`.
  };

  explicit SemiNca(const Cfg& cfg) : cfg_(cfg), number_(cfg.block_count(), BlockId::kNone) {}

  std::vector<Vertex> solve() {
    number_blocks();
    for (u32 v = vertices_.size() - 1; v > 0; --v) {
      Vertex& vertex = vertices_[v];
      for (const BlockId pred : cfg_.preds(vertex.block)) {
        if (cfg_.is_reachable(pred)) vertex.semi = std::min(vertex.semi, least_semi_above(number_[pred], v));
      }
      vertex.least_semi = vertex.semi;
    }
    for (Vertex& vertex : vertices_) {
      while (vertex.idom > vertex.semi) vertex.idom = vertices_[vertex.idom].idom;
    }
    return std::move(vertices_);
  }

 private:
  void number_blocks() {
    std::vector<std::pair<BlockId, u32>> stack = {{cfg_.entry(), 0}};
    while (!stack.empty()) {
      const auto [block, parent] = stack.back();
      stack.pop_back();
      if (number_[block] != BlockId::kNone) continue;
      const u32 v = number_[block] = vertices_.size();
      vertices_.push_back({.block = block, .idom = parent, .ancestor = parent, .semi = v, .least_semi = v});
      for (const BlockId next : cfg_.succs(block)) stack.emplace_back(next, v);
    }
  }

  // Over `start` and its ancestors that are numbered above `limit`, compressing the path.
  u32 least_semi_above(u32 start, u32 limit) {
    for (u32 v = start; vertices_[v].ancestor > limit; v = vertices_[v].ancestor) path_.push_back(v);
    for (; !path_.empty(); path_.pop_back()) {
      Vertex& vertex = vertices_[path_.back()];
      vertex.least_semi = std::min(vertex.least_semi, vertices_[vertex.ancestor].least_semi);
      vertex.ancestor = vertices_[vertex.ancestor].ancestor;
    }
    return vertices_[start].least_semi;
  }

  const Cfg& cfg_;
  IdVector<BlockId, u32> number_;
  std::vector<Vertex> vertices_;
  std::vector<u32> path_;
};

Cfg reversed_from(const Cfg& cfg, BlockId end) {
  Cfg::Edges edges;
  for (const BlockId block : cfg.reverse_post_order()) {
    if (cfg.succs(block).empty()) edges.emplace_back(end, block);
    for (const BlockId next : cfg.succs(block)) edges.emplace_back(next, block);
  }
  return {cfg.block_count() + 1, end, edges};
}

}  // namespace

Dominators::Dominators(const Cfg& cfg) : nodes_(cfg.block_count()), preorder_(cfg.reverse_post_order().size()) {
  const std::vector<SemiNca::Vertex> vertices = SemiNca(cfg).solve();
  for (size_t v = vertices.size(); v-- > 0;) {
    Node& node = nodes_[vertices[v].block];
    ++node.size;
    if (v == 0) break;
    node.idom = vertices[vertices[v].idom].block;
    nodes_[node.idom].size += node.size;
  }

  IdVector<BlockId, u32> next_child(cfg.block_count());
  for (const BlockId block : cfg.reverse_post_order()) {
    Node& node = nodes_[block];
    node.first = node.idom ? std::exchange(next_child[node.idom], next_child[node.idom] + node.size) : 0;
    next_child[block] = node.first + 1;
    preorder_[node.first] = block;
  }
}

PostDominators::PostDominators(const Cfg& cfg) : end_{cfg.block_count()}, tree_(reversed_from(cfg, end_)) {}

}  // namespace lanewise::codegen::analysis
