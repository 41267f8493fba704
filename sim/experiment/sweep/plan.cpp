#include "sim/experiment/sweep/plan.h"

#include <algorithm>

#include "codegen/compile.h"
#include "sim/config/bundled.h"
#include "sim/config/names.h"
#include "sim/experiment/workload.h"
#include "sim/runtime/digest.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

// The last axis moves fastest. False after the last position.
bool move_to_next(Position& position, std::span<const Axis> axes) {
  for (size_t axis = axes.size(); axis-- > 0;) {
    if (++position[axis] < axes[axis].levels.size()) return true;
    position[axis] = 0;
  }
  return false;
}

// In the form that --set takes.
std::string param_setting(const Node& param) {
  if (param.kind != Node::Kind::List) return param.key + "=" + param.text();
  std::vector<std::string> items;
  for (const Node& item : param.children) items.push_back(yaml::quote(item.text()));
  return fmt::format("{}=[{}]", param.key, config::join(items));
}

// The values that a point's own run will read, each at its place in the experiment: the point runs in that file's
// folder, so a path must be taken from there.
std::vector<Node> as_passed(std::span<const Node* const> params) {
  std::vector<Node> passed;
  for (const Node* param : params) {
    Node& value = passed.emplace_back(yaml::parse_setting(param_setting(*param)));
    value.file = param->file;
    value.line = param->line;
  }
  return passed;
}

struct ValueBytes {
  std::string bytes;

  template <class Scalar>
  void operator()(const Scalar& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void operator()(const std::string& text) {
    (*this)(text.size());
    bytes += text;
  }
  void operator()(const std::vector<std::string>& list) {
    (*this)(list.size());
    for (const std::string& text : list) (*this)(text);
  }
};

// Many times quicker than config::to_yaml.
std::string bytes_of(const config::KeyTable& keys) {
  ValueBytes values;
  for (const config::Key& key : keys.keys()) std::visit(values, key.get());
  return std::move(values.bytes);
}

}  // namespace

Plan::Plan(Experiment experiment)
    : experiment_(std::move(experiment)),
      folder_(fs::absolute(experiment_.file).parent_path()),
      build_(inputs_.build()) {
  config::Config config;
  const config::KeyTable keys = config::key_table(config);
  Position position(experiment_.axes.size());
  do {
    const auto excludes = [&](const Selection& selection) { return selects(selection, position); };
    if (std::ranges::any_of(experiment_.excluded, excludes)) continue;
    try {
      add_point(position, keys, config);
    } catch (const Error& error) {
      bad_input("{}\n  in this point of {}: {}", error.what(), experiment_.file.string(),
                experiment_.describe(position));
    }
  } while (move_to_next(position, experiment_.axes));
  if (points_.empty()) bad_input("{}: exclude: no point is left", experiment_.file.string());
}

void Plan::add_point(const Position& position, const config::KeyTable& keys, config::Config& bound_to_keys) {
  const Settings settings = settings_at(position);
  const config::Config& config = bound_to_keys = configure(settings);
  if (!config.sim.dump_buffers.empty()) bad_input("sim.dump_buffers: the points would overwrite each other's files");
  const Job& job = job_of(position[0], settings);
  codegen::check_options(job.source, config::target_of(config.machine), config.codegen);
  points_.push_back({position, runtime::Digest().add(job.digest).add(bytes_of(keys)).hex()});
}

Plan::Settings Plan::settings_at(const Position& position) const {
  Settings settings;
  const auto add = [&](const Node& setting) {
    if (setting.key == "gpu") {
      settings.gpu = &setting;
    } else if (setting.key == "args") {
      for (const Node& arg : setting.items()) settings.args.push_back(arg.text());
    } else if (setting.key.starts_with("params.")) {
      settings.params.push_back(param_setting(setting));
      settings.param_entries.push_back(&setting);
    } else {
      settings.config.push_back(&setting);
    }
  };
  std::ranges::for_each(experiment_.settings, add);
  for (size_t axis = 0; axis < position.size(); ++axis) {
    std::ranges::for_each(experiment_.axes[axis].levels[position[axis]].settings, add);
  }
  return settings;
}

