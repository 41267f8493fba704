// The files that results depend on.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lanewise::sweep {

// Reads each file once.
class Inputs {
 public:
  // These give a digest of contents, which is the same wherever the files are.
  const std::string& file(const std::filesystem::path& path);
  const std::string& source(const std::filesystem::path& path,
                            const std::vector<std::string>& folders = {});  // With the files that it includes.
  std::string build();  // Lanewise's own programs and device functions.

  // One that has been written since it was read, if there is any.
  std::optional<std::filesystem::path> changed() const;
  void require_unchanged() const;

 private:
  struct File {
    std::string digest;
    std::filesystem::file_time_type written;
  };

  std::map<std::filesystem::path, File> files_;
  std::map<std::pair<std::filesystem::path, std::vector<std::string>>, std::string> sources_;
};

// The executable that runs points.
std::filesystem::path lanewise_program();

}  // namespace lanewise::sweep
