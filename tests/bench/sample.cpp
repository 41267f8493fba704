#include "tests/bench/sample.h"

#include <algorithm>
#include <cmath>

#include "sim/cli/output.h"
#include "sim/experiment/run.h"
#include "tests/bench/measure.h"

namespace lanewise::bench {
namespace {

stats::Result run(const experiment::Workload& workload, const config::Config& config, bool sample) {
  experiment::Outcome outcome = experiment::run_workload(workload, config, {.sample = sample});
  if (outcome.exit_status != 0 || !outcome.result) fault("{} failed{}", workload.name, sample ? " with --sample" : "");
  return *std::move(outcome.result);
}

u64 launches(const stats::Result& result) {
  u64 count = 0;
  for (const stats::KernelResult& kernel : result.kernels) count += kernel.launches;
  return count;
}

}  // namespace

void compare_sampling(std::span<const experiment::Workload> workloads, const config::Config& config) {
  constexpr std::string_view kRow = "{:<16}{:>8}{:>10}{:>12}{:>8}{:>9}{:>9}{:>11}{:>10}\n";
  // Programs print as they run, so the table comes after them.
  std::string table =
      fmt::format(kRow, config.name, "M", "launches", "cycles", "error", "timed", "full s", "sampled s", "speed-up");
  std::vector<f64> speedups;
  f64 worst = 0;
  for (const experiment::Workload& workload : workloads) {
    const stats::Result full = run(workload, config, false), sampled = run(workload, config, true);
    const f64 error = 100.0 * sampled.total.cycles / full.total.cycles - 100;
    worst = std::max(worst, std::abs(error));
    speedups.push_back(full.host.simulation_seconds / sampled.host.simulation_seconds);
    table +=
        fmt::format(kRow, workload.name, full.total.wave_instructions / 1'000'000, launches(full), full.total.cycles,
                    fmt::format("{:+.1f}%", error), fmt::format("{:.1f}%", 100 * sampled.sampling->simulated_share),
                    fmt::format("{:.1f}", full.host.simulation_seconds),
                    fmt::format("{:.1f}", sampled.host.simulation_seconds), fmt::format("{:.1f}", speedups.back()));
  }
  cli::print("--sample against a full timed run, in CPU seconds. M is millions of wave instructions.\n\n" + table);
  cli::print(fmt::format("\nThe speed-up is {:.1f} by geometric mean, and the largest error {:.1f}%.\n",
                         geometric_mean(speedups), worst));
}

}  // namespace lanewise::bench
