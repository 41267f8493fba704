// What became of a point, and its form as JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/sweep/experiment.h"

namespace lanewise::sweep {

inline constexpr std::string_view kRecordSchema = "lanewise.point/1";

enum class Status : u8 { Pending, Ok, Wrong, Failed, Refused, Crashed, Timeout, OutOfMemory, Lost };

std::string_view status_name(Status status);

inline bool is_failure(Status status) { return status != Status::Ok && status != Status::Pending; }

struct Cell {
  std::string text;
  bool is_text = false;  // Otherwise it is a number, true, false, or empty for no value.
};

struct Metric {
  std::string column;  // The result's field, with dots between its levels.
  Cell value;
};

struct Record {
  Status status = Status::Pending;
  std::string message;  // Why it failed.
  Limits limits;        // Those that it ran under.
  std::vector<std::vector<Metric>> kernels;
};

// For each kernel in a result's JSON, its single values and then those of the whole run. Empty unless it is a whole
// result.
std::optional<std::vector<std::vector<Metric>>> metrics_of(std::string_view result);

std::string to_json(const Record& record);
Record parse_record(std::string_view json);  // Pending if it is damaged.

std::string to_json(const Cell& cell);
std::string schema_of(std::string_view json);  // Empty if it has none.

}  // namespace lanewise::sweep
