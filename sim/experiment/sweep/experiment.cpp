#include "sim/experiment/sweep/experiment.h"

#include <algorithm>

#include "isa/input_limits.h"
#include "sim/config/bundled.h"
#include "sim/config/config.h"
#include "sim/config/names.h"
#include "sim/experiment/sweep/axes.h"
#include "sim/experiment/sweep/plot_requests.h"
#include "sim/sampling/launch_choice.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

// A single value stands for a list of one.
std::span<const Node> one_or_more(const Node& node) {
  return node.kind == Node::Kind::Scalar ? std::span(&node, 1) : std::span(node.items());
}

fs::path find_workload_file(const Node& name) {
  if (fs::path bundled = config::bundled_file("workloads", name.text()); !bundled.empty()) return bundled;
  std::error_code missing;
  if (fs::is_regular_file(name.relative_path(), missing)) return name.relative_path();
  if (name.scalar.find_first_of("./") != std::string::npos) name.fail("no file {}", name.relative_path().string());
  name.fail("no workload or file \"{}\"; {}", name.scalar,
            config::suggest(name.scalar, config::bundled_names("workloads")));
}

void add_workload(const Node& entry, Experiment& experiment) {
  const bool has_details = entry.kind == Node::Kind::Map;
  WorkloadFile workload{.path = find_workload_file(has_details ? entry.at("workload") : entry)};
  Level level{.labels = {workload.path.stem()}};
  if (has_details) {
    entry.allow_keys({"workload", "name", "params", "args", "inputs"});
    if (const Node* name = entry.find("name")) level.labels = {name->text()};
    if (const Node* params = entry.find("params")) level.settings = read_settings(*params, "params.");
    if (const Node* args = entry.find("args")) level.settings.push_back(as_setting(*args, "args"));
    if (const Node* inputs = entry.find("inputs")) {
      for (const Node& input : one_or_more(*inputs)) workload.inputs.push_back(input.existing_path());
    }
  }
  std::vector<Level>& levels = experiment.axes[0].levels;
  if (std::ranges::find(levels, level.labels, &Level::labels) != levels.end()) {
    entry.fail("two workloads are called \"{}\"; tell them apart with {{workload: ..., name: ...}}", level.labels[0]);
  }
  levels.push_back(std::move(level));
  experiment.workloads.push_back(std::move(workload));
}

void read_points(const Node& root, Experiment& experiment) {
  experiment.axes = {{.columns = {"workload"}, .has_names = true}};
  for (const Node& entry : one_or_more(root.at("workloads"))) add_workload(entry, experiment);
  if (experiment.workloads.empty()) root.at("workloads").fail("there are no workloads");
  const f64 points = static_cast<f64>(experiment.workloads.size()) * count_combinations(root);
  if (points > limits::kSweepPoints) {
    root.fail("the experiment has {} points, and the limit is {}", points, limits::kSweepPoints);
  }
  for (Axis& axis : read_axes(root)) experiment.axes.push_back(std::move(axis));
  if (const Node* exclude = root.find("exclude")) {
    for (const Node& item : exclude->items()) experiment.excluded.push_back(read_selection(item, experiment.axes));
  }
}

std::vector<Node> read_common_settings(const Node& root) {
  const Node default_gpu{.kind = Node::Kind::Scalar, .file = root.file, .scalar = std::string(config::kDefaultGpu)};
  std::vector<Node> settings = {as_setting(root.find("gpu") ? root.at("gpu") : default_gpu, "gpu")};
  if (const Node* set = root.find("set")) std::ranges::move(read_settings(*set), std::back_inserter(settings));
  return settings;
}

Selection read_baseline(const Node* baseline, std::span<const Axis> axes) {
  if (!baseline) {
    Selection first_levels(axes.size(), 0);
    first_levels[0].reset();
    return first_levels;
  }
  if (baseline->kind != Node::Kind::Scalar) return read_selection(*baseline, axes);
  return read_selection({.kind = Node::Kind::Map, .children = {as_setting(*baseline, "variant")}}, axes);
}

