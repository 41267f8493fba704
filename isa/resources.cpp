#include "isa/resources.h"

#include <dlfcn.h>
#include <link.h>
#include <llvm/Support/Program.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "isa/blocked_signals.h"
#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/output_file.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kShared = "share/lanewise";

// The program or shared library that this code is part of.
fs::path own_binary() {
  Dl_info info;
  link_map* map = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_binary), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  const bool is_library = map != nullptr && *map->l_name != '\0';
  std::error_code ignored;
  return fs::weakly_canonical(is_library ? map->l_name : "/proc/self/exe", ignored);
}

fs::path find_install_root() {
  const fs::path binary = own_binary();
  for (fs::path folder = binary.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    std::error_code ignored;
    if (fs::is_directory(folder / kShared, ignored)) return folder;
  }
  bad_input("{}: no {} in any folder above it; keep bin, lib and share together", binary.string(), kShared);
}

fs::path from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

const fs::path& install_root() {
  static const fs::path root = find_install_root();
  return root;
}

fs::path resource_path(std::string_view relative) { return install_root() / kShared / relative; }

fs::path llvm_tool(std::string_view name) {
  if (auto found = llvm::sys::findProgramByName(name, {"/usr/lib/llvm-19/bin"})) return *found;
  if (auto found = llvm::sys::findProgramByName(fmt::format("{}-19", name))) return *found;
  bad_input("{}-19 is not installed; scripts/setup installs it", name);
}

fs::path cache_folder() {
  if (fs::path chosen = from_environment("LANEWISE_CACHE_DIR"); !chosen.empty()) return chosen;
  if (fs::path base = from_environment("XDG_CACHE_HOME"); !base.empty()) return base / "lanewise";
  if (fs::path home = from_environment("HOME"); !home.empty()) return home / ".cache/lanewise";
  return install_root() / "cache";
}

std::string read_file(const fs::path& path) { return read_limited(path, UINT64_MAX); }

std::vector<u8> read_bytes(const fs::path& path) {
  const std::string contents = read_file(path);
  return {contents.begin(), contents.end()};
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

void write_file(const fs::path& path, std::span<const u8> contents) {
  write_file(path, std::string_view(reinterpret_cast<const char*>(contents.data()), contents.size()));
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = fs::temp_directory_path(error) / "lanewise-XXXXXX";
  if (error) bad_input("no folder for temporary files (see TMPDIR): {}", error.message());
  const BlockedSignals until_it_is_known;
  if (mkdtemp(name.data()) == nullptr) bad_input("{}: cannot create: {}", name, std::strerror(errno));
  path_ = fs::absolute(name);
  leftover_.emplace(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace lanewise
