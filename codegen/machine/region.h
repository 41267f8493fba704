// A stretch of a block within which the scheduler may reorder, with what must come before what.
#pragma once

#include <span>
#include <vector>

#include "codegen/machine/function.h"

namespace lanewise::codegen::mir {

// One instruction, or several from a write of SCC to its last read, which move as one.
struct Node {
  std::span<const Instr> instrs;
  llvm::SmallVector<u32, 4> preds;  // Each earlier than this node.
  u32 operand_preds = 0;            // How many of those, at the front, give it an operand.
};

struct Region {
  u32 begin = 0;  // In the block's instructions.
  u32 end = 0;
  std::vector<Node> nodes;

  std::span<const Instr> instrs() const { return {nodes.front().instrs.data(), end - begin}; }
};

// Node numbers, first to run first.
using Order = std::vector<u32>;

class RegionFinder {
 public:
  // A register in `replaced` stays after the earlier uses of the one that it replaces.
  explicit RegionFinder(const IdVector<Reg, Reg>& replaced)
      : replaced_(replaced), defining_node_(replaced.size()), users_(replaced.size()) {}

  // In order. Boundaries lie between them.
  std::vector<Region> regions_of(const Block& block);

 private:
  void link(Region& region);

  const IdVector<Reg, Reg>& replaced_;
  // Nodes are counted from 1 over all regions.
  IdVector<Reg, u32> defining_node_;
  IdVector<Reg, llvm::SmallVector<u32, 2>> users_;
  u32 nodes_before_ = 0;
};

// Returns how many nodes come before one that they used to follow. The region no longer describes the block.
u32 reorder(Block& block, const Region& region, const Order& order);

}  // namespace lanewise::codegen::mir
