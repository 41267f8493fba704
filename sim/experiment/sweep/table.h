// A sweep's results, with a row for each point and kernel.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/experiment/sweep/plan.h"
#include "sim/experiment/sweep/store.h"

namespace lanewise::sweep {

class Table {
 public:
  struct Row {
    const Point* point = nullptr;
    Status status = Status::Pending;
    std::vector<Cell> cells;  // It may end before the last column.
  };

  Table(const Plan& plan, const Store& store);

  const std::vector<std::string>& columns() const { return columns_; }
  const std::vector<Row>& rows() const { return rows_; }
  std::span<const Row> rows_of(const Point* point) const;
  const std::map<Status, size_t>& points_by_status() const { return points_by_status_; }

  // These give nothing for a column that is not there.
  const Cell& cell(const Row& row, const std::string& column) const;
  std::optional<f64> number(const Row& row, const std::string& column) const;

  std::string csv() const;
  std::string json() const;

 private:
  size_t index_of(const std::string& column);
  void set(Row& row, const std::string& column, Cell value);
  void add_rows(const Point& point, Record record);
  void add_speedups();

  const Plan& plan_;
  std::vector<std::string> columns_;
  std::map<std::string, size_t> indices_;
  std::vector<Row> rows_;
  std::map<Status, size_t> points_by_status_;
};

}  // namespace lanewise::sweep
