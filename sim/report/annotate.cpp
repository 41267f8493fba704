#include "sim/report/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "sim/report/format.h"
#include "sim/report/limit.h"

namespace lanewise::report {
namespace {

using stats::Cost;
using stats::InstructionProfile;
using stats::Place;
using stats::Stall;

constexpr u32 kHistogramBins = 8;
constexpr u32 kContextLines = 3;  // A gap of up to so many source lines without code is shown.
constexpr size_t kSourceColumns = 120;
constexpr size_t kWaitsNamed = 2;
constexpr f64 kSmallestStall = 0.1;

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

void add_note(std::string& notes, const std::string& note) { notes += (notes.empty() ? "" : ", ") + note; }

class KernelListing {
 public:
  KernelListing(const stats::Result& result, const stats::KernelResult& kernel)
      : result_(result), kernel_(kernel), profile_(kernel.profile) {
    for (const stats::SourceFile& source : result.sources) source_lines_.push_back(split_lines(source.text));
  }

  std::string build() {
    row("==== {} ====", kernel_.name);
    if (const auto& part = kernel_.sampling; part && part->estimated)
      row("Its timing is {}.", estimate_note(part->simulated_share));
    add_findings();
    add_histogram();
    add_branches();
    add_registers();
    add_source();
    add_instructions();
    return text_ + "\n";
  }

 private:
  template <class... Args>
  void row(fmt::format_string<Args...> format, Args&&... args) {
    add_row(fmt::format(format, std::forward<Args>(args)...));
  }

  void add_row(const std::string& line) { text_ += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + "\n"; }

  void heading(const std::string& title) {
    text_ += "\n";
    add_row(title);
  }

  std::string where(Place place, u32 instruction) const { return place_text(result_, profile_, place, instruction); }

  std::string time_share(f64 wave_cycles) const {
    return result_.timed ? fmt::format("{:.1f}%", 100 * share(wave_cycles, kernel_.wave_cycles)) : "-";
  }

  std::string overhead(const stats::Overhead& cost) const {
    const std::string time = result_.timed ? fmt::format(", {} of the wave-cycles", time_share(cost.wave_cycles)) : "";
    return fmt::format("{}, {}{}", counted(cost.instructions, "instruction"), counted(cost.executions, "execution"),
                       time);
  }

  void add_findings() {
    if (profile_.findings.empty()) return;
    heading("Findings, by estimated cycles");
    for (const stats::Finding& finding : profile_.findings) {
      row("{:>9}{:>5}  {}: {}", brief(finding.cycles), percent(share(finding.wave_cycles, kernel_.wave_cycles)),
          where(finding.place, finding.instruction), finding.message);
      row("{:16}{}", "", finding.advice);
    }
  }

  void add_histogram() {
    const stats::DivergenceProfile& divergence = profile_.divergence;
    const std::vector<u64>& counts = divergence.active_lanes;
    heading("Vector instructions by active lanes");
    const auto bin = [&](u32 first, u32 last) {
      const f64 fraction =
          share(std::accumulate(&counts[first], &counts[last] + 1, u64{0}), kernel_.divergence.vector_instructions);
      row("{:>9}  {} {:>4}", first == last ? std::to_string(last) : fmt::format("{}-{}", first, last),
          bar(fraction, 40), percent(fraction));
    };
    const u32 wave_size = counts.size() - 1;
    const u32 width = ceil_div(wave_size, kHistogramBins);
    for (u32 first = 0; first < wave_size; first += width) bin(first, std::min(first + width, wave_size) - 1);
    bin(wave_size, wave_size);
    row("  Compaction could save at most {} of their cycles within a wave, and {} across",
        percent(divergence.wave_compaction_bound), percent(divergence.group_compaction_bound));
    row("  a work-group. These are upper bounds.");
    row("  Mask and flow code: {}", overhead(divergence.structurization));
  }

