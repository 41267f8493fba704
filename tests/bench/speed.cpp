#include "tests/bench/speed.h"

#include <hwy/targets.h>

#include <array>
#include <cstring>
#include <ctime>
#include <functional>
#include <optional>

#include "sim/cli/output.h"
#include "sim/exec/executor.h"
#include "sim/experiment/launch_list_run.h"
#include "tests/bench/measure.h"
#include "tests/bench/pocl.h"

namespace lanewise::bench {
namespace {

using experiment::LaunchList;
using experiment::LaunchListRun;

constexpr u32 kPoclRepeats = 5;
// The two compilers fuse different products, and their maths libraries round differently.
constexpr experiment::Tolerance kFloatTolerance = {.rtol = 1e-4, .atol = 1e-4};

struct Seconds {
  f64 cpu = 0;  // Of all this process's threads, so PoCL's worker counts.
  f64 wall = 0;
};

template <class Run>
Seconds launch_seconds(Run& run) {
  const std::clock_t start = std::clock();
  const f64 wall_start = wall_seconds();
  run.launch_all();
  return {static_cast<f64>(std::clock() - start) / CLOCKS_PER_SEC, wall_seconds() - wall_start};
}

struct Reference {
  f64 seconds = 0;
  std::vector<experiment::Expectation> buffers;
};

experiment::Expectation expect_bytes(const LaunchList& list, size_t buffer, std::vector<u8> bytes) {
  experiment::Contents contents = list.buffers[buffer].contents;
  const bool is_float = contents.type->is_float();
  contents.bits_at = [bytes = std::move(bytes), size = contents.type->bytes](u64 index) {
    u64 bits = 0;
    std::memcpy(&bits, &bytes[index * size], size);
    return bits;
  };
  return {buffer, std::move(contents), is_float ? kFloatTolerance : experiment::Tolerance{}, list.source.path};
}

Reference run_on_pocl(const LaunchList& list, const LaunchListRun& bound) {
  PoclRun pocl(list, bound.launches());
  std::vector<f64> seconds;
  for (u32 i = 0; i <= kPoclRepeats; ++i) {
    pocl.reset_buffers();
    const f64 taken = launch_seconds(pocl).cpu;
    if (i > 0) seconds.push_back(taken);  // The first launch compiles the kernel for its group size.
  }
  Reference reference{.seconds = median(seconds)};
  for (size_t i = 0; i < list.buffers.size(); ++i) reference.buffers.push_back(expect_bytes(list, i, pocl.read(i)));
  return reference;
}

struct Measurement {
  Seconds seconds;
  stats::Result result;
};

// One kernel, which PoCL runs once and Lanewise in any number of ways.
class Kernel {
 public:
  Kernel(const LaunchList& list, const config::Config& config, u32 repeats)
      : list_(list),
        config_(config),
        repeats_(repeats),
        pocl_(run_on_pocl(list, LaunchListRun(list, config, {.functional = true}))) {}

  Measurement run(bool functional, u32 threads) const {
    config::Config config = config_;
    config.sim.threads = threads;
    std::vector<f64> cpu, wall;
    stats::Result result;
    for (u32 i = 0; i < repeats_; ++i) {
      LaunchListRun run(list_, config, {.functional = functional});
      const Seconds taken = launch_seconds(run);
      cpu.push_back(taken.cpu);
      wall.push_back(taken.wall);
      for (const experiment::Expectation& buffer : pocl_.buffers) {
        if (const auto wrong = run.check(buffer)) fault("{} (against PoCL)", *wrong);
      }
      result = run.result();
    }
    return {{median(cpu), median(wall)}, std::move(result)};
  }

  f64 times_pocl(f64 seconds) const { return seconds / pocl_.seconds; }

