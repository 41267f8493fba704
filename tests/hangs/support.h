// Runs `lanewise` as a user would, in a fresh folder with a TMPDIR of its own.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isa/process.h"
#include "isa/resources.h"
#include "sim/stats/result.h"
#include "tests/words.h"

namespace lanewise::hangs_test {

struct Surroundings {
  std::optional<u64> file_limit_bytes;
  std::string output;  // In place of a pipe.
};

// A command in a process group of its own.
class Job {
 public:
  Job(const Words& words, const std::filesystem::path& folder, const std::filesystem::path& temporary,
      const Surroundings& surroundings);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  void await(const std::function<bool()>& condition);
  void await_ready();            // Until it has printed that.
  void await_work(f64 seconds);  // Until its own process has used this much more of the CPU.
  void signal(int number) const;
  void signal_group(int number) const;
  ProcessResult finish();  // Also waits for whatever it started that shares its streams.

 private:
  bool drain(int milliseconds);  // Returns whether any process still has its streams.

  pid_t process_ = 0;
  int output_ = -1;
  int errors_ = -1;
  ProcessResult result_;
};

class Folder : public testing::Test {
 protected:
  Folder();
  ~Folder() override;  // Expects no temporary folder and no draft.

  Job start(const Words& words, const Surroundings& surroundings = {}, const std::string& tool = "lanewise") const;
  ProcessResult lanewise(const Words& words, const Surroundings& surroundings = {}) const;
  ProcessResult hipcc(const Words& words, const Surroundings& surroundings = {}) const;

  // Each gives the words that run it on the small GPU. A list's `rest` is YAML.
  Words list(const std::string& kernel, u64 groups, u32 group_size, const std::string& rest = "") const;
  static Words program(const std::string& scenario, const Words& options = {});
  Words opencl_program(const std::string& kernel, const Words& options = {}) const;

  static std::string line_of(const std::string& comment, const std::string& file = "kernels.cl");  // "FILE:LINE:"
  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  stats::Result result_in(const std::string& name) const;

 private:
  TemporaryFolder folder_;
  TemporaryFolder temporary_;
};

}  // namespace lanewise::hangs_test
