// Runs another program, without a shell.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lanewise {

struct Command {
  std::vector<std::string> arguments;              // The first is the program; one without a slash is sought in PATH.
  std::map<std::string, std::string> environment;  // Added to ours, replacing equal names.
  std::filesystem::path folder;                    // Where it runs; empty for where we do.
  std::optional<std::string> input;                // Its standard input; otherwise it shares ours.
  bool capture = true;                             // Otherwise it shares our standard output and error.
};

struct ProcessResult {
  int status = 0;  // The exit status, or 128 plus `signal`.
  int signal = 0;  // Non-zero if a signal ended it.
  std::string output;
  std::string errors;

  bool succeeded() const { return status == 0; }
};

// Waits for the program to end. Throws an Error only if it cannot be started.
ProcessResult run_process(const Command& command);

}  // namespace lanewise
