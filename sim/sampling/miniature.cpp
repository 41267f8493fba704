#include "sim/sampling/miniature.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "sim/sampling/spread.h"

namespace lanewise::sampling {
namespace {

// Memory traffic is harder to estimate, and also slower to time, so a larger sample of it still saves as much.
constexpr f64 kLightShare = 1.0 / 28;
constexpr f64 kHeavyShare = 1.0 / 18;

// A round is as many groups as the machine holds at once. Less than these would be all ramp-up and tail.
constexpr f64 kLeastRounds = 2;
constexpr f64 kLeastInstructionsPerUnit = 16'000;

// With fewer cache lines an instruction than this, it does not matter which groups share an L2.
constexpr f64 kLightMemoryShare = 1.0 / 32;
// With more, the groups in flight may overflow L2 between them, so it takes a whole die.
constexpr f64 kScatteredMemoryShare = 1.0 / 3;
constexpr u32 kLeastUnits = 4;
constexpr u64 kMostRuns = 16;

constexpr f64 kLeastRate = 0.01;  // That a configuration accepts.

struct Size {
  u32 xcds = 0;
  u32 cus_per_xcd = 0;
  u64 groups = 0;
};

class Planner {
 public:
  Planner(const config::Machine& machine, const exec::Launch& launch, const Probe& probe, f64 affordable)
      : machine_(machine),
        probe_(probe),
        affordable_(affordable),
        groups_(launch.group_count()),
        slots_(group_slots(machine, launch)),
        buffers_(buffers_of(launch)) {
    for (const auto& buffer : buffers_) footprint_ += buffer.bytes;
    footprint_ = std::min<f64>(footprint_, probe.wave_instructions * probe.memory_share * machine.gpu.line_bytes);
    std::ranges::sort(buffers_, std::greater(),
                      [](const auto& buffer) { return std::pair(buffer.bytes, buffer.address); });
  }

  Miniature plan() const {
    const Size size = choose_size();
    Miniature miniature{.machine = shrink(size), .groups = choose_groups(size)};
    if (fits_in_cache()) miniature.cached = buffers_;
    return miniature;
  }

 private:
  bool is_light() const { return probe_.memory_share < kLightMemoryShare; }
  f64 wanted_share() const {
    return std::max(is_light() ? kLightShare : kHeavyShare, affordable_ / probe_.wave_instructions);
  }
  bool fits_in_cache() const { return footprint_ <= machine_.infinity_cache.size_bytes; }

  // It drops whole rounds only, so that the last one is as full as the real last one.
  Size size_of(u32 xcds, u32 cus_per_xcd) const {
    const f64 units = machine_.gpu.cus();
    const f64 part = xcds * cus_per_xcd / units;
    const f64 rounds = groups_ / (units * slots_);
    const f64 least = std::max({kLeastRounds, rounds * wanted_share() / part,
                                rounds * kLeastInstructionsPerUnit * units / probe_.wave_instructions});
    const f64 kept = rounds - std::floor(std::max(0.0, rounds - least));
    const u64 groups = std::ceil(kept * slots_ * xcds * cus_per_xcd - 1e-6);
    return {xcds, cus_per_xcd, std::clamp<u64>(groups, 1, population(xcds))};
  }

  // The largest machine that matters and is cheap enough. Dies affect each other only through what they fetch from HBM.
  Size choose_size() const {
    const auto is_cheap = [&](const Size& size) {
      return size.groups <= std::min(1.5 * wanted_share(), 0.5) * groups_;
    };
    const config::Chip& chip = machine_.gpu;
    if (const Size whole = size_of(chip.xcds, chip.cus_per_xcd); !fits_in_cache() && is_cheap(whole)) return whole;
    if (probe_.memory_share > kScatteredMemoryShare) return size_of(1, chip.cus_per_xcd);
    const u32 least = std::min(chip.cus_per_xcd, std::max(kLeastUnits, is_light() ? 0 : chip.cus_per_xcd / 4));
    // Halves keep the units that share a scalar L1 together.
    const u32 cluster = machine_.scalar_l1.shared_by_cus;
    u32 units = chip.cus_per_xcd;
    while (!is_cheap(size_of(1, units))) {
      const u32 half = round_up(units / 2, cluster);
      if (half < least || half >= units) break;
      units = half;
    }
    return size_of(1, units);
  }

  // The groups that the first `xcds` dies would run.
  u64 population(u32 xcds) const {
    return xcds == machine_.gpu.xcds ? groups_ : ceil_div(groups_, u64{machine_.gpu.xcds});
  }

