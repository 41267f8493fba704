#include "sim/sampling/history.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanewise::sampling {
namespace {

constexpr size_t kMeasurementsKept = 8;
constexpr f64 kGoodPrediction = 0.03;
// Even, so that a program that swaps two buffers finds the caches as it would have left them.
constexpr u32 kFirstSkips = 4;
constexpr u32 kMostDoublings = 6;

}  // namespace

const Measurement& History::nearest(const stats::Execution& execution, f64 factor) const {
  return *std::ranges::min_element(measurements_, {},
                                   [&](const Measurement& one) { return one.distance_to(execution, factor); });
}

void History::add_timed(Measurement measurement, const stats::Execution& execution) {
  bool predicted = false;
  if (!measurements_.empty()) {
    const Measurement& earlier = nearest(execution);
    const f64 cycles = 1.0 * earlier.cycles * execution.wave_instructions / earlier.wave_instructions();
    predicted =
        earlier.distance_to(execution) <= kSameWork && std::abs(cycles / measurement.cycles - 1) <= kGoodPrediction;
  }
  good_predictions_ = predicted ? good_predictions_ + 1 : 0;
  const u32 needed = 2 + 2 * surprises_;
  skips_left_ = good_predictions_ < needed ? 0 : kFirstSkips << std::min(good_predictions_ - needed, kMostDoublings);
  measurements_.push_front(std::move(measurement));
  if (measurements_.size() > kMeasurementsKept) measurements_.pop_back();
}

void History::add_skipped(const stats::Execution& execution) {
  --skips_left_;
  if (nearest(execution).distance_to(execution) <= kSameWork) return;
  ++surprises_;
  good_predictions_ = 0;
  skips_left_ = 0;
}

}  // namespace lanewise::sampling
