#include "sim/exec/rehearsal.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "isa/error.h"
#include "sim/exec/for_each_lane.h"

namespace lanewise::exec {
namespace {

constexpr u64 kBytesPerInstruction = 512;  // Copying or comparing this much takes about as long as one.
constexpr size_t kMostReads = 32;
constexpr u32 kLeastPolls = 4;

// A flat access may have private lanes too, whose addresses lie above all of global memory.
u64 lowest_address(const Access& access) {
  if (access.contiguous) return access.address;
  u64 lowest = ~u64{0};
  for_each_lane(access.lanes, [&](u32 lane) { lowest = std::min(lowest, access.lane_addresses[lane]); });
  return lowest;
}

std::optional<Read> read_of(Pc pc, StepKind kind, const Access& access) {
  if (kind != StepKind::ScalarMemory && access.lds_lanes != 0) {
    return Read{.pc = pc, .in_lds = true, .address = access.lds_addresses[std::countr_zero(access.lds_lanes)]};
  }
  if (kind == StepKind::Lds || access.bytes == 0) return std::nullopt;
  return Read{.pc = pc, .address = lowest_address(access)};
}

void add(const Read& read, std::vector<Read>& reads) {
  const auto same = std::ranges::find_if(
      reads, [&](const Read& other) { return other.pc == read.pc && other.address == read.address; });
  if (same != reads.end()) {
    ++same->times;
  } else if (reads.size() < kMostReads) {
    reads.emplace_back(read).times = 1;
  }
}

}  // namespace

std::vector<Read> Trail::polls() const {
  std::vector<Read> found = reads;
  std::erase_if(found, [](const Read& read) { return read.times < kLeastPolls || !read.is_coherent; });
  return found;
}

Rehearsal::Rehearsal(const Launch& launch)
    : launch_(launch), executor_(launch, {.rehearses = true}), work_(launch.program().size()) {}

std::span<u32> Rehearsal::vector_registers(const Wave& wave) const {
  const RegisterCounts registers = launch_.registers();
  return {wave.vgprs - size_t{registers.agprs} * wave.stride, size_t{registers.agprs + registers.vgprs} * wave.stride};
}

void Rehearsal::copy(const GroupAtRest& group) {
  group_.start(launch_, group.index, group.state->placement());
  original_lds_ = group.state->lds();
  std::ranges::copy(original_lds_, group_.lds().begin());
  u64 bytes = original_lds_.size();
  for (const Wave& original : group.state->waves()) {
    Wave& wave = group_.waves()[original.index];
    wave.pc = original.pc;
    wave.mode = original.mode;
    wave.scc = original.scc;
    wave.sgprs = original.sgprs;
    wave.idle = original.idle;
    wave.sync_state = original.sync_state;
    wave.scratch = original.scratch;
    std::ranges::copy(vector_registers(original), vector_registers(wave).begin());
    bytes += sizeof(Wave) + vector_registers(wave).size_bytes() + wave.scratch.size() * sizeof(u32);
  }
  work_ += 2 * bytes / kBytesPerInstruction;
}

void Rehearsal::take_snapshot(const Wave& wave) {
  snapshot_.pc = wave.pc;
  snapshot_.mode = wave.mode;
  snapshot_.scc = wave.scc;
  snapshot_.waits_in_gws = wave.sync_state.has_value();
  snapshot_.sgprs = wave.sgprs;
  snapshot_.vgprs.assign(vector_registers(wave).begin(), vector_registers(wave).end());
  snapshot_.scratch = wave.scratch;
}

bool Rehearsal::matches_snapshot(const Wave& wave) {
  if (wave.pc != snapshot_.pc || wave.mode != snapshot_.mode || wave.scc != snapshot_.scc ||
      wave.sync_state.has_value() != snapshot_.waits_in_gws || wave.sgprs != snapshot_.sgprs) {
    return false;
  }
  work_ += (snapshot_.vgprs.size() + snapshot_.scratch.size()) * sizeof(u32) / kBytesPerInstruction;
  return std::equal(snapshot_.vgprs.begin(), snapshot_.vgprs.end(), vector_registers(wave).data()) &&
         wave.scratch == snapshot_.scratch;
}

bool Rehearsal::step_changes_memory(Wave& wave) {
  const Program& program = launch_.program();
  const InstructionInfo& info = program.info(wave.pc);
  const bool may_write_lds = (info.kind == StepKind::Lds || info.kind == StepKind::VectorMemory) &&
                             (info.direction != Direction::Load || isa::moves_lds_data(program.instruction(wave.pc)));
  executor_.step(wave, 0, stores_);
  work_ += info.step_length;
  if (!stores_.empty() && !stores_.settle_if_idle(program.memory())) return true;
  if (!may_write_lds) return false;
  work_ += original_lds_.size() / kBytesPerInstruction;
  const std::span<u8> lds = group_.lds();
  if (std::equal(lds.begin(), lds.end(), original_lds_.begin())) return false;
  std::ranges::copy(original_lds_, lds.begin());  // For the group's other waves.
  return true;
}

bool Rehearsal::step_changes_memory(Wave& wave, Trail& trail) {
  const Program& program = launch_.program();
  const Pc pc = wave.pc;
  const InstructionInfo& info = program.info(pc);
  trail.first = std::min(trail.first, pc);
  trail.last = std::max(trail.last, pc + info.step_length - 1);
  trail.reads_clock |= info.kind == StepKind::Clock;
  const bool reads =
      info.kind != StepKind::Branch && (info.direction == Direction::Load || info.direction == Direction::Atomic);
  const bool changes_memory = step_changes_memory(wave);
  trail.lanes |= wave.exec();
  std::optional<Read> read = reads ? read_of(pc, info.kind, executor_.access()) : std::nullopt;
  if (read && (read->in_lds || program.memory().owns(read->address))) {
    read->is_coherent = read->in_lds || info.direction == Direction::Atomic || info.sc0 || info.sc1;
    add(*read, trail.reads);
  }
  return changes_memory;
}

// Every round has a jump backwards. The state is kept at the 1st, 2nd, 4th and so on of those (Brent's method).
Fate Rehearsal::follow(u32 index, Barriers barriers, u64 budget, Trail* trail) try {
  Wave& wave = group_.waves()[index];
  snapshot_.pc = ~Pc{0};
  bool is_in_round = false;
  for (u64 executed = 0, jumps = 0; executed < budget || is_in_round;) {
    const Pc pc = wave.pc;
    const InstructionInfo& info = launch_.program().info(pc);
    if (info.kind == StepKind::End || (info.kind == StepKind::Clock && trail == nullptr)) return Fate::Acts;
    if (trail != nullptr ? step_changes_memory(wave, *trail) : step_changes_memory(wave)) return Fate::Acts;
    executed += info.step_length;
    if (std::exchange(wave.at_barrier, false) && barriers == Barriers::Stop) return Fate::ReachesBarrier;
    if (info.kind != StepKind::Branch || wave.pc > pc) continue;
    if (matches_snapshot(wave)) {
      if (trail == nullptr || is_in_round)
        return trail != nullptr && trail->reads_clock ? Fate::Unknown : Fate::Repeats;
      *trail = {};
      is_in_round = true;
    } else if (!is_in_round && std::has_single_bit(++jumps)) {
      take_snapshot(wave);
    }
  }
  return Fate::Unknown;
} catch (const Error&) {
  return Fate::Acts;
}

}  // namespace lanewise::exec
