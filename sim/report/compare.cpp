#include "sim/report/compare.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "isa/error.h"
#include "sim/config/text_file.h"
#include "sim/report/csv.h"
#include "sim/report/format.h"
#include "sim/report/json.h"

namespace lanewise::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kConfig = "config.";
constexpr std::string_view kSampling = "sampling.";

struct Field {
  std::string text;
  std::optional<f64> number;
};

// By kernel and name.
using FieldMap = std::map<std::pair<std::string, std::string>, Field>;

// A kernel's lists hold its instructions and lines, which do not pair up between two compilations.
void flatten(const Json& json, const std::string& kernel, const std::string& name, FieldMap& fields) {
  if (json.is_object()) {
    for (const auto& [key, child] : json.items())
      flatten(child, kernel, name.empty() ? key : fmt::format("{}.{}", name, key), fields);
  } else if (json.is_number()) {
    fields[{kernel, name}] = {json.dump(), json.get<f64>()};
  } else if (!json.is_array() || name.starts_with(kConfig)) {
    fields[{kernel, name}] = {json.is_string() ? json.get<std::string>() : json.dump()};
  }
}

Json parse(const ResultFile& file) {
  config::check_json_nesting(file.json, file.name);
  const Json json = Json::parse(file.json);
  const auto schema = json.at("schema").get<std::string>();
  if (schema != kResultSchema) {
    bad_input("{}: its schema is {}; this version reads {}", file.name, schema, kResultSchema);
  }
  if (json.value("partial", false)) {
    bad_input("{}: is partial, as its run was interrupted; only whole results can be compared", file.name);
  }
  return json;
}

struct Side {
  FieldMap fields;
  std::vector<std::string> kernels;
};

// Overloads, and one kernel from two modules, share a name; they pair up in order of first launch.
Side read_side(const ResultFile& file) try {
  Json json = parse(file);
  for (const char* left_out : {"host", "partial"}) json.erase(left_out);
  Side side;
  flatten(json, "", "", side.fields);
  std::map<std::string, u32> seen;
  for (const Json& kernel : json.at("kernels")) {
    std::string name = kernel.at("name").get<std::string>();
    if (const u32 count = ++seen[name]; count > 1) name += fmt::format(" #{}", count);
    flatten(kernel, name, "", side.fields);
    side.kernels.push_back(name);
  }
  return side;
} catch (const Json::exception& error) {
  bad_input("{}: not a result: {}", file.name, error.what());
}

std::string notes_on(const FieldMap& fields) {
  std::string notes;
  if (const auto flag = fields.find({"", "sampling.estimated"}); flag != fields.end() && flag->second.text == "true") {
    const auto part = fields.find({"", "sampling.simulated_share"});
    notes += "\n   " + estimate_note(part == fields.end() ? 0 : part->second.number.value_or(0));
  }
  if (const auto left_out = fields.find({"", "left_out.launches"}); left_out != fields.end()) {
    notes += "\n   launches that --time-only left out: " + left_out->second.text;
  }
  return notes;
}

// A kernel that the other side lacks is one difference, not one for each field.
void drop_unpaired(Side& side, const Side& other) {
  for (const std::string& kernel : side.kernels) {
    if (std::ranges::find(other.kernels, kernel) != other.kernels.end()) continue;
    std::erase_if(side.fields, [&](const auto& field) { return field.first.first == kernel; });
    side.fields[{kernel, "kernel"}] = {"present"};
  }
}

// From 0 to 1 for counts, and the same whichever side comes first. What is not a number comes before them all.
std::pair<f64, f64> size_of(const Difference& difference) {
  if (!difference.is_numeric) return {INFINITY, 0};
  const auto [a, b] = difference.number;
  return {share(std::abs(b - a), std::max(std::abs(a), std::abs(b))), std::abs(b - a)};
}

std::string shown(const Difference& difference, size_t side) {
  const f64 number = difference.number[side];
  if (!difference.is_numeric) return difference.value[side].empty() ? "-" : difference.value[side];
  return number >= 0 && number < 1e18 && number == std::floor(number) ? grouped(number) : fmt::format("{:.4g}", number);
}

