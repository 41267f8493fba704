#include "sim/experiment/sweep/plot_requests.h"

#include <algorithm>
#include <cctype>
#include <functional>

#include "sim/config/config.h"
#include "sim/experiment/sweep/axes.h"
#include "sim/experiment/sweep/record.h"
#include "sim/report/json.h"

namespace lanewise::sweep {
namespace {

using yaml::Node;

constexpr const char* kSpeedup = "total.speedup";
constexpr const char* kPareto = "pareto";

bool suits_file_name(unsigned char c) { return std::isalnum(c) || c == '_' || c == '-' || c == '.'; }

// The stall causes, memory levels and energy events are known only from a run.
std::string read_metric(const Node& node, std::span<const Axis> axes) {
  for (const char* group : {"stalls.", "memory.", "energy_estimate.events."}) {
    if (node.text().starts_with(group)) return node.scalar;
  }
  std::vector<std::string> columns = columns_of(axes);
  columns.insert(columns.end(), {"speedup", kSpeedup});
  const auto blank = metrics_of(report::to_json({.kernels = {{}}}, {}));
  for (const Metric& metric : blank->at(0)) {
    if (!metric.value.is_text) columns.push_back(metric.column);
  }
  return columns[node.choice(columns)];
}

PlotRequest read_plot(const Node& node, std::span<const Axis> axes) {
  node.allow_keys({"x", "y", "where", "title"});
  if (node.key.empty() || node.key == kPareto || !std::ranges::all_of(node.key, suits_file_name)) {
    node.fail("a plot's name is that of its file: use letters, digits, '_', '-' and '.', and not \"{}\"", kPareto);
  }
  const std::vector<std::string> columns = columns_of(axes);
  PlotRequest plot{.name = node.key,
                   .x = columns[node.at("x").choice(columns)],
                   .y = node.find("y") ? read_metric(node.at("y"), axes) : kSpeedup,
                   .where = node.find("where") ? read_selection(node.at("where"), axes) : Selection(axes.size())};
  plot.title = node.find("title") ? node.at("title").text() : fmt::format("{} by {}", plot.y, plot.x);
  return plot;
}

PlotRequest read_pareto(const Node* node, std::span<const Axis> axes) {
  PlotRequest plot{kPareto,        "Pareto front",         "total.energy_estimate.joules",
                   "total.cycles", Selection(axes.size()), true};
  if (!node) return plot;
  node->allow_keys({"x", "y", "where"});
  if (const Node* x = node->find("x")) plot.x = read_metric(*x, axes);
  if (const Node* y = node->find("y")) plot.y = read_metric(*y, axes);
  if (const Node* where = node->find("where")) plot.where = read_selection(*where, axes);
  if (plot.x.ends_with("speedup") || plot.y.ends_with("speedup")) node->fail("less is better here; use total.cycles");
  return plot;
}

}  // namespace

std::vector<PlotRequest> read_plots(const Node& root, std::span<const Axis> axes) {
  std::vector<PlotRequest> plots;
  if (const Node* wanted = root.find("plots")) {
    for (const Node& plot : wanted->entries()) plots.push_back(read_plot(plot, axes));
  } else {
    for (const Axis& axis : axes.subspan(1)) {
      const std::string& column = axis.columns[0];
      std::string name = "speedup-" + column;
      std::ranges::replace_if(name, std::not_fn(suits_file_name), '_');
      if (axis.levels.size() > 1)
        plots.push_back({name, "Speed-up by " + column, column, kSpeedup, Selection(axes.size())});
    }
  }
  plots.push_back(read_pareto(root.find(kPareto), axes));
  return plots;
}

}  // namespace lanewise::sweep
