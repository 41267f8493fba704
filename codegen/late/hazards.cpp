#include "codegen/late/hazards.h"

#include <algorithm>

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::Operand;
using isa::RegisterRange;
using Cause = Hazard::Cause;

constexpr u32 kHwRegTrapStatus = 3;
constexpr u32 kModeVskip = 1 << 28;
constexpr RegisterRange kVccRange = {Operand::Kind::Sgpr, isa::kVcc, 2};
constexpr RegisterRange kExecRange = {Operand::Kind::Sgpr, isa::kExec, 2};
constexpr RegisterRange kM0Range = {Operand::Kind::Sgpr, isa::kM0, 1};

bool is_mfma(const isa::OpInfo& op) { return op.issue == isa::IssueClass::Mfma; }

// Wait states from a matrix instruction to each use of its result, and to a write of its addend (C).
struct MfmaDistances {
  u32 same_addend = 0;  // By the same opcode.
  u32 overlapping_addend = 0;
  u32 arithmetic = 0;
  u32 memory = 0;
  u32 addend_overwritten = 0;
};

MfmaDistances mfma_distances(const isa::OpInfo& op) {
  using Kind = isa::MatrixOp::Kind;
  const u32 passes = op.matrix.passes;
  if (op.matrix.kind == Kind::Double)
    return op.matrix.size == 4 ? MfmaDistances{4, 4, 6, 9} : MfmaDistances{0, 9, 11, 18};
  if (op.matrix.kind == Kind::Single) return {passes, passes, passes + 2, passes + 2};
  return {passes == 2 ? 2U : 0U, passes + 1, passes + 3, passes + 3, passes - 1};
}

// The most wait states that any instruction needs after it.
u32 reach(const Hazard& hazard) {
  switch (hazard.cause) {
    case Cause::MfmaWrote: return mfma_distances(*hazard.by).memory;
    case Cause::MfmaReadAddend: return mfma_distances(*hazard.by).addend_overwritten;
    case Cause::ValuWroteSgpr: return 5;
    case Cause::DotWrote: return 3;
    case Cause::ValuWroteVgpr:
    case Cause::WideStoreRead:
    case Cause::WroteHwReg:
    case Cause::WroteVskip: return 2;
    default: return 1;
  }
}

bool is_clause(Cause cause) { return cause == Cause::ClauseRead || cause == Cause::ClauseWrote; }
bool is_scalar_memory(const isa::OpInfo& op) { return op.format == isa::Format::Smem; }
bool joins_clauses(const isa::OpInfo& op) { return is_scalar_memory(op) || op.is_vector_memory(); }
bool is_dot(const isa::OpInfo& op) { return op.name.starts_with("v_dot"); }

bool same_registers(const RegisterRange& a, const RegisterRange& b) {
  return a.file == b.file && a.first == b.first && a.count == b.count;
}

bool is_transcendental(const isa::OpInfo& op) {
  return op.issue == isa::IssueClass::Transcendental || op.issue == isa::IssueClass::TranscendentalF64;
}

bool is_lane_access(Action action) {
  return action == Action::ReadLane || action == Action::ReadFirstLane || action == Action::WriteLane;
}

bool writes_part_of_result(const isa::Instruction& machine) {
  constexpr u32 kDstOpSel = 8;
  if (machine.encoding == isa::Encoding::Sdwa) return machine.modifiers.dst_sel != isa::SdwaSelect::Dword;
  return (machine.modifiers.op_sel & kDstOpSel) != 0 || machine.op->packing == isa::Packing::MixHigh;
}

RegisterRange source(const isa::Instruction& machine, u32 slot) {
  const Operand operand = machine.src[slot];
  return {operand.kind, static_cast<u16>(operand.value), static_cast<u16>(isa::source_type(machine, slot).dwords())};
}

// A sparse instruction accumulates in place, and its third source holds indices.
bool is_sparse(const isa::OpInfo& op) { return op.matrix.sparse; }
RegisterRange addend(const Footprint& matrix) {
  return is_sparse(matrix.op()) ? *matrix.writes.begin() : source(matrix.machine(), 2);
}

u32 valu_after_sgpr_write(const RegisterRange& written, const Footprint& next) {
  const isa::Instruction& machine = next.machine();
  const Action action = next.op().action;
  const auto reads_flag = [&](u32 flag) {
    return std::ranges::count(machine.src, Operand{Operand::Kind::Special, flag}) != 0;
  };
  if (written.overlaps(kExecRange)) {
    if (machine.encoding == isa::Encoding::Dpp || reads_flag(isa::kExecz)) return 5;
    if (is_lane_access(action) || is_mfma(next.op())) return 4;
  }
  if (written.overlaps(kVccRange)) {
    if (reads_flag(isa::kVccz)) return 5;
    if (next.op().name.starts_with("v_div_fmas")) return 4;
  }
  if (is_lane_access(action) && source(machine, 1).overlaps(written)) return 4;
  // A carry is forwarded from one addition to the next.
  const bool takes_carry = next.op().sdst && next.op().src[2].kind == isa::OperandType::Kind::LaneMask;
  for (u32 slot = 0; slot < (takes_carry ? 2U : 3U); ++slot) {
    if (source(machine, slot).overlaps(written)) return 2;
  }
  return 0;
}

