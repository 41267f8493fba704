#include "codegen/late/hazards.h"

#include <algorithm>

#include "isa/error.h"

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

// The most wait states that any instruction needs after it.
u32 reach(Cause cause) {
  switch (cause) {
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
u32 dot_identity(const isa::OpInfo& op) { return static_cast<u32>(op.format) << 16 | op.opcode; }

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

u32 valu_after_sgpr_write(const RegisterRange& written, const Footprint& next) {
  const isa::Instruction& machine = next.machine();
  const Action action = next.op().action;
  const auto reads_flag = [&](u32 flag) {
    return std::ranges::count(machine.src, Operand{Operand::Kind::Special, flag}) != 0;
  };
  if (written.overlaps(kExecRange)) {
    if (machine.encoding == isa::Encoding::Dpp || reads_flag(isa::kExecz)) return 5;
    if (is_lane_access(action)) return 4;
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
  if (dot_identity(next.op()) != hazard.detail) {
    return next.reads.overlaps(hazard.registers) || next.writes.overlaps(hazard.registers) ? 3 : 0;
  }
  const auto is_factor = [&](u32 slot) { return source(next.machine(), slot).overlaps(hazard.registers); };
  return is_factor(0) || is_factor(1) ? 3 : 0;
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
  if (hides_what_follows(*next.instr)) return reach(hazard.cause) - 1;
  const isa::OpInfo& op = next.op();
  const bool valu = op.is_vector_alu();
  const auto reads = [&] { return next.reads.overlaps(hazard.registers); };
  switch (hazard.cause) {
    case Cause::ValuWroteSgpr:
      if (valu) return valu_after_sgpr_write(hazard.registers, next);
      return op.is_vector_memory() && reads() ? 5 : 0;
    case Cause::ValuWroteVgpr:
      if (next.machine().encoding == isa::Encoding::Dpp) return reads() ? 2 : 0;
      return (op.action == Action::ReadLane || op.action == Action::ReadFirstLane) && reads() ? 1 : 0;
    case Cause::TranscendentalWrote: return valu && !is_transcendental(op) && reads() ? 1 : 0;
    case Cause::WrotePartOfVgpr: return valu && reads() ? 1 : 0;
    case Cause::DotWrote: return after_dot(hazard, next);
    case Cause::WideStoreRead: return !next.writes.overlaps(hazard.registers) ? 0 : valu ? 2 : 1;
    case Cause::SaluWroteM0: return (op.implicit_reads & isa::UsesM0) != 0 || next.machine().modifiers.lds ? 1 : 0;
    case Cause::WroteHwReg: return after_hwreg_write(hazard.detail, next);
    case Cause::WroteVskip: return op.action == Action::GetReg || !(op.is_scalar_alu() || is_scalar_memory(op)) ? 2 : 0;
    case Cause::ClauseRead:
    case Cause::ClauseWrote: return 0;
  }
  return 0;
}

template <class Add>
void vector_alu_hazards(const Footprint& first, Add add) {
  const isa::OpInfo& op = first.op();
  for (const RegisterRange& written : first.writes) {
    if (written.file == Operand::Kind::Sgpr) {
      add(Cause::ValuWroteSgpr, written, 0);
      continue;
    }
    add(Cause::ValuWroteVgpr, written, 0);
    if (is_transcendental(op)) add(Cause::TranscendentalWrote, written, 0);
    if (writes_part_of_result(first.machine())) add(Cause::WrotePartOfVgpr, written, 0);
    if (is_dot(op)) add(Cause::DotWrote, written, dot_identity(op));
  }
}

template <class Add>
void memory_hazards(const Footprint& first, Add add) {
  const bool scalar = is_scalar_memory(first.op());
  for (const RegisterRange& read : first.reads) add(Cause::ClauseRead, read, scalar);
  for (const RegisterRange& written : first.writes) add(Cause::ClauseWrote, written, scalar);
  const bool has_offset_register = first.machine().src[3].kind == Operand::Kind::Sgpr;
  const RegisterRange data = source(first.machine(), 1);
  if (!scalar && !has_offset_register && data.count > 2) add(Cause::WideStoreRead, data, 0);
}

template <class Add>
void scalar_alu_hazards(const Footprint& first, Add add) {
  if (first.writes.overlaps(kM0Range)) add(Cause::SaluWroteM0, kM0Range, 0);
  if (first.op().name == "s_setvskip") add(Cause::WroteVskip, {}, 0);
  if (first.op().action != Action::SetReg) return;
  const isa::HwRegField field = isa::unpack_hwreg(first.machine().imm);
  add(Cause::WroteHwReg, {}, field.id);
  if (field.id == isa::kHwRegMode && (field.mask() & kModeVskip) != 0) add(Cause::WroteVskip, {}, 0);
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
      return hazard.cause == cause && hazard.detail == is_scalar_memory(next.op()) && test(hazard.registers);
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
    if (hazard.age + wait_states >= reach(hazard.cause)) continue;
    hazard.age += wait_states;
    hazards_[kept++] = hazard;
  }
  hazards_.truncate(kept);
}

void RecentHazards::issue(const Footprint& next) {
  const isa::OpInfo& op = next.op();
  if (op.issue == isa::IssueClass::Mfma) internal_error("the hazards of {} are not modelled", op.name);
  llvm::SmallVector<Hazard, 8> clause;
  if (joins_clauses(op)) {
    std::ranges::copy_if(hazards_, std::back_inserter(clause), [&](const Hazard& hazard) {
      return is_clause(hazard.cause) && hazard.detail == is_scalar_memory(op);
    });
  }
  pass(wait_states_of(*next.instr));
  hazards_.append(clause);

  const auto record = [&](Cause cause, const RegisterRange& registers, u32 detail) {
    add({cause, 0, registers, detail});
  };
  if (op.is_vector_alu()) vector_alu_hazards(next, record);
  if (op.is_scalar_alu()) scalar_alu_hazards(next, record);
  if (joins_clauses(op)) memory_hazards(next, record);
}

bool RecentHazards::add(const Hazard& hazard) {
  for (Hazard& own : hazards_) {
    const bool same = own.cause == hazard.cause && own.detail == hazard.detail &&
                      own.registers.file == hazard.registers.file && own.registers.first == hazard.registers.first &&
                      own.registers.count == hazard.registers.count;
    if (!same) continue;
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
