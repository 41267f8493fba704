// Blames a kernel's wave-cycles on source lines. docs/metrics.md gives the rules.
//
// A wave often stalls behind other waves' instructions, so the time that all waves lose to a unit is pooled, and then
// shared out among the lines by the work that each gave the unit. What one finding claims, no other does.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>

#include "sim/profile/parts.h"
#include "sim/report/annotate.h"
#include "sim/report/format.h"
#include "sim/report/limit.h"

namespace lanewise::profile {
namespace {

using report::counted;
using report::percent;
using report::share;
using stats::Cost;
using stats::Stall;

constexpr f64 kSmallestShare = 0.01;
constexpr size_t kVariablesNamed = 3;

// Instructions without a line are each a site of their own.
using Site = std::pair<stats::Place, u32>;

class Finder {
 public:
  Finder(const KernelRun& run, const Listing& listing, const stats::Profile& profile)
      : run_(run), listing_(listing), profile_(profile), wave_size_(run.program.wave_size()) {
    for (u32 index = 0; index < listing.size(); ++index) {
      if (!listing.is_spill(index)) total_ += profile.instructions[index].cost;
    }
  }

  std::vector<stats::Finding> find() {
    find_branches();
    find_structurization();
    find_uncoalesced();
    find_scattered_lanes();
    find_bank_conflicts();
    find_spills();
    const f64 unexplained = 1 - find_low_occupancy();
    find_memory_waits(unexplained);
    find_stalls(Stall::Barrier, unexplained, "barrier", "waves wait at this barrier",
                "Even out the waves' work before it, or use smaller work-groups.");
    find_stalls(Stall::ModeWrite, 1, "mode_writes", "waves wait for writes of MODE",
                "Keep operations of one rounding mode together.");
    std::ranges::sort(findings_, [](const stats::Finding& a, const stats::Finding& b) {
      return std::tie(b.wave_cycles, a.instruction, a.kind) < std::tie(a.wave_cycles, b.instruction, b.kind);
    });
    return findings_;
  }

 private:
  struct Blamed {
    Cost cost;
    f64 weight = 0;
    u32 instruction = 0;  // The heaviest.
    f64 heaviest = 0;
  };

  Site site_of(u32 index) const {
    const stats::Place place = nearest_place(profile_.instructions, index);
    return {place, place.known() ? 0 : index};
  }

  // Sums by site the instructions that have any weight. Spills have a finding of their own.
  std::map<Site, Blamed> blame(const std::function<f64(u32 index, const Cost&)>& weight_of) const {
    std::map<Site, Blamed> sites;
    for (u32 index = 0; index < listing_.size(); ++index) {
      const Cost& cost = profile_.instructions[index].cost;
      const f64 weight = listing_.is_spill(index) ? 0 : weight_of(index, cost);
      if (weight == 0) continue;
      Blamed& site = sites[site_of(index)];
      site.cost += cost;
      site.weight += weight;
      if (weight > site.heaviest) site.instruction = index;
      site.heaviest = std::max(site.heaviest, weight);
    }
    return sites;
  }

  void add(const char* kind, u32 instruction, f64 wave_cycles, std::string message, std::string advice) {
    const f64 fraction = share(wave_cycles, run_.summary.wave_cycles);
    if (fraction < kSmallestShare) return;
    findings_.push_back({.kind = kind,
                         .place = nearest_place(profile_.instructions, instruction),
                         .instruction = instruction,
                         .wave_cycles = static_cast<Cycles>(std::llround(wave_cycles)),
                         .cycles = static_cast<Cycles>(std::llround(fraction * run_.summary.cycles)),
                         .message = std::move(message),
                         .advice = std::move(advice)});
  }

  f64 waited_for(exec::StepKind kind) const {
    f64 sum = 0;
    for (u32 index = 0; index < listing_.size(); ++index) {
      if (listing_.is_spill(index) || run_.program.info(listing_.pcs[index]).kind != kind) continue;
      sum += profile_.instructions[index].cost.waited_for;
    }
    return sum;
  }

  f64 coalesced_share() const { return 1 - share(total_.excess_lines, total_.cache_lines); }
  f64 conflict_free_share() const { return 1 - share(total_.conflict_cycles, total_.lds_cycles); }

  // Of the time of the vector L1s that the grid reaches. Lanes' order costs little where the L1 is mostly idle.
  f64 scatter_share() const {
    const stats::KernelResult& kernel = run_.summary;
    const f64 caches = std::min<f64>(run_.machine.gpu.cus(), share(kernel.groups, kernel.launches));
    return std::min(1.0, share(total_.scatter_cycles, kernel.cycles * caches));
  }

