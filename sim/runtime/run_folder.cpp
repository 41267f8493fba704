#include "sim/runtime/run_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/report/json.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kConfig = "config.yaml";
constexpr std::string_view kClaim = "claimed";
constexpr std::string_view kResult = "result.json";
constexpr std::string_view kFailure = "failure";  // With the status in its name, which a full disk allows.
constexpr std::string_view kInterrupt = "interrupted";
constexpr std::string_view kTrace = "trace";
constexpr std::string_view kTimeOnly = "time_only";

// An option is on if a file of its name exists.
constexpr std::array<std::pair<std::string_view, bool RunOptions::*>, 4> kOptions = {
    {{"functional", &RunOptions::functional},
     {"check", &RunOptions::check},
     {"progress", &RunOptions::progress},
     {"sample", &RunOptions::sample}}};

}  // namespace

void RunFolder::write_request(const config::Config& config, const RunOptions& options) const {
  write_file(path_ / kConfig, config::to_yaml(config));
  for (const auto& [name, field] : kOptions) {
    if (options.*field) write_file(path_ / name, "");
  }
  if (!options.time_only.empty()) write_file(path_ / kTimeOnly, options.time_only);
  if (options.trace.path.empty()) return;
  write_file(path_ / kTrace / "path", options.trace.path);
  write_file(path_ / kTrace / "filter", options.trace.filter);
  write_file(path_ / kTrace / "name", options.trace.name);
  write_file(path_ / kTrace / "limit", std::to_string(options.trace.limit_bytes));
}

fs::path RunFolder::interrupt_marker() const { return path_ / kInterrupt; }

bool RunFolder::claimed() const { return fs::exists(path_ / kClaim); }

void RunFolder::await_claimant() const {
  const int claim = open((path_ / kClaim).c_str(), O_RDWR | O_CLOEXEC);
  if (claim < 0) return;
  std::ignore = lockf(claim, F_LOCK, 0);
  close(claim);
}

std::optional<stats::Result> RunFolder::result() const {
  if (!fs::exists(path_ / kResult)) return std::nullopt;
  return report::parse_result(read_file(path_ / kResult), (path_ / kResult).string());
}

std::optional<int> RunFolder::failure_status() const {
  for (const int status : {1, 2}) {
    if (fs::exists(path_ / fmt::format("{}{}", kFailure, status))) return status;
  }
  return std::nullopt;
}

std::optional<RunFolder> RunFolder::from_environment() {
  const char* path = std::getenv(kVariable);
  return path != nullptr && *path != '\0' ? std::optional(RunFolder(path)) : std::nullopt;
}

config::Config RunFolder::config() const {
  return config::parse_config(read_file(path_ / kConfig), (path_ / kConfig).string());
}

RunOptions RunFolder::options() const {
  RunOptions options;
  for (const auto& [name, field] : kOptions) options.*field = fs::exists(path_ / name);
  if (fs::exists(path_ / kTimeOnly)) options.time_only = read_file(path_ / kTimeOnly);
  if (const fs::path trace = path_ / kTrace; fs::exists(trace)) {
    options.trace = {read_file(trace / "path"), read_file(trace / "filter"), std::stoull(read_file(trace / "limit")),
                     read_file(trace / "name")};
  }
  return options;
}

void RunFolder::claim() const {
  // The lock lasts as long as this process, and its children do not inherit it.
  if (const int claim = open((path_ / kClaim).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
      claim >= 0) {
    std::ignore = lockf(claim, F_LOCK, 0);
    fs::remove(path_ / kResult);  // That of a process that only asked about the GPU.
    return;
  }
  if (errno != EEXIST) bad_input("{}: cannot write: {}", path_.string(), std::strerror(errno));
  bad_input(
      "a second process of this run uses the GPU, or one uses both HIP and OpenCL; give each its own `lanewise run`");
}

void RunFolder::write_result(const stats::Result& result, const config::Config& config) const {
  write_file(path_ / kResult, report::to_json(result, config));
}

void RunFolder::write_failure(int exit_status) const {
  write_file(path_ / fmt::format("{}{}", kFailure, exit_status), "");
}

}  // namespace lanewise::runtime
