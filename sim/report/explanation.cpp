#include "sim/report/explanation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "sim/config/names.h"
#include "sim/report/format.h"

namespace lanewise::report {
namespace {

using Json = nlohmann::ordered_json;
using stats::KernelResult;

std::string status_name(Variant::Status status) {
  constexpr std::array kNames = {"ran", "different_output", "wrong_result", "refused", "failed"};
  return kNames[static_cast<size_t>(status)];
}

i64 saving(u64 before, u64 after) { return static_cast<i64>(before - after); }

// The kernel whose cycles changed most, in the baseline and in the variant. Null if they share none.
std::pair<const KernelResult*, const KernelResult*> most_changed(const stats::Result& baseline,
                                                                 const stats::Result& variant) {
  std::pair<const KernelResult*, const KernelResult*> most;
  i64 largest = -1;
  for (const KernelResult& before : baseline.kernels) {
    const auto after = std::ranges::find(variant.kernels, before.symbol, &KernelResult::symbol);
    if (after == variant.kernels.end() || std::abs(saving(before.cycles, after->cycles)) <= largest) continue;
    largest = std::abs(saving(before.cycles, after->cycles));
    most = {&before, &*after};
  }
  return most;
}

std::vector<std::string> causes(const KernelResult& before, const KernelResult& after) {
  std::vector<std::string> parts;
  const auto note = [&](u32 from, u32 to, std::string_view noun) {
    if (from != to) parts.push_back(counted(to, noun) + (from == 0 ? "" : fmt::format(" instead of {}", from)));
  };
  const stats::RegisterResult &from = before.registers, &to = after.registers;
  note(from.waves_per_simd, to.waves_per_simd, "wave");
  note(from.vgpr_spills + from.sgpr_spills, to.vgpr_spills + to.sgpr_spills, "spill");
  if (parts.empty()) note(from.vgprs, to.vgprs, "VGPR");
  const std::string old_use = percent(before.divergence.simd_efficiency);
  const std::string new_use = percent(after.divergence.simd_efficiency);
  if (old_use != new_use) parts.push_back(fmt::format("{} of lanes on instead of {}", new_use, old_use));
  return parts;
}

std::string cycle_change(u64 before, u64 after) {
  if (before == after) return "the same cycles";
  if (after >= 2 * before) return fmt::format("{:.1f} times the cycles", share(after, before));
  return fmt::format("{} {} cycles", percent(share(std::abs(saving(before, after)), before)),
                     after < before ? "fewer" : "more");
}

// "8 waves instead of 5, 12 spills, 18% fewer cycles"
std::string effect(const stats::Result& baseline, const Variant& variant) {
  if (variant.status != Variant::Status::Ran) {
    std::string status = status_name(variant.status);
    std::ranges::replace(status, '_', ' ');
    return status;
  }
  const auto [before, after] = most_changed(baseline, variant.result);
  std::vector<std::string> parts = before != nullptr ? causes(*before, *after) : std::vector<std::string>();
  if (!parts.empty() && baseline.kernels.size() > 1) parts.back() += " in " + shorten(before->name, 40);
  parts.push_back(cycle_change(baseline.total.cycles, variant.result.total.cycles));
  return config::join(parts);
}

std::string heading(const Explanation& explanation) {
  const stats::Result& baseline = explanation.baseline;
  const KernelResult& kernel = *std::ranges::max_element(baseline.kernels, {}, &KernelResult::cycles);
  return fmt::format("{}: {} cycles as configured, {}\n{}: {}, {}, {} per SIMD, {} of lanes on\n", explanation.workload,
                     grouped(baseline.total.cycles), baseline.verified ? "result verified" : "result not checked",
                     shorten(kernel.name, 40), counted(kernel.registers.vgprs, "VGPR"),
                     counted(kernel.registers.vgpr_spills + kernel.registers.sgpr_spills, "spill"),
                     counted(kernel.registers.waves_per_simd, "wave"), percent(kernel.divergence.simd_efficiency));
}

Json run_json(const stats::Result& result) {
  Json json = {{"verified", result.verified ? Json(*result.verified) : Json()},
               {"cycles", result.total.cycles},
               {"kernels", Json::array()}};
  for (const KernelResult& kernel : result.kernels) {
    json["kernels"].push_back({{"name", kernel.name},
                               {"symbol", kernel.symbol},
                               {"cycles", kernel.cycles},
                               {"vgprs", kernel.registers.vgprs},
                               {"vgpr_spills", kernel.registers.vgpr_spills},
                               {"sgpr_spills", kernel.registers.sgpr_spills},
                               {"waves_per_simd", kernel.registers.waves_per_simd},
                               {"simd_efficiency", kernel.divergence.simd_efficiency}});
  }
  return json;
}

}  // namespace

std::string explanation_text(const Explanation& explanation) {
  const stats::Result& baseline = explanation.baseline;
  std::string ranked, others;
  for (const Variant& variant : explanation.variants) {
    const std::string summary = variant.change + ": " + effect(baseline, variant);
    const std::string setting = fmt::format("--set {}={}", variant.key, variant.value);
    if (variant.status != Variant::Status::Ran) {
      others += fmt::format("  {} ({})\n    {}\n", summary, setting, variant.message);
      continue;
    }
    const i64 saved = saving(baseline.total.cycles, variant.result.total.cycles);
    ranked += fmt::format("{:>12}  {}\n", (saved < 0 ? "-" : "") + grouped(std::abs(saved)), summary);
    if (saved > 0) ranked += fmt::format("{:>12}  {}\n", "", setting);
  }
  return heading(explanation) + (ranked.empty() ? "" : "\nCycles saved  Change\n" + ranked) +
         (others.empty() ? "" : "\nNot ranked\n" + others);
}

std::string explanation_json(const Explanation& explanation) {
  const stats::Result& baseline = explanation.baseline;
  Json json = {{"schema", std::string(kExplanationSchema)},
               {"workload", explanation.workload},
               {"baseline", run_json(baseline)},
               {"variants", Json::array()}};
  for (const Variant& variant : explanation.variants) {
    Json entry = {{"key", variant.key},
                  {"value", variant.value},
                  {"change", variant.change},
                  {"effect", effect(baseline, variant)},
                  {"status", status_name(variant.status)}};
    if (variant.status == Variant::Status::Ran) {
      entry["cycles_saved"] = saving(baseline.total.cycles, variant.result.total.cycles);
      entry.update(run_json(variant.result));
    } else {
      entry["message"] = variant.message;
    }
    json["variants"].push_back(std::move(entry));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lanewise::report
