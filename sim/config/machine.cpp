#include "sim/config/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/input_limits.h"

namespace lanewise::config {
namespace {

// The loader checks the values that it sets, so a number outside its range is one that no file gave.
std::vector<Conflict> unset_keys(Machine machine) {
  KeyTable table;
  add_machine_keys(table, machine);
  std::vector<Conflict> unset;
  for (const Key& key : table.keys()) {
    if (key.type != Key::Type::Integer && key.type != Key::Type::Real) continue;
    const Value value = key.get();
    const f64 number = key.type == Key::Type::Real ? std::get<f64>(value) : static_cast<f64>(std::get<u64>(value));
    if (number >= key.range.min) continue;
    unset.push_back({{key.name}, fmt::format("{} is not set; set it, or begin with `extends: mi300a`", key.name)});
  }
  return unset;
}

class Rules {
 public:
  void require(bool holds, std::vector<std::string> keys, std::string message) {
    if (!holds) broken_.push_back({std::move(keys), std::move(message)});
  }

  void power_of_two(const std::string& key, u32 value) {
    require(std::has_single_bit(value), {key}, fmt::format("{} is {}, and must be a power of two", key, value));
  }

  // `factors` are the keys whose product is `set_bytes`.
  void whole_sets(const std::string& cache, u64 size_bytes, u64 set_bytes, std::vector<std::string> factors) {
    std::string product = factors.front();
    for (size_t i = 1; i < factors.size(); ++i) product += " times " + factors[i];
    factors.insert(factors.begin(), cache + ".size_bytes");
    require(
        size_bytes % set_bytes == 0, std::move(factors),
        fmt::format("{}.size_bytes is {}, and must be a multiple of {} ({})", cache, size_bytes, set_bytes, product));
  }

  void few_enough_sets(const std::string& cache, u64 sets) {
    require(sets <= limits::kCacheSets, {cache + ".size_bytes", cache + ".ways"},
            fmt::format("{} has {} sets, and the limit is {}; make it smaller or give it more ways", cache, sets,
                        limits::kCacheSets));
  }

  std::vector<Conflict> broken() && { return std::move(broken_); }

