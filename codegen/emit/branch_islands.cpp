// A branch reaches 128 KiB. A longer function is cut into stretches, and a branch that would cross more than one
// boundary hops from boundary to boundary along jumps placed there. That needs no register and leaves SCC alone.
#include <map>

#include "codegen/emit/prepare.h"
#include "isa/error.h"

namespace lanewise::codegen::emit {
namespace {

using late::Block;
using late::Function;
using late::Instr;

constexpr u64 kBranchReachBytes = 1 << 17;
// The longest hop spans a stretch and the islands at both its ends.
constexpr u64 kStretchBytes = 24 << 10;
constexpr u64 kMaxIslandJumps = (kBranchReachBytes - kStretchBytes) / 2 / 4 - 16;

// Blocks have working numbers here: the function's own, and fresh ones for the pieces and jumps that are added.
class IslandBuilder {
 public:
  explicit IslandBuilder(const Function& function)
      : function_(function), stretch_of_(function.blocks.size()), numbers_(function.blocks.size()) {}

  Function build() {
    cut();
    for (u32 stretch = 0; stretch < stretches_.size(); ++stretch) {
      for (auto& [number, block] : stretches_[stretch].blocks) {
        for (size_t i = late::first_branch(block); i < block.instrs.size(); ++i) route(stretch, block.instrs[i]);
      }
    }
    return assemble();
  }

 private:
  struct Numbered {
    u32 number = 0;
    Block block;
  };

  struct Hop {
    u32 number = 0;
    u32 next = 0;
  };

  struct Stretch {
    std::vector<Numbered> blocks;
    std::map<u32, Hop> island;  // After the stretch, by final target.
  };

  void cut() {
    stretches_.emplace_back();
    u64 bytes = 0;
    for (u32 index = 0; index < function_.blocks.size(); ++index) {
      const Block& block = function_.blocks[index];
      stretch_of_[index] = stretches_.size() - 1;
      stretches_.back().blocks.push_back({index, {.loop_depth = block.loop_depth}});
      for (const Instr& instr : block.instrs) {
        if (bytes >= kStretchBytes) {
          bytes = 0;
          stretches_.emplace_back().blocks.push_back({numbers_++, {.loop_depth = block.loop_depth}});
        }
        stretches_.back().blocks.back().block.instrs.push_back(instr);
        bytes += code_bytes(instr);
      }
    }
  }

  void route(u32 from, Instr& branch) {
    const u32 target = branch.target;
    const u32 to = stretch_of_[target];
    if (std::max(from, to) - std::min(from, to) <= 1) return;
    const bool forwards = from < to;
    u32* link = &branch.target;
    for (u32 at = from; at != to; at += forwards ? 1 : -1) {
      const auto [hop, is_new] = stretches_[forwards ? at : at - 1].island.try_emplace(target, Hop{numbers_, target});
      *link = hop->second.number;
      if (!is_new) return;
      ++numbers_;
      link = &hop->second.next;
    }
  }

  Function assemble() {
    Function result = {.name = function_.name, .variables = function_.variables};
    std::vector<u32> places(numbers_);
    const auto place = [&](u32 number, Block block) {
      places[number] = result.blocks.size();
      result.blocks.push_back(std::move(block));
    };
    for (u32 index = 0; index < stretches_.size(); ++index) {
      Stretch& stretch = stretches_[index];
      for (auto& [number, block] : stretch.blocks) place(number, std::move(block));
      if (stretch.island.empty()) continue;
      if (stretch.island.size() > kMaxIslandJumps) {
        bad_input("{}: branches to more than {} distant blocks pass one place; split the function", function_.name,
                  kMaxIslandJumps);
      }
      const Numbered& after = stretches_[index + 1].blocks.front();
      const Instr& neighbour = after.block.instrs.front();
      if (late::falls_through(result.blocks.back())) result.blocks.push_back({{jump_beside(neighbour, after.number)}});
      for (const auto& [target, hop] : stretch.island) place(hop.number, {{jump_beside(neighbour, hop.next)}});
    }
    for (Block& block : result.blocks) {
      for (size_t i = late::first_branch(block); i < block.instrs.size(); ++i) {
        block.instrs[i].target = places[block.instrs[i].target];
      }
    }
    return result;
  }

  const Function& function_;
  std::vector<u32> stretch_of_;
  u32 numbers_;
  std::vector<Stretch> stretches_;
};

}  // namespace

std::optional<Function> with_branch_islands(const Function& function) {
  u64 bytes = 0;
  for (const Block& block : function.blocks) {
    for (const Instr& instr : block.instrs) bytes += code_bytes(instr);
  }
  if (bytes < kBranchReachBytes) return {};
  return IslandBuilder(function).build();
}

}  // namespace lanewise::codegen::emit
