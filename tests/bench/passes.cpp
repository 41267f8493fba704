#include "tests/bench/passes.h"

#include "codegen/pipeline.h"
#include "isa/code_object.h"
#include "isa/error.h"
#include "sim/cli/output.h"

namespace lanewise::bench {
namespace {

constexpr std::string_view kRow = "{:<30}{:>8}{:>9}  {:<44}{:>8}  {}\n";

struct Variant {
  std::string name;
  codegen::Options options;
};

std::vector<Variant> variants_of(const codegen::Options& base) {
  std::vector<Variant> variants;
  const auto add = [&](std::string_view name) -> codegen::Options& {
    return variants.emplace_back(Variant{std::string(name), base}).options;
  };
  for (const codegen::Pass& pass : codegen::all_passes()) {
    if (pass.optional) add(pass.name).disable.emplace_back(pass.name);
  }
  add("uniform_regions=strict").uniform_regions = codegen::UniformRegions::Strict;
  add("uniform_regions=structurize").uniform_regions = codegen::UniformRegions::Structurize;
  add("track_subregisters=false").track_subregisters = false;
  add("share_arm_registers=false").share_arm_registers = false;
  return variants;
}

// The code and the descriptors, without the tables that only reports read.
std::vector<u8> image_of(const Subject& subject, const config::Config& config) {
  return isa::read_code_object(subject.compile(config).elf, subject.name()).image;
}

struct Baseline {
  const Subject& subject;
  std::vector<u8> image;
  std::vector<stats::KernelResult> kernels;
};

std::string percent(f64 ratio) { return fmt::format("{:+.1f}%", (ratio - 1) * 100); }

std::string mean_text(const Ratios& ratios) { return ratios.empty() ? "-" : percent(ratios.geometric_mean()); }

std::string most_text(const Ratios& ratios) {
  return ratios.largest() > 1 ? fmt::format("{} {}", percent(ratios.largest()), ratios.name_of_largest()) : "-";
}

void print_row(std::string_view name, const config::Config& config, std::span<const Baseline> baselines) {
  Ratios cycles, vgprs;
  u32 changed = 0;
  std::string failures;
  for (const Baseline& base : baselines) {
    const bool differs = image_of(base.subject, config) != base.image;
    changed += differs ? 1 : 0;
    const auto kernels = differs ? base.subject.run(config) : base.kernels;
    if (!kernels) {
      failures += fmt::format("  {} then fails its check, and is left out\n", base.subject.name());
      continue;
    }
    for (const stats::KernelResult& before : base.kernels) {
      const stats::KernelResult& after = same_kernel(*kernels, before);
      const std::string kernel = base.subject.name() + "/" + before.name;
      cycles.add(kernel, after.cycles, before.cycles);
      vgprs.add(kernel, after.registers.vgprs, before.registers.vgprs);
    }
  }
  cli::print(
      fmt::format(kRow, name, changed, mean_text(cycles), most_text(cycles), mean_text(vgprs), most_text(vgprs)));
  cli::print(failures);
}

}  // namespace

void compare_passes(std::span<const Subject> subjects, const config::Config& config) {
  if (config.codegen.backend != codegen::Backend::Own) bad_input("codegen.backend=llvm does not run these passes");
  std::vector<Baseline> baselines;
  for (const Subject& subject : subjects) {
    baselines.push_back({subject, image_of(subject, config), subject.run_or_fault(config)});
  }
  cli::print(
      "The change from turning each off, as a geometric mean over kernels, and the kernel that loses most.\n"
      "`changed` counts the workloads whose code differs.\n\n");
  cli::print(fmt::format(kRow, config.name, "changed", "cycles", "most", "VGPRs", "most"));
  for (const Variant& variant : variants_of(config.codegen)) {
    config::Config varied = config;
    varied.codegen = variant.options;
    print_row(variant.name, varied, baselines);
  }
}

}  // namespace lanewise::bench
