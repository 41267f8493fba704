#include "sim/cli/correlate_command.h"

#include <algorithm>

#include "isa/error.h"
#include "sim/cli/output.h"
#include "sim/cli/sweep_command.h"
#include "sim/config/names.h"
#include "sim/config/number.h"
#include "sim/experiment/correlate/reports.h"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

std::optional<f64> number_of(const Arguments& args, const std::string& option,
                             config::ByteUnits units = config::ByteUnits::Refused) {
  const auto text = args.value(option);
  if (!text) return std::nullopt;
  const Number number = config::parse_number(*text, units).value_or(-1);
  if (number >= 0 && number <= 1e18) return static_cast<f64>(number);
  bad_input("--{}: expected a number from 0 to 1e18, found \"{}\"", option, *text);
}

correlate::Request request_of(const Arguments& args) {
  if (!args.has("programs")) bad_input("`lanewise correlate` needs --programs DIR, the folder with the executables");
  const fs::path csv = args.operands()[0];
  std::vector<std::string> settings = args.values("set");
  if (jobs_of(args) > 1) settings.insert(settings.begin(), "sim.threads=1");
  return {.csv = csv,
          .programs = *args.value("programs"),
          .folder = args.value("out").value_or("results" / csv.stem()),
          .config = config::load_config(args.value("gpu").value_or(std::string(config::kDefaultGpu)), settings),
          .selection = {.min_us = number_of(args, "min-us").value_or(0),
                        .max_us = number_of(args, "max-us").value_or(INFINITY),
                        .only = config::split_list(config::join(args.values("only")))},
          .sample = args.has("sample"),
          .jobs = jobs_of(args),
          .limits = {number_of(args, "timeout").value_or(0),
                     static_cast<u64>(number_of(args, "memory-limit", config::ByteUnits::Allowed).value_or(0))}};
}

}  // namespace

Syntax correlate_syntax() {
  return {.name = "lanewise correlate",
          .operand = "CSV",
          .summary =
              "Compare simulated times with those measured on hardware.\n"
              "CSV has the columns program, args, interval and time_us. Each program times\n"
              "itself with events, and interval says which hipEventElapsedTime is meant.\n"
              "Running it again does only what is missing.",
          .options = {{"programs", "DIR", "The folder with the executables."},
                      {"gpu", "NAME|FILE", "The machine and its compiler (default: mi300a)."},
                      {"set", "KEY=VALUE", "Change a key. `lanewise config` shows them all.", true},
                      {"sample", "", "Run with `lanewise run --sample`."},
                      {"jobs,j", "N", "Run this many programs at once (default: 1)."},
                      {"only", "LIST", "Take just the rows of these programs.", true},
                      {"min-us", "TIME", "Leave out the rows that measured less."},
                      {"max-us", "TIME", "Leave out the rows that measured more."},
                      {"timeout", "SECONDS", "Fail a run that takes longer."},
                      {"memory-limit", "SIZE", "Fail a run that uses more, such as 8GiB."},
                      {"json", "FILE", "Write the results as JSON; - for stdout."},
                      {"plot", "FILE", "Write the SVG here, not to DIR/correlation.svg."},
                      {"out", "DIR", "Where runs are kept (default: results/CSV's name)."}}};
}

int correlate_command(const Arguments& args) {
  const correlate::Request request = request_of(args);
  const auto json = args.value("json");
  const std::string plot = args.value("plot").value_or(request.folder / "correlation.svg");
  if (json == plot) bad_input("the plot and the JSON would both go to {}", plot);
  check_stdout();
  check_output(json, request.csv);
  check_output(plot, request.csv);

  const std::vector<correlate::Row> rows = correlate::correlate(request);
  if (json) write_output(*json, correlate::to_json(rows, request));
  write_output(plot, correlate::to_svg(rows, request));
  (json == kStdout || plot == kStdout ? print_error : print)(correlate::to_text(rows, request));
  if (plot != kStdout) print_error(fmt::format("The plot is {}\n", plot));
  return std::ranges::all_of(rows, [](const correlate::Row& row) { return row.predicted_us.has_value(); }) ? 0 : 1;
}

}  // namespace lanewise::cli