 private:
  std::vector<Conflict> broken_;
};

void check_compute_units(const Machine& m, Rules& rules) {
  const isa::Target target = target_of(m);
  rules.require(std::has_single_bit(m.cu.wave_size), {"cu.wave_size"},
                fmt::format("cu.wave_size is {}; try 8, 16, 32 or 64", m.cu.wave_size));
  rules.power_of_two("cu.simd_width", m.cu.simd_width);
  rules.power_of_two("lds.banks", m.lds.banks);
  rules.require(target.wave_slots_per_simd <= kMaxWaveSlots, {"cu.wave_slots", "cu.wave_size"},
                fmt::format("cu.wave_slots of {} makes {} slots at {} lanes, and a SIMD can have at most {}",
                            m.cu.wave_slots, target.wave_slots_per_simd, m.cu.wave_size, kMaxWaveSlots));
  rules.require(m.cu.vgpr_granule <= target.vgprs_per_simd, {"cu.vgprs", "cu.vgpr_granule"},
                "cu.vgprs must be at least cu.vgpr_granule");
  rules.require(m.cu.sgpr_granule <= target.sgprs_per_simd, {"cu.sgprs", "cu.sgpr_granule"},
                "cu.sgprs must be at least cu.sgpr_granule");
  rules.require(m.lds.granule_bytes <= m.lds.size_bytes, {"lds.size_bytes", "lds.granule_bytes"},
                "lds.size_bytes must be at least lds.granule_bytes");
  const u64 lanes = u64{m.gpu.cus()} * m.cu.simds * m.cu.wave_slots * isa::kMaxWaveSize;
  rules.require(
      lanes <= limits::kResidentItems, {"gpu.xcds", "gpu.cus_per_xcd", "cu.simds", "cu.wave_slots"},
      fmt::format("the machine holds {} work-items at once, and the limit is {}", lanes, limits::kResidentItems));
}

void check_caches(const Machine& m, Rules& rules) {
  const u64 line = m.gpu.line_bytes;
  rules.power_of_two("gpu.line_bytes", m.gpu.line_bytes);
  rules.power_of_two("scalar_l1.line_bytes", m.scalar_l1.line_bytes);
  rules.require(m.scalar_l1.line_bytes <= line, {"scalar_l1.line_bytes", "gpu.line_bytes"},
                "scalar_l1.line_bytes must be at most gpu.line_bytes");
  rules.whole_sets("scalar_l1", m.scalar_l1.size_bytes, u64{m.scalar_l1.line_bytes} * m.scalar_l1.ways,
                   {"scalar_l1.line_bytes", "scalar_l1.ways"});
  rules.whole_sets("vector_l1", m.vector_l1.size_bytes, line * m.vector_l1.ways, {"gpu.line_bytes", "vector_l1.ways"});
  rules.whole_sets("l2", m.l2.size_bytes, line * m.l2.ways * m.l2.channels,
                   {"gpu.line_bytes", "l2.ways", "l2.channels"});
  rules.whole_sets("infinity_cache", m.infinity_cache.size_bytes, line * m.infinity_cache.ways * m.hbm.channels,
                   {"gpu.line_bytes", "infinity_cache.ways", "hbm.channels"});
  rules.whole_sets("instruction_cache", m.instruction_cache.size_bytes, line * m.instruction_cache.ways,
                   {"gpu.line_bytes", "instruction_cache.ways"});
  rules.power_of_two("vector_l1.banks", m.vector_l1.banks);
  rules.power_of_two("tlb.page_bytes", m.tlb.page_bytes);
  rules.require(m.tlb.entries % 16 == 0, {"tlb.entries"},
                fmt::format("tlb.entries is {}, and must be a multiple of 16", m.tlb.entries));
  rules.few_enough_sets("l2", m.l2.size_bytes / line / m.l2.ways);
  rules.few_enough_sets("infinity_cache", m.infinity_cache.size_bytes / line / m.infinity_cache.ways);
}

struct HostCost {
  std::string part;
  u64 bytes = 0;
  std::vector<std::string> keys;  // Besides those that count the dies and units.
};

// The model keeps 128 bytes for each 16 ways of a set, or for fewer.
HostCost tags_of(const std::string& cache, u64 all_lines, u32 ways) {
  return {cache + "'s tags", all_lines / ways * ceil_div(ways, 16) * 128, {cache + ".size_bytes", cache + ".ways"}};
}

// The parts whose sizes multiply, when they are full. A kernel takes only what it touches.
std::vector<HostCost> host_costs(const Machine& m) {
  const u64 line = m.gpu.line_bytes;
  const u64 cus = m.gpu.cus();
  const u64 clusters = u64{m.gpu.xcds} * ceil_div(m.gpu.cus_per_xcd, m.scalar_l1.shared_by_cus);
  const u64 vgprs = std::min(m.cu.vgprs, m.cu.wave_slots * 2 * isa::kAddressableVgprs);
  return {{"the vector registers", cus * m.cu.simds * vgprs * isa::kMaxWaveSize * 4, {"cu.vgprs", "cu.simds"}},
          {"the LDS", cus * m.lds.size_bytes, {"lds.size_bytes"}},
          {"instruction_cache's tags",
           clusters * (m.instruction_cache.size_bytes / line) * 4,
           {"instruction_cache.size_bytes"}},
          tags_of("scalar_l1", clusters * (m.scalar_l1.size_bytes / m.scalar_l1.line_bytes), m.scalar_l1.ways),
          tags_of("vector_l1", cus * (m.vector_l1.size_bytes / line), m.vector_l1.ways),
          tags_of("l2", m.gpu.xcds * (m.l2.size_bytes / line), m.l2.ways),
          tags_of("infinity_cache", m.infinity_cache.size_bytes / line, m.infinity_cache.ways)};
}

void check_host_memory(const Machine& machine, Rules& rules) {
  const std::vector<HostCost> costs = host_costs(machine);
  u64 total = 0;
  for (const HostCost& cost : costs) total += cost.bytes;
  if (total <= limits::kMachineBytes) return;
  HostCost largest = std::ranges::max(costs, {}, &HostCost::bytes);
  largest.keys.insert(largest.keys.end(), {"gpu.xcds", "gpu.cus_per_xcd"});
  rules.require(
      false, largest.keys,
      fmt::format("the machine could take {} GiB of host memory, {} of them for {}, and the limit is {} GiB",
                  ceil_div(total, u64{1} << 30), largest.bytes >> 30, largest.part, limits::kMachineBytes >> 30));
}

}  // namespace

std::vector<Conflict> machine_conflicts(const Machine& machine) {
  if (std::vector<Conflict> unset = unset_keys(machine); !unset.empty()) return unset;
  Rules rules;
  check_compute_units(machine, rules);
  check_caches(machine, rules);
  check_host_memory(machine, rules);
  rules.require(machine.stepping.quantum_cycles <= longest_quantum(machine), {"sim.quantum_cycles"},
                fmt::format("sim.quantum_cycles must be at most {}, the latency of the quickest L1 miss",
                            longest_quantum(machine)));
  return std::move(rules).broken();
}

isa::Target target_of(const Machine& machine) {
  const Cu& cu = machine.cu;
  const u32 narrowing = isa::kMaxWaveSize / cu.wave_size;
  return {.wave_size = cu.wave_size,
          .simds_per_cu = cu.simds,
          .wave_slots_per_simd = cu.wave_slots * narrowing,
          .vgprs_per_simd = cu.vgprs * narrowing,
          .vgpr_granule = cu.vgpr_granule,
          .sgprs_per_simd = cu.sgprs * narrowing,
          .sgpr_granule = cu.sgpr_granule,
          .lds_bytes_per_cu = machine.lds.size_bytes,
          .lds_granule_bytes = machine.lds.granule_bytes};
}

u32 longest_quantum(const Machine& machine) {
  const VectorL1& vector = machine.vector_l1;
  return std::min(machine.scalar_l1.latency_cycles, vector.latency_cycles + vector.miss_cycles) +
         machine.l2.latency_cycles;
}

}  // namespace lanewise::config