  // Runs of neighbours keep their reuse of data. Without much data, single groups cover unequal work better.
  std::vector<u64> choose_groups(const Size& size) const {
    const bool interleaved = machine_.dispatch.xcd_placement == config::XcdPlacement::Interleaved;
    const u64 step = size.xcds == 1 && interleaved && !is_light() ? machine_.gpu.xcds : 1;
    const u64 candidates = ceil_div(groups_, step);
    const u64 round = u64{slots_} * size.xcds * size.cus_per_xcd;
    const u64 runs = is_light() ? size.groups : std::clamp<u64>(size.groups / round, 1, kMostRuns);
    const f64 gap = static_cast<f64>(candidates - size.groups) / runs;
    std::vector<u64> groups;
    // Long runs go over the grid twice, so that the later ones, which meet warm caches, also stand for all of it.
    const u64 passes = is_light() || runs < 4 ? 1 : 2;
    for (u64 pass = 0; pass < passes; ++pass) {
      for (u64 run = pass; run < runs; run += passes) {
        const u64 skipped = gap * (run + spread(run));
        for (u64 i = run * size.groups / runs; i < (run + 1) * size.groups / runs; ++i)
          groups.push_back((i + skipped) * step);
      }
    }
    return groups;
  }

  config::Machine shrink(const Size& size) const {
    config::Machine small = machine_;
    small.gpu.xcds = size.xcds;
    small.gpu.cus_per_xcd = size.cus_per_xcd;
    const f64 part_of_die = static_cast<f64>(size.cus_per_xcd) / machine_.gpu.cus_per_xcd;
    small.dispatch.group_cycles /= part_of_die;
    small.dispatch.wave_cycles /= part_of_die;
    shrink_l2(small, part_of_die);
    // The sample's data would stay in L2 for the next launch even where the whole launch's does not.
    small.l2.keep_between_launches &= footprint_ <= machine_.l2.size_bytes * machine_.gpu.xcds;
    // Data that overflows the real cache must overflow this one as soon. Powers of two let launches share a machine.
    const f64 cache_part = fits_in_cache() ? 1 : std::exp2(std::floor(std::log2(1.0 * size.groups / groups_)));
    shrink_memory(small, static_cast<f64>(small.gpu.cus()) / machine_.gpu.cus(), cache_part);
    return small;
  }

  // Fewer channels of the same speed keep the queues as they were. Gives the factor on rates that makes up the
  // rounding.
  static f64 shrink_channels(u32& channels, f64 part) {
    const f64 wanted = channels * part;
    channels = std::max<u32>(1, std::lround(wanted));
    return wanted / channels;
  }

  static u64 whole_sets(u64 bytes, u64 set_bytes) {
    return bytes == 0 ? 0 : std::max<u64>(bytes / set_bytes, 1) * set_bytes;
  }

  static void shrink_l2(config::Machine& small, f64 part) {
    config::L2& l2 = small.l2;
    const f64 factor = shrink_channels(l2.channels, part);
    for (f64* rate :
         {&l2.read_bytes_per_cycle, &l2.write_bytes_per_cycle, &l2.atomics_per_cycle, &l2.fabric_bytes_per_cycle}) {
      *rate = std::max(*rate * factor, kLeastRate);
    }
    l2.size_bytes = whole_sets(l2.size_bytes, u64{small.gpu.line_bytes} * l2.ways * l2.channels);
  }

  static void shrink_memory(config::Machine& small, f64 part, f64 cache_part) {
    config::InfinityCache& cache = small.infinity_cache;
    cache.bytes_per_cycle = std::max(cache.bytes_per_cycle * shrink_channels(small.hbm.channels, part), kLeastRate);
    small.hbm.gigabytes_per_second = std::max(small.hbm.gigabytes_per_second * part, 1.0);
    cache.size_bytes =
        whole_sets(cache.size_bytes * cache_part, u64{small.gpu.line_bytes} * cache.ways * small.hbm.channels);
  }

  const config::Machine& machine_;
  const Probe& probe_;
  f64 affordable_;
  u64 groups_;
  u32 slots_;
  std::vector<exec::DeviceMemory::Allocation> buffers_;
  u64 footprint_ = 0;  // At most so many bytes are touched.
};

}  // namespace

Miniature plan_miniature(const config::Machine& machine, const exec::Launch& launch, const Probe& probe,
                         f64 affordable) {
  return Planner(machine, launch, probe, affordable).plan();
}

u32 group_slots(const config::Machine& machine, const exec::Launch& launch) {
  return std::max(1U, isa::occupancy(config::target_of(machine), launch.resource_use()).groups_per_cu);
}

}  // namespace lanewise::sampling
