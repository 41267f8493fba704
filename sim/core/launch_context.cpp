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

LaunchContext::LaunchContext(const config::Machine& machine, const exec::Launch& launch, stats::Timing& sum)
    : launch(launch),
      infos(launch.program().infos()),
      timing(sum),
      executor(launch, {.line_bytes = machine.gpu.line_bytes, .clock_mhz = machine.gpu.clock_mhz}),
      lds_banks(machine.lds.banks) {
  const isa::Target target = config::target_of(machine);
  if (launch.program().wave_size() != target.wave_size) {
    bad_input("kernel {} is for waves of {} lanes, but cu.wave_size is {}", launch.kernel().name,
              launch.program().wave_size(), target.wave_size);
  }
  require_fit(target, launch);

  // A wave's slot and registers are free when it ends, but the LDS only when its whole group has.
  isa::ResourceUse one_wave = launch.resource_use();
  one_wave.group_size = target.wave_size;
  one_wave.lds_bytes = 0;
  waves_per_simd = isa::occupancy(target, one_wave).waves_per_simd;
  one_wave.lds_bytes = launch.lds_bytes();
  groups_per_cu = isa::occupancy(target, one_wave).groups_per_cu;

  if (Datapath::is_needed(machine.cu)) datapath.emplace(machine.cu, launch.program(), timing.datapath);
  if (timing.instructions.size() < infos.size()) timing.instructions.resize(infos.size());
}

}  // namespace lanewise::core
