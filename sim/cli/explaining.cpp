#include "sim/cli/explaining.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <thread>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "sim/cli/output.h"
#include "sim/config/number.h"
#include "sim/config/text_file.h"
#include "sim/experiment/explain.h"
#include "sim/experiment/workload.h"
#include "sim/report/compare.h"
#include "sim/report/html.h"
#include "sim/report/trace_filter.h"

namespace lanewise::cli {
namespace {

constexpr u32 kMostDefaultJobs = 8;  // Each has its own copy of the device's memory.

report::ResultFile read_result(const std::string& path) {
  return {path, config::decode_text(read_limited(path, limits::kResultBytes), path)};
}

u32 job_count(const Arguments& args) {
  const auto text = args.value("jobs");
  if (!text) return std::clamp(std::thread::hardware_concurrency(), 1U, kMostDefaultJobs);
  const std::optional<Number> jobs = config::parse_number(*text);
  if (jobs && config::is_whole(*jobs) && *jobs >= 1 && *jobs <= 1024) return static_cast<u32>(*jobs);
  bad_input("--jobs: expected a whole number from 1 to 1024, found \"{}\"", *text);
}

}  // namespace

void check_outputs(const Arguments& args) {
  std::map<std::filesystem::path, std::string> taken;
  for (const std::string option : {"json", "html", "trace", "csv"}) {
    const auto path = args.value(option);
    if (!path) continue;
    for (const std::string& input : args.operands()) check_output(path, input);
    const auto [other, is_new] = taken.emplace(std::filesystem::absolute(*path).lexically_normal(), option);
    if (!is_new) bad_input("--{} and --{} would both go to {}", other->second, option, *path);
    if (*path == kStdout && (option == "html" || option == "trace")) bad_input("--{} needs a file, not -", option);
  }
  if (args.has("html")) report::check_html_tools();
}

runtime::TraceRequest trace_request(const Arguments& args) {
  runtime::TraceRequest request;
  for (const char* option : {"trace-filter", "trace-limit"}) {
    if (args.has(option) && !args.has("trace")) bad_input("--{} needs --trace FILE", option);
  }
  if (!args.has("trace")) return request;
  if (args.has("functional")) bad_input("--trace needs a clock, so it cannot go with --functional");
  request.path = std::filesystem::absolute(*args.value("trace"));
  request.filter = args.value("trace-filter").value_or("");
  report::parse_trace_filter(request.filter);
  request.limit_bytes = report::parse_trace_limit(args.value("trace-limit").value_or("128MiB"));
  return request;
}

int compare(const Arguments& args) {
  check_outputs(args);
  const auto comparison = report::compare_results(read_result(args.operands()[0]), read_result(args.operands()[1]));
  const auto csv = args.value("csv");
  if (csv) write_output(*csv, report::comparison_csv(comparison));
  if (csv != kStdout) print(report::comparison_text(comparison));
  return 0;
}

int explain(const Arguments& args) {
  check_stdout();
  check_outputs(args);
  const experiment::ExplainRequest request{.target = args.operands()[0],
                                           .gpu = args.value("gpu").value_or(std::string(config::kDefaultGpu)),
                                           .settings = args.values("set"),
                                           .program_args = args.rest(),
                                           .jobs = job_count(args)};
  const config::Config config = config::load_config(request.gpu, experiment::split_settings(request.settings).config);
  const report::Explanation explanation = experiment::explain(request, config);

  const auto json = args.value("json");
  const auto html = args.value("html");
  write_each({[&] { (json == kStdout ? print_error : print)(report::explanation_text(explanation)); },
              [&] {
                if (json) write_output(*json, report::explanation_json(explanation));
              },
              [&] {
                if (html) write_output(*html, report::html_page(explanation, config));
              }});
  return 0;
}

}  // namespace lanewise::cli
