// The keys that are not the machine's, and the configuration as YAML.
#include "sim/config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "isa/target.h"
#include "sim/config/check_names.h"
#include "sim/config/names.h"
#include "sim/config/yaml.h"

namespace lanewise::config {
namespace {

void add_codegen_keys(KeyTable& keys, codegen::Options& options) {
  keys.choice("codegen.backend", options.backend, {"own", "llvm"},
              "Who makes machine code: Lanewise's backend, or LLVM's as a reference.");
  keys.integer("codegen.max_vgprs", options.max_vgprs, "registers", {0, 2 * isa::kAddressableVgprs},
               "Cap on a kernel's VGPRs plus AGPRs. 0 leaves it to the machine and the launch bounds.");
  keys.integer("codegen.max_sgprs", options.max_sgprs, "registers", {0, isa::kAddressableSgprs},
               "Cap on a kernel's SGPRs, without VCC and the other special registers. 0 leaves it to the machine.");
  keys.list("codegen.disable", options.disable,
            "Passes to skip: those that `lanewise list` marks, or llvm-optimize for LLVM's own optimisations.");
  keys.flag("codegen.verify", options.verify, "Run the verifier and the checkers after every pass.");
  keys.choice("codegen.uniform_regions", options.uniform_regions, {"structurize", "strict", "relaxed", "all"},
              "Which regions keep scalar branches: none; those that are uniform throughout; also those with one "
              "uniform branch around divergent sub-regions; or every uniform branch.");
  keys.flag("codegen.track_subregisters", options.track_subregisters,
            "Free each dead register of a tuple at once, not when the whole tuple dies.");
  keys.flag("codegen.share_arm_registers", options.share_arm_registers,
            "Let the arms of a divergent branch share vector registers.");
  keys.integer("codegen.stack_bytes", options.stack_bytes, "bytes", {0, 131072},
               "A work-item's stack in a kernel that recurses, unless hipDeviceSetLimit sets it. A kernel with private "
               "arrays of variable size gets as much again for those.");
}

void add_sim_keys(KeyTable& keys, Sim& sim) {
  keys.integer("sim.threads", sim.threads, "", {1, 1024},
               "Host threads for one simulation. They change no timed result.");
  keys.integer("sim.max_cycles", sim.max_cycles, "cycles", {0, 1e18},
               "Stop the run with an error after this many cycles, or without timing after this many wave instructions "
               "for each SIMD. 0 for no limit.");
  keys.text("sim.dump_buffers", sim.dump_buffers,
            "A folder that gets the last contents of each device buffer, as buffer-N.bin in order of allocation.");
  keys.list("sim.skip_checks", sim.skip_checks, "The kinds of fault that --check does not look for.",
            {kCheckNames.begin(), kCheckNames.end()});
}

std::string yaml_value(const Key& key) {
  const Value value = key.get();
  switch (key.type) {
    case Key::Type::Flag: return std::get<bool>(value) ? "true" : "false";
    case Key::Type::Real: return fmt::format("{}", std::get<double>(value));
    case Key::Type::Text:
    case Key::Type::Choice: return yaml::quote(std::get<std::string>(value));
    case Key::Type::Integer: {
      const u64 number = std::get<u64>(value);
      return key.unit == "bytes" ? exact_size(number) : std::to_string(number);
    }
    case Key::Type::List: break;
  }
  std::vector<std::string> items;
  for (const std::string& item : std::get<std::vector<std::string>>(value)) items.push_back(yaml::quote(item));
  return "[" + join(items) + "]";
}

std::string comment(const std::string& text, const std::string& indent) {
  constexpr size_t kColumns = 80;
  std::string lines;
  std::string line = indent + "#";
  std::istringstream words(text);
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + 1 + word.size() > kColumns) lines += std::exchange(line, indent + "#") + "\n";
  }
  return lines + line + "\n";
}

// Sections in order of their first key, with each one's keys together.
std::vector<std::string> sections_of(const KeyTable& table) {
  std::vector<std::string> sections;
  for (const Key& key : table.keys()) {
    const std::string section = key.name.substr(0, key.name.find('.'));
    if (std::ranges::find(sections, section) == sections.end()) sections.push_back(section);
  }
  return sections;
}

std::string yaml_entry(const Key& key, std::string_view name, const std::string& indent, Explain explain) {
  const std::string above = explain == Explain::Yes ? comment(describe(key), indent) : "";
  return fmt::format("{}{}{}: {}\n", above, indent, name, yaml_value(key));
}

}  // namespace

KeyTable key_table(Config& config) {
  KeyTable keys;
  keys.text("name", config.name, "The name in reports. It defaults to the file's, and is not inherited.");
  keys.text("description", config.description, "One line about the machine. It is not inherited.");
  add_machine_keys(keys, config.machine);
  add_codegen_keys(keys, config.codegen);
  add_sim_keys(keys, config.sim);
  return keys;
}

std::string to_yaml(const Config& config, Explain explain) {
  Config copy = config;
  const KeyTable table = key_table(copy);
  std::string text;
  for (const std::string& section : sections_of(table)) {
    if (const Key* key = table.find(section)) {
      text += yaml_entry(*key, section, "", explain);
      continue;
    }
    text += "\n" + section + ":\n";
    for (const Key& key : table.keys()) {
      if (key.name.starts_with(section + "."))
        text += yaml_entry(key, key.name.substr(section.size() + 1), "  ", explain);
    }
  }
  return text;
}

}  // namespace lanewise::config
