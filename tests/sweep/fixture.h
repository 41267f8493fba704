// Runs `lanewise sweep` as a user would, in a folder whose name a shell or Slurm would mangle.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise {

// A program in a process group of its own, which is killed when this object goes.
class Background {
 public:
  Background(const std::vector<std::string>& arguments, const std::filesystem::path& log);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  int wait();  // Gives its exit status.
  void kill_group();

 private:
  pid_t pid_ = 0;
};

// False if `condition` does not hold within a few minutes.
bool eventually(const std::function<bool()>& condition);

using CsvRow = std::map<std::string, std::string>;

class Sweep : public testing::Test {
 protected:
  Sweep();

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& text) const { write_file(path(name), text); }

  // These sweep e.yaml into the folder `out`.
  std::vector<std::string> command(const std::vector<std::string>& options, const std::string& out) const;
  ProcessResult sweep(const std::vector<std::string>& options = {}, const std::string& out = "out") const;

  std::vector<CsvRow> rows(const std::string& out = "out") const;  // Without host times.
  std::vector<std::string> column(const std::string& name, const std::string& out = "out") const;
  std::map<std::filesystem::path, std::filesystem::file_time_type> records(const std::string& out = "out") const;

 private:
  TemporaryFolder root_;
  std::filesystem::path folder_ = root_ / "caf\xC3\xA9 $HOME;'\"%a`";
};

}  // namespace lanewise
