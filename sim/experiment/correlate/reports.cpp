#include "sim/experiment/correlate/reports.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/json.h"
#include "sim/report/plot.h"

namespace lanewise::correlate {
namespace {

using report::json_string;

struct Group {
  std::string name;
  std::vector<const Row*> rows;

  f64 mape() const {
    f64 sum = 0;
    for (const Row* row : rows) sum += std::abs(row->error());
    return sum / rows.size();
  }

  size_t failed() const {
    return std::ranges::count_if(rows, [](const Row* row) { return !row->predicted_us; });
  }

  // The mean signed error of the rows that ran.
  std::optional<f64> bias() const {
    f64 sum = 0;
    for (const Row* row : rows) sum += row->predicted_us ? row->error() : 0;
    return failed() < rows.size() ? std::optional(sum / (rows.size() - failed())) : std::nullopt;
  }

  const Row& worst() const {
    return *std::ranges::max(rows, {}, [](const Row* row) { return std::abs(row->error()); });
  }
};

Group whole(std::span<const Row> rows) {
  Group group{.name = "all"};
  for (const Row& row : rows) group.rows.push_back(&row);
  return group;
}

std::vector<Group> by_program(std::span<const Row> rows) {
  std::vector<Group> groups;
  for (const Row& row : rows) {
    auto group = std::ranges::find(groups, row.measured.program, &Group::name);
    if (group == groups.end()) group = groups.insert(group, {.name = row.measured.program});
    group->rows.push_back(&row);
  }
  return groups;
}

std::string signed_percent(std::optional<f64> fraction) {
  return fraction ? fmt::format("{:+.1f}%", 100 * *fraction) : "-";
}

std::string json_number(std::optional<f64> value) { return value ? fmt::format("{}", *value) : "null"; }

// `item` gives the JSON of an element.
std::string json_list(const auto& elements, std::string_view separator, const auto& item) {
  std::string text;
  for (const auto& element : elements) text += (text.empty() ? "" : std::string(separator)) + item(element);
  return text;
}

std::string score_fields(const Group& group) {
  return fmt::format(R"("mape": {}, "bias": {}, "count": {}, "failed": {})", group.mape(), json_number(group.bias()),
                     group.rows.size(), group.failed());
}

std::string row_json(const Row& row) {
  const Measurement& measured = row.measured;
  return fmt::format(R"({{"line": {}, "program": {}, "args": [{}], "interval": {}, "measured_us": {}, )"
                     R"("predicted_us": {}, "error": {}, "failure": {}}})",
                     measured.line, json_string(measured.program), json_list(measured.args, ", ", json_string),
                     measured.interval, measured.time_us, json_number(row.predicted_us), row.error(),
                     row.predicted_us ? "null" : json_string(row.failure));
}

}  // namespace

std::string to_text(std::span<const Row> rows, const Request& request) {
  std::string text;
  for (const Row& row : rows) {
    if (row.predicted_us) continue;
    text +=
        fmt::format("{}:{}: {}: {}\n", request.csv.string(), row.measured.line, row.measured.command(), row.failure);
  }
  std::vector<Group> groups = by_program(rows);
  groups.push_back(whole(rows));
  size_t width = 7;
  for (const Group& group : groups) width = std::max(width, group.name.size());
  text +=
      fmt::format("{}{:<{}}  Rows  Failed  Mean error     Bias    Worst\n", text.empty() ? "" : "\n", "Program", width);
  for (const Group& group : groups) {
    text += fmt::format("{:<{}}  {:>4}  {:>6}  {:>9.1f}%  {:>7}  {:>7}  {}\n", group.name, width, group.rows.size(),
                        group.failed(), 100 * group.mape(), signed_percent(group.bias()),
                        signed_percent(group.worst().error()), group.worst().measured.command());
  }
  if (request.sample) text += "These are estimates: --sample simulates only a part of each large run in detail.\n";
  return text;
}

std::string to_json(std::span<const Row> rows, const Request& request) {
  const auto program_json = [](const Group& group) {
    return fmt::format(R"({{"name": {}, {}}})", json_string(group.name), score_fields(group));
  };
  constexpr std::string_view kNext = ",\n    ";
  return fmt::format(
      "{{\n  \"schema\": \"{}\",\n  {},\n  \"sampled\": {},\n  \"programs\": [\n    {}\n  ],\n"
      "  \"rows\": [\n    {}\n  ],\n  \"config\": {}\n}}\n",
      kSchema, score_fields(whole(rows)), request.sample, json_list(by_program(rows), kNext, program_json),
      json_list(rows, kNext, row_json), report::to_json(request.config));
}

std::string to_svg(std::span<const Row> rows, const Request& request) {
  report::Plot plot{.title = fmt::format("{}{}: mean error {:.1f}% over {} rows", request.config.name,
                                         request.sample ? ", sampled" : "", 100 * whole(rows).mape(), rows.size()),
                    .x_label = "Measured time (us)",
                    .y_label = "Simulated time (us)",
                    .parity = true};
  for (const Group& group : by_program(rows)) {
    report::Series series{fmt::format("{} {:.1f}%", group.name, 100 * group.mape()), report::Series::Style::Dots};
    for (const Row* row : group.rows) {
      if (row->predicted_us.value_or(0) <= 0) continue;
      series.marks.push_back(
          {row->measured.time_us, *row->predicted_us, row->measured.command() + ": " + signed_percent(row->error())});
    }
    plot.series.push_back(std::move(series));
  }
  return report::to_svg(plot);
}

}  // namespace lanewise::correlate
