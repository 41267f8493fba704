#include "sim/experiment/regress/regress.h"

#include <algorithm>
#include <cmath>

#include "isa/resources.h"
#include "sim/experiment/regress/baselines.h"
#include "sim/experiment/regress/measure.h"
#include "sim/experiment/regress/reports.h"
#include "sim/report/format.h"

namespace lanewise::regress {
namespace {

namespace fs = std::filesystem;

// 2% is relative, and 2 is in the metric's own unit.
Tolerance read_tolerance(const yaml::Node& node) {
  std::string text = node.text();
  const bool is_relative = text.ends_with('%');
  if (is_relative) text.erase(text.find_last_not_of(' ', text.size() - 2) + 1);
  const auto amount = static_cast<f64>(config::parse_number(text).value_or(-1));
  if (!std::isfinite(amount) || amount < 0)
    node.fail("expected an amount such as 4 or 0.5%, found \"{}\"", node.scalar);
  return is_relative ? Tolerance{.percent = amount} : Tolerance{.absolute = amount};
}

PerMetric<Tolerance> read_tolerances(const fs::path& suite) {
  PerMetric<Tolerance> tolerances;
  const yaml::Node root = yaml::read_file(suite);
  const yaml::Node* given = root.find("tolerances");
  if (!given) return tolerances;
  given->allow_keys(metric_names());
  for (size_t i = 0; i < kMetrics.size(); ++i) {
    if (const yaml::Node* node = given->find(kMetrics[i].name)) tolerances[i] = read_tolerance(*node);
  }
  return tolerances;
}

sweep::Experiment read_suite(const Request& request) {
  sweep::Experiment experiment = sweep::read_experiment(request.suite);
  for (const std::string& text : request.settings) {
    const yaml::Node setting = yaml::parse_setting(text);
    for (const sweep::Axis& axis : experiment.axes) {
      if (std::ranges::find(axis.columns, setting.key) != axis.columns.end()) setting.fail("the suite varies this key");
    }
    std::erase_if(experiment.settings, [&](const yaml::Node& earlier) { return earlier.key == setting.key; });
    experiment.settings.push_back(setting);
  }
  return experiment;
}

// An update also replaces baselines that cannot be read, such as after a merge conflict.
std::vector<Record> old_baselines(const fs::path& file, bool update) {
  if (!update && !fs::exists(file)) bad_input("{}: there are no baselines yet; --update writes them", file.string());
  try {
    return read_baselines(file);
  } catch (const Error& error) {
    if (!update) bad_input("{}; --update writes the file anew", error.what());
    return {};
  }
}

std::string write_baselines(const fs::path& file, const std::vector<Measurement>& measurements) {
  std::vector<Record> records;
  for (const Measurement& measurement : measurements) records.push_back(measurement.record);
  write_file(file, baselines_text(records));
  return fmt::format("wrote the baselines of {} to {}\n", report::counted(records.size(), "case"), file.string());
}

}  // namespace

// The build tree only links to the sources, which is where a user will look for the baselines.
fs::path default_suite() { return fs::weakly_canonical(resource_path("configs/regressions/default.yaml")); }

fs::path baselines_file(fs::path suite) { return suite.replace_extension(".baselines.yaml"); }

Outcome run_suite(const Request& request) {
  if (request.update && !request.settings.empty()) {
    bad_input("--set cannot go with --update, as the baselines would not be the suite's; edit the suite");
  }
  const sweep::Plan plan(read_suite(request));
  const PerMetric<Tolerance> tolerances = read_tolerances(request.suite);
  const fs::path file = baselines_file(request.suite);
  const std::vector<Record> baselines = old_baselines(file, request.update);

  const std::vector<Measurement> measurements = measure(plan, request.jobs);
  const std::vector<Verdict> verdicts = judge(measurements, baselines, tolerances);
  const auto failed = std::ranges::count_if(verdicts, [](const Verdict& one) { return !one.failure.empty(); });
  const auto passed = std::ranges::count_if(verdicts, &Verdict::passed);
  const auto differ = std::ssize(verdicts) - passed - failed;

  Outcome outcome{.junit = junit_report(request.suite.stem().string(), verdicts),
                  .passed = failed == 0 && (differ == 0 || request.update)};
  if (!baselines.empty() || !outcome.passed) {
    outcome.text = fmt::format("{}{}: {} passed, {} moved, {} failed\n", text_report(verdicts),
                               report::counted(verdicts.size(), "case"), passed, differ, failed);
  }
  if (request.update) {
    outcome.text += failed == 0 ? write_baselines(file, measurements) : "the baselines are left as they were\n";
  } else if (differ > 0 && failed == 0 && request.settings.empty()) {
    outcome.text += fmt::format("If that is intended, run `lanewise regress {}--update` and commit the baselines.\n",
                                request.suite == default_suite() ? "" : request.suite.string() + " ");
  }
  return outcome;
}

}  // namespace lanewise::regress
