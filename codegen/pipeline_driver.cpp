// Runs passes by name, and verifies, dumps, times and counts for them.
#include <algorithm>
#include <ctime>

#include "codegen/frontend/llvm_module.h"
#include "codegen/pipeline.h"
#include "isa/error.h"

namespace lanewise::codegen {
namespace {

constexpr std::string_view kEveryPass = "all";

std::string pass_names(bool only_optional) {
  std::string names;
  for (const Pass& pass : all_passes()) {
    if (pass.optional || !only_optional) names += fmt::format("{}{}", names.empty() ? "" : ", ", pass.name);
  }
  return names;
}

const Pass& pass_named(std::string_view name, std::string_view where, bool suggest_optional = false) {
  const auto found = std::ranges::find(all_passes(), name, &Pass::name);
  if (found == all_passes().end()) bad_input("{}: no pass \"{}\"; try {}", where, name, pass_names(suggest_optional));
  return *found;
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

std::vector<const Pass*> choose_passes(const Options& options, const PipelineRequest& request) {
  check_disabled_passes(options);
  for (const std::string& name : request.print_after) {
    if (name != kEveryPass) pass_named(name, "--print-after");
  }
  std::vector<std::string_view> names(request.passes.begin(), request.passes.end());
  if (names.empty()) names.assign(pass_order().begin(), pass_order().end());
  std::vector<const Pass*> passes;
  for (const std::string_view name : names) {
    const Pass& pass = pass_named(name, "--passes");
    if (!lists(options.disable, name) || pass.when_disabled != nullptr) passes.push_back(&pass);
  }
  return passes;
}

void run_pass(const Pass& pass, Unit& unit, std::vector<PassReport>& reports) {
  if (pass.needs != unit.stage) {
    bad_input("--passes: \"{}\" cannot run at this stage; `lanewise list` shows the passes in order", pass.name);
  }
  auto report = std::ranges::find(reports, &pass, &PassReport::pass);
  if (report == reports.end()) report = reports.insert(report, {.pass = &pass});
  const std::clock_t start = std::clock();
  report->count += lists(unit.options.disable, pass.name) ? pass.when_disabled(unit) : pass.run(unit);
  report->seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

void check_disabled_passes(const Options& options) {
  for (const std::string& name : options.disable) {
    if (name == frontend::kOptimizePass || pass_named(name, "codegen.disable", true).optional) continue;
    bad_input("codegen.disable: the pass \"{}\" is required; try {}", name, pass_names(true));
  }
}

std::vector<PassReport> run_pipeline(Unit& unit, const PipelineRequest& request) {
  const std::vector<const Pass*> passes = choose_passes(unit.options, request);
  if (const auto flaw = unit.options.verify ? verify(unit) : std::nullopt) bad_input("{}", *flaw);

  std::vector<PassReport> reports;
  for (const Pass* pass : passes) {
    run_pass(*pass, unit, reports);
    if (request.dump && (lists(request.print_after, pass->name) || lists(request.print_after, kEveryPass))) {
      request.dump(fmt::format("; after {}\n{}", pass->name, print(unit)));
    }
    if (const auto flaw = unit.options.verify ? verify(unit) : std::nullopt) {
      internal_error("after the pass {}: {}", pass->name, *flaw);
    }
  }
  return reports;
}

}  // namespace lanewise::codegen
