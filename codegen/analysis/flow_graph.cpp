#include "codegen/analysis/flow_graph.h"

#include <algorithm>

namespace lanewise::codegen::analysis {
namespace {

u32 number_of(ir::BlockId block) { return block.index + 1; }

// Lines are those in the file of the block's last instruction that has one. A phi has the line of a value elsewhere.
void set_lines(const ir::Function& function, ir::BlockId block, isa::GraphBlock& node) {
  const std::vector<ir::ValueId>& instrs = function[block].instrs;
  for (size_t i = instrs.size(); i-- > function.phis(block).size();) {
    const ir::SourceLocation at = function[instrs[i]].location;
    if (at.line == 0 || (node.first_line != 0 && at.file != node.file)) continue;
    node.file = at.file;
    node.first_line = node.first_line == 0 ? at.line : std::min(node.first_line, at.line);
    node.last_line = std::max(node.last_line, at.line);
  }
}

}  // namespace

std::vector<isa::GraphBlock> flow_graph(const ir::Function& function) {
  std::vector<isa::GraphBlock> graph;
  for (const ir::BlockId block : function.layout) {
    const ir::Instr& terminator = function.terminator(block);
    isa::GraphBlock& node = graph.emplace_back(isa::GraphBlock{
        .number = number_of(block),
        .masks = function.is_structured && terminator.op == ir::Op::Branch && !terminator.has(ir::Uniform)});
    set_lines(function, block, node);
    for (const ir::BlockId next : terminator.blocks) node.successors.push_back(number_of(next));
  }
  return graph;
}

void stamp_blocks(ir::Function& function) {
  for (const ir::BlockId block : function.layout) {
    for (const ir::ValueId id : function[block].instrs) function[id].location.block = number_of(block);
  }
}

}  // namespace lanewise::codegen::analysis
