// A compute unit's turns: which wave issues, what that costs, and whom the time is charged to.
#include <algorithm>
#include <bit>

#include "sim/core/compute_unit.h"

namespace lanewise::core {
namespace {

using exec::StepKind;
using stats::Stall;

constexpr u32 kSleepUnitCycles = 64;

void prefetch_scalars(const exec::Wave& state) {
  memory::prefetch(&state.pc);
  memory::prefetch(&state.sgprs[0], 32);
  memory::prefetch(&state.sgprs[isa::kVcc]);
  memory::prefetch(&state.sgprs[isa::kExec]);
}

constexpr bool touches_only_its_wave(StepKind kind) {
  return kind == StepKind::Arithmetic || kind == StepKind::Branch || kind == StepKind::Wait;
}

WaveDatapath& datapath_of(const ResidentWave& wave) { return wave.group->datapaths[wave.state->index]; }

}  // namespace

void ComputeUnit::run(Cycles begin, Cycles end, const LaunchContexts& contexts) {
  contexts_ = &contexts;
  end_ = end;
  stores_.settle();
  memory::prefetch(simds_);
  for (const Simd& simd : simds_) simd.prefetch_slots();
  memory_.begin_quantum(begin, end);
  for (const Simd& simd : simds_) simd.prefetch_waves(end);
  for (memory::Completion* access : answered_) memory::prefetch(static_cast<Outstanding*>(access)->wave);

  start_groups();
  for (memory::Completion* access : answered_) {
    ResidentWave& wave = *static_cast<Outstanding*>(access)->wave;
    resume(wave, simds_[wave.simd].position_of(wave));
  }
  answered_.clear();

  for (u32 index = 0; index < simds_.size(); ++index) plan_turn(index, begin);
  // In a busy unit the next SIMD has the next cycle. Guessing so lets the host work on several turns at once.
  const u32 count = simds_.size();
  const bool one_turn_a_cycle = turn_cycles_ >= count;
  for (u32 index = next_simd(); next_turns_[index] < end; index = next_simd()) {
    Cycles now = next_turns_[index];
    do {
      take_turn(index, now);
      index = index + 1 == count ? 0 : index + 1;
      ++now;
    } while (now < end && next_turns_[index] == now && one_turn_a_cycle);
  }
}

Cycles ComputeUnit::next_event() const { return std::min(next_turns_[next_simd()], memory_.next_event()); }

// With narrow waves several SIMDs have a turn in one cycle. The search goes round so that none always comes first.
u32 ComputeUnit::next_simd() const {
  const u32 count = next_turns_.size();
  u32 best = last_simd_;
  Cycles earliest = kNever;
  for (u32 tried = 0, index = last_simd_; tried < count; ++tried) {
    index = index + 1 == count ? 0 : index + 1;
    best = next_turns_[index] < earliest ? index : best;
    earliest = std::min(earliest, next_turns_[index]);
  }
  return best;
}

void ComputeUnit::take_turn(u32 index, Cycles now) {
  Simd& simd = simds_[index];
  if (simd.next_wake() <= now) simd.wake(now);
  const Simd::ReadySets ready = simd.ready();  // A copy, as waves that issue become ready for the next turn.
#pragma clang loop unroll(full)
  for (size_t number = 0; number < kPipes; ++number) {
    const Pipe pipe = static_cast<Pipe>(number);
    if (ready[number] == 0 || free_at(index, pipe) > now) continue;
    if (pipe == Pipe::Lds || pipe == Pipe::Vmem) last_in_queue_[number] = index;
    pipe_free_at_[number] = now + 1;
    last_simd_ = index;
    issue(simd, simd.grant(pipe, ready[number]), pipe, now);
  }
  // Youngest first, since a wave that retires moves the younger ones.
  simd.clear_ready(ready[kPipes], Pipe::None);
  for (u64 waves = ready[kPipes]; waves != 0; waves ^= std::bit_floor(waves)) {
    const u32 position = std::bit_width(waves) - 1;
    if (ResidentWave& wave = simd.wave(position); wave.ending) {
      retire(wave, position, now);
    } else {
      issue(simd, position, Pipe::None, now);
    }
  }
  if (simd.ready()[static_cast<size_t>(Pipe::Valu)] != 0 && simd.valu_free_at <= now + turn_cycles_) {
    next_turns_[index] = now + turn_cycles_;
  } else {
    plan_turn(index, now + 1);
  }
}

void ComputeUnit::plan_turn(u32 index, Cycles earliest) {
  const Simd& simd = simds_[index];
  Cycles next = simd.ready()[kPipes] != 0 ? 0 : simd.next_wake();
  for (size_t pipe = 0; pipe < kPipes; ++pipe) {
    next = std::min(next, simd.ready()[pipe] != 0 ? free_at(index, static_cast<Pipe>(pipe)) : kNever);
  }
  next_turns_[index] = next == kNever ? kNever : turn_at(index, std::max(next, earliest));
}

Cycles ComputeUnit::free_at(u32 index, Pipe pipe) const {
  const Simd& simd = simds_[index];
  const Cycles port = pipe_free_at_[static_cast<size_t>(pipe)];
  switch (pipe) {
    case Pipe::Valu: return simd.valu_free_at;
    case Pipe::Matrix: return std::max(simd.valu_free_at, simd.matrix_free_at);
    case Pipe::Lds: return std::max(port, offered_at(index, pipe, memory_.lds_room_at()));
    case Pipe::Vmem: return std::max(port, offered_at(index, pipe, memory_.vector_room_at()));
    default: return port;
  }
}

// Room in a full queue is offered to the SIMDs in rotation. It tends to appear in the same SIMD's turn each time, and
// that one would starve the others.
Cycles ComputeUnit::offered_at(u32 index, Pipe pipe, Cycles room_at) const {
  if (room_at == kNever) return kNever;
  const u32 last = last_in_queue_[static_cast<size_t>(pipe)];
  const u32 simds_before = index > last ? index - last - 1 : index + simds_.size() - last - 1;
  return room_at + simds_before * turn_cycles_;
}

// Inlined, so that there is a copy for each pipe and the host predicts the branches of each apart.
[[gnu::always_inline]] inline void ComputeUnit::issue(Simd& simd, u32 position, Pipe pipe, Cycles now) {
  ResidentWave& wave = simd.wave(position);
  LaunchContext& context = context_of(wave);
  const exec::InstructionInfo& info = context.infos[wave.pc];
  stats::Stalls& stalls = context.counts[wave.pc].stalls;
  stalls[kBusyCauses[static_cast<size_t>(pipe)]] += now - wave.ready_at;
  stalls[Stall::Issued] += issue_cycles_;
  wave.ready_at = now + issue_cycles_;
  wave.last_pc = wave.pc;

  if (wave.lead.instructions == 0) {
    execute(wave, now);
    wave.executed += wave.lead.instructions;
  }
  if (--wave.lead.instructions == 0) prefetch_scalars(*wave.state);
  ++wave.pc;
  if (pipe == Pipe::Valu) {
    u32 cycles = valu_cycles_[static_cast<size_t>(info.issue)];
    if (has_datapath_) [[unlikely]] {
      cycles = context.datapath->compute(wave.last_pc, cycles, datapath_of(wave));
    }
    simd.valu_free_at = now + cycles;
  } else if (pipe == Pipe::Matrix) {
    issue_matrix(simd, wave, now);
  } else {
    issue_control(wave, info, now);
    if (pipe == Pipe::None && info.kind == StepKind::Arithmetic && info.idle == 0) change_priority(wave, position);
  }
  if (context.overflows_instruction_cache) [[unlikely]] {
    fetch(wave);
  }
  if (pipe != Pipe::Valu && pipe != Pipe::Matrix) {
    if (wave.at_barrier) return release_barrier(*wave.group, now);
    if (wave.vm.holds_wave() || wave.lgkm.holds_wave()) return resume(wave, position);
    wave.vm.end_wait();
    wave.lgkm.end_wait();
  }
  if (wave.ready_at == now + turn_cycles_) {
    simd.make_ready(position, next_pipe(wave));
  } else {
    simd.sleep(position, wave.ready_at, next_pipe(wave));
  }
}

void ComputeUnit::issue_matrix(Simd& simd, const ResidentWave& wave, Cycles now) {
  LaunchContext& context = context_of(wave);
  const isa::MatrixOp& op = context.launch.program().instruction(wave.last_pc).op->matrix;
  const u32 valu_passes =
      op.kind == isa::MatrixOp::Kind::Double ? op.passes : std::min<u32>(op.passes, matrix_.valu_passes);
  u32 valu_cycles = valu_passes * matrix_.pass_cycles;
  if (has_datapath_) {
    const u32 operand_cycles = valu_cycles_[static_cast<size_t>(isa::IssueClass::Valu)];
    valu_cycles = std::max(valu_cycles, context.datapath->compute(wave.last_pc, operand_cycles, datapath_of(wave)));
  }
  simd.valu_free_at = now + valu_cycles;
  simd.matrix_free_at = now + op.passes * matrix_.pass_cycles;
}

void ComputeUnit::change_priority(const ResidentWave& wave, u32 position) {
  const isa::Instruction& instruction = context_of(wave).launch.program().instruction(wave.last_pc);
  if (instruction.op->action == isa::Action::SetPriority) simds_[wave.simd].set_priority(position, instruction.imm);
}

// Looks up the next instruction's line, if that is not the last one's.
void ComputeUnit::fetch(ResidentWave& wave) {
  const LaunchContext& context = context_of(wave);
  if (wave.ending || wave.pc >= context.infos.size()) return;
  const auto address = [&](exec::Pc pc) { return context.launch.program().timed_base() + context.infos[pc].offset; };
  hold(wave, Stall::Fetch, wave.ready_at + instruction_cache_.fetch(address(wave.last_pc), address(wave.pc)));
}

// What an instruction does to its wave's time, beyond being issued.
void ComputeUnit::issue_control(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  switch (info.kind) {
    case StepKind::Arithmetic:
      if (info.idle > 1) hold(wave, Stall::Nop, now + info.idle * issue_cycles_);
      if (info.writes_mode) hold(wave, Stall::ModeWrite, wave.ready_at + config_.mode_write_cycles);
      break;
    case StepKind::Branch:
      wave.pc = wave.lead.targets[wave.lead.branches_issued++];
      if (wave.pc != wave.last_pc + 1) hold(wave, Stall::Branch, wave.ready_at + config_.taken_branch_cycles);
      break;
    case StepKind::Wait:
      wave.vm.wait_for(info.vm_limit);
      wave.lgkm.wait_for(info.lgkm_limit);
      break;
    case StepKind::Sleep: hold(wave, Stall::Nop, now + info.idle * kSleepUnitCycles); break;
    case StepKind::Barrier: arrive_at_barrier(wave); break;
    case StepKind::End:
      wave.ending = true;
      wave.vm.wait_for(0);
      wave.lgkm.wait_for(0);
      --wave.group->running;
      release_barrier(*wave.group, now);
      break;
    default: break;  // execute() has started the access.
  }
}

// Executes the step at wave.pc at its time, and then as many more as nothing outside the wave can notice.
void ComputeUnit::execute(ResidentWave& wave, Cycles now) {
  LaunchContext& context = context_of(wave);
  exec::Wave& state = *wave.state;
  Lead& lead = wave.lead;
  lead.branches_issued = 0;
  u32 branches = 0;
  if (has_datapath_) datapath_of(wave).exec = state.exec();
  const exec::InstructionInfo* info = &context.infos[state.pc];
  do {
    context.executor.step(state, now, stores_);
    lead.instructions += info->step_length;
    switch (info->kind) {
      case StepKind::Arithmetic:
      case StepKind::Sleep: break;
      case StepKind::Branch: lead.targets[branches++] = state.pc; break;
      case StepKind::Wait:
        if (wave.atomic_results_at > now) return;
        break;
      case StepKind::Barrier:
      case StepKind::End: return;
      default:
        memory_.issue(context, wave, *info, now);
        if (has_datapath_) context.datapath->load(wave.pc, datapath_of(wave));
        if (info->direction == exec::Direction::Atomic && info->kind != StepKind::Lds) wave.atomic_results_at = end_;
    }
    if (has_datapath_) [[unlikely]] {
      if (state.exec() != datapath_of(wave).exec) return;
    }
    info = &context.infos[state.pc];
  } while (touches_only_its_wave(info->kind) && branches < Lead::kMaxBranches &&
           lead.instructions < Lead::kMaxInstructions);
}

// Puts a wave that is in no set to sleep until its counters let it go on, or parks it until that time is known.
void ComputeUnit::resume(ResidentWave& wave, u32 position) {
  Simd& simd = simds_[wave.simd];
  if (!pass(wave, wave.vm) || !pass(wave, wave.lgkm)) return simd.park(position);
  simd.sleep(position, wave.ready_at, next_pipe(wave));
  next_turns_[wave.simd] = std::min(next_turns_[wave.simd], wave.ready_at);
}

bool ComputeUnit::pass(ResidentWave& wave, WaitCounter& counter) {
  while (counter.holds_wave()) {
    Outstanding& access = counter.oldest();
    if (access.missing_lines > 0) {
      access.report_to = &answered_;
      return false;
    }
    wait_for(wave, access, access.time);
    counter.pop();
    memory_.release(access);
  }
  counter.end_wait();
  return true;
}

void ComputeUnit::wait_for(ResidentWave& wave, const Outstanding& access, Cycles until) {
  if (const Cycles held = hold(wave, access.cause, until); held > 0) {
    context_of(wave).counts[access.pc].waited_for += held;
    context_of(wave).counts[wave.last_pc].add_wait(access.pc, held);
  }
}

// Keeps the wave until its SIMD's first turn from `until` on. Returns the cycles charged to its last instruction.
Cycles ComputeUnit::hold(ResidentWave& wave, Stall cause, Cycles until) {
  const Cycles held = turn_at(wave.simd, std::max(until, wave.ready_at)) - wave.ready_at;
  context_of(wave).counts[wave.last_pc].stalls[cause] += held;
  wave.ready_at += held;
  return held;
}

Pipe ComputeUnit::next_pipe(const ResidentWave& wave) const {
  return wave.ending ? Pipe::None : context_of(wave).pipes[wave.pc];
}

}  // namespace lanewise::core