Limits read_limits(const Node& node) {
  node.allow_keys({"seconds", "memory_bytes"});
  Limits limits;
  if (const Node* seconds = node.find("seconds")) {
    limits.seconds = static_cast<f64>(seconds->number());
    if (!(limits.seconds >= 0 && limits.seconds <= 1e9)) seconds->fail("expected a number from 0 to 1e9");
  }
  if (const Node* memory = node.find("memory_bytes")) {
    limits.memory_bytes = memory->integer(0, INT64_MAX, config::ByteUnits::Allowed);
  }
  return limits;
}

// Slurm also takes any unambiguous start of an option's name.
void check_sbatch_option(const Node& option) {
  const std::string name = option.text().substr(0, option.scalar.find('='));
  if (!name.starts_with("--") || name.size() == 2) option.fail("expected --NAME or --NAME=VALUE, found \"{}\"", name);
  for (const std::string_view ours : {"--array", "--job-name", "--wrap", "--wait", "--test-only", "--clusters"}) {
    if (ours.starts_with(name)) option.fail("{} cannot be used, as Lanewise could not follow its jobs", ours);
  }
}

SlurmOptions read_slurm(const Node& node) {
  node.allow_keys({"options", "points_per_job"});
  SlurmOptions slurm;
  if (const Node* options = node.find("options")) {
    for (const Node& option : one_or_more(*options)) {
      check_sbatch_option(option);
      slurm.sbatch.push_back(option.scalar);
    }
  }
  if (const Node* points = node.find("points_per_job")) slurm.points_per_job = points->integer(1, limits::kSweepPoints);
  return slurm;
}

std::string read_time_only(const Node& node) {
  std::vector<std::string> terms;
  if (node.kind != Node::Kind::List) terms.push_back(node.text());
  for (const Node& term : node.children) terms.push_back(term.text());
  try {
    return sampling::LaunchChoice(config::join(terms)).text();
  } catch (const Error& error) {
    node.fail("{}", error.what());
  }
}

void read_timing(const Node& root, Experiment& experiment) {
  if (const Node* sample = root.find("sample")) experiment.sample = sample->flag();
  if (const Node* time_only = root.find("time_only")) experiment.time_only = read_time_only(*time_only);
  const Node* functional = root.find("functional");
  experiment.functional = functional != nullptr && functional->flag();
  if (experiment.functional && (experiment.sample || !experiment.time_only.empty())) {
    functional->fail("it skips timing, so it cannot go with sample or time_only");
  }
}

}  // namespace

std::string Experiment::describe(const Selection& selection) const {
  std::vector<std::string> words;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    if (!selection[axis]) continue;
    const std::vector<std::string>& labels = axes[axis].levels[*selection[axis]].labels;
    for (size_t i = 0; i < labels.size(); ++i) {
      words.push_back(axis == 0 ? labels[i] : axes[axis].columns[i] + "=" + labels[i]);
    }
  }
  return config::join(words, " ");
}

bool selects(const Selection& selection, const Position& position) {
  return std::ranges::equal(selection, position, [](auto chosen, u32 level) { return !chosen || *chosen == level; });
}

Experiment read_experiment(const fs::path& file) {
  const Node root = yaml::read_file(file);
  if (const Node* schema = root.find("schema"); schema && schema->text() != kExperimentSchema) {
    schema->fail("it is {}; this version reads {}", schema->scalar, kExperimentSchema);
  }
  root.allow_keys({"schema", "description", "workloads", "gpu", "set", "variants", "sweep", "zip", "exclude",
                   "baseline", "functional", "sample", "time_only", "check", "limits", "slurm", "plots", "pareto",
                   "tolerances"});
  Experiment experiment{.file = file, .settings = read_common_settings(root)};
  read_points(root, experiment);
  experiment.baseline = read_baseline(root.find("baseline"), experiment.axes);
  if (const Node* description = root.find("description")) experiment.description = description->scalar;
  read_timing(root, experiment);
  if (const Node* check = root.find("check")) experiment.check = check->flag();
  if (const Node* limits = root.find("limits")) experiment.limits = read_limits(*limits);
  if (const Node* slurm = root.find("slurm")) experiment.slurm = read_slurm(*slurm);
  experiment.plots = read_plots(root, experiment.axes);
  return experiment;
}

}  // namespace lanewise::sweep
