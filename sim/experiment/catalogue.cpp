#include "sim/experiment/catalogue.h"

#include "codegen/frontend/llvm_module.h"
#include "codegen/pipeline.h"
#include "sim/config/bundled.h"
#include "sim/config/config.h"
#include "sim/config/names.h"
#include "sim/config/yaml.h"

namespace lanewise::experiment {
namespace {

std::string row(std::string_view name, std::string_view text) { return fmt::format("  {:<26} {}\n", name, text); }

std::string bundled_rows(std::string_view folder) {
  std::string rows;
  for (const std::string& name : config::bundled_names(folder)) {
    const yaml::Node root = yaml::read_file(config::bundled_file(folder, name));
    const yaml::Node* description = root.find("description");
    rows += row(name, description ? description->text() : "");
  }
  return rows;
}

std::string pass_rows() {
  std::string rows =
      row(std::string(codegen::frontend::kOptimizePass) + " *", "LLVM's generic optimisations, for either backend");
  for (const codegen::Pass& pass : codegen::all_passes()) {
    rows += row(std::string(pass.name) + (pass.optional ? " *" : ""), pass.summary);
  }
  return rows;
}

std::string policy_rows() {
  config::Config unused;
  const config::KeyTable table = config::key_table(unused);
  std::string rows;
  for (const config::Key& key : table.keys()) {
    if (key.type == config::Key::Type::Choice) rows += row(key.name, config::join(key.choices));
  }
  return rows;
}

}  // namespace

std::string catalogue() {
  return "Workloads (lanewise run NAME)\n" + bundled_rows("workloads") +                 //
         "\nGPUs (--gpu NAME)\n" + bundled_rows("configs") +                             //
         "\nPasses, in order (* --set codegen.disable=NAME skips it)\n" + pass_rows() +  //
         "\nPolicies (--set KEY=NAME)\n" + policy_rows();
}

}  // namespace lanewise::experiment
