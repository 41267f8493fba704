// `lanewise sweep`: runs the points of an experiment that have no result yet, and reports on them all.
#pragma once

#include <filesystem>
#include <string>

#include "isa/types.h"

namespace lanewise::sweep {

struct Request {
  enum class Action : u8 { Run, DryRun, Collect, Slurm, SlurmNoWait, RunKeys };

  std::filesystem::path experiment;
  std::filesystem::path folder;  // Empty for results/ and the experiment's name.
  Action action = Action::Run;
  std::filesystem::path keys;  // For RunKeys: a file with one key on each line.
  u32 jobs = 1;
  bool retry_failed = false;
};

struct Summary {
  std::string text;
  bool any_failed = false;
};

Summary run_sweep(const Request& request);

}  // namespace lanewise::sweep
