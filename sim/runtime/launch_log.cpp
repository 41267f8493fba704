#include "sim/runtime/launch_log.h"

#include "sim/gpu/energy.h"
#include "sim/profile/profile.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {

KernelLog& LaunchLog::add(const exec::Launch& launch) {
  KernelLog*& log = by_kernel_[&launch.kernel()];
  if (log == nullptr) {
    log = &logs_.emplace_back(
        KernelLog{.program = launch.program(),
                  .kernel = launch.kernel(),
                  .use = launch.resource_use(),
                  .summary = stats::summarize_code(launch.program().object(), launch.kernel(), target_,
                                                   launch.group_size(), launch.request().dynamic_lds_bytes)});
  }

  stats::RegisterResult& registers = log->summary.registers;
  const isa::Occupancy occupancy = isa::occupancy(target_, launch.resource_use());
  if (occupancy.waves_per_simd < registers.waves_per_simd) {
    log->use = launch.resource_use();
    registers.lds_bytes = launch.lds_bytes();
    registers.waves_per_simd = occupancy.waves_per_simd;
    registers.limiter = isa::limiter_name(occupancy.limiter);
  }
  ++log->summary.launches;
  log->summary.groups += launch.group_count();
  return *log;
}

u64 LaunchLog::wave_instructions() const {
  u64 count = 0;
  for (const KernelLog& log : logs_) count += log.execution.wave_instructions;
  return count;
}

stats::Result LaunchLog::result(bool timed) const {
  stats::Result result{.timed = timed, .total = {.wave_instructions = wave_instructions()}};
  for (const KernelLog& log : logs_) {
    stats::KernelResult& kernel = result.kernels.emplace_back(log.summary);
    stats::set_execution(kernel, log.execution, target_.wave_size);
    if (timed) {
      stats::set_timing(kernel, log.timing);
      kernel.energy = gpu::estimate_energy(machine_, log.program, log.execution, log.timing);
    }
    kernel.profile = profile::make_profile(
        {machine_, log.program, log.kernel, log.use, log.execution, log.timing, kernel}, result.sources);
    result.total.estimated_joules += kernel.estimated_joules();
    result.total.cycles += kernel.cycles;
  }
  return result;
}

void LaunchLog::add_sampling(stats::Result& result) const {
  const auto sampling_of = [](u64 estimated, u64 all) {
    return estimated == 0 ? stats::SamplingResult{} : stats::SamplingResult{true, 1.0 * (all - estimated) / all};
  };
  u64 estimated = 0;
  for (size_t i = 0; i < logs_.size(); ++i) {
    result.kernels[i].sampling = sampling_of(logs_[i].estimated_instructions, result.kernels[i].wave_instructions);
    estimated += logs_[i].estimated_instructions;
  }
  result.sampling = sampling_of(estimated, result.total.wave_instructions);
}

}  // namespace lanewise::runtime