config::Config Plan::configure(const Settings& settings) const {
  config::Variations& variations = gpus_[settings.gpu->text()];
  if (!variations) variations = config::variations_of(*settings.gpu);
  return variations(settings.config);
}

const Plan::Job& Plan::job_of(u32 workload, const Settings& settings) {
  const auto [entry, is_new] = jobs_.try_emplace({workload, settings.params, settings.args});
  if (is_new) entry->second = read_job(experiment_.workloads[workload], settings);
  return entry->second;
}

Plan::Job Plan::read_job(const WorkloadFile& file, const Settings& settings) {
  runtime::Digest digest;
  digest.add(build_).add(inputs_.file(file.path)).add(fmt::format("{} {}", experiment_.functional, experiment_.check));
  if (experiment_.sample) digest.add("sample");
  if (!experiment_.time_only.empty()) digest.add("time_only").add(experiment_.time_only);
  for (const fs::path& input : file.inputs) digest.add(inputs_.file(input));
  for (const std::string& param : settings.params) digest.add(param);

  const bool is_yaml = config::has_yaml_extension(file.path);
  if (is_yaml && !workload_files_.contains(file.path)) workload_files_[file.path] = yaml::read_file(file.path);
  const experiment::Workload workload =
      is_yaml ? experiment::read_workload_with(workload_files_[file.path], as_passed(settings.param_entries))
              : experiment::find_workload(fs::absolute(file.path), settings.params);

  if (const auto* list = std::get_if<experiment::LaunchList>(&workload.job)) {
    if (!settings.args.empty()) bad_input("{}: a launch list takes no args; use params", file.path.string());
    const auto add_data = [&](const experiment::Contents& contents) {
      if (!contents.file.empty()) digest.add(inputs_.file(contents.file));
    };
    std::ranges::for_each(list->buffers, add_data, &experiment::BufferSpec::contents);
    std::ranges::for_each(list->expectations, add_data, &experiment::Expectation::contents);
    return {digest.add(inputs_.source(list->source.path, list->source.include_paths)).hex(), list->source};
  }
  runtime::Program program = std::get<runtime::Program>(workload.job);
  program.args.insert(program.args.end(), settings.args.begin(), settings.args.end());
  for (const std::string& arg : program.args) {
    std::error_code missing;
    digest.add(arg).add(fs::is_regular_file(folder_ / arg, missing) ? inputs_.file(folder_ / arg) : "");
  }
  return {digest.add(inputs_.source(program.file)).hex(), {.path = program.file, .language = codegen::Language::Hip}};
}

Invocation Plan::invocation_of(const Point& point) const {
  Settings settings = settings_at(point.position);
  std::vector<std::string> arguments = {fs::absolute(experiment_.workloads[point.position[0]].path)};
  if (experiment_.functional) arguments.emplace_back("--functional");
  if (experiment_.sample) arguments.emplace_back("--sample");
  if (!experiment_.time_only.empty()) arguments.push_back("--time-only=" + experiment_.time_only);
  if (experiment_.check) arguments.emplace_back("--check");
  for (const std::string& param : settings.params) arguments.insert(arguments.end(), {"--set", param});
  return {.arguments = std::move(arguments), .program_args = std::move(settings.args), .folder = folder_};
}

const Point* Plan::baseline_of(const Point& point) const {
  Position position = point.position;
  for (size_t axis = 0; axis < position.size(); ++axis) {
    position[axis] = experiment_.baseline[axis].value_or(position[axis]);
  }
  const auto found = std::ranges::lower_bound(points_, position, {}, &Point::position);
  return found != points_.end() && found->position == position ? &*found : nullptr;
}

}  // namespace lanewise::sweep