u32 after_dot(const Hazard& hazard, const Footprint& next) {
  if (&next.op() != hazard.by) {
    return next.reads.overlaps(hazard.registers) || next.writes.overlaps(hazard.registers) ? 3 : 0;
  }
  const auto is_factor = [&](u32 slot) { return source(next.machine(), slot).overlaps(hazard.registers); };
  return is_factor(0) || is_factor(1) ? 3 : 0;
}

u32 after_mfma(const Hazard& hazard, const Footprint& next) {
  if (!next.reads.overlaps(hazard.registers) && !next.writes.overlaps(hazard.registers)) return 0;
  const MfmaDistances distances = mfma_distances(*hazard.by);
  if (!next.op().is_vector_alu()) return distances.memory;
  const auto is_factor = [&](u32 slot) { return source(next.machine(), slot).overlaps(hazard.registers); };
  if (!is_mfma(next.op()) || is_factor(0) || is_factor(1) || (is_sparse(next.op()) && is_factor(2)))
    return distances.arithmetic;
  const bool accumulates = &next.op() == hazard.by && same_registers(addend(next), hazard.registers);
  return accumulates ? distances.same_addend : distances.overlapping_addend;
}

u32 after_hwreg_write(u32 id, const Footprint& next) {
  const Action action = next.op().action;
  if (action == Action::SetReg || action == Action::GetReg)
    return isa::unpack_hwreg(next.machine().imm).id == id ? 2 : 0;
  return id == kHwRegTrapStatus && next.op().name.starts_with("s_rfe") ? 1 : 0;
}

// These lead to code that we cannot see, or to registers that the operands do not name.
bool hides_what_follows(const Instr& instr) {
  return instr.is_call_or_return() || instr.action() == Action::GprIndexOn || instr.action() == Action::GprIndexOff;
}

u32 distance_needed(const Hazard& hazard, const Footprint& next) {
  if (hides_what_follows(*next.instr)) return reach(hazard) - 1;  // It is a wait state itself.
  const isa::OpInfo& op = next.op();
  const bool valu = op.is_vector_alu();
  const auto reads = [&] { return next.reads.overlaps(hazard.registers); };
  switch (hazard.cause) {
    case Cause::ValuWroteSgpr:
      if (valu) return valu_after_sgpr_write(hazard.registers, next);
      return op.is_vector_memory() && reads() ? 5 : 0;
    case Cause::ValuWroteVgpr:
      if (next.machine().encoding == isa::Encoding::Dpp || is_mfma(op)) return reads() ? 2 : 0;
      return (op.action == Action::ReadLane || op.action == Action::ReadFirstLane) && reads() ? 1 : 0;
    case Cause::TranscendentalWrote: return valu && !is_transcendental(op) && reads() ? 1 : 0;
    case Cause::WrotePartOfVgpr: return valu && reads() ? 1 : 0;
    case Cause::DotWrote: return after_dot(hazard, next);
    case Cause::MfmaWrote: return after_mfma(hazard, next);
    case Cause::MfmaReadAddend: return !is_mfma(op) && next.writes.overlaps(hazard.registers) ? reach(hazard) : 0;
    case Cause::WideStoreRead: return !next.writes.overlaps(hazard.registers) ? 0 : valu ? 2 : 1;
    case Cause::SaluWroteM0: return (op.implicit_reads & isa::UsesM0) != 0 || next.machine().modifiers.lds ? 1 : 0;
    case Cause::WroteHwReg: return after_hwreg_write(hazard.registers.first, next);
    case Cause::WroteVskip: return op.action == Action::GetReg || !(op.is_scalar_alu() || is_scalar_memory(op)) ? 2 : 0;
    case Cause::ClauseRead:
    case Cause::ClauseWrote: return 0;
  }
  return 0;
}

template <class Add>
void vector_alu_hazards(const Footprint& first, Add add) {
  const isa::OpInfo& op = first.op();
  if (is_mfma(op)) {
    add(Cause::MfmaWrote, *first.writes.begin());
    if (mfma_distances(op).addend_overwritten != 0) add(Cause::MfmaReadAddend, addend(first));
    return;
  }
  for (const RegisterRange& written : first.writes) {
    if (written.file == Operand::Kind::Sgpr) {
      add(Cause::ValuWroteSgpr, written);
      continue;
    }
    add(Cause::ValuWroteVgpr, written);
    if (is_transcendental(op)) add(Cause::TranscendentalWrote, written);
    if (writes_part_of_result(first.machine())) add(Cause::WrotePartOfVgpr, written);
    if (is_dot(op)) add(Cause::DotWrote, written);
  }
}

