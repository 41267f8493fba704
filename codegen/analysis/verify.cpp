#include "codegen/analysis/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "codegen/analysis/verify_types.h"
#include "codegen/ir/text.h"
#include "isa/target.h"

namespace lanewise::codegen::analysis {
namespace {

using ir::Op;

// Each step may rely on those before it.
class Verifier {
 public:
  Verifier(const ir::Module& module, const ir::Function& function)
      : module_(module),
        function_(function),
        in_layout_(function.block_count()),
        position_(function.value_count(), kNowhere) {}

  std::optional<Flaw> run() {
    if (function_.layout.empty()) return Flaw{{}, "there is no block"};
    if (const char* what = function_.kernel ? check_interface(*function_.kernel) : nullptr) return Flaw{{}, what};
    for (const BlockId block : function_.layout) {
      if (auto flaw = check_shape(block)) return flaw;
    }
    if (auto flaw = check_each([&](ValueId id) { return check_references(function_[id]); })) return flaw;
    const ControlFlow flow(function_);
    if (auto flaw = check_each([&](ValueId id) { return check_dominance(id, flow); })) return flaw;
    return function_.is_structured ? find_structure_flaw(function_, flow) : std::nullopt;
  }

 private:
  static constexpr u32 kNowhere = ~u32{0};

  template <class Check>
  std::optional<Flaw> check_each(Check check) const {
    for (const BlockId block : function_.layout) {
      for (const ValueId id : function_[block].instrs) {
        if (const char* what = check(id)) return Flaw{id, what};
      }
    }
    return std::nullopt;
  }

  const char* check_interface(const ir::KernelInterface& kernel) const {
    if (!function_.params.empty() || !function_.result.is_void()) return "a kernel has no parameters and no result";
    if (!std::has_single_bit(kernel.kernarg_align)) return "kernarg_align must be a power of two";
    const auto is_size = [](u32 items) { return items >= 1 && items <= isa::kMaxGroupSize; };
    if (!is_size(kernel.max_group_size) ||
        (kernel.required_group_size && !std::ranges::all_of(*kernel.required_group_size, is_size))) {
      return "a work-group has 1 to 1024 work-items";
    }
    return nullptr;
  }

  std::optional<Flaw> check_shape(BlockId block) {
    const std::vector<ValueId>& instrs = function_[block].instrs;
    if (instrs.empty()) return Flaw{{}, fmt::format("block \"{}\" is empty", function_[block].name)};
    in_layout_[block] = true;
    const size_t phi_count = function_.phis(block).size();
    for (u32 i = 0; i < instrs.size(); ++i) {
      const ValueId id = instrs[i];
      const ir::Instr& instr = function_[id];
      if (std::exchange(position_[id], i) != kNowhere) return Flaw{id, "the instruction appears twice"};
      if (instr.parent != block) return Flaw{id, "the instruction is not in its parent block"};
      if (instr.is_terminator() != (i + 1 == instrs.size())) return Flaw{id, "a block needs one terminator, last"};
      if (instr.op == Op::Phi && i >= phi_count) return Flaw{id, "phis must come first in their block"};
      if (instr.op == Op::Param && block != function_.entry()) return Flaw{id, "parameters belong in the entry"};
    }
    return std::nullopt;
  }

  const char* check_references(const ir::Instr& instr) const {
    for (const ValueId operand : instr.operands) {
      if (!position_.has(operand)) return "an operand is missing";
      if (position_[operand] == kNowhere && function_[operand].op > Op::Undef) return "an operand is in no block";
    }
    for (const BlockId block : instr.blocks) {
      if (!in_layout_.has(block) || !in_layout_[block]) return "it names a block that is not in the function";
      if (instr.is_terminator() && block == function_.entry()) return "the entry cannot have a predecessor";
    }
    if (instr.location.line != 0 && instr.location.file >= module_.files.size()) return "its source file is unknown";
    return is_well_typed(module_, function_, instr) ? nullptr : "the operands or the type do not suit the operation";
  }

  // Repeated edges may have repeated entries, if they agree.
  static bool matches_predecessors(const ir::Instr& phi, std::span<const BlockId> preds) {
    llvm::SmallVector<std::pair<BlockId, ValueId>> entries;
    for (size_t i = 0; i < phi.blocks.size(); ++i) entries.emplace_back(phi.blocks[i], phi.operands[i]);
    std::ranges::sort(entries);
    entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
    llvm::SmallVector<BlockId> sorted(preds.begin(), preds.end());
    std::ranges::sort(sorted);
    return !preds.empty() && std::ranges::equal(entries, sorted, {}, &std::pair<BlockId, ValueId>::first);
  }

  const char* check_dominance(ValueId id, const ControlFlow& flow) const {
    const ir::Instr& instr = function_[id];
    const bool is_phi = instr.op == Op::Phi;
    if (is_phi && flow.cfg.is_reachable(instr.parent) && !matches_predecessors(instr, flow.cfg.preds(instr.parent))) {
      return "a phi needs one value for each predecessor";
    }
    if (is_phi && instr.parent == function_.entry()) return "the entry cannot have a phi";
    for (size_t i = 0; i < instr.operands.size(); ++i) {
      const ValueId operand = instr.operands[i];
      const BlockId from = function_[operand].parent;
      const BlockId at = is_phi ? instr.blocks[i] : instr.parent;
      if (!from || !flow.cfg.is_reachable(at)) continue;
      const bool comes_first = is_phi || from != at || position_[operand] < position_[id];
      if (!comes_first || !flow.dominators.dominates(from, at)) return "an operand does not dominate its use";
    }
    return nullptr;
  }

  const ir::Module& module_;
  const ir::Function& function_;
  IdVector<BlockId, bool> in_layout_;
  IdVector<ValueId, u32> position_;  // In its block.
};

std::string describe(const ir::Module& module, const ir::Function& function, const Flaw& flaw) {
  std::string text = fmt::format("in @{}: {}", function.name, flaw.what);
  if (!flaw.where) return text;
  const ir::SourceLocation location = function[flaw.where].location;
  const bool has_place = location.line != 0 && location.file < module.files.size();
  return fmt::format("{}{}: {}", has_place ? fmt::format("{}:{}: ", module.files[location.file], location.line) : "",
                     text, ir::print(module, function, flaw.where));
}

}  // namespace

std::optional<std::string> verify(const ir::Module& module) {
  for (const ir::Variable& variable : module.variables) {
    if (!std::has_single_bit(variable.align)) return fmt::format("in @{}: align must be a power of two", variable.name);
    for (const ir::Variable::Pointer& pointer : variable.pointers) {
      if (pointer.offset + sizeof(u64) <= variable.initial.size()) continue;
      return fmt::format("in @{}: the pointer at {} lies past the end", variable.name, pointer.offset);
    }
  }
  for (const ir::Function& function : module.functions) {
    if (const auto flaw = Verifier(module, function).run()) return describe(module, function, *flaw);
  }
  return std::nullopt;
}

}  // namespace lanewise::codegen::analysis
