// The program behind scripts/bench.
#include "sim/cli/arguments.h"
#include "sim/cli/output.h"
#include "sim/config/bundled.h"
#include "sim/config/names.h"
#include "tests/bench/speed.h"

namespace lanewise::bench {
namespace {

constexpr std::string_view kKernelFolder = "workloads/bench";

const cli::Syntax kSyntax = {.name = "scripts/bench",
                             .operand = "KERNEL...",
                             .summary =
                                 "Time Lanewise against PoCL with one thread. KERNEL is a name in workloads/bench\n"
                                 "(default: all of them) or an OpenCL launch list.",
                             .options = {{"gpu", "NAME|FILE", "The machine (default: mi300a)."},
                                         {"set", "KEY=VALUE", "Change a key or a parameter.", true},
                                         {"functional", "", "Only functional runs."},
                                         {"timed", "", "Only timed runs."},
                                         {"repeat", "N", "Take the median of N Lanewise runs (default: 1)."}}};

experiment::Workload find_kernel(const std::string& name, std::span<const std::string> params) {
  const std::filesystem::path file =
      config::has_yaml_extension(name) ? name : config::bundled_file(kKernelFolder, name).string();
  if (file.empty())
    bad_input("no kernel \"{}\"; {}", name, config::suggest(name, config::bundled_names(kKernelFolder)));
  experiment::Workload workload = experiment::read_workload(yaml::read_file(file), params);
  const auto* list = std::get_if<experiment::LaunchList>(&workload.job);
  if (!list || list->source.extension() != ".cl") bad_input("{}: not a launch list with an OpenCL source", name);
  return workload;
}

u32 repeats(const cli::Arguments& args) {
  const yaml::Node count{.kind = yaml::Node::Kind::Scalar,
                         .file = std::make_shared<std::string>("--repeat"),
                         .scalar = args.value("repeat").value_or("1")};
  return count.integer(1, 100);
}

int run(std::span<const std::string> words) {
  const cli::Arguments args(kSyntax, words);
  if (args.has("help")) {
    cli::print(cli::help_text(kSyntax));
    return 0;
  }
  const experiment::Settings settings = experiment::split_settings(args.values("set"));
  const config::Config config =
      config::load_config(args.value("gpu").value_or(std::string(config::kDefaultGpu)), settings.config);
  std::vector<experiment::Workload> workloads;
  for (const std::string& name : args.operands().empty() ? config::bundled_names(kKernelFolder) : args.operands()) {
    workloads.push_back(find_kernel(name, settings.params));
  }
  const bool both = args.has("functional") == args.has("timed");
  compare_speed(
      workloads, config,
      {.functional = both || args.has("functional"), .timed = both || args.has("timed"), .repeats = repeats(args)});
  return 0;
}

}  // namespace
}  // namespace lanewise::bench

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lanewise::cli::exit_status_of("bench", [&] { return lanewise::bench::run(words); });
}
