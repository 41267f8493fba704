#include "sim/cli/sweep_command.h"

#include "sim/cli/output.h"
#include "sim/config/yaml.h"
#include "sim/experiment/sweep/sweep.h"

namespace lanewise::cli {
namespace {

using Action = sweep::Request::Action;

Action action_of(const Arguments& args) {
  if (args.has("no-wait") && !args.has("slurm")) bad_input("--no-wait goes with --slurm");
  if (args.has("slurm") + args.has("collect") + args.has("keys") > 1) {
    bad_input("give only one of --slurm, --collect and --keys");
  }
  if (args.has("dry-run")) return Action::DryRun;
  if (args.has("collect")) return Action::Collect;
  if (args.has("keys")) return Action::RunKeys;
  if (args.has("slurm")) return args.has("no-wait") ? Action::SlurmNoWait : Action::Slurm;
  return Action::Run;
}

}  // namespace

u32 jobs_of(const Arguments& args) {
  constexpr u32 kMostJobs = 4096;
  const std::string text = args.value("jobs").value_or("1");
  const Number jobs = config::parse_number(text).value_or(0);
  if (config::is_whole(jobs) && jobs >= 1 && jobs <= kMostJobs) return static_cast<u32>(jobs);
  bad_input("--jobs: expected a whole number from 1 to {}, found \"{}\"", kMostJobs, text);
}

Syntax sweep_syntax() {
  return {.name = "lanewise sweep",
          .operand = "FILE",
          .summary =
              "Run an experiment: workloads times configurations.\n"
              "FILE is YAML, such as {workloads: [bfs], sweep: {cu.wave_size: [32, 64]}}.\n"
              "Running it again does only what is missing.",
          .options = {{"out", "DIR", "Where results go (default: results/FILE's name)."},
                      {"jobs,j", "N", "Run this many points at once (default: 1)."},
                      {"dry-run", "", "Check and list the points, and run none."},
                      {"retry-failed", "", "Also run the points that failed before."},
                      {"collect", "", "Report the results so far, and run nothing."},
                      {"slurm", "", "Run the points as Slurm job arrays."},
                      {"no-wait", "", "With --slurm, return once they are submitted."},
                      {"keys", "FILE", "Run just the points with these keys; no report."}}};
}

int sweep_command(const Arguments& args) {
  const sweep::Summary summary = sweep::run_sweep({.experiment = args.operands()[0],
                                                   .folder = args.value("out").value_or(""),
                                                   .action = action_of(args),
                                                   .keys = args.value("keys").value_or(""),
                                                   .jobs = jobs_of(args),
                                                   .retry_failed = args.has("retry-failed")});
  print(summary.text);
  return summary.any_failed ? 1 : 0;
}

}  // namespace lanewise::cli
