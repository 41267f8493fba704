// Finds the loops of machine code from its jumps, whatever order the blocks are laid out in.
#include <map>

#include "sim/profile/parts.h"
#include "sim/stats/machine_liveness.h"

namespace lanewise::profile {
namespace {

struct Block {
  u32 last = 0;  // Instruction.
  std::vector<u32> successors;
  std::vector<u32> predecessors;
};

std::vector<Block> find_blocks(const KernelRun& run, const Listing& listing, Instructions instructions) {
  const auto row = [&](u32 index) -> const isa::OpInfo& { return *run.program.instruction(listing.pcs[index]).op; };
  std::vector<bool> ends(listing.size());
  ends.back() = true;
  for (u32 index = 0; index < listing.size(); ++index) {
    const std::optional<u32> target = instructions[index].jump_target;
    if (target || !stats::falls_through(row(index))) ends[index] = true;
    if (target > 0U) ends[*target - 1] = true;
  }

  std::vector<Block> blocks;
  std::vector<u32> block_of;
  for (u32 index = 0; index < listing.size(); ++index) {
    block_of.push_back(blocks.size());
    if (ends[index]) blocks.push_back({.last = index});
  }
  for (u32 id = 0; id < blocks.size(); ++id) {
    Block& block = blocks[id];
    if (stats::falls_through(row(block.last)) && id + 1 < blocks.size()) block.successors.push_back(id + 1);
    if (const auto target = instructions[block.last].jump_target) block.successors.push_back(block_of[*target]);
    for (const u32 successor : block.successors) blocks[successor].predecessors.push_back(id);
  }
  return blocks;
}

// By header. An edge closes a loop if it goes to a block that a depth-first search is still in.
std::map<u32, std::vector<u32>> find_latches(const std::vector<Block>& blocks) {
  enum class State : u8 { New, Open, Done };
  std::vector<State> states(blocks.size(), State::New);
  std::vector<u32> edges_tried(blocks.size());
  std::map<u32, std::vector<u32>> latches;
  for (u32 root = 0; root < blocks.size(); ++root) {
    if (states[root] != State::New) continue;
    for (std::vector<u32> path = {root}; !path.empty();) {
      const u32 id = path.back();
      states[id] = State::Open;
      if (edges_tried[id] == blocks[id].successors.size()) {
        states[id] = State::Done;
        path.pop_back();
        continue;
      }
      const u32 next = blocks[id].successors[edges_tried[id]++];
      if (states[next] == State::Open) latches[next].push_back(id);
      if (states[next] == State::New) path.push_back(next);
    }
  }
  return latches;
}

}  // namespace

std::vector<bool> find_loop_exits(const KernelRun& run, const Listing& listing, Instructions instructions) {
  const std::vector<Block> blocks = find_blocks(run, listing, instructions);
  std::vector<bool> exits(listing.size());
  for (auto& [header, pending] : find_latches(blocks)) {
    std::vector<u32> body = {header};
    std::vector<bool> inside(blocks.size());
    inside[header] = true;
    while (!pending.empty()) {
      const u32 id = pending.back();
      pending.pop_back();
      if (inside[id]) continue;
      inside[id] = true;
      body.push_back(id);
      pending.insert(pending.end(), blocks[id].predecessors.begin(), blocks[id].predecessors.end());
    }
    for (const u32 id : body) {
      for (const u32 successor : blocks[id].successors)
        exits[blocks[id].last] = exits[blocks[id].last] || !inside[successor];
    }
  }
  return exits;
}

}  // namespace lanewise::profile
