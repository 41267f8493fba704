// A model predicts both the sample and the launch. Only ratios to what was measured are used, so what it gets wrong
// about both cancels.
#include "sim/sampling/extrapolate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/sampling/miniature.h"

namespace lanewise::sampling {
namespace {

// In any one unit of time.
struct Prediction {
  f64 launch = 0;
  f64 sample = 0;
  std::vector<f64> starts;  // Of the sample's groups.
};

// Each unit takes one step for each instruction, and the busiest die decides.
Prediction by_instructions(const config::Machine& machine, const LaunchWork& work, const config::Machine& miniature,
                           const TimedSample& sample) {
  Prediction prediction{.launch = std::ranges::max(work.by_die) / machine.gpu.cus_per_xcd};
  std::vector<f64> dies(miniature.gpu.xcds);
  for (size_t position = 0; position < sample.work.size(); ++position) {
    f64& die = dies[die_of(miniature, position, sample.work.size())];
    prediction.starts.push_back(die);
    die += sample.work[position].total / miniature.gpu.cus_per_xcd;
  }
  prediction.sample = std::ranges::max(dies);
  return prediction;
}

Prediction by_schedule(const Schedule& launch, const Measurement& whole, const config::Machine& miniature,
                       const TimedSample& sample) {
  const Schedule sampled{miniature, launch.slots, launch.group_waves, sample.work};
  const Measurement& measured = sample.measurement;
  const Pace pace =
      sampled.fit(measured.unhindered_cycles_per_instruction(), measured.cycles - sample.write_back_cycles);
  Prediction prediction{.launch = launch.cycles({whole.unhindered_cycles_per_instruction(), pace.throughput})};
  prediction.sample = sampled.cycles(pace, &prediction.starts);
  return prediction;
}

// The time that the later rounds take: from the mean start in a round near the middle to that in the last.
// Zero if there are too few.
f64 steady_time(std::vector<f64> starts, u64 round) {
  const u64 rounds_apart = starts.size() / round / 2;
  if (rounds_apart < 2) return 0;
  std::ranges::sort(starts);
  const auto sum_of_round = [&](auto end) { return std::accumulate(end - round, end, 0.0); };
  return (sum_of_round(starts.end()) - sum_of_round(starts.end() - rounds_apart * round)) / round;
}

f64 fabric_bytes(const TimedSample& sample) {
  return std::max({u64{1}, sample.traffic[stats::Level::InfinityCache].bytes, sample.traffic[stats::Level::Hbm].bytes});
}

// The last write-back grows with the launch only until L2 is full. What is written earlier instead costs time in so
// far as memory is the bottleneck.
f64 write_back_growth(const config::Machine& machine, const config::Machine& small, const TimedSample& sample,
                      f64 growth) {
  const f64 bytes = fabric_bytes(sample);
  const f64 share_of_l2 = 1.0 * machine.l2.size_bytes * small.gpu.cus() / machine.gpu.cus_per_xcd;
  const f64 at_the_end = std::min(growth, share_of_l2 / std::min<f64>(bytes, small.l2.size_bytes * small.gpu.xcds));
  const f64 busy =
      std::max(bytes / (small.l2.fabric_bytes_per_cycle * small.l2.channels * small.gpu.xcds),
               sample.traffic[stats::Level::Hbm].bytes / small.gpu.bytes_per_cycle(small.hbm.gigabytes_per_second));
  return at_the_end + (growth - at_the_end) * std::min(1.0, busy / sample.measurement.cycles);
}

}  // namespace

Cycles extrapolate(const config::Machine& machine, const exec::Launch& launch, const LaunchWork& work,
                   const Measurement& whole, const config::Machine& miniature, const TimedSample& sample) {
  const u32 slots = group_slots(machine, launch);
  const f64 waves = ceil_div(launch.group_size(), isa::kMaxWaveSize);
  const Prediction model = work.by_group.empty()
                               ? by_instructions(machine, work, miniature, sample)
                               : by_schedule({machine, slots, waves, work.by_group}, whole, miniature, sample);
  const f64 running = sample.measurement.cycles - sample.write_back_cycles;
  const f64 growth = model.launch / model.sample;

  // Once L2 has filled, the rounds that were dropped would each have taken as long as the sample's later ones.
  const u64 round = u64{slots} * miniature.gpu.cus();
  const f64 steady = steady_time(model.starts, round);
  const bool l2_filled = fabric_bytes(sample) >= 2.0 * miniature.l2.size_bytes * miniature.gpu.xcds;
  if (steady > 0 && l2_filled && growth > 1) {
    const f64 dropped = (model.launch - model.sample) * steady_time(sample.starts, round) / steady;
    const f64 part_of_die = 1.0 * miniature.gpu.cus_per_xcd / machine.gpu.cus_per_xcd;
    // A miniature has a whole die's L2 but less of the fabric, and so longer to write back at the end.
    return std::llround(running + dropped + sample.write_back_cycles * part_of_die);
  }
  return std::llround(running * growth +
                      sample.write_back_cycles * write_back_growth(machine, miniature, sample, growth));
}

}  // namespace lanewise::sampling
