#include "sim/exec/checks/facts.h"

#include <algorithm>
#include <initializer_list>
#include <mutex>

#include "isa/constants.h"
#include "isa/line_marks.h"
#include "isa/semantics.h"
#include "sim/exec/op.h"

namespace lanewise::exec {
namespace {

using isa::Operand;

bool name_has(const isa::OpInfo& row, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return row.name.find(part) != row.name.npos; });
}

bool shifts_by_bytes(const isa::Instruction& instruction) {
  if (!name_has(*instruction.op, {"_lsh"})) return false;
  const u32 slot = name_has(*instruction.op, {"rev"}) ? 0 : 1;
  const Operand count = instruction.src[slot];
  return count.kind == Operand::Kind::Inline && isa::constant_value(count, instruction.op->src[slot]) % 8 == 0;
}

// Packed arithmetic counts, as it is done on the fourth element of a vector of three too.
bool copies_bits(const isa::Instruction& instruction) {
  return name_has(*instruction.op, {"mov", "accvgpr", "cndmask", "cselect", "_and", "_or", "_bfi", "_perm", "_align",
                                    "_pack", "v_pk_"}) ||
         shifts_by_bytes(instruction);
}

bool is_uniform(const isa::OpInfo& row) {
  return row.dst.is_float() || name_has(row, {"mov", "accvgpr", "cndmask", "v_add", "v_sub", "lshl_add"});
}

// A packed instruction may name a pair of registers and use only one.
isa::RegisterRange used_part(const isa::Instruction& instruction, u32 slot, isa::RegisterRange range) {
  const isa::Packing packing = instruction.op->packing;
  if (range.count != 2 || (packing != isa::Packing::Pair && packing != isa::Packing::Move)) return range;
  const u32 low = instruction.modifiers.op_sel >> slot & 1;
  if (packing == isa::Packing::Pair && low != (instruction.modifiers.op_sel_hi >> slot & 1)) return range;
  return {range.file, static_cast<u16>(range.first + low), 1};
}

isa::RegisterList inputs_of(const isa::Instruction& instruction, const isa::RegisterList& reads) {
  const isa::OpInfo& row = *instruction.op;
  isa::RegisterList inputs;
  const auto range_of = [](Operand operand, isa::OperandType type) {
    return isa::RegisterRange{operand.kind, static_cast<u16>(operand.value), static_cast<u16>(type.dwords())};
  };
  const auto is_register = [](Operand each) { return each.kind == Operand::Kind::Sgpr || is_vector_register(each); };
  for (u32 slot = 0; slot < instruction.src.size(); ++slot) {
    if (!is_register(instruction.src[slot])) continue;
    inputs.add(used_part(instruction, slot, range_of(instruction.src[slot], isa::source_type(instruction, slot))));
  }
  const bool keeps_dst = isa::merges_into_dst(instruction) || instruction.encoding == isa::Encoding::Dpp;
  if (keeps_dst && is_register(instruction.dst)) inputs.add(range_of(instruction.dst, row.dst));
  for (const isa::RegisterRange& range : reads) {
    if (range.implicit && range.first != isa::kExec) inputs.add(range);
  }
  return inputs;
}

Facts make_facts(const Program& program, Pc pc) {
  const isa::Instruction& instruction = program.instruction(pc);
  if (instruction.op == nullptr) return {};
  const isa::OpInfo& row = *instruction.op;
  Facts facts;
  list_registers(instruction, facts);
  facts.reads_scc = (row.implicit_reads & isa::UsesScc) != 0 ||
                    std::ranges::count(instruction.src, Operand{Operand::Kind::Special, isa::kScc}) != 0;
  if (row.action != isa::Action::Memory) {
    facts.copies_bits = copies_bits(instruction);
    facts.is_uniform = is_uniform(row);
    return facts;
  }
  facts.exchanges = name_has(row, {"wrxchg", "_swap"});
  facts.compares = name_has(row, {"cmpst", "cmpswap"});
  facts.ands = name_has(row, {"_and"});
  facts.ors = name_has(row, {"_or"});
  const isa::LineRow* line = line_of(program, pc);
  facts.has_merged_lines = line != nullptr && (line->line == 0 || line->column == isa::kMergedColumn);
  // A spill may share its neighbour's place in the source, but has a fixed address.
  const bool is_indexed =
      instruction.src[0].kind != Operand::Kind::None || instruction.src[2].kind != Operand::Kind::None;
  if (line != nullptr && row.format == isa::Format::Scratch && is_indexed &&
      line->column - isa::kStackColumn < isa::kLargestMarkedStack) {
    facts.variable_bytes = line->column - isa::kStackColumn;
  }
  return facts;
}

}  // namespace

void list_registers(const isa::Instruction& instruction, Facts& facts) {
  facts.reads = isa::registers_read(instruction);
  facts.writes = isa::registers_written(instruction);
  facts.inputs = inputs_of(instruction, facts.reads);
}

const isa::LineRow* line_of(const Program& program, Pc pc) { return program.object().line_at(program.info(pc).offset); }

std::span<const Facts> facts_of(const Program& program) {
  CheckFacts& kept = program.check_facts();
  std::call_once(kept.once, [&] {
    kept.facts.reserve(program.size());
    for (Pc pc = 0; pc < program.size(); ++pc) kept.facts.push_back(make_facts(program, pc));
    find_lds_roles(program, kept.facts);
    find_possible_hazards(program, kept.facts);
  });
  return kept.facts;
}

}  // namespace lanewise::exec
