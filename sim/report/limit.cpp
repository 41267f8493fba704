#include "sim/report/limit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "sim/report/format.h"
#include "sim/stats/timing.h"

namespace lanewise::report {
namespace {

using stats::KernelResult;
using stats::Level;
using stats::Stall;

constexpr f64 kSaturated = 0.6;  // A unit that is busier than this sets the pace, whatever waves wait for.
constexpr f64 kDivergent = 0.75;

// A lower bound on the vector pipes' use, as it takes every instruction to run at full rate.
f64 vector_issue_use(const KernelResult& kernel, const config::Machine& m) {
  const u64 passes = kernel.divergence.vector_instructions * ceil_div(m.cu.wave_size, m.cu.simd_width);
  const f64 busy = passes - kernel.datapath.skipped_passes + kernel.datapath.conflict_cycles;
  return share(busy, static_cast<f64>(kernel.cycles) * m.gpu.cus() * m.cu.simds);
}

Limit arithmetic_limit(const KernelResult& kernel, const std::string& evidence) {
  const f64 efficiency = kernel.divergence.simd_efficiency;
  if (efficiency >= kDivergent) return {"arithmetic", evidence};
  return {"divergence", fmt::format("{}, with {} of the lanes off", evidence, percent(1 - efficiency))};
}

struct StallGroup {
  std::string_view name;  // Empty for arithmetic.
  std::string_view activity;
  std::vector<Stall> causes;
  bool more_waves_help = false;
};

const std::array<StallGroup, 11> kStallGroups = {{
    {"", "issuing or queueing for the vector ALU", {Stall::Issued, Stall::ValuBusy, Stall::Nop}},
    {"memory latency", "waiting for memory", {Stall::WaitVmem, Stall::WaitSmem}, true},
    {"memory throughput", "queueing for the vector memory pipe", {Stall::VmemBusy}},
    {"the LDS", "queueing or waiting for the LDS", {Stall::LdsBusy, Stall::WaitLds}},
    {"the scalar unit", "queueing for the scalar unit", {Stall::ScalarBusy}},
    {"barriers", "at barriers", {Stall::Barrier}, true},
    {"branches", "on taken branches", {Stall::Branch}, true},
    {"MODE writes", "on writes of MODE", {Stall::ModeWrite}, true},
    {"dispatch", "waiting to start", {Stall::Dispatch}},
    {"instruction fetch", "waiting for code that does not fit the instruction cache", {Stall::Fetch}},
    {"the wave limit", "waiting for other waves to finish", {Stall::WaveLimit}},
}};

u64 cycles_in(const KernelResult& kernel, const StallGroup& group) {
  u64 cycles = 0;
  for (const stats::StallResult& stall : kernel.stalls) {
    for (const Stall cause : group.causes) cycles += stall.cause == stall_name(cause) ? stall.wave_cycles : 0;
  }
  return cycles;
}

Limit stall_limit(const KernelResult& kernel, const config::Machine& machine) {
  const auto cycles = [&](const StallGroup& group) { return cycles_in(kernel, group); };
  const StallGroup& worst = *std::ranges::max_element(kStallGroups, {}, cycles);
  std::string evidence =
      fmt::format("waves spend {} of their time {}", percent(share(cycles(worst), kernel.wave_cycles)), worst.activity);
  if (worst.name.empty()) return arithmetic_limit(kernel, evidence);

  const stats::RegisterResult& registers = kernel.registers;
  if (worst.more_waves_help && 2 * registers.waves_per_simd <= config::target_of(machine).wave_slots_per_simd) {
    evidence += fmt::format(", and with its {} a SIMD holds only {} to hide that", label(registers.limiter),
                            counted(registers.waves_per_simd, "wave"));
  }
  return {std::string(worst.name), evidence};
}

}  // namespace

Limit find_limit(const KernelResult& kernel, const config::Machine& machine) {
  const auto use = [&](const stats::MemoryLevelResult& level) { return bandwidth_use(level, kernel.cycles, machine); };
  const auto busiest = std::ranges::max_element(kernel.memory, {}, use);
  const f64 memory_use = busiest == kernel.memory.end() ? 0 : use(*busiest);
  const f64 issue_use = vector_issue_use(kernel, machine);
  if (memory_use >= std::max(kSaturated, issue_use)) {
    return {"memory bandwidth",
            fmt::format("the {} runs at {} of its peak", label(busiest->level), percent(memory_use))};
  }
  if (issue_use >= kSaturated) {
    return arithmetic_limit(kernel, fmt::format("vector instructions take {} of all SIMD cycles", percent(issue_use)));
  }
  const u64 groups = ceil_div(kernel.groups, std::max<u64>(kernel.launches, 1));
  if (groups < machine.gpu.cus()) {
    return {"a small grid", fmt::format("a launch has {} for {}", counted(groups, "work-group"),
                                        counted(machine.gpu.cus(), "compute unit"))};
  }
  return stall_limit(kernel, machine);
}

f64 peak_bytes_per_cycle(std::string_view level, const config::Machine& m) {
  const f64 l2_channels = m.gpu.xcds * m.l2.channels;
  if (level == level_name(Level::Lds)) return m.gpu.cus() * 4.0 * m.lds.banks;
  if (level == level_name(Level::VectorL1)) return m.gpu.cus() * m.vector_l1.bytes_per_cycle;
  if (level == level_name(Level::L2)) return l2_channels * (m.l2.read_bytes_per_cycle + m.l2.write_bytes_per_cycle);
  if (level == level_name(Level::InfinityCache)) {
    return std::min(l2_channels * m.l2.fabric_bytes_per_cycle, m.hbm.channels * m.infinity_cache.bytes_per_cycle);
  }
  if (level == level_name(Level::Hbm)) return m.hbm.gigabytes_per_second * 1000 / m.gpu.clock_mhz;
  return 0;
}

f64 busiest_use(const KernelResult& kernel, const config::Machine& machine) {
  f64 use = vector_issue_use(kernel, machine);
  for (const stats::MemoryLevelResult& level : kernel.memory)
    use = std::max(use, bandwidth_use(level, kernel.cycles, machine));
  return use;
}

f64 bandwidth_use(const stats::MemoryLevelResult& level, u64 cycles, const config::Machine& machine) {
  return share(level.bytes, cycles * peak_bytes_per_cycle(level.level, machine));
}

f64 mean_waves_per_simd(const KernelResult& kernel, const config::Machine& machine) {
  return share(kernel.wave_cycles, static_cast<f64>(kernel.cycles) * machine.gpu.cus() * machine.cu.simds);
}

std::string label(const std::string& name) {
  static const std::map<std::string, std::string> kLabels = {{"lds", "LDS"},
                                                             {"scalar_l1", "scalar L1"},
                                                             {"vector_l1", "vector L1"},
                                                             {"l2", "L2"},
                                                             {"hbm", "HBM"},
                                                             {"infinity_cache", "Infinity Cache"},
                                                             {"vgprs", "VGPRs"},
                                                             {"sgprs", "SGPRs"},
                                                             {"wave_slots", "wave slots"},
                                                             {"group_size", "group size"}};
  const auto found = kLabels.find(name);
  return found == kLabels.end() ? name : found->second;
}

}  // namespace lanewise::report
