#include "tests/bench/process.h"

#include <sys/resource.h>

#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/cli/output.h"
#include "sim/report/json.h"
#include "tests/bench/measure.h"
#include "tests/words.h"

namespace lanewise::bench {
namespace {

constexpr f64 kMiB = 1 << 20;

Words lanewise_run(const std::string& target) { return {install_root() / "bin/lanewise", "run", target}; }

std::string bench_file(const std::string& name) { return resource_path("workloads/bench/" + name); }

void run_or_fault(const Command& command) {
  const ProcessResult result = run_process(command);
  if (!result.succeeded()) fault("{} ended with status {}:\n{}", command.arguments[0], result.status, result.errors);
}

f64 cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct Start {
  std::string name;
  Command command;
  std::vector<f64> wall;
  std::vector<f64> cpu;

  void run() {
    const f64 wall_before = wall_seconds(), cpu_before = cpu_seconds_of_children();
    run_or_fault(command);
    wall.push_back(wall_seconds() - wall_before);
    cpu.push_back(cpu_seconds_of_children() - cpu_before);
  }
};

struct Footprint {
  f64 peak_mib = 0;
  f64 seconds = 0;
};

// A child of this process would report our own peak if that were higher, so GNU time starts it.
Footprint footprint_of(const Words& command, const Words& program_args = {}) {
  const TemporaryFolder folder;
  run_or_fault({.arguments = Words{"time", "-f", "%M", "-o", folder / "peak"} + command +
                             Words{"--json", folder / "result", "--"} + program_args});
  return {std::stod(read_file(folder / "peak")) / 1024,
          report::parse_result(read_file(folder / "result"), "result").host.simulation_seconds};
}

constexpr std::string_view kMemoryRow = "{:<34}{:>10.1f}{:>10.1f}{:>10.1f}{:>10.2f}\n";

Footprint print_footprint(std::string_view name, f64 touched_mib, const Footprint& footprint) {
  cli::print(fmt::format(kMemoryRow, name, touched_mib, footprint.peak_mib, footprint.peak_mib - touched_mib,
                         footprint.seconds));
  return {footprint.peak_mib - touched_mib, footprint.seconds};
}

}  // namespace

void compare_start(const Words& options, u32 repeats) {
  const std::string program = install_root() / "tests/one-group";
  std::vector<Start> starts = {
      {"OpenCL program on PoCL",
       {.arguments = {program}, .environment = {{"OCL_ICD_VENDORS", "pocl.icd"}, {"POCL_MAX_PTHREAD_COUNT", "1"}}}},
      {"the same on Lanewise", {lanewise_run(program) + options}},
      {"HIP program", {lanewise_run(bench_file("host/launches.hip")) + options}},
      {"launch list", {lanewise_run(bench_file("triad.yaml")) + options + Words{"--set", "params.n=256"}}}};
  for (const Start& start : starts) run_or_fault(start.command);  // Fills the caches.
  for (u32 i = 0; i < repeats; ++i) {
    for (Start& start : starts) start.run();
  }
  cli::print(fmt::format(
      "One work-group, from process start to exit, with the compiled code cached: the median of {} runs.\n\n",
      repeats));
  cli::print(fmt::format("{:<24}{:>10}{:>10}{:>10}{:>10}\n", "", "wall ms", "x PoCL", "CPU ms", "x PoCL"));
  for (const Start& start : starts) {
    cli::print(fmt::format("{:<24}{:>10.1f}{:>10.2f}{:>10.1f}{:>10.2f}\n", start.name, 1e3 * median(start.wall),
                           median(start.wall) / median(starts[0].wall), 1e3 * median(start.cpu),
                           median(start.cpu) / median(starts[0].cpu)));
  }
}

void measure_memory(const Words& options) {
  const auto triad = [&](u64 items) {
    return footprint_of(lanewise_run(bench_file("triad.yaml")) + options +
                        Words{"--set", fmt::format("params.n={}", items)});
  };
  const auto launches = [&](u64 count) {
    return footprint_of(lanewise_run(bench_file("host/launches.hip")) + options, {"--launches", std::to_string(count)});
  };
  const auto sparse = [&] { return footprint_of(lanewise_run(bench_file("host/sparse.yaml")) + options); };
  // The compiler's memory is not what is measured.
  triad(256);
  launches(1);
  sparse();

  cli::print(fmt::format("Peak host memory of timed runs, in MiB.\n\n{:<34}{:>10}{:>10}{:>10}{:>10}\n", "", "touched",
                         "peak", "overhead", "CPU s"));
  constexpr u64 kItems = 8 << 20, kBytesPerItem = 12;
  const Footprint grid = print_footprint("triad", kItems * kBytesPerItem / kMiB, triad(kItems));
  const Footprint larger =
      print_footprint("triad, ten times the grid", 10 * kItems * kBytesPerItem / kMiB, triad(10 * kItems));
  print_footprint("4,096 pages of a 64 GiB buffer", 16, sparse());
  const Footprint few = print_footprint("10,000 launches", 0, launches(10'000));
  const Footprint many = print_footprint("100,000 launches", 0, launches(100'000));
  cli::print(fmt::format("\nTen times the grid takes {:.1f} times as long and {:.2f} times the overhead.\n",
                         larger.seconds / grid.seconds, larger.peak_mib / grid.peak_mib));
  cli::print(
      fmt::format("The 90,000 further launches change the peak by {:+.1f} MiB.\n", many.peak_mib - few.peak_mib));
}

}  // namespace lanewise::bench
