#include "sim/report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <sstream>
#include <utility>

#include "sim/report/annotate.h"
#include "sim/report/format.h"
#include "sim/report/limit.h"

namespace lanewise::report {
namespace {

using stats::KernelResult;
using Lines = std::vector<std::string>;

constexpr size_t kLabelColumns = 14;
constexpr size_t kFindingsShown = 3;

// Only the first line has the heading.
void add_section(Lines& lines, std::string_view heading, const Lines& body) {
  for (const std::string& line : body) {
    lines.push_back(fmt::format("  {:<{}}{}", std::exchange(heading, ""), kLabelColumns - 2, line));
  }
}

Lines wrap(const Lines& pieces, std::string_view separator, size_t width) {
  Lines lines;
  for (const std::string& piece : pieces) {
    if (lines.empty() || lines.back().size() + separator.size() + piece.size() > width) {
      lines.push_back(piece);
    } else {
      lines.back().append(separator).append(piece);
    }
  }
  return lines;
}

Lines words_of(const std::string& text) {
  std::istringstream stream(text);
  Lines words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

u32 spills(const KernelResult& kernel) { return kernel.registers.vgpr_spills + kernel.registers.sgpr_spills; }

class RunReport {
 public:
  RunReport(const stats::Result& result, const config::Config& config)
      : result_(result), config_(config), machine_(config.machine) {}

  Lines build(std::string_view title) {
    std::vector<const KernelResult*> kernels;
    for (const KernelResult& kernel : result_.kernels) kernels.push_back(&kernel);
    std::ranges::sort(kernels, [&](const KernelResult* a, const KernelResult* b) {
      return cost(*a) != cost(*b) ? cost(*a) > cost(*b) : a < b;
    });

    add_summary(title);
    if (kernels.empty()) return lines_;
    add_findings();
    add_kernel(*kernels[0]);
    if (kernels.size() > 1) add_table(std::span(kernels).subspan(1));
    return lines_;
  }

 private:
  u64 cost(const KernelResult& kernel) const { return result_.timed ? kernel.cycles : kernel.wave_instructions; }

  std::string cost_share(const KernelResult& kernel) const {
    return percent(share(cost(kernel), result_.timed ? result_.total.cycles : result_.total.wave_instructions));
  }

  std::string verdict() const {
    if (result_.partial) return "PARTIAL, as it was interrupted";
    if (!result_.verified) return "result not checked";
    return *result_.verified ? "result verified" : "WRONG RESULT";
  }

  void add_summary(std::string_view title) {
    const stats::TotalResult& total = result_.total;
    const std::string time = fmt::format("{}{} cycles ({})", result_.estimated() ? "about " : "", grouped(total.cycles),
                                         duration_text(total.cycles / (machine_.gpu.clock_mhz * 1e6)));
    lines_.push_back(fmt::format("{} on {}{}: {}", shorten(title, 28), shorten(config_.name, 14),
                                 result_.timed ? "" : " (functional)", verdict()));
    if (result_.left_out) {
      lines_.push_back(fmt::format("--time-only left out {} with {}.", counted(result_.left_out->launches, "launch"),
                                   counted(result_.left_out->wave_instructions, "wave instruction")));
    }
    if (result_.kernels.empty())
      return lines_.push_back(result_.left_out ? "No launch was timed." : "No kernel was launched.");
    lines_.push_back(fmt::format("{}{}, simulated in {:.2f} s", result_.timed ? time + ", " : "",
                                 counted(total.wave_instructions, "wave instruction"),
                                 result_.host.simulation_seconds));
    if (result_.estimated()) lines_.push_back("This is " + estimate_note(result_.sampling->simulated_share) + ".");
  }

  void add_findings() {
    std::vector<std::pair<const stats::Finding*, const stats::Profile*>> all;
    for (const KernelResult& kernel : result_.kernels) {
      for (const stats::Finding& finding : kernel.profile.findings) all.emplace_back(&finding, &kernel.profile);
    }
    if (all.empty()) return;
    std::ranges::sort(all, [](const auto& a, const auto& b) {
      return a.first->cycles != b.first->cycles ? a.first->cycles > b.first->cycles : a < b;
    });
    lines_.insert(lines_.end(), {"", "Findings, by estimated share of the cycles (--annotate has all)"});
    for (size_t rank = 0; rank < std::min(all.size(), kFindingsShown); ++rank) {
      const auto [finding, profile] = all[rank];
      lines_.push_back(fmt::format("{:>5}  {}: {}", percent(share(finding->cycles, result_.total.cycles)),
                                   place_text(result_, *profile, finding->place, finding->instruction),
                                   finding->message));
      if (rank == 0) lines_.push_back("       " + finding->advice);
    }
  }

  void add_kernel(const KernelResult& kernel) {
    lines_.emplace_back();
    lines_.push_back(kernel_heading(kernel));
    if (result_.timed) {
      const Limit limit = find_limit(kernel, machine_);
      add_wrapped("Limited by", words_of(limit.name + ": " + limit.evidence), " ");
    }
    add_section(lines_, "Divergence", {divergence(kernel.divergence)});
    add_wrapped("Registers", registers(kernel), "; ");
    add_section(lines_, "Occupancy", {occupancy(kernel)});
    if (!result_.timed) return;
    add_wrapped("Wave time", stalls(kernel), "  ");
    const bool has_energy = kernel.estimated_joules() > 0;
    const size_t table_rows = result_.kernels.size() == 1 ? 0 : std::min<size_t>(result_.kernels.size() + 1, 4);
    const size_t other_rows = lines_.size() + table_rows + (has_energy ? 1 : 0) + 2;  // With the titles and the prompt.
    if (other_rows < kScreenRows) add_section(lines_, "Memory", memory(kernel, kScreenRows - other_rows));
    if (has_energy) add_section(lines_, "Energy", {energy(kernel)});
  }

  void add_wrapped(std::string_view heading, const Lines& pieces, std::string_view separator) {
    Lines body = wrap(pieces, separator, kScreenColumns - kLabelColumns);
    body.resize(std::min<size_t>(body.size(), 2));
    add_section(lines_, heading, body);
  }

  std::string kernel_heading(const KernelResult& kernel) const {
    std::string figures = fmt::format(": {}, {}", counted(kernel.launches, "launch"), counted(kernel.waves, "wave"));
    if (result_.kernels.size() > 1) figures += fmt::format(", {} of the run", cost_share(kernel));
    const std::string name = shorten(kernel.name, kScreenColumns - figures.size());
    const std::string place = " (" + std::filesystem::path(kernel.location).filename().string() + ")";
    const bool fits = !kernel.location.empty() && name.size() + place.size() + figures.size() <= kScreenColumns;
    return name + (fits ? place : "") + figures;
  }

  static std::string divergence(const stats::DivergenceResult& divergence) {
    const std::string branches =
        divergence.branches == 0
            ? "no branches"
            : fmt::format("{} of {} split", percent(share(divergence.divergent_branches, divergence.branches)),
                          counted(divergence.branches, "branch"));
    return fmt::format("{} {} SIMD efficiency; {}", bar(divergence.simd_efficiency, 10),
                       percent(divergence.simd_efficiency), branches);
  }

  static Lines registers(const KernelResult& kernel) {
    const stats::RegisterResult& used = kernel.registers;
    const std::string peak = used.peak_live_vgprs ? fmt::format(" ({} live at the peak)", used.peak_live_vgprs) : "";
    Lines pieces = {fmt::format("{}{}, {}", counted(used.vgprs, "VGPR"), peak, counted(used.sgprs, "SGPR"))};
    pieces.push_back(spills(kernel) ? fmt::format("{} VGPR and {} SGPR spills", used.vgpr_spills, used.sgpr_spills)
                                    : "no spills");
    if (used.scratch_bytes) pieces.push_back(size_text(used.scratch_bytes) + " of scratch");
    if (used.lds_bytes) pieces.push_back(size_text(used.lds_bytes) + " of LDS");
    if (kernel.mode.setregs_executed) pieces.push_back(counted(kernel.mode.setregs_executed, "MODE write"));
    return pieces;
  }

  std::string occupancy(const KernelResult& kernel) const {
    const u32 slots = config::target_of(machine_).wave_slots_per_simd;
    const u32 waves = kernel.registers.waves_per_simd;
    std::string text = fmt::format("{} {} of {} waves per SIMD", bar(share(waves, slots), 10), waves, slots);
    if (waves < slots) text += ", set by " + label(kernel.registers.limiter);
    const f64 mean = mean_waves_per_simd(kernel, machine_);
    if (result_.timed) text += mean < 0.1 ? "; mean <0.1" : fmt::format("; mean {:.1f}", mean);
    return text;
  }

  static Lines stalls(const KernelResult& kernel) {
    std::vector<stats::StallResult> causes = kernel.stalls;
    std::ranges::sort(causes, std::greater(), &stats::StallResult::wave_cycles);
    Lines pieces;
    for (const stats::StallResult& stall : causes) {
      const f64 fraction = share(stall.wave_cycles, kernel.wave_cycles);
      if (fraction >= 0.01) pieces.push_back(percent(fraction) + " " + stall.cause);
    }
    return pieces;
  }

  // The least busy levels make way when there are too many.
  Lines memory(const KernelResult& kernel, size_t most_levels) const {
    const auto use_of = [&](const stats::MemoryLevelResult& level) {
      return bandwidth_use(level, kernel.cycles, machine_);
    };
    std::vector<stats::MemoryLevelResult> levels = kernel.memory;
    std::erase_if(levels, [](const stats::MemoryLevelResult& level) { return level.accesses == 0; });
    while (levels.size() > most_levels) levels.erase(std::ranges::min_element(levels, {}, use_of));

    constexpr std::string_view kRow = "{:<15}{:>10}{:>7}{:>12}{:>10}";
    Lines rows = {fmt::format(kRow, "", "accesses", "hits", "moved", "of peak")};
    for (const stats::MemoryLevelResult& level : levels) {
      const f64 use = use_of(level);
      rows.push_back(fmt::format(kRow, label(level.level), brief(level.accesses),
                                 level.level == "hbm" ? "-" : percent(share(level.hits, level.accesses)),
                                 size_text(level.bytes), use > 0 ? percent(use) : "-"));
    }
    return rows.size() > 1 ? rows : Lines{"no accesses"};
  }

  static std::string energy(const KernelResult& kernel) {
    const stats::EnergyResult& largest = *std::ranges::max_element(kernel.energy, {}, &stats::EnergyResult::joules);
    return fmt::format("{} (a rough estimate), {} of it for {}", energy_text(kernel.estimated_joules()),
                       percent(share(largest.joules, kernel.estimated_joules())), largest.event);
  }

  void add_table(std::span<const KernelResult* const> kernels) {
    constexpr std::string_view kRow = "{:<25}{:>6}{:>9}{:>6}{:>6}{:>7}  {}";
    lines_.emplace_back();
    lines_.push_back(fmt::format(kRow, "Other kernels", "share", "launches", "SIMD", "VGPRs", "spills",
                                 result_.timed ? "limited by" : ""));
    const size_t room = kScreenRows - 1 - lines_.size();
    const size_t shown = kernels.size() <= room ? kernels.size() : room - 1;
    for (const KernelResult* kernel : kernels.first(shown)) {
      lines_.push_back(fmt::format(kRow, "  " + shorten(kernel->name, 23), cost_share(*kernel), brief(kernel->launches),
                                   percent(kernel->divergence.simd_efficiency), kernel->registers.vgprs,
                                   spills(*kernel), result_.timed ? find_limit(*kernel, machine_).name : ""));
    }
    if (shown < kernels.size()) lines_.push_back(fmt::format("  and {} more; --json has all", kernels.size() - shown));
  }

  const stats::Result& result_;
  const config::Config& config_;
  const config::Machine& machine_;
  Lines lines_;
};

}  // namespace

std::string run_report(std::string_view title, const stats::Result& result, const config::Config& config) {
  std::string text;
  for (const std::string& line : RunReport(result, config).build(title)) {
    text += shorten(printable(line.substr(0, line.find_last_not_of(' ') + 1)), kScreenColumns) + "\n";
  }
  return text;
}

std::string compile_report(const stats::Result& result) {
  constexpr std::string_view kRow = "{:<24}{:>6}{:>6}{:>7}{:>9}{:>9}  {}\n";
  std::string text = fmt::format(kRow, "Kernel", "VGPRs", "SGPRs", "spills", "scratch", "LDS", "waves per SIMD");
  for (const KernelResult& kernel : result.kernels) {
    const stats::RegisterResult& used = kernel.registers;
    text += fmt::format(kRow, shorten(kernel.name, 24), used.vgprs, used.sgprs, spills(kernel),
                        size_text(used.scratch_bytes), size_text(used.lds_bytes),
                        fmt::format("{} ({})", used.waves_per_simd, label(used.limiter)));
  }
  return text;
}

}  // namespace lanewise::report
