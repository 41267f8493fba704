// The typed configuration: the machine, the compiler's options and the simulator's own.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "codegen/options.h"
#include "sim/config/key_table.h"
#include "sim/config/machine.h"

namespace lanewise::config {

inline constexpr std::string_view kDefaultGpu = "mi300a";

struct Sim {
  u32 threads = 1;
  u64 max_cycles = 0;        // Zero for no limit.
  std::string dump_buffers;  // A folder; empty for none.
  std::vector<std::string> skip_checks;
};

struct Config {
  std::string name;
  std::string description;
  Machine machine;
  codegen::Options codegen;
  Sim sim;
};

// Every key, bound to its field of `config`.
KeyTable key_table(Config& config);

// Loads a bundled GPU or a YAML file, applies each KEY=VALUE in `settings`, and checks the result.
Config load_config(std::string_view gpu = kDefaultGpu, std::span<const std::string> settings = {});

// Every key with its value, as a file that load_config reads back to the same configuration.
enum class Explain : bool { No, Yes };
std::string to_yaml(const Config& config, Explain explain = Explain::No);

// The inverse of to_yaml. `name` is for messages.
Config parse_config(std::string_view yaml, std::string_view name);

}  // namespace lanewise::config
