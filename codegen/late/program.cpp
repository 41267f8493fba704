#include "codegen/late/program.h"

#include <fmt/core.h>

#include "isa/print.h"

namespace lanewise::codegen::late {
namespace {

template <size_t kCount>
std::string runs(const std::bitset<kCount>& registers, isa::Operand (*operand)(u32)) {
  std::string text;
  for (u32 first = 0, end = 0; first < kCount; first = end + 1) {
    for (end = first; end < kCount && registers[end];) ++end;
    if (end > first) text += " " + isa::register_name(operand(first), end - first);
  }
  return text;
}

}  // namespace

bool falls_through(const Block& block) {
  if (block.instrs.empty()) return true;
  const Instr& last = block.instrs.back();
  return !last.is_jump() && last.action() != isa::Action::SetPc && last.action() != isa::Action::EndProgram;
}

size_t first_branch(const Block& block) {
  size_t index = block.instrs.size();
  while (index > 0 && block.instrs[index - 1].is_branch()) --index;
  return index;
}

llvm::SmallVector<u32, 2> successors(const Function& function, u32 block) {
  const Block& from = function.blocks[block];
  llvm::SmallVector<u32, 2> result;
  for (size_t i = first_branch(from); i < from.instrs.size(); ++i) result.push_back(from.instrs[i].target);
  if (falls_through(from) && block + 1 < function.blocks.size()) result.push_back(block + 1);
  return result;
}

std::vector<llvm::SmallVector<u32, 2>> predecessors(const Function& function) {
  std::vector<llvm::SmallVector<u32, 2>> result(function.blocks.size());
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    for (const u32 successor : successors(function, block)) result[successor].push_back(block);
  }
  return result;
}

Instr added_beside(const Instr& neighbour, const isa::Instruction& machine, isa::Origin origin) {
  return {.machine = machine,
          .location = neighbour.location,
          .origin = origin,
          .live_vgprs = neighbour.live_vgprs,
          .live_sgprs = neighbour.live_sgprs,
          .position = neighbour.position};
}

Instr jump_beside(const Instr& neighbour, u32 target) {
  using isa::operator""_op;
  Instr jump = added_beside(neighbour, {.op = "s_branch"_op}, isa::Origin::Flow);
  jump.target = target;
  return jump;
}

std::string print(const Instr& instr) {
  const std::string label = instr.is_branch() ? fmt::format("bb{}", instr.target) : "";
  std::string text = isa::print(instr.machine, {.label = label});
  if (instr.address) {
    text +=
        fmt::format(" ; address of {} {} + {}", instr.address.kind == Address::Kind::Function ? "function" : "variable",
                    instr.address.index, instr.address.addend);
  }
  if (instr.mode.mask != 0) text += fmt::format(" ; mode & {:#x} = {:#x}", instr.mode.mask, instr.mode.value);
  return text;
}

std::string print(const Function& function) {
  std::string text = function.name + ":\n";
  for (u32 index = 0; index < function.blocks.size(); ++index) {
    const Block& block = function.blocks[index];
    text += fmt::format("bb{}:", index);
    if (block.loop_depth > 0) text += fmt::format(" ; loop depth {}", block.loop_depth);
    const std::string live =
        runs(block.live_in_sgprs, isa::Operand::sgpr) + runs(block.live_in_vgprs, isa::Operand::vgpr);
    text += live.empty() ? "\n" : " ; live in" + live + "\n";
    for (const Instr& instr : block.instrs) text += "  " + print(instr) + "\n";
  }
  return text;
}

std::string describe_place(const Function& function, u32 block, size_t index) {
  return fmt::format("{}, bb{}, instruction {} ({})", function.name, block, index,
                     print(function.blocks[block].instrs[index]));
}

}  // namespace lanewise::codegen::late
