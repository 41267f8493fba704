#include "sim/sampling/probe.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "isa/error.h"
#include "sim/exec/executor.h"
#include "sim/sampling/spread.h"

namespace lanewise::sampling {
namespace {

using exec::Pc;
using exec::StepKind;

constexpr u64 kMostProbedGroups = 16;
constexpr u64 kGroupsPerProbedGroup = 256;
constexpr u64 kProbedInstructions = 400'000;
constexpr u64 kUnequal = 2;  // The largest group over the mean.
constexpr u64 kMostUnequalGroups = 64;
constexpr u64 kGroupsPerUnequalGroup = 96;

class DryRun {
 public:
  explicit DryRun(const exec::Launch& launch) : launch_(launch), executor_(launch) {}

  void run(u64 index) {
    const u64 before = instructions;
    run_until(index, before + kProbedInstructions);
    largest_group = std::max(largest_group, instructions - before);
  }

  u64 instructions = 0;
  u64 lines = 0;
  u64 largest_group = 0;

 private:
  // A group that does not see its own stores may fault or never end. It then counts for as much as it did.
  void run_until(u64 index, u64 limit) try {
    group_.start(launch_, index);
    for (bool running = true; running && instructions < limit;) {
      running = false;
      for (exec::Wave& wave : group_.waves()) {
        while (!wave.ended && !wave.at_barrier && instructions < limit) step(wave);
        wave.at_barrier = false;
        running |= !wave.ended;
      }
    }
  } catch (const Error&) {
    return;
  }

  void step(exec::Wave& wave) {
    const exec::InstructionInfo& info = launch_.program().info(wave.pc);
    exec::StoreBuffer discarded;
    executor_.step(wave, instructions, discarded);
    instructions += info.step_length;
    if (info.kind == StepKind::VectorMemory) lines += executor_.access().line_count;
  }

  const exec::Launch& launch_;
  exec::Executor executor_;
  exec::WorkGroup group_;
};

// Only these can see a store that another group made a moment ago.
bool reads_from_other_groups(const exec::InstructionInfo& info) {
  if (info.kind == StepKind::CacheControl) return true;
  if (info.kind == StepKind::ScalarMemory) return info.sc0 || info.sc1;
  if (info.kind != StepKind::VectorMemory) return false;
  return info.direction == exec::Direction::Atomic ? info.sc0 : info.direction == exec::Direction::Load && info.sc1;
}

bool is_wave_sync(const exec::Program& program, Pc pc) {
  const isa::Opcode op = program.instruction(pc).op;
  return op != nullptr && op->action == isa::Action::WaveSync;
}

bool any_code_may_wait(const exec::Program& program) {
  for (Pc pc = 0; pc < program.size(); ++pc) {
    if (is_wave_sync(program, pc) || reads_from_other_groups(program.info(pc))) return true;
  }
  return false;
}

// Empty for a call or a return.
std::optional<Pc> jump_target(const exec::Program& program, Pc pc) {
  const isa::Instruction& instruction = program.instruction(pc);
  if (instruction.op->action != isa::Action::Branch) return std::nullopt;
  const exec::InstructionInfo& info = program.info(pc);
  return program.pc_at(i64{info.offset} + info.bytes + 4 * i64{instruction.imm});
}

}  // namespace

Probe probe(const exec::Launch& launch) {
  const u64 groups = launch.group_count();
  const u64 wanted = std::clamp<u64>(groups / kGroupsPerProbedGroup, 1, kMostProbedGroups);
  DryRun dry(launch);
  u64 probed = 0;
  for (; probed < wanted && dry.instructions < kProbedInstructions; ++probed) dry.run(spread(probed) * groups);
  // A few unequal groups say little about the whole.
  if (dry.largest_group * probed > kUnequal * dry.instructions) {
    for (; probed < std::min(groups / kGroupsPerUnequalGroup, kMostUnequalGroups); ++probed) {
      dry.run(spread(probed) * groups);
    }
  }
  const f64 instructions = std::max<u64>(dry.instructions, 1);
  return {.wave_instructions = instructions / probed * groups, .memory_share = dry.lines / instructions};
}

// Waiting takes GWS or a loop around a read that can see another group's store. A call may be in a loop, or hold one.
bool groups_may_interact(const exec::Launch& launch) {
  const exec::Program& program = launch.program();
  const u64 end = launch.kernel().entry + launch.kernel().code_bytes;
  std::optional<Pc> last_read;
  for (Pc pc = launch.entry(); pc < program.size() && program.info(pc).offset < end; ++pc) {
    if (is_wave_sync(program, pc)) return true;
    if (reads_from_other_groups(program.info(pc))) last_read = pc;
    if (program.info(pc).kind != StepKind::Branch) continue;
    const std::optional<Pc> target = jump_target(program, pc);
    if (!target || program.info(*target).offset >= end || *target < launch.entry()) return any_code_may_wait(program);
    if (last_read && *target <= *last_read) return true;
  }
  return launch.kernel().code_bytes == 0 && any_code_may_wait(program);
}

std::vector<exec::DeviceMemory::Allocation> buffers_of(const exec::Launch& launch) {
  using Allocation = exec::DeviceMemory::Allocation;
  const std::vector<u8>& arguments = launch.request().arguments;
  std::vector<Allocation> buffers;
  for (size_t offset = 0; offset + sizeof(u64) <= arguments.size(); offset += sizeof(u64)) {
    u64 address = 0;
    std::memcpy(&address, &arguments[offset], sizeof address);
    const std::optional<Allocation> buffer = launch.program().memory().allocation_at(address);
    if (buffer && std::ranges::count(buffers, buffer->address, &Allocation::address) == 0) buffers.push_back(*buffer);
  }
  return buffers;
}

}  // namespace lanewise::sampling
