#include "tests/bench/subject.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "codegen/frontend/clang.h"
#include "isa/error.h"
#include "sim/experiment/run.h"
#include "sim/runtime/hip_source.h"

namespace lanewise::bench {
namespace {

// A workload's program shares our standard output, where its messages would break up the table.
class SilentOutput {
 public:
  SilentOutput() {
    std::fflush(stdout);
    const int nothing = open("/dev/null", O_WRONLY);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
  }
  SilentOutput(const SilentOutput&) = delete;
  ~SilentOutput() {
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = dup(STDOUT_FILENO);
};

codegen::Source source_of(const experiment::Workload& workload) {
  if (const auto* list = std::get_if<experiment::LaunchList>(&workload.job)) return list->source;
  const std::filesystem::path& file = std::get<runtime::Program>(workload.job).file;
  if (!runtime::is_hip_source(file)) bad_input("{}: not a HIP source file", file.string());
  return {.path = file};
}

}  // namespace

Subject::Subject(experiment::Workload workload, const config::Config& config)
    : workload_(std::move(workload)), device_code_(source_of(workload_)) {
  using codegen::Language;
  const Language language = codegen::language_of(device_code_.path);
  if (language == Language::Llvm) return;
  if (language != Language::Hip && language != Language::OpenCl) {
    bad_input("{}: not HIP, OpenCL C or LLVM IR", device_code_.path);
  }
  device_code_.contents = codegen::frontend::to_bitcode(device_code_, config.machine.cu.wave_size).bytes;
  device_code_.language = Language::Llvm;
}

codegen::Compilation Subject::compile(const config::Config& config) const {
  return codegen::compile(device_code_, config::target_of(config.machine), config.codegen);
}

std::optional<std::vector<stats::KernelResult>> Subject::run(const config::Config& config) const {
  const SilentOutput silence;
  experiment::Outcome outcome = experiment::run_workload(workload_, config, {});
  if (outcome.exit_status != 0 || !outcome.result) return std::nullopt;
  return std::move(outcome.result->kernels);
}

std::vector<stats::KernelResult> Subject::run_or_fault(const config::Config& config) const {
  if (auto kernels = run(config)) return std::move(*kernels);
  fault("{} fails with codegen.backend={} and codegen.max_vgprs={}", name(),
        config.codegen.backend == codegen::Backend::Own ? "own" : "llvm", config.codegen.max_vgprs);
}

const stats::KernelResult& same_kernel(const std::vector<stats::KernelResult>& kernels,
                                       const stats::KernelResult& like) {
  const auto found = std::ranges::find(kernels, like.symbol, &stats::KernelResult::symbol);
  if (found == kernels.end()) fault("only one of two runs launched {}", like.name);
  return *found;
}

f64 Ratios::add(std::string_view name, f64 value, f64 reference) {
  // A kernel may need no VGPR.
  const f64 ratio = value == reference ? 1 : (value > 0 ? value : 1) / (reference > 0 ? reference : 1);
  sum_of_logs_ += std::log(ratio);
  ++count_;
  if (ratio > largest_) {
    largest_ = ratio;
    name_of_largest_ = name;
  }
  return ratio;
}

f64 Ratios::geometric_mean() const { return std::exp(sum_of_logs_ / count_); }

}  // namespace lanewise::bench
