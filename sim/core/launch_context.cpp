#include "sim/core/launch_context.h"

#include "isa/error.h"

namespace lanewise::core {
namespace {

void require_fit(const isa::Target& target, const exec::Launch& launch) {
  const isa::ResourceUse use = launch.resource_use();
  const isa::Occupancy occupancy = isa::occupancy(target, use);
  if (occupancy.groups_per_cu > 0) return;
  bad_input(
      "kernel {}: a work-group of {} items with {} VGPRs, {} SGPRs and {} bytes of LDS does not fit on a compute unit "
      "(limited by {}); use a smaller work-group or a larger machine",
      launch.kernel().name, use.group_size, use.vgprs, use.sgprs, use.lds_bytes, isa::limiter_name(occupancy.limiter));
}

}  // namespace

PlacedLaunch::PlacedLaunch(const config::Machine& machine, const exec::Launch& launch) : launch(launch) {
  const isa::Target target = config::target_of(machine);
  if (launch.program().wave_size() != target.wave_size) {
    bad_input("kernel {} is for waves of {} lanes, but cu.wave_size is {}", launch.kernel().name,
              launch.program().wave_size(), target.wave_size);
  }
  require_fit(target, launch);
  footprint = footprint_of(target, launch.resource_use());
}

LaunchContext::LaunchContext(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum)
    : launch(launch),
      infos(launch.program().infos()),
      timing(sum),
      executor(launch, {.line_bytes = machine.gpu.line_bytes, .clock_mhz = machine.gpu.clock_mhz}),
      lds_banks(machine.lds.banks) {
  if (Datapath::is_needed(machine.cu)) datapath.emplace(machine.cu, launch.program(), timing.datapath);
  if (timing.instructions.size() < infos.size()) timing.instructions.resize(infos.size());
  counts = timing.instructions;
  const u32 cache_bytes = machine.instruction_cache.size_bytes;
  overflows_instruction_cache = cache_bytes > 0 && infos.back().offset - infos.front().offset >= cache_bytes;
  pipes.reserve(infos.size());
  for (const exec::InstructionInfo& info : infos) pipes.push_back(pipe_of(info.issue));
}

}  // namespace lanewise::core
