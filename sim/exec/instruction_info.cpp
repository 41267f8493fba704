// What a scheduler needs to know about one instruction.
#include "isa/constants.h"
#include "isa/registers.h"
#include "sim/exec/op.h"

namespace lanewise::exec {
namespace {

using isa::Action;
using isa::Format;

StepKind step_kind(const isa::OpInfo& row) {
  switch (row.action) {
    case Action::Branch:
    case Action::Call:
    case Action::SetPc:
    case Action::Fork:
    case Action::Join:
    case Action::WaveSync:  // A wave that has to wait jumps back to it.
    case Action::SwapPc: return StepKind::Branch;
    case Action::Waitcnt: return StepKind::Wait;
    case Action::Barrier: return StepKind::Barrier;
    case Action::Sleep: return StepKind::Sleep;
    case Action::EndProgram: return StepKind::End;
    case Action::ShaderClock:
    case Action::RealClock: return StepKind::Clock;
    case Action::SendMessage:
    case Action::CacheInvalidate:
    case Action::CacheWriteBack: return StepKind::CacheControl;
    case Action::Permute:
    case Action::BPermute:
    case Action::Swizzle: return StepKind::Lds;
    case Action::Memory:
      if (row.format == Format::Smem) return StepKind::ScalarMemory;
      return row.format == Format::Ds ? StepKind::Lds : StepKind::VectorMemory;
    default: return StepKind::Arithmetic;
  }
}

Direction direction(isa::MemoryOp::Kind kind) {
  switch (kind) {
    case isa::MemoryOp::Kind::None: return Direction::None;
    case isa::MemoryOp::Kind::Load: return Direction::Load;
    case isa::MemoryOp::Kind::Store: return Direction::Store;
    case isa::MemoryOp::Kind::Atomic: return Direction::Atomic;
  }
}

void set_counters(InstructionInfo& info, const isa::Instruction& instruction) {
  const isa::OpInfo& row = *instruction.op;
  if (row.action == Action::Waitcnt) {
    const isa::Waitcnt wait = isa::unpack_waitcnt(instruction.imm);
    if (wait.vm != isa::Waitcnt::kMaxVm) info.vm_limit = wait.vm;
    if (wait.lgkm != isa::Waitcnt::kMaxLgkm) info.lgkm_limit = wait.lgkm;
  }
  if (info.kind == StepKind::Arithmetic || info.kind == StepKind::Branch) return;
  if (row.is_vector_memory()) info.vm_count = 1;
  if (row.format == Format::Ds || row.format == Format::Flat || row.action == Action::SendMessage) info.lgkm_count = 1;
  if (row.format == Format::Smem) info.lgkm_count = row.dst.dwords() > 1 ? 2 : 1;
}

bool is_decision(const isa::Instruction& instruction, bool writes_exec) {
  const isa::OpInfo& row = *instruction.op;
  using isa::Condition;
  using isa::operator""_op;
  if (row.action == Action::Branch) {
    return row.condition == Condition::SccZero || row.condition == Condition::SccSet ||
           row.condition == Condition::VccZero || row.condition == Condition::VccNonZero;
  }
  if (row.action == Action::Fork) return true;
  // The other ways to write EXEC switch to an else side or bring lanes back.
  if (&row == "s_andn2_b64"_op && instruction.src[1] == isa::Operand::sgpr(isa::kExec)) return false;
  return writes_exec && (row.is_vector_alu() || &row == "s_and_saveexec_b64"_op || &row == "s_and_b64"_op ||
                         &row == "s_andn2_b64"_op || &row == "s_andn1_saveexec_b64"_op);
}

}  // namespace

InstructionInfo make_info(const isa::Instruction& instruction) {
  if (instruction.op == nullptr) return {.kind = StepKind::End};
  const isa::OpInfo& row = *instruction.op;
  InstructionInfo info = {.kind = step_kind(row),
                          .issue = row.issue,
                          .direction = direction(row.memory.kind),
                          .lane_bytes = row.memory.bytes,
                          .sc0 = instruction.modifiers.sc0,
                          .sc1 = instruction.modifiers.sc1,
                          .nt = instruction.modifiers.nt};
  set_counters(info, instruction);
  if (row.action == Action::Nop) info.idle = (instruction.imm & 15) + 1;
  if (row.action == Action::Sleep) info.idle = instruction.imm & 127;
  info.is_vector = row.is_vector_alu() || info.kind == StepKind::Lds || info.kind == StepKind::VectorMemory;
  info.writes_exec = isa::registers_written(instruction).overlaps({isa::Operand::Kind::Sgpr, isa::kExec, 2});
  info.is_decision = is_decision(instruction, info.writes_exec);
  info.writes_mode = row.action == Action::SetReg;
  return info;
}

}  // namespace lanewise::exec
