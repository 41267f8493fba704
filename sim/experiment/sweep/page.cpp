#include "sim/experiment/sweep/page.h"

#include <array>

#include "sim/config/names.h"
#include "sim/experiment/sweep/axes.h"
#include "sim/report/json.h"
#include "sim/report/page.h"

namespace lanewise::sweep {
namespace {

using report::json_string;

constexpr size_t kMostRows = 1000;

template <class Items, class ToJson>
std::string json_list(const Items& items, const ToJson& to_json) {
  std::vector<std::string> texts;
  for (const auto& item : items) texts.push_back(to_json(item));
  return "[" + config::join(texts) + "]";
}

std::string plot_json(const report::Plot& plot) {
  constexpr std::array kStyles = {"line", "bars", "dots"};
  const auto mark_json = [](const report::Mark& mark) {
    return fmt::format(R"({{"x":{},"y":{},"note":{}}})", mark.x, mark.y, json_string(mark.note));
  };
  const auto series_json = [&](const report::Series& series) {
    return fmt::format(R"({{"name":{},"style":"{}","colour":"{}","marks":{}}})", json_string(series.name),
                       kStyles.at(static_cast<size_t>(series.style)),
                       report::series_colour(&series - plot.series.data()), json_list(series.marks, mark_json));
  };
  return fmt::format(R"({{"title":{},"x_label":{},"y_label":{},"categories":{},"series":{}}})", json_string(plot.title),
                     json_string(plot.x_label), json_string(plot.y_label), json_list(plot.categories, json_string),
                     json_list(plot.series, series_json));
}

std::vector<const Table::Row*> rows_to_show(const Table& table) {
  std::vector<const Table::Row*> rows;
  for (const bool failures : {true, false}) {
    for (const Table::Row& row : table.rows()) {
      if (is_failure(row.status) == failures && rows.size() < kMostRows) rows.push_back(&row);
    }
  }
  return rows;
}

}  // namespace

std::string sweep_page(const Experiment& experiment, const Table& table, std::span<const report::Plot> plots,
                       const std::string& summary) {
  std::vector<std::string> columns = columns_of(experiment.axes);
  columns.insert(columns.end(), {"kernel", "status", "cycles", "speedup", "registers.vgprs", "registers.vgpr_spills",
                                 "registers.waves_per_simd", "divergence.simd_efficiency", "message"});
  if (experiment.sample) columns.insert(columns.end() - 1, "sampling.simulated_share");
  const auto row_json = [&](const Table::Row* row) {
    return json_list(columns, [&](const std::string& column) { return to_json(table.cell(*row, column)); });
  };
  const std::string data = fmt::format(
      R"({{"title":{},"subtitle":{},"plots":{},"columns":{},"rows":{},"row_count":{}}})",
      json_string(experiment.description.empty() ? experiment.file.stem().string() : experiment.description),
      json_string(summary), json_list(plots, plot_json), json_list(columns, json_string),
      json_list(rows_to_show(table), row_json), table.rows().size());
  return report::assemble_page("sweep.html", {"sweep.js"}, data);
}

}  // namespace lanewise::sweep
