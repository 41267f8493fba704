// Tells the loads and stores by which waves synchronise from plain ones. Our frontend marks what it knows in the line
// table. Volatile flags, assembly and code compiled elsewhere have no marks, so two idioms are recognised by shape.
#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "isa/line_marks.h"
#include "sim/exec/checks/facts.h"
#include "sim/exec/op.h"

namespace lanewise::exec {
namespace {

using isa::Action;
using isa::Format;
using isa::operator""_op;

constexpr Pc kLongestIdiom = 48;

bool may_reach_lds(isa::Opcode row) {
  return row != nullptr && row->action == Action::Memory && (row->format == Format::Ds || row->format == Format::Flat);
}

bool may_load_lds(isa::Opcode row) { return may_reach_lds(row) && row->memory.kind == isa::MemoryOp::Kind::Load; }

bool ends_idiom(isa::Opcode row) {
  return row == nullptr || row->action == Action::Barrier || row->action == Action::EndProgram;
}

class RoleFinder {
 public:
  RoleFinder(const Program& program, std::span<Facts> facts) : program_(program), facts_(facts) {}

  void run() {
    for (const Op& op : program_.code().ops) {
      if (op.row == nullptr || op.row->action != Action::Branch) continue;
      const auto target = static_cast<Pc>(op.imm);
      if (target <= op.pc && op.pc - target < kLongestIdiom) find_polls(target, op.pc);
    }
    for (Pc pc = 0; pc < program_.size(); ++pc) {
      if (may_reach_lds(row(pc)) && facts_[pc].role == LdsRole::Plain) facts_[pc].role = role_of(pc);
    }
  }

 private:
  isa::Opcode row(Pc pc) const { return program_.instruction(pc).op; }

  // A compiler may copy a loop's first test in front of it, and the copy keeps its place in the source.
  LdsRole role_of(Pc pc) const {
    const isa::LineRow* line = line_of(program_, pc);
    if (line != nullptr && line->column == isa::kAtomicColumn) return LdsRole::Synchronising;
    if (!may_load_lds(row(pc))) return LdsRole::Plain;
    if (line != nullptr && polled_at_.contains({line->file, line->line, line->column})) return LdsRole::Synchronising;
    const bool is_hoisted = line != nullptr && line->column == isa::kHoistedColumn;
    return is_hoisted || leads_to_compare_swap(pc) ? LdsRole::Tentative : LdsRole::Plain;
  }

  // The address is plainly the same, or may be and the compare-swap is tried again.
  bool leads_to_compare_swap(Pc load) const {
    const isa::Instruction& first = program_.instruction(load);
    const isa::RegisterRange address = *facts_[load].reads.begin();
    bool keeps_address = !facts_[load].writes.overlaps(address);
    std::optional<Pc> swap;
    for (Pc pc = load + 1; pc - load < kLongestIdiom && !ends_idiom(row(pc)); ++pc) {
      if (facts_[pc].compares && may_reach_lds(row(pc))) {
        const isa::Instruction& instruction = program_.instruction(pc);
        if (instruction.imm != first.imm) return false;
        if (keeps_address && instruction.src[0] == first.src[0]) return true;
        swap = pc;
      }
      if (swap && row(pc)->action == Action::Branch && static_cast<Pc>(program_.code().ops[pc].imm) <= *swap)
        return true;
      keeps_address &= !facts_[pc].writes.overlaps(address);
    }
    return false;
  }

  void find_polls(Pc first, Pc last) {
    for (Pc pc = first; pc < last; ++pc) {
      if (ends_idiom(row(pc)) || (row(pc)->action == Action::Memory && !may_load_lds(row(pc)))) return;
    }
    for (Pc pc = first; pc < last; ++pc) {
      if (!may_load_lds(row(pc)) || !is_poll(pc, first, last)) continue;
      facts_[pc].role = LdsRole::Synchronising;
      const isa::LineRow* line = line_of(program_, pc);
      if (line != nullptr && line->column != 0) polled_at_.insert({line->file, line->line, line->column});
    }
  }

  // The loop loads from one address again and again, and only tests what it gets.
  bool is_poll(Pc load, Pc first, Pc last) const {
    const isa::RegisterRange address = *facts_[load].reads.begin();
    const isa::RegisterRange value = *facts_[load].writes.begin();
    bool is_tested = false;
    for (Pc pc = first; pc < last; ++pc) {
      const Facts& facts = facts_[pc];
      const bool sets_constant = row(pc) == "v_mov_b32"_op && facts.inputs.begin() == facts.inputs.end();
      if (facts.writes.overlaps(address) && !sets_constant && !facts.writes.overlaps(value)) return false;
      if (pc == load || !facts.inputs.overlaps(value)) continue;
      is_tested = row(pc)->format == Format::Vopc || row(pc)->action == Action::ReadFirstLane || facts.copies_bits;
      if (!is_tested) return false;
    }
    return is_tested && (!address.overlaps(value) || resets(address, first, last));
  }

  bool resets(const isa::RegisterRange& address, Pc first, Pc last) const {
    return std::ranges::any_of(facts_.subspan(first, last - first), [&](const Facts& facts) {
      return facts.writes.overlaps(address) && facts.inputs.begin() == facts.inputs.end();
    });
  }

  const Program& program_;
  std::span<Facts> facts_;
  std::set<std::tuple<u32, u32, u32>> polled_at_;  // File, line and column.
};

}  // namespace

void find_lds_roles(const Program& program, std::span<Facts> facts) { RoleFinder(program, facts).run(); }

}  // namespace lanewise::exec
