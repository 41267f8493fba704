#include "sim/experiment/explain.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <future>
#include <map>

#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/experiment/variants.h"
#include "sim/experiment/workload.h"
#include "sim/report/json.h"
#include "sim/runtime/digest.h"

namespace lanewise::experiment {
namespace {

namespace fs = std::filesystem;
using report::Variant;

// Stops a variant that hangs, as code that counts on the wave size may.
constexpr u64 kSlowestFactor = 100;
constexpr std::string_view kMessagePrefix = "lanewise: ";

struct Run {
  ProcessResult process;
  std::optional<stats::Result> result;
  std::map<std::string, std::string> buffers;  // A digest of each, if the workload does not check itself.
};

bool checks_itself(const Workload& workload) {
  const auto* list = std::get_if<LaunchList>(&workload.job);
  return list != nullptr ? !list->expectations.empty() : workload.checks_itself;
}

Run run_with(const ExplainRequest& request, std::vector<std::string> changes, bool keep_buffers) {
  const TemporaryFolder folder;
  const fs::path json = folder / "result.json", buffers = folder / "buffers";
  if (keep_buffers) changes.push_back("sim.dump_buffers=" + buffers.string());
  changes.insert(changes.begin(), request.settings.begin(), request.settings.end());

  std::vector<std::string> words = {install_root() / "bin/lanewise", "run", request.target, "--gpu=" + request.gpu,
                                    "--json=" + json.string()};
  for (const std::string& setting : changes) words.push_back("--set=" + setting);
  words.emplace_back("--");
  words.insert(words.end(), request.program_args.begin(), request.program_args.end());

  Run run{run_process({.arguments = words, .input = ""})};
  if (fs::exists(json)) run.result = report::parse_result(read_file(json), json.string());
  std::error_code none;
  for (const fs::path& file : fs::directory_iterator(buffers, none)) {
    run.buffers[file.filename()] = runtime::Digest().add(read_file(file)).hex();
  }
  return run;
}

// The first line of Lanewise's own message, among whatever the program and the compiler printed.
std::string message_of(const ProcessResult& process) {
  const size_t start = ("\n" + process.errors).find(fmt::format("\n{}", kMessagePrefix));
  if (start == std::string::npos) return fmt::format("it ended with status {}", process.status);
  const std::string rest = process.errors.substr(start + kMessagePrefix.size());
  return rest.substr(0, rest.find('\n'));
}

void judge(Variant& variant, Run run, const Run& baseline) {
  using Status = Variant::Status;
  if (!run.process.succeeded()) {
    const bool is_wrong = run.result && run.result->verified == false;
    variant.status = is_wrong ? Status::WrongResult : run.process.status == 2 ? Status::Refused : Status::Failed;
    variant.message = message_of(run.process);
  } else if (run.buffers != baseline.buffers) {
    variant.status = Status::DifferentOutput;
    variant.message = "its device buffers end up different from the baseline's, and the workload has no check";
  } else {
    variant.result = std::move(*run.result);
  }
}

void show_progress(const std::string& text) {
  if (isatty(STDERR_FILENO)) std::fputs(("\r\x1b[K" + text).c_str(), stderr);
}

void in_parallel(size_t count, u32 jobs, const std::function<void(size_t)>& task) {
  std::atomic<size_t> next = 0, finished = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) {
      task(index);
      show_progress(fmt::format("tried {} of {} changes", ++finished, count));
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min<size_t>(jobs, count)) workers.push_back(std::async(std::launch::async, work));
  for (std::future<void>& worker : workers) worker.get();
}

Run run_baseline(const ExplainRequest& request, const Workload& workload) {
  show_progress("running " + workload.name + " as configured");
  Run run = run_with(request, {}, !checks_itself(workload));
  show_progress("");
  if (!run.process.succeeded()) {
    std::fputs(run.process.errors.c_str(), stderr);
    throw Error(run.process.status == 2 ? Error::Kind::BadInput : Error::Kind::Fault,
                workload.name + " fails as configured, so no change was tried");
  }
  if (run.result->kernels.empty()) bad_input("{} launches no kernel", workload.name);
  return run;
}

}  // namespace

report::Explanation explain(const ExplainRequest& request, const config::Config& config) {
  if (!config.sim.dump_buffers.empty())
    bad_input("sim.dump_buffers holds one run's buffers; use it with `lanewise run`");
  const Workload workload =
      find_workload(request.target, split_settings(request.settings).params, request.program_args);
  Run baseline = run_baseline(request, workload);
  const u64 max_cycles =
      config.sim.max_cycles != 0 ? config.sim.max_cycles : kSlowestFactor * baseline.result->total.cycles;

  std::vector<Variant> variants = choose_variants(config, *baseline.result);
  in_parallel(variants.size(), request.jobs, [&](size_t index) {
    Variant& variant = variants[index];
    const std::vector changes = {variant.key + "=" + variant.value, fmt::format("sim.max_cycles={}", max_cycles)};
    judge(variant, run_with(request, changes, !checks_itself(workload)), baseline);
  });
  show_progress("");
  std::ranges::sort(variants, {}, [](const Variant& variant) {
    return std::tie(variant.status, variant.result.total.cycles, variant.key, variant.value);
  });
  return {.workload = workload.name, .baseline = std::move(*baseline.result), .variants = std::move(variants)};
}

}  // namespace lanewise::experiment