 private:
  const LaunchList& list_;
  const config::Config& config_;
  u32 repeats_;
  Reference pocl_;
};

// Three figures for the functional run, and the same three for the timed one.
struct Table {
  std::string legend;
  std::array<std::string_view, 3> headings;
  std::function<std::array<f64, 3>(const Kernel&, bool functional)> measure;
};

void print_row(std::string_view name, const std::vector<f64>& figures) {
  std::string row = fmt::format("{:<16}", name);
  for (const f64 figure : figures) row += fmt::format("{:>10.2f}", figure);
  cli::print(row + "\n");
}

void print_table(const Table& table, Kernels workloads, const config::Config& config, const SpeedOptions& options) {
  std::vector<bool> modes;
  if (options.functional) modes.push_back(true);
  if (options.timed) modes.push_back(false);
  std::string titles = fmt::format("{:<16}", ""), headings = fmt::format("{:<16}", config.name);
  for (const bool functional : modes) {
    titles += fmt::format("  {:-^28}", functional ? " functional " : " timed ");
    for (const std::string_view heading : table.headings) headings += fmt::format("{:>10}", heading);
  }
  cli::print(fmt::format("{}\n\n{}\n{}\n", table.legend, titles, headings));

  std::vector<std::vector<f64>> columns(modes.size() * table.headings.size());
  for (const experiment::Workload& workload : workloads) {
    const Kernel kernel(std::get<LaunchList>(workload.job), config, options.repeats);
    std::vector<f64> row;
    for (const bool functional : modes) {
      for (const f64 figure : table.measure(kernel, functional)) row.push_back(figure);
    }
    for (size_t i = 0; i < row.size(); ++i) columns[i].push_back(row[i]);
    print_row(workload.name, row);
  }
  std::vector<f64> means;
  for (const std::vector<f64>& column : columns) means.push_back(geometric_mean(column));
  print_row("geometric mean", means);
  cli::print("\nEvery buffer agrees with PoCL's.\n");
}

void require_same_figures(const Measurement& a, const Measurement& b, std::string_view change) {
  if (a.result.timed && a.result.kernels != b.result.kernels) fault("{} changed a timed result", change);
}

}  // namespace

void compare_speed(Kernels workloads, const config::Config& config, const SpeedOptions& options) {
  const auto measure = [&](const Kernel& kernel, bool functional) -> std::array<f64, 3> {
    const auto [seconds, result] = kernel.run(functional, config.sim.threads);
    const f64 millions = result.total.wave_instructions / 1e6;
    return {millions, millions / seconds.cpu, kernel.times_pocl(seconds.cpu)};
  };
  print_table(
      {"Speed. M is millions of wave instructions, M/s those a CPU second, and x PoCL the CPU time over PoCL's.",
       {"M", "M/s", "x PoCL"},
       measure},
      workloads, config, options);
}

void compare_threads(Kernels workloads, const config::Config& config, const SpeedOptions& options) {
  const u32 threads = std::max(config.sim.threads, 2U);
  const auto measure = [&](const Kernel& kernel, bool functional) -> std::array<f64, 3> {
    const Measurement one = kernel.run(functional, 1), many = kernel.run(functional, threads);
    require_same_figures(one, many, "sim.threads");
    return {kernel.times_pocl(many.seconds.wall), one.seconds.wall / many.seconds.wall,
            100 * many.result.host.serial_share};
  };
  print_table(
      {fmt::format("{} threads, by wall time: against PoCL's one, against our one, and the work left to one thread.",
                   threads),
       {"x PoCL", "speed-up", "serial %"},
       measure},
      workloads, config, options);
}

void compare_simd_targets(Kernels workloads, const config::Config& config, const SpeedOptions& options) {
  const auto measure = [&](const Kernel& kernel, bool functional) -> std::array<f64, 3> {
    const Measurement best = kernel.run(functional, 1);
    hwy::SetSupportedTargetsForTest(HWY_SCALAR | HWY_EMU128);
    const Measurement scalar = kernel.run(functional, 1);
    hwy::SetSupportedTargetsForTest(0);
    require_same_figures(best, scalar, "the SIMD target");
    return {kernel.times_pocl(scalar.seconds.cpu), kernel.times_pocl(best.seconds.cpu),
            scalar.seconds.cpu / best.seconds.cpu};
  };
  print_table({"Highway's scalar target and its best one here, as CPU time over PoCL's.",
               {"scalar", exec::simd_target(), "speed-up"},
               measure},
              workloads, config, options);
}

}  // namespace lanewise::bench