  f64 vector_memory_time() const { return waited_for(exec::StepKind::VectorMemory) + total_.stalls[Stall::VmemBusy]; }

  void find_branches() {
    f64 wasted = 0;
    for (u32 index = 0; index < listing_.size(); ++index) {
      const Cost& cost = profile_.instructions[index].cost;
      if (cost.vector_executions == 0 || listing_.is_spill(index) || listing_.is_structure(index)) continue;
      wasted +=
          (cost.stalls[Stall::Issued] + cost.stalls[Stall::ValuBusy]) * (1 - cost.mean_active_lanes() / wave_size_);
    }
    std::map<std::pair<Site, bool>, stats::BranchProfile> sites;
    for (const stats::BranchProfile& branch : profile_.divergence.branches) {
      if (branch.lost_lane_cycles == 0) continue;
      stats::BranchProfile& site = sites[{site_of(branch.instruction), branch.is_loop}];
      if (site.executions == 0) site.instruction = branch.instruction;
      site.executions += branch.executions;
      site.splits += branch.splits;
      site.lost_lane_cycles += branch.lost_lane_cycles;
    }
    const f64 lane_cycles = static_cast<f64>(run_.execution.vector_instructions) * wave_size_;
    for (const auto& [key, site] : sites) {
      const bool is_loop = key.second;
      add(is_loop ? "divergent_loop" : "divergent_branch", site.instruction,
          wasted * share(site.lost_lane_cycles, lane_cycles - run_.execution.lane_instructions),
          fmt::format("{} idles {} of all lanes; {} of runs split", is_loop ? "loop" : "branch",
                      percent(share(site.lost_lane_cycles, lane_cycles)), percent(share(site.splits, site.executions))),
          is_loop ? "Give the items of a wave similar trip counts."
                  : "Arrange the items so that a wave's all go the same way.");
    }
  }

  void find_structurization() {
    const auto weight = [&](u32 index, const Cost& cost) {
      stats::Overhead overhead;
      if (listing_.is_structure(index)) add_overhead(overhead, cost);
      return overhead.wave_cycles;
    };
    for (const auto& [site, blamed] : blame(weight)) {
      add("structurization", blamed.instruction, blamed.weight,
          fmt::format("mask and flow code is {} of all instructions",
                      percent(share(blamed.cost.executions, run_.summary.wave_instructions))),
          "Simplify the control flow, or turn a short branch into a select.");
    }
  }

  void find_uncoalesced() {
    const f64 pool = vector_memory_time();
    for (const auto& [site, blamed] : blame([](u32, const Cost& cost) { return cost.excess_lines; })) {
      const Cost& cost = blamed.cost;
      add("uncoalesced_access", blamed.instruction, pool * share(cost.excess_lines, total_.cache_lines),
          fmt::format("access touches {:.1f} cache lines; {:.1f} would do",
                      share(cost.cache_lines, cost.global_accesses),
                      share(cost.cache_lines - cost.excess_lines, cost.global_accesses)),
          "Let adjacent items use adjacent addresses, or go through the LDS.");
    }
  }

  void find_scattered_lanes() {
    const f64 pool = vector_memory_time() * coalesced_share() * scatter_share();
    for (const auto& [site, blamed] : blame([](u32, const Cost& cost) { return cost.scatter_cycles; })) {
      const Cost& cost = blamed.cost;
      add("scattered_lanes", blamed.instruction, pool * share(cost.scatter_cycles, total_.scatter_cycles),
          fmt::format("scattered lanes add {:.1f} cycles to this access",
                      share(cost.scatter_cycles, cost.global_accesses)),
          "Let adjacent items use adjacent addresses, and reorder in the LDS.");
    }
  }

  void find_bank_conflicts() {
    const f64 pool = waited_for(exec::StepKind::Lds) + total_.stalls[Stall::LdsBusy];
    for (const auto& [site, blamed] : blame([](u32, const Cost& cost) { return cost.conflict_cycles; })) {
      const Cost& cost = blamed.cost;
      add("bank_conflict", blamed.instruction, pool * share(cost.conflict_cycles, total_.lds_cycles),
          fmt::format("LDS access has {:.1f}-way bank conflicts",
                      share(cost.lds_cycles, cost.lds_cycles - cost.conflict_cycles)),
          "Pad the rows, so that adjacent items use different banks.");
    }
  }

