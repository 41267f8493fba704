// Removes the branches that the layout makes needless, and those that cost more than the code that they skip.
// Runs before MODE writes, waits and s_nops are placed, and renumbers the blocks.
#include <algorithm>
#include <optional>

#include "codegen/late/passes.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::Condition;
using isa::operator""_op;

// A taken branch costs about as much as six instructions, and one that is not taken as one. A little over six breaks
// even if whole waves skip the arm one time in four.
constexpr u32 kMaxUnskippedCost = 9;

isa::Opcode inverse(isa::Opcode branch) {
  switch (branch->condition) {
    case Condition::SccZero: return "s_cbranch_scc1"_op;
    case Condition::SccSet: return "s_cbranch_scc0"_op;
    case Condition::VccZero: return "s_cbranch_vccnz"_op;
    case Condition::VccNonZero: return "s_cbranch_vccz"_op;
    case Condition::ExecZero: return "s_cbranch_execnz"_op;
    case Condition::ExecNonZero: return "s_cbranch_execz"_op;
    default: return nullptr;
  }
}

Instr* last_branch(Block& block) {
  return !block.instrs.empty() && block.instrs.back().is_branch() ? &block.instrs.back() : nullptr;
}

// Takes the jumps and fall-throughs out of the blocks, simplifies the bare graph, and puts back what the layout needs.
class Relayout {
 public:
  explicit Relayout(Function& function) : blocks_(function.blocks), next_(blocks_.size()), jumps_(blocks_.size()) {}

  void run() {
    take_jumps();
    thread_edges();
    const std::vector<u32> kept = reachable_blocks();
    for (size_t i = 0; i < kept.size(); ++i) restore_jump(kept[i], i + 1 < kept.size() ? kept[i + 1] : kNoBlock);
    compact(kept);
  }

 private:
  void take_jumps() {
    Instr latest;
    for (u32 index = 0; index < blocks_.size(); ++index) {
      Block& block = blocks_[index];
      if (!block.instrs.empty()) latest = block.instrs.back();
      next_[index] = falls_through(block) && index + 1 < blocks_.size() ? index + 1 : kNoBlock;
      jumps_[index] = jump_beside(latest, kNoBlock);
      if (block.instrs.empty() || !latest.is_jump()) continue;
      next_[index] = latest.target;
      jumps_[index] = latest;
      block.instrs.pop_back();
    }
  }

  // The first block with any work on the way from `block`, or one on a cycle of empty blocks.
  u32 destination(u32 block) {
    llvm::SmallVector<u32> path;
    for (; destinations_[block] == kNoBlock; block = next_[block]) {
      destinations_[block] = block;
      if (!blocks_[block].instrs.empty() || next_[block] == kNoBlock) break;
      path.push_back(block);
    }
    for (const u32 passed : path) destinations_[passed] = destinations_[block];
    return destinations_[block];
  }

  // Backwards, so that a block which loses its only branch is seen as empty by those before it.
  void thread_edges() {
    destinations_.assign(blocks_.size(), kNoBlock);
    for (u32 index = blocks_.size(); index-- > 0;) {
      Block& block = blocks_[index];
      if (next_[index] != kNoBlock) next_[index] = destination(next_[index]);
      for (size_t i = first_branch(block); i < block.instrs.size(); ++i) {
        block.instrs[i].target = destination(block.instrs[i].target);
      }
      while (last_branch(block) != nullptr && last_branch(block)->target == next_[index]) block.instrs.pop_back();
    }
  }

  std::vector<u32> reachable_blocks() const {
    std::vector<bool> seen(blocks_.size());
    std::vector<u32> found;
    const auto reach = [&](u32 block) {
      if (block == kNoBlock || seen[block]) return;
      seen[block] = true;
      found.push_back(block);
    };
    reach(0);
    for (size_t done = 0; done < found.size();) {
      const u32 index = found[done++];
      const Block& block = blocks_[index];
      reach(next_[index]);
      for (size_t i = first_branch(block); i < block.instrs.size(); ++i) reach(block.instrs[i].target);
    }
    std::ranges::sort(found);
    return found;
  }

