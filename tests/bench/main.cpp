// The program behind scripts/bench.
#include "sim/cli/arguments.h"
#include "sim/cli/output.h"
#include "sim/config/bundled.h"
#include "sim/config/names.h"
#include "tests/bench/codegen.h"
#include "tests/bench/passes.h"
#include "tests/bench/process.h"
#include "tests/bench/sample.h"
#include "tests/bench/scaling.h"
#include "tests/bench/speed.h"

namespace lanewise::bench {
namespace {

constexpr std::string_view kKernelFolder = "workloads/bench";
constexpr std::string_view kLongFolder = "workloads/bench/long";

const cli::Option kGpu = {"gpu", "NAME|FILE", "The machine (default: mi300a)."};
const cli::Option kSet = {"set", "KEY=VALUE", "Change a key or a parameter.", true};
const cli::Option kCompiles = {"repeat", "N", "Take the least time of N compilations (default: 3)."};

const std::vector<cli::Option> kSpeedOptions = {kGpu,
                                                kSet,
                                                {"functional", "", "Only functional runs."},
                                                {"timed", "", "Only timed runs."},
                                                {"repeat", "N", "Take the median of N Lanewise runs (default: 1)."}};

const cli::Syntax kSpeed = {.name = "scripts/bench speed",
                            .operand = "KERNEL...",
                            .summary =
                                "Time Lanewise against PoCL with one thread. KERNEL is a name in workloads/bench\n"
                                "(default: all of them) or an OpenCL launch list. The word `speed` may be left out.\n"
                                "With no arguments, `threads`, `simd`, `sample`, `start` and `memory` follow.\n"
                                "`scripts/bench codegen`, `passes` and `scaling` measure the compiler.",
                            .options = kSpeedOptions};

const cli::Syntax kThreads = {.name = "scripts/bench threads",
                              .operand = "KERNEL...",
                              .summary = "Time two threads, or sim.threads, against one.",
                              .options = kSpeedOptions};

const cli::Syntax kSimd = {.name = "scripts/bench simd",
                           .operand = "KERNEL...",
                           .summary = "Time Highway's best target against its scalar one.",
                           .options = kSpeedOptions};

const cli::Syntax kSample = {.name = "scripts/bench sample",
                             .operand = "WORKLOAD...",
                             .summary =
                                 "Compare --sample with a full timed run. WORKLOAD is a name in workloads/bench/long\n"
                                 "(default: all of them), or anything that `lanewise run` takes.",
                             .options = {kGpu, kSet}};

const cli::Syntax kStart = {.name = "scripts/bench start",
                            .summary = "Time a cached run of one work-group, from process start, against PoCL's.",
                            .options = {kGpu, kSet, {"repeat", "N", "Take the median of N runs (default: 21)."}}};

const cli::Syntax kMemory = {.name = "scripts/bench memory",
                             .summary = "Measure host memory as the grid, a buffer and the number of launches grow.",
                             .options = {kGpu, kSet}};

const cli::Syntax kCodegen = {
    .name = "scripts/bench codegen",
    .operand = "WORKLOAD...",
    .summary = "Compare our backend with llc -O3, from the same optimised IR (default: every bundled workload).",
    .options = {kGpu, kSet, kCompiles}};

const cli::Syntax kPasses = {
    .name = "scripts/bench passes",
    .operand = "WORKLOAD...",
    .summary = "Measure what each optional pass and codegen option is worth (default: on every bundled workload).",
    .options = {kGpu, kSet}};

const cli::Syntax kScaling = {.name = "scripts/bench scaling",
                              .summary = "Measure how the backend's time and memory grow with a kernel's size.",
                              .options = {kGpu, kSet, kCompiles}};

experiment::Workload find_kernel(const std::string& name, std::span<const std::string> params) {
  const std::filesystem::path file =
      config::has_yaml_extension(name) ? name : config::bundled_file(kKernelFolder, name).string();
  if (file.empty())
    bad_input("no kernel \"{}\"; {}", name, config::suggest(name, config::bundled_names(kKernelFolder)));
  experiment::Workload workload = experiment::read_workload(yaml::read_file(file), params);
  const auto* list = std::get_if<experiment::LaunchList>(&workload.job);
  if (!list || !list->source.path.ends_with(".cl")) bad_input("{}: not a launch list with an OpenCL source", name);
  return workload;
}

u32 repeats(const cli::Arguments& args, const char* otherwise) {
  const yaml::Node count{.kind = yaml::Node::Kind::Scalar,
                         .file = std::make_shared<std::string>("--repeat"),
                         .scalar = args.value("repeat").value_or(otherwise)};
  return count.integer(1, 100);
}

struct Request {
  const cli::Arguments& args;
  config::Config config;
  std::vector<std::string> params;

