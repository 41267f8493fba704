#include "sim/experiment/sweep/plots.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace lanewise::sweep {
namespace {

using report::Mark;
using report::Plot;
using Style = report::Series::Style;

constexpr size_t kMostSeries = 16;
constexpr size_t kMostDominatedMarks = 2000;

// A series is told apart by the axes that are not fixed and have more than one level.
Selection identity_of(const Position& position, const Selection& fixed, const Experiment& experiment) {
  Selection identity(position.size());
  for (size_t axis = 0; axis < position.size(); ++axis) {
    if (!fixed[axis] && experiment.axes[axis].levels.size() > 1) identity[axis] = position[axis];
  }
  return identity;
}

// Too many lines cannot be read, so the last axes are held at their baseline until there are few enough.
Selection axes_to_hold(const PlotRequest& request, const Experiment& experiment, size_t x_axis) {
  const auto is_free = [&](size_t axis) { return axis != x_axis && !request.where[axis]; };
  size_t series = 1;
  for (size_t axis = 0; axis < experiment.axes.size(); ++axis) {
    if (is_free(axis)) series *= experiment.axes[axis].levels.size();
  }
  Selection held = request.where;
  for (size_t axis = experiment.axes.size() - 1; axis > 0 && series > kMostSeries; --axis) {
    if (!is_free(axis)) continue;
    held[axis] = experiment.baseline[axis].value_or(0);
    series /= experiment.axes[axis].levels.size();
  }
  return held;
}

std::string title_with(const std::string& title, const Selection& held, const Experiment& experiment) {
  const std::string values = experiment.describe(held);
  return values.empty() ? title : fmt::format("{} ({})", title, values);
}

Plot plot_along_axis(const PlotRequest& request, const Experiment& experiment, const Table& table) {
  const auto has_x = [&](const Axis& axis) { return std::ranges::count(axis.columns, request.x) > 0; };
  const auto axis = std::ranges::find_if(experiment.axes, has_x);
  const size_t x_axis = axis - experiment.axes.begin();
  const size_t x_column = std::ranges::find(axis->columns, request.x) - axis->columns.begin();
  const Selection held = axes_to_hold(request, experiment, x_axis);
  Plot plot{.title = title_with(request.title, held, experiment), .x_label = request.x, .y_label = request.y};
  for (const Level& level : axis->levels) plot.categories.push_back(level.labels[x_column]);
  const auto is_number = [](const std::string& label) { return config::parse_number(label).has_value(); };
  const Style style = !axis->has_names && std::ranges::all_of(plot.categories, is_number) ? Style::Line : Style::Bars;

  Selection fixed = held;
  fixed[x_axis] = 0;
  std::map<std::pair<Selection, std::string>, std::map<u32, Mark>> series;
  for (const Table::Row& row : table.rows()) {
    const Position& position = row.point->position;
    const auto y = table.number(row, request.y);
    if (row.status != Status::Ok || !y || !selects(held, position)) continue;
    const bool per_kernel = !request.y.starts_with("total.") && table.rows_of(row.point).size() > 1;
    series[{identity_of(position, fixed, experiment), per_kernel ? table.cell(row, "kernel").text : ""}].emplace(
        position[x_axis], Mark{static_cast<f64>(position[x_axis]), *y, experiment.describe(position)});
  }
  for (auto& [identity, marks] : series) {
    const auto& [levels, kernel] = identity;
    std::string name = experiment.describe(levels);
    if (!kernel.empty()) name += (name.empty() ? "" : ": ") + kernel;
    plot.series.push_back({name.empty() ? request.y : name, style});
    for (auto& [level, mark] : marks) plot.series.back().marks.push_back(std::move(mark));
  }
  return plot;
}

std::optional<f64> largest(const Table& table, const Point* point, const std::string& column) {
  std::optional<f64> most;
  for (const Table::Row& row : table.rows_of(point)) most = std::max(most, table.number(row, column));
  return most;
}

f64 geometric_mean(const std::vector<Mark>& marks, f64 Mark::* field) {
  if (std::ranges::all_of(marks, [&](const Mark& mark) { return mark.*field == marks[0].*field; })) {
    return marks[0].*field;  // Exactly, so that equal costs tie.
  }
  f64 logarithms = 0;
  for (const Mark& mark : marks) logarithms += std::log(mark.*field);
  return std::exp(logarithms / marks.size());
}

// One for each configuration in which every workload ran.
std::vector<Mark> configuration_marks(const PlotRequest& request, const Experiment& experiment, const Table& table) {
  Selection fixed = request.where;
  fixed[0] = 0;
  std::map<Selection, std::vector<Mark>> configurations;
  std::set<u32> workloads;
  const Point* previous = nullptr;
  for (const Table::Row& row : table.rows()) {
    if (row.point == std::exchange(previous, row.point) || !selects(request.where, row.point->position)) continue;
    workloads.insert(row.point->position[0]);
    const auto x = largest(table, row.point, request.x);
    const auto y = largest(table, row.point, request.y);
    if (row.status != Status::Ok || !x || !y || *x < 0 || *y < 0) continue;
    configurations[identity_of(row.point->position, fixed, experiment)].push_back({*x, *y});
  }
  std::vector<Mark> marks;
  for (const auto& [levels, runs] : configurations) {
    if (runs.size() < workloads.size()) continue;
    marks.push_back({geometric_mean(runs, &Mark::x), geometric_mean(runs, &Mark::y), experiment.describe(levels)});
  }
  return marks;
}

Plot pareto_plot(const PlotRequest& request, const Experiment& experiment, const Table& table) {
  Plot plot{.title = title_with(request.title, request.where, experiment), .x_label = request.x, .y_label = request.y};
  std::vector<Mark> marks = configuration_marks(request, experiment, table);
  if (marks.size() < 2 || (experiment.functional && request.y == "total.cycles")) return plot;
  std::ranges::sort(marks, {}, [](const Mark& mark) { return std::tie(mark.x, mark.y, mark.note); });
  report::Series front{"On the front", Style::Line};
  report::Series dominated{"Dominated", Style::Dots};
  const size_t stride = marks.size() / kMostDominatedMarks + 1;
  for (size_t i = 0; i < marks.size(); ++i) {
    const Mark* best = front.marks.empty() ? nullptr : &front.marks.back();
    if (!best || marks[i].y < best->y || (marks[i].x == best->x && marks[i].y == best->y)) {
      front.marks.push_back(marks[i]);
    } else if (i % stride == 0) {
      dominated.marks.push_back(marks[i]);
    }
  }
  plot.series = {std::move(front), std::move(dominated)};
  return plot;
}

}  // namespace

Plot make_plot(const PlotRequest& request, const Experiment& experiment, const Table& table) {
  return (request.is_pareto ? pareto_plot : plot_along_axis)(request, experiment, table);
}

}  // namespace lanewise::sweep