std::string change_text(const Difference& difference) {
  if (!difference.is_numeric) return "";
  const auto [a, b] = difference.number;
  if (a == 0) return "from 0";
  return b >= 10 * a ? fmt::format("{:.0f}x", b / a) : fmt::format("{:+.1f}%", 100 * (b - a) / a);
}

std::string table(std::string_view title, const std::vector<Difference>& differences) {
  if (differences.empty()) return "";
  std::string text = fmt::format("\n{:<44} {:>12} {:>12} {:>8}\n", title, "A", "B", "Change");
  for (const Difference& difference : differences) {
    const std::string kernel = difference.kernel.empty() ? "" : shorten(difference.kernel, 24) + ": ";
    const std::string row = fmt::format("  {:<42} {:>12} {:>12} {:>8}", kernel + difference.field, shown(difference, 0),
                                        shown(difference, 1), change_text(difference));
    text += row.substr(0, row.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string csv_row(const Difference& difference) {
  const auto& [a, b] = difference.value;
  const std::string start = csv_text(difference.kernel) + "," + csv_text(difference.field);
  if (!difference.is_numeric) return fmt::format("{},{},{},\r\n", start, csv_text(a), csv_text(b));
  const auto [from, to] = difference.number;
  return fmt::format("{},{},{},{}\r\n", start, a, b, from == 0 ? "" : fmt::format("{}", (to - from) / from));
}

}  // namespace

ResultComparison compare_results(const ResultFile& a, const ResultFile& b) {
  Side first = read_side(a), second = read_side(b);
  ResultComparison comparison{.names = {a.name, b.name}, .notes = {notes_on(first.fields), notes_on(second.fields)}};
  drop_unpaired(first, second);
  drop_unpaired(second, first);
  for (const auto& [key, field] : second.fields) first.fields.try_emplace(key);

  for (const auto& [key, from] : first.fields) {
    // These say where something is, and would otherwise outrank every figure.
    if (key.second.ends_with("location") || key.second.ends_with("peak_instruction")) continue;
    const Field& to = second.fields[key];
    // An estimate is always named, also where both sides are one.
    const bool is_sampling = key.second.starts_with(kSampling);
    if (is_sampling && !key.first.empty()) continue;
    const bool is_setting = is_sampling || (key.first.empty() && key.second.starts_with(kConfig));
    if (from.text == to.text && !is_sampling) {
      comparison.equal_figures += !is_setting && from.number;
      continue;
    }
    (is_setting ? comparison.settings : comparison.figures)
        .push_back({.kernel = key.first,
                    .field = key.second,
                    .value = {from.text, to.text},
                    .is_numeric = from.number && to.number,
                    .number = {from.number.value_or(0), to.number.value_or(0)}});
  }
  std::ranges::sort(comparison.figures, [](const Difference& x, const Difference& y) {
    return std::tuple(size_of(y), std::tie(x.kernel, x.field)) < std::tuple(size_of(x), std::tie(y.kernel, y.field));
  });
  return comparison;
}

std::string comparison_text(const ResultComparison& comparison) {
  std::string text = fmt::format("A: {}{}\nB: {}{}\n", comparison.names[0], comparison.notes[0], comparison.names[1],
                                 comparison.notes[1]);
  for (const Difference& total : comparison.figures) {
    if (!total.kernel.empty() || total.field != "total.cycles" || !total.is_numeric) continue;
    text += fmt::format("Cycles: {} in A, {} in B ({})\n", shown(total, 0), shown(total, 1), change_text(total));
  }
  return text + table("Settings", comparison.settings) + table("Largest differences first", comparison.figures) +
         fmt::format("\nFigures that differ: {}. Figures that are equal: {}.\n", comparison.figures.size(),
                     comparison.equal_figures);
}

std::string comparison_csv(const ResultComparison& comparison) {
  std::string text = "kernel,field,a,b,change\r\n";
  for (const Difference& setting : comparison.settings) text += csv_row(setting);
  for (const Difference& figure : comparison.figures) text += csv_row(figure);
  return text;
}

}  // namespace lanewise::report
