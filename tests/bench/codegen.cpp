#include "tests/bench/codegen.h"

#include <algorithm>

#include "isa/error.h"
#include "sim/cli/output.h"

namespace lanewise::bench {
namespace {

constexpr u32 kVgprCap = 32;
constexpr std::string_view kRow = "{:<36.36}{:>10}{:>10}{:>7}{:>7}{:>5}{:>7}{:>7}{:>5}{:>9}{:>7}{:>9}{:>8}{:>7}\n";

config::Config with_backend(config::Config config, codegen::Backend backend) {
  config.codegen.backend = backend;
  return config;
}

std::string decimal(f64 value, u32 places = 3) { return fmt::format("{:.{}f}", value, places); }

class Table {
 public:
  Table(const config::Config& config, u32 compiles)
      : own_(with_backend(config, codegen::Backend::Own)),
        llc_(with_backend(config, codegen::Backend::Llvm)),
        compiles_(compiles) {}

  void print(std::span<const Subject> subjects) {
    const u32 cap = own_.codegen.max_vgprs;
    cli::print(fmt::format(kRow, cap == 0 ? own_.name : fmt::format("{}, {} VGPRs", own_.name, cap), "cycles", "", "",
                           "VGPRs", "", "", "spills", "", "setregs", "", "compile", "ms", ""));
    cli::print(fmt::format(kRow, "", "own", "llc", "ratio", "own", "llc", "ratio", "own", "llc", "own", "llc", "own",
                           "llc", "ratio"));
    for (const Subject& subject : subjects) {
      if (llc_accepts(subject)) print_rows(subject);
    }
    if (!cycles_.empty()) print_summary();
    cli::print(left_out_);
  }

 private:
  bool llc_accepts(const Subject& subject) {
    try {
      subject.compile(llc_);
      return true;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::BadInput) throw;
      left_out_ += fmt::format("left out: {}: {}\n", subject.name(), error.what());
      return false;
    }
  }

  f64 least_milliseconds(const Subject& subject, const config::Config& config) const {
    f64 least = subject.compile(config).backend_seconds;
    for (u32 i = 1; i < compiles_; ++i) least = std::min(least, subject.compile(config).backend_seconds);
    return least * 1e3;
  }

  // A source's kernels are compiled together, so its first row has the time of them all.
  void print_rows(const Subject& subject) {
    const f64 own_ms = least_milliseconds(subject, own_), llc_ms = least_milliseconds(subject, llc_);
    std::array<std::string, 3> time = {decimal(own_ms, 2), decimal(llc_ms, 2),
                                       decimal(time_.add(subject.name(), own_ms, llc_ms))};
    const std::vector<stats::KernelResult> llc_kernels = subject.run_or_fault(llc_);
    for (const stats::KernelResult& own : subject.run_or_fault(own_)) {
      const stats::KernelResult& llc = same_kernel(llc_kernels, own);
      const std::string name = subject.name() + "/" + own.name;
      const stats::RegisterResult &ours = own.registers, &theirs = llc.registers;
      cli::print(fmt::format(kRow, name, own.cycles, llc.cycles, decimal(cycles_.add(name, own.cycles, llc.cycles)),
                             ours.vgprs, theirs.vgprs, decimal(vgprs_.add(name, ours.vgprs, theirs.vgprs)),
                             ours.vgpr_spills + ours.sgpr_spills, theirs.vgpr_spills + theirs.sgpr_spills,
                             own.mode.setregs_executed, llc.mode.setregs_executed, time[0], time[1], time[2]));
      time = {};
    }
  }

  void print_summary() const {
    cli::print(fmt::format(kRow, "geometric mean", "", "", decimal(cycles_.geometric_mean()), "", "",
                           decimal(vgprs_.geometric_mean()), "", "", "", "", "", "", decimal(time_.geometric_mean())));
    cli::print(fmt::format("worst: cycles {:.3f} in {}; VGPRs {:.3f} in {}; compile time {:.3f} in {}\n",
                           cycles_.largest(), cycles_.name_of_largest(), vgprs_.largest(), vgprs_.name_of_largest(),
                           time_.largest(), time_.name_of_largest()));
  }

  config::Config own_, llc_;
  u32 compiles_;
  Ratios cycles_, vgprs_, time_;
  std::string left_out_;
};

}  // namespace

void compare_backends(std::span<const Subject> subjects, const config::Config& config, u32 compiles) {
  cli::print("Each ratio is our backend's figure over that of llc -O3.\n\n");
  Table(config, compiles).print(subjects);
  if (config.codegen.max_vgprs != 0) return;

  config::Config capped = config;
  capped.codegen.max_vgprs = kVgprCap;
  cli::print("\n");
  Table(capped, compiles).print(subjects);
}

}  // namespace lanewise::bench