template <class Add>
void memory_hazards(const Footprint& first, Add add) {
  const bool scalar = is_scalar_memory(first.op());
  for (const RegisterRange& read : first.reads) add(Cause::ClauseRead, read);
  for (const RegisterRange& written : first.writes) add(Cause::ClauseWrote, written);
  const bool has_offset_register = first.machine().src[3].kind == Operand::Kind::Sgpr;
  const RegisterRange data = source(first.machine(), 1);
  if (!scalar && !has_offset_register && data.count > 2) add(Cause::WideStoreRead, data);
}

template <class Add>
void scalar_alu_hazards(const Footprint& first, Add add) {
  if (first.writes.overlaps(kM0Range)) add(Cause::SaluWroteM0, kM0Range);
  if (first.op().name == "s_setvskip") add(Cause::WroteVskip, {});
  if (first.op().action != Action::SetReg) return;
  const isa::HwRegField field = isa::unpack_hwreg(first.machine().imm);
  add(Cause::WroteHwReg, {.first = static_cast<u16>(field.id)});
  if (field.id == isa::kHwRegMode && (field.mask() & kModeVskip) != 0) add(Cause::WroteVskip, {});
}

u32 wait_states_of(const Instr& instr) {
  if (instr.action() == Action::Nop) return instr.machine.imm + 1;
  return instr.address ? 3 : 1;
}

}  // namespace

u32 RecentHazards::wait_states_before(const Footprint& next) const {
  u32 missing = joins_clauses(next.op()) && breaks_clause(next) ? 1 : 0;
  for (const Hazard& hazard : hazards_) {
    const u32 needed = distance_needed(hazard, next);
    if (needed > hazard.age) missing = std::max(missing, needed - hazard.age);
  }
  return missing;
}

// A store may not follow a load in a clause either: it could change what the load reads on a replay.
bool RecentHazards::breaks_clause(const Footprint& next) const {
  const auto clause_has = [&](Cause cause, auto test) {
    return std::ranges::any_of(hazards_, [&](const Hazard& hazard) {
      return hazard.cause == cause && is_scalar_memory(*hazard.by) == is_scalar_memory(next.op()) &&
             test(hazard.registers);
    });
  };
  if (!clause_has(Cause::ClauseWrote, [](const RegisterRange&) { return true; })) return false;
  const isa::MemoryOp::Kind kind = next.op().memory.kind;
  if (kind == isa::MemoryOp::Kind::Store || kind == isa::MemoryOp::Kind::Atomic) return true;
  const auto is_read = [&](const RegisterRange& written) {
    return next.reads.overlaps(written) ||
           clause_has(Cause::ClauseRead, [&](const RegisterRange& read) { return read.overlaps(written); });
  };
  return std::ranges::any_of(next.writes, is_read) || clause_has(Cause::ClauseWrote, is_read);
}

void RecentHazards::pass(u32 wait_states) {
  if (wait_states == 0) return;
  size_t kept = 0;
  for (Hazard hazard : hazards_) {
    if (hazard.age + wait_states >= reach(hazard)) continue;
    hazard.age += wait_states;
    hazards_[kept++] = hazard;
  }
  hazards_.truncate(kept);
}

void RecentHazards::issue(const Footprint& next) {
  const isa::OpInfo& op = next.op();
  llvm::SmallVector<Hazard, 8> clause;
  if (joins_clauses(op)) {
    std::ranges::copy_if(hazards_, std::back_inserter(clause), [&](const Hazard& hazard) {
      return is_clause(hazard.cause) && is_scalar_memory(*hazard.by) == is_scalar_memory(op);
    });
  }
  pass(wait_states_of(*next.instr));
  hazards_.append(clause);

  const auto record = [&](Cause cause, const RegisterRange& registers) { add({cause, 0, registers, &op}); };
  if (op.is_vector_alu()) vector_alu_hazards(next, record);
  if (op.is_scalar_alu()) scalar_alu_hazards(next, record);
  if (joins_clauses(op)) memory_hazards(next, record);
}

bool RecentHazards::add(const Hazard& hazard) {
  for (Hazard& own : hazards_) {
    if (own.cause != hazard.cause || own.by != hazard.by || !same_registers(own.registers, hazard.registers)) continue;
    if (own.age <= hazard.age) return false;
    own.age = hazard.age;
    return true;
  }
  hazards_.push_back(hazard);
  return true;
}

bool RecentHazards::merge(const RecentHazards& other) {
  bool changed = false;
  for (const Hazard& hazard : other.hazards_) changed |= add(hazard);
  return changed;
}

}  // namespace lanewise::codegen::late
