// Runs a host program that uses HIP or OpenCL, in a process of its own, on a simulated GPU.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/runtime/run_options.h"
#include "sim/stats/result.h"

namespace lanewise::config {
struct Config;
}

namespace lanewise::runtime {

struct Program {
  std::filesystem::path file;  // An executable, or a HIP source file, whose build is cached.
  std::vector<std::string> args;
};

struct ProgramRun {
  int status = 0;  // The program's exit status; 128 plus the signal's number if a signal ended it.

  // Empty if the run was cut short by a signal, or by an error of the kind that `exit_status` gives. The message is
  // then already on stderr. `verified` is left empty, as only the caller knows whether the program checks itself.
  std::optional<stats::Result> result;

  int exit_status = 0;  // For `lanewise run`: 0 fine, 1 failed program or kernel fault, 2 bad input, 130 interrupted.
};

// The program shares our standard streams. Throws if it cannot be built or started.
ProgramRun run_program(const Program& program, const config::Config& config, const RunOptions& options);

}  // namespace lanewise::runtime
