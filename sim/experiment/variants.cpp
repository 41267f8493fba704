#include "sim/experiment/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/config/names.h"

namespace lanewise::experiment {
namespace {

using report::Variant;
using stats::KernelResult;

constexpr u32 kSmallestCap = 16;
constexpr size_t kMostOccupancySteps = 6;
constexpr u64 kMinorShare = 20;  // A kernel with less than this part of the cycles gets no caps of its own.

// The largest caps that each fit one more wave, nearest first.
std::vector<u32> occupancy_steps(const isa::Target& target, u32 used, u32 (*most_for)(const isa::Target&, u32)) {
  std::vector<u32> caps;
  for (u32 waves = 1; waves <= target.wave_slots_per_simd && caps.size() < kMostOccupancySteps; ++waves) {
    const u32 cap = most_for(target, waves);
    if (cap >= kSmallestCap && cap < (caps.empty() ? used : caps.back())) caps.push_back(cap);
  }
  return caps;
}

// Two caps are tried whatever the occupancy, to show what spilling costs.
std::set<u32> vgpr_caps(const isa::Target& target, const stats::RegisterResult& registers) {
  const std::vector<u32> steps = occupancy_steps(target, registers.vgprs, isa::max_vgprs_for);
  std::set<u32> caps(steps.begin(), steps.end());
  for (u32 quarters = 3; quarters >= 2 && caps.size() < 2; --quarters) {
    const u32 cap = registers.vgprs * quarters / 4 / target.vgpr_granule * target.vgpr_granule;
    if (cap >= kSmallestCap) caps.insert(cap);
  }
  if (registers.vgpr_spills > 0 && registers.waves_per_simd > 1) {
    caps.insert(isa::max_vgprs_for(target, registers.waves_per_simd - 1));
  }
  return caps;
}

void add_caps(std::string_view key, std::string_view file, const std::set<u32>& caps, u32 current,
              std::vector<Variant>& variants) {
  if (current != 0) variants.push_back({std::string(key), "0", fmt::format("lift the cap on {}", file)});
  for (const u32 cap : caps) {
    if (cap != current)
      variants.push_back({std::string(key), std::to_string(cap), fmt::format("cap {} at {}", file, cap)});
  }
}

void add_register_caps(const config::Config& config, const stats::Result& baseline, std::vector<Variant>& variants) {
  const isa::Target target = config::target_of(config.machine);
  const u64 costliest = std::ranges::max_element(baseline.kernels, {}, &KernelResult::cycles)->cycles;
  std::set<u32> vgprs, sgprs;
  for (const KernelResult& kernel : baseline.kernels) {
    if (kernel.cycles < std::min(costliest, baseline.total.cycles / kMinorShare)) continue;
    vgprs.merge(vgpr_caps(target, kernel.registers));
    if (kernel.registers.limiter != isa::limiter_name(isa::Limiter::Sgprs)) continue;
    for (const u32 cap : occupancy_steps(target, kernel.registers.sgprs, isa::max_sgprs_for)) sgprs.insert(cap);
  }
  add_caps("codegen.max_vgprs", "VGPRs", vgprs, config.codegen.max_vgprs, variants);
  add_caps("codegen.max_sgprs", "SGPRs", sgprs, config.codegen.max_sgprs, variants);
}

void add_structurizer_options(const codegen::Options& options, std::vector<Variant>& variants) {
  using codegen::UniformRegions;
  const auto add_regions = [&](UniformRegions regions, const char* value, const char* change) {
    if (regions != options.uniform_regions) variants.push_back({"codegen.uniform_regions", value, change});
  };
  add_regions(UniformRegions::Structurize, "structurize", "structurize uniform branches too");
  add_regions(UniformRegions::Strict, "strict", "keep only wholly uniform regions scalar");
  add_regions(UniformRegions::Relaxed, "relaxed", "keep a region's only uniform branch scalar");
  add_regions(UniformRegions::All, "all", "keep every uniform branch scalar");

  std::vector<std::string> disable = options.disable;
  const bool was_off = std::erase(disable, "convert-ifs") != 0;
  if (!was_off) disable.emplace_back("convert-ifs");
  variants.push_back({"codegen.disable", disable.empty() ? "[]" : config::join(disable, ","),
                      was_off ? "turn short arms into selects" : "keep short arms as branches"});

  const bool shares = options.share_arm_registers;
  variants.push_back({"codegen.share_arm_registers", shares ? "false" : "true",
                      shares ? "give each arm its own registers" : "let arms share registers"});
}

}  // namespace

std::vector<Variant> choose_variants(const config::Config& config, const stats::Result& baseline) {
  std::vector<Variant> variants;
  add_register_caps(config, baseline, variants);
  for (const u32 lanes : {64, 32, 16, 8}) {
    if (lanes == config.machine.cu.wave_size) continue;
    variants.push_back({"cu.wave_size", std::to_string(lanes), fmt::format("use {}-lane waves", lanes)});
  }
  if (config.codegen.backend == codegen::Backend::Own) add_structurizer_options(config.codegen, variants);
  return variants;
}

}  // namespace lanewise::experiment
