#include "sim/experiment/run.h"

#include "isa/interrupt.h"
#include "sim/experiment/launch_list_run.h"

namespace lanewise::experiment {
namespace {

Outcome launch_and_check(LaunchListRun& run, const LaunchList& list) {
  run.launch_all();
  run.dump_buffers();
  Outcome outcome{.result = run.result()};
  for (const Expectation& expectation : list.expectations) {
    if (auto failure = run.check(expectation)) outcome.failures.push_back(std::move(*failure));
  }
  if (!list.expectations.empty()) outcome.result->verified = outcome.failures.empty();
  outcome.exit_status = outcome.failures.empty() ? 0 : 1;
  return outcome;
}

Outcome run_launch_list(const LaunchList& list, const config::Config& config, const runtime::RunOptions& options) {
  LaunchListRun run(list, config, options);
  defer_interrupts();
  try {
    return launch_and_check(run, list);
  } catch (const Interrupted& interrupted) {
    return {.result = run.result(), .failures = {interrupted.what()}};
  }
}

Outcome run_program(const Workload& workload, const config::Config& config, const runtime::RunOptions& options) {
  runtime::ProgramRun run = runtime::run_program(std::get<runtime::Program>(workload.job), config, options);
  Outcome outcome{.result = std::move(run.result), .exit_status = run.exit_status};
  if (!outcome.result || outcome.result->partial || run.exit_status == 2) return outcome;
  if (workload.checks_itself) outcome.result->verified = run.status == 0;
  if (run.status != 0) outcome.failures.push_back(fmt::format("{} exited with status {}", workload.name, run.status));
  return outcome;
}

}  // namespace

Outcome run_workload(const Workload& workload, const config::Config& config, const runtime::RunOptions& options) {
  const auto* list = std::get_if<LaunchList>(&workload.job);
  Outcome outcome = list != nullptr ? run_launch_list(*list, config, options) : run_program(workload, config, options);
  if (outcome.result && outcome.result->partial) {
    outcome.result->verified.reset();
    outcome.exit_status = kInterruptedStatus;
  }
  if (outcome.exit_status != 0 || !outcome.result || !outcome.result->left_out) return outcome;
  for (const std::string& term : outcome.result->left_out->unmatched) {
    outcome.failures.push_back(fmt::format("--time-only: no launch matches \"{}\"", term));
    outcome.exit_status = 2;
  }
  return outcome;
}

}  // namespace lanewise::experiment
