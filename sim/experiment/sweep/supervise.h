// Runs a program and all that it starts under a time and a memory limit.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "sim/experiment/sweep/experiment.h"

namespace lanewise::sweep {

struct Supervised {
  std::vector<std::string> arguments;
  std::filesystem::path folder;  // Where it runs.
  std::filesystem::path output;  // These two get its standard streams.
  std::filesystem::path errors;
  Limits limits;
};

struct Ending {
  enum class Kind : u8 { Exited, Signalled, Timeout, OutOfMemory, Interrupted };

  Kind kind = Kind::Exited;
  int code = 0;  // The exit status or the signal.
};

// For a process forked from `parent` that does nothing else. It leaves the parent's process group, so that it
// outlives even a kill -9 of that group for long enough to stop the program.
class Supervisor {
 public:
  explicit Supervisor(pid_t parent);

  // The ending is Interrupted if the parent dies or this process is told to stop. Nothing is left running.
  Ending run(const Supervised& program) const;

 private:
  Ending watch(pid_t child, const Limits& limits) const;
  bool interrupted_within(long milliseconds) const;

  pid_t parent_;
};

}  // namespace lanewise::sweep