  void restore_jump(u32 index, u32 following) {
    Block& block = blocks_[index];
    u32 next = next_[index];
    if (next == kNoBlock || next == following) return;
    Instr* branch = last_branch(block);
    // Of two branches, a loop's own should come first.
    const bool is_latch = branch != nullptr && next <= index && branch->target > index;
    if (branch != nullptr && (branch->target == following || is_latch) && inverse(branch->machine.op) != nullptr) {
      branch->machine.op = inverse(branch->machine.op);
      std::swap(branch->target, next);
      if (next == following) return;
    }
    Instr jump = jumps_[index];
    const std::vector<Instr>& landing = blocks_[next].instrs;
    if (branch == nullptr && !landing.empty() && landing.front().action() == Action::EndProgram) {
      jump.machine = landing.front().machine;
      next = kNoBlock;
    }
    jump.target = next;
    block.instrs.push_back(jump);
  }

  // Also joins each block that can only be fallen into to the one before.
  void compact(const std::vector<u32>& kept) {
    std::vector<bool> is_target(blocks_.size());
    const auto for_each_branch = [](Block& block, auto visit) {
      std::for_each(block.instrs.begin() + first_branch(block), block.instrs.end(), visit);
    };
    for (const u32 index : kept)
      for_each_branch(blocks_[index], [&](Instr& branch) { is_target[branch.target] = true; });
    std::vector<Block> result;
    std::vector<u32> renumbered(blocks_.size());
    for (const u32 index : kept) {
      const std::vector<Instr>& instrs = blocks_[index].instrs;
      const bool only_fallen_into = !result.empty() && !is_target[index];
      if (only_fallen_into && !falls_through(result.back())) continue;
      if (only_fallen_into && last_branch(result.back()) == nullptr) {
        result.back().instrs.insert(result.back().instrs.end(), instrs.begin(), instrs.end());
        continue;
      }
      renumbered[index] = result.size();
      result.push_back(std::move(blocks_[index]));
    }
    for (Block& block : result)
      for_each_branch(block, [&](Instr& branch) { branch.target = renumbered[branch.target]; });
    blocks_ = std::move(result);
  }

  std::vector<Block>& blocks_;
  std::vector<u32> next_;  // Where the wave goes if it takes no conditional branch.
  std::vector<Instr> jumps_;
  std::vector<u32> destinations_;
};

// In instructions; none if it must not run with EXEC = 0. A load would bring a wait, which takes far longer.
std::optional<u32> cost_without_lanes(const Instr& instr, u32 mode) {
  const isa::OpInfo& op = *instr.machine.op;
  if ((mode & instr.mode.mask) != instr.mode.value) return {};
  if (instr.is_verbatim) return {};
  if (op.memory.kind == isa::MemoryOp::Kind::Store && op.format != isa::Format::Smem) return 3;
  if (op.action != Action::Compute) return {};
  if (isa::registers_written(instr.machine).overlaps({isa::Operand::Kind::Sgpr, isa::kExec, 2})) return {};
  return op.issue == isa::IssueClass::Transcendental || op.issue == isa::IssueClass::TranscendentalF64 ? 4 : 1;
}

bool is_cheaper_to_run(const Function& function, u32 begin, u32 end) {
  if (end < begin || end - begin > kMaxUnskippedCost) return false;
  u32 total = 0;
  for (u32 block = begin; block < end; ++block) {
    for (const Instr& instr : function.blocks[block].instrs) {
      total += cost_without_lanes(instr, function.mode).value_or(kMaxUnskippedCost + 1);
      if (total > kMaxUnskippedCost) return false;
    }
  }
  return true;
}

bool drop_short_skips(Function& function) {
  bool dropped = false;
  for (u32 index = function.blocks.size(); index-- > 0;) {
    const Instr* branch = last_branch(function.blocks[index]);
    if (branch == nullptr || branch->is_verbatim || branch->machine.op->condition != Condition::ExecZero) continue;
    if (!is_cheaper_to_run(function, index + 1, branch->target)) continue;
    function.blocks[index].instrs.pop_back();
    dropped = true;
  }
  return dropped;
}

u32 count_branches(const Function& function) {
  u32 count = 0;
  for (const Block& block : function.blocks) count += block.instrs.size() - first_branch(block);
  return count;
}

}  // namespace

u32 simplify_branches(Function& function) {
  if (function.blocks.empty()) return 0;
  const u32 before = count_branches(function);
  Relayout(function).run();
  if (drop_short_skips(function)) Relayout(function).run();
  return before - std::min(before, count_branches(function));
}

}  // namespace lanewise::codegen::late
