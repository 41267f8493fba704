#include "sim/experiment/regress/reports.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <cmath>

#include "sim/config/names.h"
#include "sim/report/format.h"

namespace lanewise::regress {
namespace {

std::string value_text(const Metric& metric, f64 value) {
  return metric.decimals == 0 ? report::grouped(std::llround(value)) : fmt::format("{:.{}f}", value, metric.decimals);
}

std::string relative_change(f64 before, f64 after) {
  if (before == after) return "0%";
  if (before == 0) return "from none";
  const f64 percent = 100 * (after - before) / before;
  return std::abs(percent) < 0.01 ? fmt::format("{:+.1g}%", percent) : fmt::format("{:+.2f}%", percent);
}

std::string change_line(const Change& change) {
  const Metric& metric = kMetrics[change.metric];
  return fmt::format("{}: {} {}: {} -> {} ({})", change.kernel, metric.name,
                     change.kind == Change::Kind::Helped ? "helped" : "hurt", value_text(metric, change.before),
                     value_text(metric, change.after), relative_change(change.before, change.after));
}

// Empty if the case passed.
std::vector<std::string> findings(const Verdict& verdict) {
  std::vector<std::string> lines = verdict.mismatches;
  if (!verdict.failure.empty()) {
    for (const llvm::StringRef line : llvm::split(llvm::StringRef(verdict.failure).trim(), '\n'))
      lines.push_back(line.str());
  }
  for (const Change& change : verdict.changes) {
    if (change.is_beyond_tolerance()) lines.push_back(change_line(change));
  }
  return lines;
}

constexpr std::string_view kSummaryRow = "{:<18}{:>7}{:>6}{:>11}{:>6}{:>15}{:>15}{:>11}\n";

// Counts are summed over the kernels, and fractions averaged.
std::string summary_row(const std::vector<Verdict>& verdicts, size_t index) {
  const Metric& metric = kMetrics[index];
  std::vector<Change::Kind> kinds;
  f64 before = 0;
  f64 after = 0;
  for (const Verdict& verdict : verdicts) {
    for (const Change& change : verdict.changes) {
      if (change.metric != index) continue;
      kinds.push_back(change.kind);
      before += change.before;
      after += change.after;
    }
  }
  const f64 divisor = metric.decimals == 0 ? 1 : kinds.size();
  const auto count = [&](Change::Kind kind) { return std::ranges::count(kinds, kind); };
  return fmt::format(kSummaryRow, metric.name, count(Change::Kind::Helped), count(Change::Kind::Hurt),
                     count(Change::Kind::Tolerated), count(Change::Kind::Same), value_text(metric, before / divisor),
                     value_text(metric, after / divisor), relative_change(before, after));
}

// A program's output may hold anything, but XML takes only UTF-8 without control characters.
std::string xml_text(std::string_view raw) {
  std::string text = llvm::json::isUTF8(raw) ? std::string(raw) : llvm::json::fixUTF8(raw);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  std::string escaped;
  llvm::raw_string_ostream stream(escaped);
  llvm::printHTMLEscaped(text, stream);
  return escaped;
}

std::string junit_case(std::string_view suite, const Verdict& verdict) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", xml_text(suite),
                                        xml_text(verdict.name), verdict.seconds);
  const std::string note =
      verdict.note.empty() ? "" : "      <system-out>" + xml_text(verdict.note) + "</system-out>\n";
  if (verdict.passed()) return start + (note.empty() ? "/>\n" : ">\n" + note + "    </testcase>\n");
  const std::vector<std::string> lines = findings(verdict);
  return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n{4}    </testcase>\n", start,
                     verdict.failure.empty() ? "failure" : "error", xml_text(lines[0]),
                     xml_text(config::join(lines, "\n")), note);
}

}  // namespace

std::string text_report(const std::vector<Verdict>& verdicts) {
  std::string text;
  for (const Verdict& verdict : verdicts) {
    if (!verdict.note.empty()) text += fmt::format("{} is {}\n", verdict.name, verdict.note);
    if (verdict.passed()) continue;
    text += fmt::format("{}\n  {}\n", verdict.name, config::join(findings(verdict), "\n  "));
  }
  if (std::ranges::all_of(verdicts, [](const Verdict& verdict) { return verdict.changes.empty(); })) return text;
  if (!text.empty()) text += "\n";
  text +=
      fmt::format(kSummaryRow, "kernels by metric", "helped", "hurt", "tolerated", "same", "baseline", "now", "change");
  for (size_t i = 0; i < kMetrics.size(); ++i) text += summary_row(verdicts, i);
  return text + "\n";
}

std::string junit_report(std::string_view suite, const std::vector<Verdict>& verdicts) {
  std::string cases;
  u32 failures = 0;
  u32 errors = 0;
  f64 seconds = 0;
  for (const Verdict& verdict : verdicts) {
    cases += junit_case(suite, verdict);
    if (!verdict.passed()) ++(verdict.failure.empty() ? failures : errors);
    seconds += verdict.seconds;
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" time="{:.3f}">
{}  </testsuite>
</testsuites>
)",
                     xml_text(suite), verdicts.size(), failures, errors, seconds, cases);
}

}  // namespace lanewise::regress
