// Where Lanewise's own files and tools are, and whole-file input and output.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/interrupt.h"
#include "isa/types.h"

namespace lanewise {

// The folder that holds bin/, lib/ and share/lanewise/: the build tree or an installed one. It is found from the
// running program or shared library, so either tree may be moved.
const std::filesystem::path& install_root();

// A bundled file or folder, such as "configs/mi300a.yaml", "workloads" or "device". It need not exist.
std::filesystem::path resource_path(std::string_view relative);

// One of LLVM 19's programs by its plain name, such as "clang++" or "ld.lld". Throws if it is not installed.
std::filesystem::path llvm_tool(std::string_view name);

// $LANEWISE_CACHE_DIR, or else lanewise/ in the user's cache folder. It need not exist yet.
std::filesystem::path cache_folder();

// These throw an Error that names the file.
std::string read_file(const std::filesystem::path& path);
std::vector<u8> read_bytes(const std::filesystem::path& path);

// Through an OutputFile, so that a reader never sees part of it.
void write_file(const std::filesystem::path& path, std::string_view contents);
void write_file(const std::filesystem::path& path, std::span<const u8> contents);

// A new, private folder that goes with its contents when this object does, or when a signal is caught.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  std::optional<Leftover> leftover_;
};

}  // namespace lanewise
