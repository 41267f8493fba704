#include "sim/profile/flow_graphs.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace lanewise::profile {
namespace {

using stats::FlowBlock;
using stats::FlowGraph;
using stats::InstructionProfile;
using stats::Profile;
using Indices = std::vector<u32>;

// All of a block's instructions should agree, but a few may have been moved in from elsewhere; so take the median.
std::optional<u32> typical(Indices indices, const Profile& profile) {
  const auto cost = [&](u32 index) -> const stats::Cost& { return profile.instructions[index].cost; };
  const auto is_scalar = [&](u32 index) { return cost(index).vector_executions == 0; };
  if (indices.empty()) return std::nullopt;
  if (!std::ranges::all_of(indices, is_scalar)) std::erase_if(indices, is_scalar);
  const auto counts = [&](u32 index) { return std::pair(cost(index).executions, cost(index).active_lanes); };
  std::ranges::sort(indices, {}, [&](u32 index) { return std::pair(counts(index), index); });
  return *std::ranges::lower_bound(indices, counts(indices[indices.size() / 2]), {}, counts);
}

// The indices of the kernel's own instructions; the profile also has its callees'.
Indices own_instructions(const isa::Kernel& kernel, const Profile& profile) {
  Indices indices;
  for (u32 index = 0; index < profile.instructions.size(); ++index) {
    if (profile.instructions[index].offset - kernel.entry < kernel.code_bytes) indices.push_back(index);
  }
  return indices;
}

// By block number.
std::map<u32, Indices> members_of(const isa::KernelGraphs& graphs, const Indices& own, const Profile& profile) {
  std::map<u32, Indices> members;
  for (const u32 index : own) {
    const auto next =
        std::ranges::upper_bound(graphs.runs, profile.instructions[index].offset, {}, &isa::BlockRun::offset);
    if (next != graphs.runs.begin()) members[std::prev(next)->block].push_back(index);
  }
  return members;
}

std::vector<FlowGraph> recorded_graphs(const isa::CodeObject& code, const isa::KernelGraphs& graphs, const Indices& own,
                                       const Profile& profile) {
  std::map<u32, Indices> members = members_of(graphs, own, profile);
  std::set<u32> original;
  for (const isa::GraphBlock& block : graphs.before) original.insert(block.number);

  const auto convert = [&](const char* stage, const std::vector<isa::GraphBlock>& blocks) {
    std::map<u32, u32> position;
    for (u32 index = 0; index < blocks.size(); ++index) position[blocks[index].number] = index;
    FlowGraph graph{stage};
    for (const isa::GraphBlock& block : blocks) {
      FlowBlock& node = graph.blocks.emplace_back(
          FlowBlock{.path = block.first_line != 0 && block.file < code.files.size() ? code.files[block.file] : "",
                    .first_line = block.first_line,
                    .last_line = block.last_line,
                    .is_flow = !original.contains(block.number),
                    .masks = block.masks,
                    .instruction = typical(members[block.number], profile)});
      for (const u32 next : block.successors) node.successors.push_back(position.at(next));
    }
    return graph;
  };
  return {convert("before", graphs.before), convert("after", graphs.after)};
}

bool ends_path(const InstructionProfile& instruction) {
  return instruction.text.starts_with("s_endpgm") || instruction.text.starts_with("s_branch") ||
         instruction.text.starts_with("s_setpc");
}

void set_lines(const isa::CodeObject& code, const Indices& members, const Profile& profile, FlowBlock& block) {
  std::optional<u32> file;
  for (const u32 index : members) {
    const InstructionProfile& instruction = profile.instructions[index];
    const stats::Place place = instruction.place;
    if (!place.known() || place.file != file.value_or(place.file)) continue;
    if (!file) {
      const std::string location = code.source_location(instruction.offset);
      block.path = location.substr(0, location.rfind(':'));
    }
    block.first_line = file ? std::min(block.first_line, place.line) : place.line;
    block.last_line = std::max(block.last_line, place.line);
    file = place.file;
  }
}

FlowGraph machine_graph(const isa::CodeObject& code, const Indices& own, const Profile& profile) {
  std::set<u32> starts = {own.front(), own.back() + 1};
  for (const u32 index : own) {
    const InstructionProfile& instruction = profile.instructions[index];
    const std::optional<u32> target = instruction.jump_target;
    if (target && *target >= own.front() && *target <= own.back()) starts.insert(*target);
    if (target || ends_path(instruction)) starts.insert(index + 1);
  }
  const Indices bounds(starts.begin(), starts.end());
  FlowGraph graph{"machine"};
  for (size_t number = 0; number + 1 < bounds.size(); ++number) {
    Indices members(bounds[number + 1] - bounds[number]);
    std::iota(members.begin(), members.end(), bounds[number]);
    FlowBlock& block = graph.blocks.emplace_back(FlowBlock{.instruction = typical(members, profile)});
    set_lines(code, members, profile, block);

    const InstructionProfile& last = profile.instructions[members.back()];
    const auto link = [&](u32 target) {
      if (target < own.front() || target > own.back()) return;
      block.successors.push_back(std::ranges::lower_bound(bounds, target) - bounds.begin());
    };
    block.masks = last.text.starts_with("s_cbranch_exec");
    if (!ends_path(last)) link(members.back() + 1);
    if (last.jump_target) link(*last.jump_target);
  }
  return graph;
}

}  // namespace

std::vector<FlowGraph> flow_graphs(const isa::CodeObject& code, const isa::Kernel& kernel, const Profile& profile) {
  const Indices own = own_instructions(kernel, profile);
  if (own.empty()) return {};
  const auto recorded = std::ranges::find(code.graphs, kernel.name, &isa::KernelGraphs::kernel);
  // Instructions are tied to blocks through their source locations, which IR without debug information lacks.
  const bool has_lines = std::ranges::any_of(own, [&](u32 index) { return profile.instructions[index].place.known(); });
  if (recorded != code.graphs.end() && has_lines) return recorded_graphs(code, *recorded, own, profile);
  return {machine_graph(code, own, profile)};
}

}  // namespace lanewise::profile
