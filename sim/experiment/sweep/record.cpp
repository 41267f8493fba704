#include "sim/experiment/sweep/record.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "isa/input_limits.h"
#include "sim/config/text_file.h"

namespace lanewise::sweep {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 9> kStatusNames = {"pending", "ok",      "wrong",         "failed", "refused",
                                                          "crashed", "timeout", "out_of_memory", "lost"};

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// What is nested too deep to walk is as damaged as an empty file.
Json parse(std::string_view json) {
  return Json::parse(config::find_nesting_over(json, limits::kNesting) == std::string_view::npos ? json : "");
}

void flatten(const Json& json, const std::string& column, std::vector<Metric>& metrics) {
  if (json.is_object()) {
    for (auto field = json.begin(); field != json.end(); ++field) {
      flatten(*field, column.empty() ? field.key() : column + "." + field.key(), metrics);
    }
  } else if (json.is_string()) {
    metrics.push_back({column, {json.get<std::string>(), true}});
  } else if (!json.is_array()) {
    metrics.push_back({column, {json.is_null() ? "" : dump(json)}});
  }
}

}  // namespace

std::string_view status_name(Status status) { return kStatusNames.at(static_cast<size_t>(status)); }

std::optional<std::vector<std::vector<Metric>>> metrics_of(std::string_view result) {
  try {
    Json json = parse(result);
    if (json.value("partial", false)) return std::nullopt;
    std::vector<std::vector<Metric>> kernels;
    for (Json& kernel : json.at("kernels")) {
      std::vector<Metric>& metrics = kernels.emplace_back();
      flatten(kernel.at("name"), "kernel", metrics);
      // A location holds a path, which depends on where the files are.
      for (const char* left_out : {"name", "symbol", "location", "profile"}) kernel.erase(left_out);
      flatten(kernel, "", metrics);
      for (const char* field : {"verified", "total", "host"}) flatten(json.at(field), field, metrics);
      if (json.contains("sampling")) flatten(json["sampling"], "total.sampling", metrics);
      if (json.contains("left_out")) flatten(json["left_out"], "total.left_out", metrics);
    }
    return kernels;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

std::string to_json(const Record& record) {
  std::string kernels;
  for (const std::vector<Metric>& metrics : record.kernels) {
    kernels += kernels.empty() ? "\n{" : ",\n{";
    for (const Metric& metric : metrics) {
      kernels +=
          fmt::format("{}{}: {}", &metric == metrics.data() ? "" : ", ", dump(metric.column), to_json(metric.value));
    }
    kernels += "}";
  }
  return fmt::format(R"({{"schema": "{}", "status": "{}", "message": {}, )"
                     R"("limits": {{"seconds": {}, "memory_bytes": {}}}, "kernels": [{}]}})"
                     "\n",
                     kRecordSchema, status_name(record.status), dump(record.message), record.limits.seconds,
                     record.limits.memory_bytes, kernels);
}

Record parse_record(std::string_view json) {
  try {
    const Json parsed = parse(json);
    const auto* status = std::ranges::find(kStatusNames, parsed.at("status").get<std::string>());
    if (parsed.at("schema").get<std::string>() != kRecordSchema || status == kStatusNames.end()) return {};
    const Json& limits = parsed.at("limits");
    Record record{.status = static_cast<Status>(status - kStatusNames.begin()),
                  .message = parsed.at("message").get<std::string>(),
                  .limits = {limits.at("seconds").get<f64>(), limits.at("memory_bytes").get<u64>()}};
    for (const Json& kernel : parsed.at("kernels")) flatten(kernel, "", record.kernels.emplace_back());
    return record;
  } catch (const Json::exception&) {
    return {};
  }
}

std::string to_json(const Cell& cell) {
  if (cell.is_text) return dump(cell.text);
  return cell.text.empty() ? "null" : cell.text;
}

std::string schema_of(std::string_view json) {
  try {
    return parse(json).at("schema").get<std::string>();
  } catch (const Json::exception&) {
    return {};
  }
}

}  // namespace lanewise::sweep
