#include "sim/experiment/regress/baselines.h"

#include <charconv>

#include "sim/config/names.h"
#include "sim/config/yaml.h"

namespace lanewise::regress {
namespace {

f64 read_amount(const yaml::Node& node) {
  constexpr f64 kLargest = 1e18;
  // Not through a long double: rounding twice may miss the value that was written by its last bit.
  f64 amount = -1;
  const std::string& text = node.text();
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, amount).ptr != end) amount = static_cast<f64>(node.number());
  if (!(amount >= 0 && amount <= kLargest)) node.fail("expected a number from 0 to {}", kLargest);
  return amount;
}

KernelRecord read_kernel(const yaml::Node& node) {
  node.allow_keys(metric_names());
  KernelRecord kernel{.name = node.key};
  for (size_t i = 0; i < kMetrics.size(); ++i) kernel.values[i] = read_amount(node.at(kMetrics[i].name));
  return kernel;
}

Record read_record(const yaml::Node& node) {
  node.allow_keys({"verified", "kernels"});
  Record record{.name = node.key, .verified = node.at("verified").flag()};
  for (const yaml::Node& kernel : node.at("kernels").entries()) record.kernels.push_back(read_kernel(kernel));
  return record;
}

std::string kernel_line(const KernelRecord& kernel) {
  std::vector<std::string> fields;
  for (size_t i = 0; i < kMetrics.size(); ++i)
    fields.push_back(fmt::format("{}: {}", kMetrics[i].name, kernel.values[i]));
  return fmt::format("      {}: {{{}}}\n", yaml::quote(kernel.name), config::join(fields));
}

}  // namespace

std::vector<Record> read_baselines(const std::filesystem::path& file) {
  const yaml::Node root = yaml::read_file(file);
  const yaml::Node& schema = root.at("schema");
  if (schema.text() != kBaselinesSchema)
    schema.fail("found {}; this version reads {}", schema.text(), kBaselinesSchema);
  root.allow_keys({"schema", "cases"});
  std::vector<Record> records;
  for (const yaml::Node& node : root.at("cases").entries()) records.push_back(read_record(node));
  return records;
}

std::string baselines_text(const std::vector<Record>& records) {
  std::string text = fmt::format("# Written by `lanewise regress --update`.\nschema: {}\ncases:\n", kBaselinesSchema);
  for (const Record& record : records) {
    text += fmt::format("  {}:\n    verified: {}\n    kernels:\n", yaml::quote(record.name), record.verified);
    for (const KernelRecord& kernel : record.kernels) text += kernel_line(kernel);
  }
  return text;
}

}  // namespace lanewise::regress
