#include "sim/cli/commands.h"

#include "sim/cli/arguments.h"
#include "sim/cli/completion.h"
#include "sim/cli/correlate_command.h"
#include "sim/cli/explaining.h"
#include "sim/cli/output.h"
#include "sim/cli/regress_command.h"
#include "sim/cli/sweep_command.h"
#include "sim/cli/trace_file.h"
#include "sim/config/names.h"
#include "sim/experiment/catalogue.h"
#include "sim/experiment/compile_file.h"
#include "sim/experiment/run.h"
#include "sim/report/annotate.h"
#include "sim/report/html.h"
#include "sim/report/json.h"
#include "sim/report/text.h"
#include "sim/sampling/launch_choice.h"

namespace lanewise::cli {
namespace {

config::Config load_config(const Arguments& args, std::span<const std::string> settings) {
  return config::load_config(args.value("gpu").value_or(std::string(config::kDefaultGpu)), settings);
}

std::vector<std::string> comma_separated(const Arguments& args, const std::string& option) {
  return config::split_list(config::join(args.values(option)));
}

runtime::RunOptions run_options(const Arguments& args) {
  for (const char* option : {"sample", "time-only"}) {
    if (args.has(option) && args.has("functional"))
      bad_input("--{} times a part, so it cannot go with --functional", option);
  }
  if (args.has("sample") && args.has("trace")) {
    bad_input("--trace shows every work-group, so it cannot go with --sample; --time-only shortens a traced run");
  }
  return {.functional = args.has("functional"),
          .check = args.has("check"),
          .progress = true,
          .trace = trace_request(args),
          .sample = args.has("sample"),
          .time_only = args.has("time-only") ? sampling::LaunchChoice(*args.value("time-only")).text() : ""};
}

// The report comes last, as its reader may have gone.
void write_results(const Arguments& args, const experiment::Workload& workload, const config::Config& config,
                   const stats::Result& result, TraceFile& trace) {
  const auto json = args.value("json");
  const auto html = args.value("html");
  const auto show =
      std::holds_alternative<experiment::LaunchList>(workload.job) && json != kStdout ? print : print_error;
  write_each({[&] { trace.keep(); },
              [&] {
                if (json) write_output(*json, report::to_json(result, config));
              },
              [&] {
                if (html) write_output(*html, report::html_page(workload.name, result, config));
              },
              [&] {
                if (args.has("annotate")) show(report::annotated_listing(result));
                show(report::run_report(workload.name, result, config));
              }});
}

// The trace of a kernel that faults shows what led up to it.
experiment::Outcome run_traced(const experiment::Workload& workload, const config::Config& config,
                               const runtime::RunOptions& options, TraceFile& trace) {
  try {
    experiment::Outcome outcome = experiment::run_workload(workload, config, options);
    if (!outcome.result && outcome.exit_status == 1) trace.keep();
    return outcome;
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::Fault) trace.keep();
    throw;
  }
}

int run(const Arguments& args) {
  check_outputs(args);
  const experiment::Settings settings = experiment::split_settings(args.values("set"));
  const config::Config config = load_config(args, settings.config);
  const experiment::Workload workload = experiment::find_workload(args.operands()[0], settings.params, args.rest());
  if (std::holds_alternative<experiment::LaunchList>(workload.job)) check_stdout();
  runtime::RunOptions options = run_options(args);
  TraceFile trace(options.trace);

  const experiment::Outcome outcome = run_traced(workload, config, options, trace);
  write_each({[&] {
                if (outcome.result) write_results(args, workload, config, *outcome.result, trace);
              },
              [&] {
                for (const std::string& failure : outcome.failures) print_error("lanewise: " + failure + "\n");
              }});
  return outcome.exit_status;
}

// The text that was asked for, or else the code object.
std::string product(const codegen::Compilation& compilation, const codegen::Inspection& inspection) {
  if (!inspection.passes.empty()) return compilation.ir;
  return inspection.assembly ? compilation.assembly : std::string(compilation.elf.begin(), compilation.elf.end());
}

int compile(const Arguments& args) {
  const codegen::Source source{
      .path = args.operands()[0], .defines = args.values("define"), .include_paths = args.values("include")};
  const codegen::Inspection inspection{.assembly = args.has("assembly"),
                                       .passes = comma_separated(args, "passes"),
                                       .print_after = comma_separated(args, "print-after")};
  const bool stops_early = !inspection.passes.empty();
  const auto json = args.value("json");
  auto output = args.value("output");
  if (!output && (inspection.assembly || stops_early)) output = kStdout;
  if (stops_early && (inspection.assembly || json)) bad_input("--passes gives IR, so it cannot go with -S or --json");
  if (json && json == output) bad_input("the code and the JSON would both go to {}; use -o", *json);
  check_output(output, source.path);
  check_output(json, source.path);
  const config::Config config = load_config(args, args.values("set"));

  const auto [compilation, result] = experiment::compile_file(source, config, inspection);
  print_error(compilation.warnings);
  print(compilation.dumps);
  if (output) write_output(*output, product(compilation, inspection));
  if (json) write_output(*json, report::to_json(result, config, report::Fields::Static));
  if (args.has("stats")) {
    for (const auto& [pass, counter, value] : compilation.statistics) {
      print_error(fmt::format("{:>8}  {}: {}\n", value, pass, counter));
    }
  }
  if (output != kStdout && json != kStdout && !stops_early) print(report::compile_report(result));
  return 0;
}

int show_config(const Arguments& args) {
  print(config::to_yaml(load_config(args, args.values("set")), config::Explain::Yes));
  return 0;
}

int list(const Arguments&) {
  print(experiment::catalogue());
  return 0;
}

struct Command {
  std::string name;
  Syntax syntax;
  int (*action)(const Arguments&);
};

std::vector<Command> commands() {
  const Option gpu = {"gpu", "NAME|FILE", "The machine and its compiler (default: mi300a)."};
  const Option set = {"set", "KEY=VALUE", "Change a key. `lanewise config` shows them all.", true};
  const Option json = {"json", "FILE", "Write the results as JSON; - for stdout."};
  const Option html = {"html", "FILE", "Write the results as one page that works offline."};
  return {
      {"run",
       {.name = "lanewise run",
        .operand = "TARGET",
        .summary = "Simulate a workload and report what limits it.\n"
                   "TARGET is a bundled workload's name, a workload YAML file, a HIP source file\n"
                   "or a HIP executable. --set params.NAME=VALUE changes a workload's parameter.",
        .options = {gpu,
                    set,
                    {"functional", "", "Skip timing."},
                    {"sample", "", "Time a part of a long run, and estimate the rest."},
                    {"time-only", "LIST",
                     "Time and report only these launches: NAME, A-B or NAME@A-B, counted from 0."},
                    {"check", "", "Look for overruns, uninitialised values, races and other faults in kernels."},
                    {"annotate", "", "List each source line and instruction with its costs."},
                    json,
                    html,
                    {"trace", "FILE", "Write a timeline that Perfetto opens."},
                    {"trace-filter", "LIST",
                     "Keep only some of it: kernel=NAME, launch=A-B, cu=A-B, group=A-B, level=launches|groups|waves."},
                    {"trace-limit", "SIZE", "Its largest size (default: 128MiB)."}},
        .takes_rest = true},
       run},
      {"explain",
       {.name = "lanewise explain",
        .operand = "TARGET",
        .summary = "Try other settings and rank them by cycles saved.\n"
                   "Reruns TARGET with other register caps, wave sizes and structurizer options.",
        .options = {gpu, set, {"jobs,j", "N", "Runs at once (default: one for each core, up to 8)."}, json, html},
        .takes_rest = true},
       explain},
      {"compare",
       {.name = "lanewise compare",
        .operand = "A B",
        .summary = "Show two results side by side, largest differences first.\n"
                   "A and B are files that --json wrote.",
        .options = {{"csv", "FILE", "Write the differences as CSV; - for stdout."}}},
       compare},
      {"compile",
       {.name = "lanewise compile",
        .operand = "FILE",
        .summary = "Compile kernels and show their registers and occupancy.\n"
                   "FILE is .cl, .hip, .ll, .bc, .s, .hsaco, or Lanewise's own IR as .lir.",
        .options = {{"output,o", "OUT", "Write the code object, or the text, here."},
                    {"assembly,S", "", "Give assembly; to stdout without -o."},
                    gpu,
                    set,
                    {"define,D", "NAME[=VALUE]", "Define a macro.", true},
                    {"include,I", "DIR", "Search here for headers.", true},
                    {"passes", "LIST", "Run just these passes, and give the IR."},
                    {"print-after", "PASS", "Print the IR after this pass, or `all`.", true},
                    {"stats", "", "Print what each pass did."},
                    json}},
       compile},
      {"sweep", sweep_syntax(), sweep_command},
      {"regress", regress_syntax(), regress_command},
      {"correlate", correlate_syntax(), correlate_command},
      {"config",
       {.name = "lanewise config",
        .summary = "Print the resolved configuration, with each key explained.",
        .options = {gpu, set}},
       show_config},
      {"list", {.name = "lanewise list", .summary = "List the workloads, GPUs, passes and policies."}, list},
  };
}

std::string overview() {
  std::string text = "Lanewise compiles GPU kernels and runs them on a cycle-approximate model.\n\n";
  text += "Usage: lanewise COMMAND [OPTION]...\n\n";
  for (const auto& [name, syntax, action] : commands()) {
    text +=
        fmt::format("  {:<17}{}\n", name + " " + syntax.operand, syntax.summary.substr(0, syntax.summary.find('\n')));
  }
  return text +
         "\nTry `lanewise run mandelbrot`, `lanewise COMMAND --help` or `lanewise --version`.\n"
         "Exit status: 0 fine; 1 wrong result, fault or failed program; 2 bad input;\n"
         "130 interrupted.\n";
}

[[noreturn]] void refuse_command(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) names.push_back(command.name);
  bad_input("no command \"{}\"; {}", name, config::suggest(name, names));
}

}  // namespace

std::vector<Syntax> command_syntaxes() {
  std::vector<Syntax> syntaxes;
  for (const Command& command : commands()) syntaxes.push_back(command.syntax);
  return syntaxes;
}

int dispatch(std::span<const std::string> words) {
  if (words.empty()) {
    print_error(overview());
    return 2;
  }
  const std::string& name = words[0];
  if (name == "--version" || name == "--help" || name == "-h" || name == "help") {
    print(name == "--version" ? "lanewise " LANEWISE_VERSION "\n" : overview());
    return 0;
  }
  if (name == "--complete") {
    for (const std::string& word : completions(command_syntaxes(), words.subspan(1))) print(word + "\n");
    return 0;
  }
  for (const Command& command : commands()) {
    if (command.name != name) continue;
    const Arguments args(command.syntax, words.subspan(1));
    if (!args.has("help")) return command.action(args);
    print(help_text(command.syntax));
    return 0;
  }
  refuse_command(name);
}

}  // namespace lanewise::cli