  void add_branches() {
    constexpr std::string_view kRow = "  {:<30}{:<8}{:>10}{:>7}{:>18}";
    const stats::DivergenceProfile& divergence = profile_.divergence;
    if (divergence.branches.empty() && divergence.unfilled_lane_cycles == 0) return;
    heading(fmt::format("{:<40}{:>10}{:>7}{:>18}", "Branches and loops", "runs", "split", "lane-cycles lost"));
    for (const stats::BranchProfile& branch : divergence.branches) {
      row(kRow, where(branch.place, branch.instruction) + " ", branch.is_loop ? "loop" : "branch",
          brief(branch.executions), percent(share(branch.splits, branch.executions)), brief(branch.lost_lane_cycles));
    }
    if (divergence.unfilled_lane_cycles > 0)
      row(kRow, "partly filled waves", "", "", "", brief(divergence.unfilled_lane_cycles));
  }

  void add_registers() {
    const stats::PressureProfile& pressure = profile_.pressure;
    const InstructionProfile& peak = profile_.instructions[pressure.peak_instruction];
    heading("Registers");
    row("  {} allocated; {:.1f} live on average, and {} at the peak, at {} (#{})",
        counted(pressure.allocated_vgprs, "VGPR"), pressure.mean_live_vgprs, peak.live_vgprs,
        where(pressure.peak_place, pressure.peak_instruction), pressure.peak_instruction);
    std::string variables;
    for (const stats::LiveVariable& variable : pressure.peak_variables) {
      if (variable.vgprs > 0) add_note(variables, fmt::format("{} ({})", variable.name, variable.vgprs));
    }
    if (!variables.empty()) row("  VGPRs at the peak: {}", variables);
    const std::string achieved =
        result_.timed ? fmt::format("; {:.2f} achieved", pressure.achieved_waves_per_simd) : "";
    row("  {} per SIMD in theory, set by {}{}", counted(kernel_.registers.waves_per_simd, "wave"),
        label(kernel_.registers.limiter), achieved);
    if (pressure.next_waves_per_simd > 0) {
      row("  Shedding {} would give {}", registers_to_shed(pressure), counted(pressure.next_waves_per_simd, "wave"));
    }
    if (pressure.spills.instructions > 0)
      row("  Spill code: {}; {} moved", overhead(pressure.spills), size_text(pressure.spill_bytes));
  }

  static constexpr std::string_view kColumns = "{:>8}{:>6}{:>5}{:>5}{:>7}";

  static std::string column_titles() { return fmt::format(kColumns, "runs", "lanes", "VGPR", "SGPR", "time"); }
  static std::string no_columns() { return fmt::format(kColumns, "", "", "", "", ""); }

  std::string columns(const Cost& cost, u32 vgprs, u32 sgprs) const {
    return fmt::format(kColumns, brief(cost.executions),
                       cost.vector_executions > 0 ? fmt::format("{:.1f}", cost.mean_active_lanes()) : "", vgprs, sgprs,
                       time_share(cost.stalls.total()));
  }

  // Where the time goes other than to issuing, and what is amiss with the accesses.
  std::string notes_on(const Cost& cost) const {
    std::string notes;
    for (size_t index = 0; index < stats::kStallCauses; ++index) {
      const Stall cause = static_cast<Stall>(index);
      const f64 fraction = share(cost.stalls[cause], cost.stalls.total());
      if (cause == Stall::Issued || fraction < kSmallestStall) continue;
      add_note(notes, fmt::format("{} {}", percent(fraction), stall_name(cause)));
    }
    if (cost.waited_for > 0) add_note(notes, "waited for " + time_share(cost.waited_for));
    if (cost.cache_lines > 0)
      add_note(notes, fmt::format("{:.1f} lines an access", share(cost.cache_lines, cost.global_accesses)));
    if (cost.scatter_cycles > 0)
      add_note(notes,
               fmt::format("scattered lanes add {:.1f} cycles", share(cost.scatter_cycles, cost.global_accesses)));
    if (cost.conflict_cycles > 0) {
      add_note(notes,
               fmt::format("{:.1f}-way conflicts", share(cost.lds_cycles, cost.lds_cycles - cost.conflict_cycles)));
    }
    return notes;
  }

  std::string source_text(Place place) const {
    const std::vector<std::string_view>& lines = source_lines_[place.file];
    return place.line <= lines.size() ? shorten(lines[place.line - 1], kSourceColumns) : "";
  }