  std::string peak_variables() const {
    std::string text;
    const std::vector<stats::LiveVariable>& variables = profile_.pressure.peak_variables;
    for (size_t i = 0; i < std::min(variables.size(), kVariablesNamed) && variables[i].vgprs > 0; ++i) {
      text += fmt::format("{}{} ({})", i == 0 ? " Live here: " : ", ", variables[i].name, variables[i].vgprs);
    }
    return text.empty() ? text : text + ".";
  }

  void find_spills() {
    const stats::PressureProfile& pressure = profile_.pressure;
    add("spills", pressure.peak_instruction, pressure.spills.wave_cycles,
        fmt::format("registers run out; spill code runs {}", counted(pressure.spills.executions, "time")),
        "Keep fewer values live, or raise the cap." + peak_variables());
  }

  // What is left of an access's waits once the findings about its addresses have had their share.
  f64 latency_of(u32 index, const Cost& cost) const {
    const exec::StepKind kind = run_.program.info(listing_.pcs[index]).kind;
    if (kind == exec::StepKind::VectorMemory) return cost.waited_for * coalesced_share() * (1 - scatter_share());
    return cost.waited_for * (kind == exec::StepKind::Lds ? conflict_free_share() : 1);
  }

  // More waves would hide latency, if the grid has them and no unit is saturated. Returns the share that it claims.
  f64 find_low_occupancy() {
    const stats::PressureProfile& pressure = profile_.pressure;
    if (pressure.next_waves_per_simd == 0) return 0;
    const stats::KernelResult& kernel = run_.summary;
    const isa::Target target = config::target_of(run_.machine);
    const u32 waves = kernel.registers.waves_per_simd;
    const isa::ResourceUse no_registers = {.lds_bytes = run_.use.lds_bytes, .group_size = run_.use.group_size};
    const f64 launched = share(kernel.waves, kernel.launches * run_.machine.gpu.cus() * target.simds_per_cu);
    const f64 possible = std::min<f64>(isa::occupancy(target, no_registers).waves_per_simd, launched);
    if (possible <= waves) return 0;

    f64 latency = total_.stalls[Stall::Barrier];
    for (u32 index = 0; index < listing_.size(); ++index) {
      if (!listing_.is_spill(index)) latency += latency_of(index, profile_.instructions[index].cost);
    }
    const f64 headroom = std::max(0.0, 1 - report::busiest_use(kernel, run_.machine));
    const f64 cost = std::min(latency * (1 - waves / possible), kernel.wave_cycles * headroom);
    const std::string used =
        pressure.vgprs_to_shed > 0 ? counted(kernel.registers.vgprs, "VGPR") : counted(kernel.registers.sgprs, "SGPR");
    add("register_pressure", pressure.peak_instruction, cost,
        fmt::format("pressure peak: {} allow only {}", used, counted(waves, "wave")),
        fmt::format("Shed {} for {}.{}", report::registers_to_shed(pressure),
                    counted(pressure.next_waves_per_simd, "wave"), peak_variables()));
    return share(cost, latency);
  }

  void find_memory_waits(f64 scale) {
    for (const auto& [site, blamed] : blame([&](u32 index, const Cost& cost) { return latency_of(index, cost); })) {
      const exec::InstructionInfo& info = run_.program.info(listing_.pcs[blamed.instruction]);
      const Cost& heaviest = profile_.instructions[blamed.instruction].cost;
      const char* unit = info.kind == exec::StepKind::Lds ? "LDS " : info.is_vector ? "" : "scalar ";
      const bool loads = info.direction == exec::Direction::Load;
      const char* access = loads ? "load" : info.direction == exec::Direction::Store ? "store" : "access";
      add("memory_wait", blamed.instruction, blamed.weight * scale,
          fmt::format("waves wait {} cycles for this {}{}",
                      report::brief(share(heaviest.waited_for, heaviest.executions)), unit, access),
          loads ? "Load earlier, load less, or give each item more independent work."
                : "Make fewer accesses, or give each item more work.");
    }
  }

  void find_stalls(Stall cause, f64 scale, const char* kind, const char* message, const char* advice) {
    for (const auto& [site, blamed] : blame([&](u32, const Cost& cost) { return cost.stalls[cause]; })) {
      add(kind, blamed.instruction, blamed.weight * scale, message, advice);
    }
  }

  const KernelRun& run_;
  const Listing& listing_;
  const stats::Profile& profile_;
  u32 wave_size_;
  Cost total_;  // Without the spills.
  std::vector<stats::Finding> findings_;
};

}  // namespace

std::vector<stats::Finding> make_findings(const KernelRun& run, const Listing& listing, const stats::Profile& profile) {
  return Finder(run, listing, profile).find();
}

}  // namespace lanewise::profile
