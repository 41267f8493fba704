#include "sim/experiment/sweep/table.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "sim/experiment/sweep/axes.h"
#include "sim/report/csv.h"

namespace lanewise::sweep {
namespace {

constexpr std::string_view kTableSchema = "lanewise.sweep_results/1";

std::optional<f64> parse_finite(std::string_view text) {
  f64 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool parsed = error == std::errc() && end == text.data() + text.size();
  return parsed && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

Cell label_cell(const Axis& axis, const std::string& label) {
  return {label, axis.has_names || !(label == "true" || label == "false" || parse_finite(label))};
}

std::string csv_field(const Cell& cell) { return cell.is_text ? report::csv_text(cell.text) : cell.text; }

}  // namespace

Table::Table(const Plan& plan, const Store& store) : plan_(plan) {
  for (const std::string& column : columns_of(plan.experiment().axes)) index_of(column);
  for (const char* column :
       {"kernel", "status", "cycles", "speedup", "total.cycles", "total.speedup", "verified", "message", "key"}) {
    index_of(column);
  }
  for (const Point& point : plan.points()) add_rows(point, store.read(point.key));
  add_speedups();
}

size_t Table::index_of(const std::string& column) {
  const auto [entry, is_new] = indices_.try_emplace(column, columns_.size());
  if (is_new) columns_.push_back(column);
  return entry->second;
}

void Table::set(Row& row, const std::string& column, Cell value) {
  const size_t index = index_of(column);
  row.cells.resize(columns_.size());
  row.cells[index] = std::move(value);
}

void Table::add_rows(const Point& point, Record record) {
  ++points_by_status_[record.status];
  if (record.kernels.empty()) record.kernels.emplace_back();
  for (std::vector<Metric>& metrics : record.kernels) {
    Row& row = rows_.emplace_back(Row{.point = &point, .status = record.status});
    for (size_t i = 0; i < point.position.size(); ++i) {
      const Axis& axis = plan_.experiment().axes[i];
      for (const std::string& label : axis.levels[point.position[i]].labels) {
        row.cells.push_back(label_cell(axis, label));
      }
    }
    set(row, "status", {std::string(status_name(record.status)), true});
    set(row, "message", {record.message, true});
    set(row, "key", {point.key, true});
    for (Metric& metric : metrics) set(row, metric.column, std::move(metric.value));
  }
}

// Overloads share a name, so kernels are paired by their name and then by their order.
void Table::add_speedups() {
  const auto set_ratio = [&](Row& row, const Row& baseline, const std::string& from, const std::string& to) {
    const f64 before = number(baseline, from).value_or(0);
    const f64 after = number(row, from).value_or(0);
    if (before > 0 && after > 0) set(row, to, {fmt::format("{:.6g}", before / after)});
  };
  for (const Point& point : plan_.points()) {
    const auto own = std::ranges::equal_range(rows_, &point, {}, &Row::point);
    const auto baseline = rows_of(plan_.baseline_of(point));
    if (own[0].status != Status::Ok || baseline.empty() || baseline[0].status != Status::Ok) continue;
    std::multimap<std::string, const Row*> unpaired;
    for (const Row& row : baseline) unpaired.emplace(cell(row, "kernel").text, &row);
    for (Row& row : own) {
      set_ratio(row, baseline[0], "total.cycles", "total.speedup");
      const auto [pair, end] = unpaired.equal_range(cell(row, "kernel").text);
      if (pair == end) continue;
      set_ratio(row, *pair->second, "cycles", "speedup");
      unpaired.erase(pair);
    }
  }
}

std::span<const Table::Row> Table::rows_of(const Point* point) const {
  return std::ranges::equal_range(rows_, point, {}, &Row::point);
}

const Cell& Table::cell(const Row& row, const std::string& column) const {
  static const Cell nothing;
  const auto index = indices_.find(column);
  return index != indices_.end() && index->second < row.cells.size() ? row.cells[index->second] : nothing;
}

std::optional<f64> Table::number(const Row& row, const std::string& column) const {
  const Cell& value = cell(row, column);
  return value.is_text ? std::nullopt : parse_finite(value.text);
}

std::string Table::csv() const {
  std::string text;
  for (const std::string& column : columns_) text += csv_field({column, true}) + ",";
  text.back() = '\n';
  for (const Row& row : rows_) {
    for (const Cell& value : row.cells) text += csv_field(value) + ",";
    text.append(columns_.size() - row.cells.size(), ',');
    text.back() = '\n';
  }
  return text;
}

std::string Table::json() const {
  std::vector<std::string> names;
  for (const std::string& column : columns_) names.push_back(to_json(Cell{column, true}) + ": ");
  std::string text = fmt::format(R"({{"schema": "{}", "description": {}, "build": "{}", "rows": [)", kTableSchema,
                                 to_json(Cell{plan_.experiment().description, true}), plan_.build());
  for (const Row& row : rows_) {
    text += &row == rows_.data() ? "\n{" : ",\n{";
    for (size_t i = 0; i < names.size(); ++i) {
      text += (i == 0 ? "" : ", ") + names[i] + (i < row.cells.size() ? to_json(row.cells[i]) : "null");
    }
    text += "}";
  }
  return text + "\n]}\n";
}

}  // namespace lanewise::sweep
