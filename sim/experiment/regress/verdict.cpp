#include "sim/experiment/regress/verdict.h"

#include <algorithm>
#include <cmath>

namespace lanewise::regress {
namespace {

template <class Named>
const Named* find_named(const std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? nullptr : &*found;
}

Change::Kind classify(const Metric& metric, const Tolerance& tolerance, f64 before, f64 after) {
  if (after == before) return Change::Kind::Same;
  if (std::abs(after - before) <= tolerance.absolute + tolerance.percent * before / 100) return Change::Kind::Tolerated;
  return (after > before) == metric.higher_is_better ? Change::Kind::Helped : Change::Kind::Hurt;
}

void compare(const Record& baseline, const Record& now, const PerMetric<Tolerance>& tolerances, Verdict& verdict) {
  if (now.verified != baseline.verified) {
    verdict.mismatches.emplace_back(now.verified ? "the result is now checked" : "the result is no longer checked");
  }
  for (const KernelRecord& kernel : baseline.kernels) {
    if (!find_named(now.kernels, kernel.name)) verdict.mismatches.push_back(kernel.name + ": no longer runs");
  }
  for (const KernelRecord& kernel : now.kernels) {
    const KernelRecord* old = find_named(baseline.kernels, kernel.name);
    if (!old) {
      verdict.mismatches.push_back(kernel.name + ": has no baseline");
      continue;
    }
    for (size_t i = 0; i < kMetrics.size(); ++i) {
      const f64 before = old->values[i];
      const f64 after = kernel.values[i];
      verdict.changes.push_back({kernel.name, i, before, after, classify(kMetrics[i], tolerances[i], before, after)});
    }
  }
}

}  // namespace

bool Verdict::passed() const {
  return failure.empty() && mismatches.empty() && std::ranges::none_of(changes, &Change::is_beyond_tolerance);
}

std::vector<Verdict> judge(const std::vector<Measurement>& measurements, const std::vector<Record>& baselines,
                           const PerMetric<Tolerance>& tolerances) {
  std::vector<Verdict> verdicts;
  for (const auto& [record, failure, seconds, note] : measurements) {
    verdicts.push_back({.name = record.name, .failure = failure, .seconds = seconds, .note = note});
    if (!failure.empty()) continue;
    if (const Record* baseline = find_named(baselines, record.name)) {
      compare(*baseline, record, tolerances, verdicts.back());
    } else {
      verdicts.back().mismatches.emplace_back("has no baseline");
    }
  }
  for (const Record& baseline : baselines) {
    if (find_named(verdicts, baseline.name)) continue;
    verdicts.push_back({.name = baseline.name, .mismatches = {"has a baseline, but is not in the suite"}});
  }
  return verdicts;
}

}  // namespace lanewise::regress