  void add_source_row(const std::string& figures, const std::string& number, const std::string& text,
                      const std::string& notes) {
    row("{}{:>6}  {:<56}{}", figures, number, text, notes.empty() ? "" : "  ; " + notes);
  }

  void add_source() {
    Place previous;
    for (const stats::LineProfile& line : profile_.lines) {
      const Place place = line.place;
      if (!place.known()) {
        heading(column_titles() + "  line  (no source line)");
      } else if (!previous.known() || previous.file != place.file) {
        heading(column_titles() + "  line  " + result_.sources[place.file].path);
      } else if (place.line - previous.line > kContextLines + 1) {
        add_source_row(no_columns(), "...", "", "");
      } else {
        while (++previous.line < place.line)
          add_source_row(no_columns(), std::to_string(previous.line), source_text(previous), "");
      }
      add_source_row(columns(line.cost, line.live_vgprs, line.live_sgprs),
                     place.known() ? std::to_string(place.line) : "", place.known() ? source_text(place) : "",
                     notes_on(line.cost));
      previous = place;
    }
  }

  std::string notes_on(const InstructionProfile& instruction) const {
    std::string notes = instruction.origin == "source" ? "" : "[" + instruction.origin + "]";
    if (instruction.jump_target) add_note(notes, fmt::format("to #{}", *instruction.jump_target));
    if (const std::string cost = notes_on(instruction.cost); !cost.empty()) add_note(notes, cost);
    for (size_t i = 0; i < std::min(instruction.waits.size(), kWaitsNamed); ++i) {
      const u32 access = instruction.waits[i].instruction;
      add_note(notes, fmt::format("waits for #{} ({})", access, where(profile_.instructions[access].place, access)));
    }
    return notes;
  }

  void add_instructions() {
    heading(column_titles() + "     #  instruction");
    Place previous;
    for (u32 index = 0; index < profile_.instructions.size(); ++index) {
      const InstructionProfile& instruction = profile_.instructions[index];
      if (instruction.place != previous && instruction.place.known()) {
        const std::string source = source_text(instruction.place);
        row("{}{:8}// {}: {}", no_columns(), "", where(instruction.place, index),
            source.substr(std::min(source.size(), source.find_first_not_of(" \t"))));
      } else if (instruction.place != previous) {
        row("{}{:8}// no source line", no_columns(), "");
      }
      previous = instruction.place;
      add_source_row(columns(instruction.cost, instruction.live_vgprs, instruction.live_sgprs), std::to_string(index),
                     instruction.text, notes_on(instruction));
    }
  }

  const stats::Result& result_;
  const stats::KernelResult& kernel_;
  const stats::Profile& profile_;
  std::vector<std::vector<std::string_view>> source_lines_;
  std::string text_;
};

}  // namespace

std::string annotated_listing(const stats::Result& result) {
  std::string text;
  for (const stats::KernelResult& kernel : result.kernels) {
    if (!kernel.profile.instructions.empty()) text += KernelListing(result, kernel).build();
  }
  return text;
}

std::string place_text(const stats::Result& result, const stats::Profile& profile, Place place, u32 instruction) {
  if (!place.known()) return fmt::format("pc {:#x}", profile.instructions[instruction].offset);
  return fmt::format("{}:{}", std::filesystem::path(result.sources[place.file].path).filename().string(), place.line);
}

std::string registers_to_shed(const stats::PressureProfile& pressure) {
  const std::string vgprs = pressure.vgprs_to_shed > 0 ? counted(pressure.vgprs_to_shed, "VGPR") : "";
  const std::string sgprs = pressure.sgprs_to_shed > 0 ? counted(pressure.sgprs_to_shed, "SGPR") : "";
  return vgprs + (vgprs.empty() || sgprs.empty() ? "" : " and ") + sgprs;
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& character : shown) {
    if (static_cast<u8>(character) < ' ' || character == '\x7F') character = character == '\t' ? ' ' : '?';
  }
  return shown;
}

}  // namespace lanewise::report
