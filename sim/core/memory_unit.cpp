#include "sim/core/memory_unit.h"

#include <algorithm>
#include <array>
#include <bit>

namespace lanewise::core {
namespace {

using exec::Direction;
using exec::StepKind;
using memory::Operation;
using stats::Stall;

constexpr u32 kLdsAddressBytes = 4;

Operation operation_of(Direction direction) {
  if (direction == Direction::Atomic) return Operation::Atomic;
  return direction == Direction::Store ? Operation::Write : Operation::Read;
}

}  // namespace

MemoryUnit::MemoryUnit(const config::Machine& machine, memory::L1Cache& scalar_l1, Cycles& wake)
    : wave_size_(machine.cu.wave_size),
      line_bytes_(machine.gpu.line_bytes),
      l2_trip_cycles_(machine.vector_l1.latency_cycles + machine.vector_l1.miss_cycles + machine.l2.latency_cycles),
      lds_(machine.lds),
      scalar_(machine.scalar_l1),
      vector_hit_cycles_(machine.vector_l1.latency_cycles),
      coalescer_(machine),
      in_order_(machine.vector_l1.in_order),
      scalar_l1_(scalar_l1),
      vector_l1_(memory::L1Cache::vector_shape(machine), wake),
      scalar_pipe_(scalar_l1, 1),  // Only lgkmcnt bounds it, so its room is never asked for.
      vector_pipe_(vector_l1_, machine.vector_l1.instruction_queue) {}

void MemoryUnit::begin_quantum(Cycles begin, Cycles end) {
  end_ = end;
  vector_l1_.receive();
  vector_pipe_.advance(begin, end);
  returns_.drain();
  scalar_pipe_.advance(begin, end);
}

void MemoryUnit::issue(LaunchContext& context, ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  context_ = &context;
  switch (info.kind) {
    case StepKind::Lds: return issue_lds(wave, info, now);
    case StepKind::ScalarMemory: return issue_scalar(wave, info, now);
    case StepKind::VectorMemory: return issue_vector(wave, info, now);
    case StepKind::CacheControl: return issue_cache_control(wave, info, now);
    default: track(wave, Stall::WaitSmem, now + scalar_.latency_cycles);  // A clock comes back like a scalar hit.
  }
}

memory::Completion& MemoryUnit::track(ResidentWave& wave, Stall cause, Cycles done) {
  Outstanding& record = pool_.take();
  record = {{.time = done}, &wave, wave.pc, cause};
  (cause == Stall::WaitVmem ? wave.vm : wave.lgkm).push(record);
  return record;
}

void MemoryUnit::issue_lds(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  const exec::Access& access = context_->executor.access();
  const BankTime banks = context_->lds_banks.time(wave.pc, info, access);
  const u32 conflict_cycles = banks.cycles - banks.phases;
  const u32 lane_bytes = info.lane_bytes * std::max(access.lds_parts, 1U);
  const u32 stored_bytes = info.direction == Direction::Load ? 0 : wave_size_ * lane_bytes;
  const u32 port_cycles = ceil_div(wave_size_ * kLdsAddressBytes + stored_bytes, lds_.port_bytes_per_cycle);
  const u32 write_cycles = stored_bytes == 0 ? 0 : ceil_div(stored_bytes, lds_.write_bytes_per_cycle);

  const Cycles start = std::max(now, lds_free_at_);
  lds_free_at_ = start + std::max({banks.cycles, port_cycles, write_cycles});
  track(wave, Stall::WaitLds, start + lds_.latency_cycles + conflict_cycles);

  context_->counts[wave.pc].lds_cycles += banks.cycles;
  context_->counts[wave.pc].conflict_cycles += conflict_cycles;
  context_->timing.memory[stats::Level::Lds].count(conflict_cycles == 0, std::popcount(access.lds_lanes) * lane_bytes);
}

void MemoryUnit::issue_scalar(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  const u64 address = context_->executor.access().address;
  const u64 first_line = address & ~u64{scalar_.line_bytes - 1};
  std::array<u64, 3> lines;  // Of 32 bytes or more, for 64 bytes or fewer.
  u32 count = 0;
  for (u64 line = first_line; count == 0 || line < address + info.lane_bytes; line += scalar_.line_bytes) {
    lines[count++] = line;
  }
  const memory::LineAccess each = {.completion = &track(wave, Stall::WaitSmem, now),
                                   .operation = operation_of(info.direction),
                                   .bypass = info.sc0,
                                   .bytes = static_cast<u16>(info.lane_bytes / count),
                                   .launch = wave.launch};
  scalar_pipe_.push(each, {lines.data(), count}, now, 1);
  scalar_pipe_.advance(now, end_);
  context_->counts[wave.pc].lines += count;
}

void MemoryUnit::issue_vector(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  const exec::Access& access = context_->executor.access();
  if (info.lgkm_count > 0 && access.lds_lanes != 0) issue_lds(wave, info, now);
  if (access.line_count == 0) {
    track(wave, Stall::WaitVmem, now + vector_hit_cycles_);
    return;
  }

  const u32 bytes_per_line = access.bytes / access.line_count;
  memory::LineAccess each = {.completion = &track(wave, Stall::WaitVmem, now),
                             .operation = operation_of(info.direction),
                             .bypass = info.sc1,
                             .bytes = static_cast<u16>(std::min(bytes_per_line, line_bytes_)),
                             .launch = wave.launch};
  if (info.direction == Direction::Atomic) each.atomics = atomic_turns(access, line_bytes_);
  const AccessTime time = coalescer_.time(access);
  vector_pipe_.push(each, access.lines(), now, time.cycles);
  const bool returns_data = info.direction == Direction::Load || (info.direction == Direction::Atomic && info.sc0);
  if (in_order_ && returns_data) returns_.push(*each.completion, time.transfer_cycles);
  vector_pipe_.advance(now, end_);
  returns_.drain();
  stats::InstructionTiming& counts = context_->counts[wave.pc];
  counts.lines += access.line_count;
  if (access.contiguous) return;
  counts.scatter_cycles += time.scatter_cycles;
  counts.excess_lines += access.line_count - std::min<u32>(access.line_count, ceil_div(access.bytes, line_bytes_));
}

// Fences take a trip to L2, whatever it holds.
void MemoryUnit::issue_cache_control(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now) {
  const std::string_view name = context_->launch.program().instruction(wave.pc).op->name;
  if (name == "buffer_inv" && (info.sc0 || info.sc1)) vector_l1_.invalidate();
  if (name.starts_with("s_dcache_inv")) scalar_l1_.invalidate();
  if (info.vm_count > 0) track(wave, Stall::WaitVmem, now + l2_trip_cycles_);
  if (info.lgkm_count > 0) track(wave, Stall::WaitSmem, now + scalar_.latency_cycles);
}

}  // namespace lanewise::core
