// How `lanewise run` and the runtime library in the program that it starts talk: through files in a private folder,
// which an environment variable names.
#pragma once

#include <filesystem>
#include <optional>

#include "sim/config/config.h"
#include "sim/runtime/run_options.h"
#include "sim/stats/result.h"

namespace lanewise::runtime {

class RunFolder {
 public:
  static constexpr const char* kVariable = "LANEWISE_RUN_FOLDER";

  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

  // The starter's side.
  void write_request(const config::Config& config, const RunOptions& options) const;
  std::filesystem::path interrupt_marker() const;  // Once it exists, the program should report what it has and end.
  bool claimed() const;
  void await_claimant() const;  // It may be a descendant of the program, which has ended already.
  std::optional<stats::Result> result() const;
  std::optional<int> failure_status() const;

  // The program's side.
  static std::optional<RunFolder> from_environment();  // Empty in a program that was started directly.
  config::Config config() const;
  RunOptions options() const;
  void claim() const;  // Throws if another process has, as a result describes one device.
  void write_result(const stats::Result& result, const config::Config& config) const;
  void write_failure(int exit_status) const;

 private:
  std::filesystem::path path_;
};

}  // namespace lanewise::runtime
