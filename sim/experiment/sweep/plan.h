// An experiment's points, each checked and given the key that its result is stored under.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "codegen/source.h"
#include "sim/config/variations.h"
#include "sim/experiment/sweep/experiment.h"
#include "sim/experiment/sweep/inputs.h"

namespace lanewise::sweep {

struct Point {
  Position position;
  std::string key;  // A digest of its inputs, its configuration and the build. Two points may share one.
};

// What `lanewise run` needs besides the configuration.
struct Invocation {
  std::vector<std::string> arguments;
  std::vector<std::string> program_args;
  std::filesystem::path folder;  // Where it runs.
};

class Plan {
 public:
  // Refuses the experiment if any of its points is invalid.
  explicit Plan(Experiment experiment);

  const Experiment& experiment() const { return experiment_; }
  const std::vector<Point>& points() const { return points_; }  // Ordered by position.
  const Inputs& inputs() const { return inputs_; }
  const std::string& build() const { return build_; }

  config::Config config_of(const Point& point) const { return configure(settings_at(point.position)); }
  Invocation invocation_of(const Point& point) const;

  // Null if it is excluded.
  const Point* baseline_of(const Point& point) const;

 private:
  // A point's settings, by who reads them.
  struct Settings {
    const yaml::Node* gpu = nullptr;
    std::vector<const yaml::Node*> config;
    std::vector<std::string> params;  // As --set takes them.
    std::vector<const yaml::Node*> param_entries;
    std::vector<std::string> args;
  };

  // A workload with its parameters and arguments.
  struct Job {
    std::string digest;
    codegen::Source source;
  };

  void add_point(const Position& position, const config::KeyTable& keys, config::Config& bound_to_keys);
  Settings settings_at(const Position& position) const;
  config::Config configure(const Settings& settings) const;
  const Job& job_of(u32 workload, const Settings& settings);
  Job read_job(const WorkloadFile& file, const Settings& settings);

  Experiment experiment_;
  std::filesystem::path folder_;
  Inputs inputs_;
  std::string build_;
  std::vector<Point> points_;
  mutable std::map<std::string, config::Variations> gpus_;
  std::map<std::filesystem::path, yaml::Node> workload_files_;
  std::map<std::tuple<u32, std::vector<std::string>, std::vector<std::string>>, Job> jobs_;
};

}  // namespace lanewise::sweep
