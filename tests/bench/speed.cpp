#include "tests/bench/speed.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <optional>

#include "sim/cli/output.h"
#include "sim/experiment/launch_list_run.h"
#include "tests/bench/pocl.h"

namespace lanewise::bench {
namespace {

using experiment::LaunchList;
using experiment::LaunchListRun;

constexpr u32 kPoclRepeats = 5;
// The two compilers fuse different products, and their maths libraries round differently.
constexpr experiment::Tolerance kFloatTolerance = {.rtol = 1e-4, .atol = 1e-4};

// Of all this process's threads, so PoCL's worker counts.
template <class Run>
f64 launch_seconds(Run& run) {
  const std::clock_t start = std::clock();
  run.launch_all();
  return static_cast<f64>(std::clock() - start) / CLOCKS_PER_SEC;
}

f64 median(std::vector<f64> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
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
  return {buffer, std::move(contents), is_float ? kFloatTolerance : experiment::Tolerance{}, list.source.string()};
}

Reference run_on_pocl(const LaunchList& list, const LaunchListRun& bound) {
  PoclRun pocl(list, bound.launches());
  std::vector<f64> seconds;
  for (u32 i = 0; i <= kPoclRepeats; ++i) {
    pocl.reset_buffers();
    const f64 taken = launch_seconds(pocl);
    if (i > 0) seconds.push_back(taken);  // The first launch compiles the kernel for its group size.
  }
  Reference reference{.seconds = median(seconds)};
  for (size_t i = 0; i < list.buffers.size(); ++i) reference.buffers.push_back(expect_bytes(list, i, pocl.read(i)));
  return reference;
}

// Zero seconds for a mode that was not run.
struct Measurement {
  f64 wave_instructions = 0;
  f64 pocl_seconds = 0;
  f64 functional_seconds = 0;
  f64 timed_seconds = 0;
};

Measurement measure(const LaunchList& list, const config::Config& config, const SpeedOptions& options) {
  Measurement measured;
  std::optional<Reference> reference;
  const auto median_seconds = [&](bool functional) {
    std::vector<f64> seconds;
    for (u32 i = 0; i < options.repeats; ++i) {
      LaunchListRun run(list, config, {.functional = functional});
      if (!reference) reference = run_on_pocl(list, run);
      seconds.push_back(launch_seconds(run));
      for (const experiment::Expectation& buffer : reference->buffers) {
        if (const auto wrong = run.check(buffer)) fault("{} (against PoCL)", *wrong);
      }
      measured.wave_instructions = run.result().total.wave_instructions;
    }
    return median(seconds);
  };
  if (options.functional) measured.functional_seconds = median_seconds(true);
  if (options.timed) measured.timed_seconds = median_seconds(false);
  measured.pocl_seconds = reference->seconds;
  return measured;
}

// The mean of ratios is the ratio of means, so its row is made like any other.
Measurement geometric_mean(const std::vector<Measurement>& rows) {
  Measurement mean{1, 1, 1, 1};
  for (const auto field : {&Measurement::wave_instructions, &Measurement::pocl_seconds,
                           &Measurement::functional_seconds, &Measurement::timed_seconds}) {
    for (const Measurement& row : rows) mean.*field *= std::pow(row.*field, 1.0 / rows.size());
  }
  return mean;
}

constexpr std::string_view kRow = "{:<16}{:>14}{:>9}{:>12}{:>8}{:>12}{:>8}\n";

void print_row(std::string_view name, const Measurement& row) {
  const f64 millions = row.wave_instructions / 1e6;
  const auto rate = [&](f64 seconds) { return seconds > 0 ? fmt::format("{:.2f}", millions / seconds) : "-"; };
  const auto ratio = [&](f64 seconds) { return seconds > 0 ? fmt::format("{:.1f}", seconds / row.pocl_seconds) : "-"; };
  cli::print(fmt::format(kRow, name, fmt::format("{:.2f}", millions), rate(row.pocl_seconds),
                         rate(row.functional_seconds), ratio(row.functional_seconds), rate(row.timed_seconds),
                         ratio(row.timed_seconds)));
}

}  // namespace

void compare_speed(std::span<const experiment::Workload> workloads, const config::Config& config,
                   const SpeedOptions& options) {
  cli::print("M/s is millions of wave instructions a CPU second; ratio is CPU time over PoCL's.\n\n");
  cli::print(fmt::format(kRow, "", "instructions", "PoCL", "functional", "", "timed", ""));
  cli::print(fmt::format(kRow, config.name, "M", "M/s", "M/s", "ratio", "M/s", "ratio"));
  std::vector<Measurement> rows;
  for (const experiment::Workload& workload : workloads) {
    rows.push_back(measure(std::get<LaunchList>(workload.job), config, options));
    print_row(workload.name, rows.back());
  }
  print_row("geometric mean", geometric_mean(rows));
  cli::print("\nEvery buffer agrees with PoCL's.\n");
}

}  // namespace lanewise::bench
