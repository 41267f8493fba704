#include "sim/report/graph_svg.h"

#include <llvm/Support/Program.h>

#include <algorithm>

#include "isa/error.h"
#include "isa/process.h"
#include "sim/report/format.h"

namespace lanewise::report {
namespace {

using stats::FlowBlock;

constexpr size_t kMostBlocks = 250;  // Layout time grows faster than the square of this.

stats::Cost cost_of(const FlowBlock& block, const stats::Profile& profile) {
  return block.instruction ? profile.instructions.at(*block.instruction).cost : stats::Cost();
}

// Where the kMostBlocks adjacent blocks with the most executions start.
size_t busiest_stretch(const std::vector<FlowBlock>& blocks, const stats::Profile& profile) {
  std::vector<u64> sums = {0};
  for (const FlowBlock& block : blocks) sums.push_back(sums.back() + cost_of(block, profile).executions);
  size_t best = 0;
  for (size_t first = 1; first + kMostBlocks <= blocks.size(); ++first) {
    if (sums[first + kMostBlocks] - sums[first] > sums[best + kMostBlocks] - sums[best]) best = first;
  }
  return best;
}

// Only numbers and our own words, so nothing that a user wrote reaches Graphviz or its output.
std::string label_of(const FlowBlock& block, size_t index, const stats::Cost& cost, u32 wave_size) {
  std::string label = block.is_flow           ? "flow"
                      : block.first_line == 0 ? fmt::format("block {}", index)
                      : block.first_line == block.last_line
                          ? fmt::format("line {}", block.first_line)
                          : fmt::format("lines {}-{}", block.first_line, block.last_line);
  if (cost.vector_executions != 0) label += "\\n" + percent(cost.mean_active_lanes() / wave_size) + " lanes";
  return label;
}

std::string dot_source(const std::vector<FlowBlock>& blocks, const stats::Profile& profile, u32 wave_size) {
  std::string text =
      "digraph {\nbgcolor=transparent; nodesep=0.25; ranksep=0.25; nslimit=4; mclimit=0.5\n"
      "node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=10, height=0.25, margin=\"0.12,0.04\"]\n"
      "edge [arrowsize=0.6]\n";
  const size_t first = busiest_stretch(blocks, profile), end = std::min(blocks.size(), first + kMostBlocks);
  for (size_t index = first; index < end; ++index) {
    const FlowBlock& block = blocks[index];
    text += fmt::format("{0} [class=\"block-{0}\", label=\"{1}\"]\n", index,
                        label_of(block, index, cost_of(block, profile), wave_size));
    for (const u32 next : block.successors) {
      if (next < first || next >= end) continue;
      text += fmt::format("{} -> {} [class=\"{}\"]\n", index, next, block.masks ? "masked" : "plain");
    }
  }
  return text + "}\n";
}

}  // namespace

void check_graphviz() {
  if (!llvm::sys::findProgramByName("dot")) bad_input("--html needs Graphviz's dot; scripts/setup installs it");
}

std::string graph_svg(const stats::FlowGraph& graph, const stats::Profile& profile, u32 wave_size) {
  const ProcessResult dot =
      run_process({.arguments = {"dot", "-Tsvg"}, .input = dot_source(graph.blocks, profile, wave_size)});
  const size_t start = dot.output.find("<svg");
  if (start == std::string::npos) fault("Graphviz's dot ended with status {}: {}", dot.status, dot.errors);
  return dot.output.substr(start);
}

}  // namespace lanewise::report