  std::vector<std::string> names(std::string_view folder) const {
    return args.operands().empty() ? config::bundled_names(folder) : args.operands();
  }
};

std::vector<Subject> subjects(const Request& request) {
  std::vector<Subject> found;
  for (const std::string& name : request.names("workloads")) {
    found.emplace_back(experiment::find_workload(name, request.params), request.config);
  }
  return found;
}

template <auto Compare>
void on_kernels(const Request& request) {
  const cli::Arguments& args = request.args;
  std::vector<experiment::Workload> workloads;
  for (const std::string& name : request.names(kKernelFolder)) workloads.push_back(find_kernel(name, request.params));
  const bool both = args.has("functional") == args.has("timed");
  Compare(workloads, request.config,
          {.functional = both || args.has("functional"),
           .timed = both || args.has("timed"),
           .repeats = repeats(args, "1")});
}

void sample(const Request& request) {
  std::vector<experiment::Workload> workloads;
  for (const std::string& name : request.names(kLongFolder)) {
    const std::filesystem::path file = config::bundled_file(kLongFolder, name);
    workloads.push_back(experiment::find_workload(file.empty() ? name : file.string(), request.params));
  }
  compare_sampling(workloads, request.config);
}

// For a `lanewise run` in another process.
std::vector<std::string> machine_options(const Request& request) {
  if (!request.params.empty()) bad_input("--set {}: these runs have fixed sizes", request.params.front());
  std::vector<std::string> options;
  for (const char* option : {"gpu", "set"}) {
    for (const std::string& value : request.args.values(option))
      options.push_back(fmt::format("--{}={}", option, value));
  }
  return options;
}

void start(const Request& request) { compare_start(machine_options(request), repeats(request.args, "21")); }

void memory(const Request& request) { measure_memory(machine_options(request)); }

void backends(const Request& request) {
  const u32 compiles = repeats(request.args, "3");
  compare_backends(subjects(request), request.config, compiles);
}

void passes(const Request& request) { compare_passes(subjects(request), request.config); }

void scaling(const Request& request) {
  if (!request.params.empty()) bad_input("--set {}: these kernels have no parameters", request.params.front());
  measure_scaling(request.config, repeats(request.args, "3"));
}

int run(const cli::Syntax& syntax, std::span<const std::string> words, void (*measure)(const Request&)) {
  const cli::Arguments args(syntax, words);
  if (args.has("help")) {
    cli::print(cli::help_text(syntax));
    return 0;
  }
  const experiment::Settings settings = experiment::split_settings(args.values("set"));
  const std::string gpu = args.value("gpu").value_or(std::string(config::kDefaultGpu));
  measure({args, config::load_config(gpu, settings.config), settings.params});
  return 0;
}

int run(std::span<const std::string> words) {
  if (words.empty()) {
    for (const std::string part : {"speed", "threads", "simd", "sample", "start", "memory"}) {
      cli::print(part == "speed" ? "" : "\n\n");
      run({&part, 1});
    }
    return 0;
  }
  const std::string& first = words.front();
  if (first == "threads") return run(kThreads, words.subspan(1), on_kernels<compare_threads>);
  if (first == "simd") return run(kSimd, words.subspan(1), on_kernels<compare_simd_targets>);
  if (first == "sample") return run(kSample, words.subspan(1), sample);
  if (first == "start") return run(kStart, words.subspan(1), start);
  if (first == "memory") return run(kMemory, words.subspan(1), memory);
  if (first == "codegen") return run(kCodegen, words.subspan(1), backends);
  if (first == "passes") return run(kPasses, words.subspan(1), passes);
  if (first == "scaling") return run(kScaling, words.subspan(1), scaling);
  return run(kSpeed, words.subspan(first == "speed" ? 1 : 0), on_kernels<compare_speed>);
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lanewise::cli::exit_status_of("bench", [&] { return lanewise::bench::run(words); });
}
