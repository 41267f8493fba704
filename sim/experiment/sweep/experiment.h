// An experiment file as plain data. docs/sweeps.md describes the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/config/yaml.h"

namespace lanewise::sweep {

inline constexpr std::string_view kExperimentSchema = "lanewise.experiment/1";

// One position on an axis.
struct Level {
  std::vector<std::string> labels;   // One for each of the axis's columns.
  std::vector<yaml::Node> settings;  // The path of each is a configuration key, params.NAME, `gpu` or `args`.
};

// The workloads, the variants, a swept key, or several keys that are zipped. The points are the axes' product.
struct Axis {
  std::vector<std::string> columns;
  std::vector<Level> levels;
  bool has_names = false;  // Its labels are names, even if they look like numbers.
};

// A level for every axis, which is a point, or for some of them.
using Position = std::vector<u32>;
using Selection = std::vector<std::optional<u32>>;

struct WorkloadFile {
  std::filesystem::path path;
  std::vector<std::filesystem::path> inputs;  // Files that the user says it reads.
};

// Zero for none.
struct Limits {
  f64 seconds = 3600;
  u64 memory_bytes = 0;
};

struct SlurmOptions {
  std::vector<std::string> sbatch;
  u64 points_per_job = 0;  // Zero to choose from the number of points.
};

struct PlotRequest {
  std::string name;  // Of its file.
  std::string title;
  std::string x;  // These two are columns of results.csv.
  std::string y;
  Selection where;
  bool is_pareto = false;
};

struct Experiment {
  std::filesystem::path file;
  std::string description;
  std::vector<WorkloadFile> workloads;  // The levels of the first axis.
  std::vector<Axis> axes;
  std::vector<yaml::Node> settings;  // For every point. One is `gpu`.
  std::vector<Selection> excluded;
  Selection baseline;
  bool functional = false;
  bool sample = false;
  std::string time_only;
  bool check = false;
  Limits limits;
  SlurmOptions slurm;
  std::vector<PlotRequest> plots;

  // "bfs cu.wave_size=32 variant=small"
  std::string describe(const Position& position) const { return describe(Selection(position.begin(), position.end())); }
  std::string describe(const Selection& selection) const;
};

bool selects(const Selection& selection, const Position& position);

Experiment read_experiment(const std::filesystem::path& file);

}  // namespace lanewise::sweep
