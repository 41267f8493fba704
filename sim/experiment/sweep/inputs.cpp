#include "sim/experiment/sweep/inputs.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <set>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/runtime/build_id.h"
#include "sim/runtime/digest.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;

// Conditions are not evaluated: a file too many costs only a needless run after it changes.
std::vector<fs::path> included_by(const fs::path& source, std::vector<std::string> folders) {
  static const llvm::Regex directive("(#[ \t]*include|\\.include|\\.incbin)[ \t]*[\"<]([^\">\n]+)[\">]");
  folders.push_back(source.parent_path());
  const std::string text = read_file(source);
  std::vector<fs::path> files;
  llvm::SmallVector<llvm::StringRef> groups;
  for (llvm::StringRef rest = text; directive.match(rest, &groups); rest = rest.substr(groups[0].end() - rest.data())) {
    for (const std::string& folder : folders) {
      std::error_code missing;
      const fs::path file = fs::canonical(fs::path(folder) / groups[2].str(), missing);
      if (fs::is_regular_file(file, missing)) files.push_back(file);
    }
  }
  return files;
}

}  // namespace

const std::string& Inputs::file(const fs::path& path) {
  if (const auto known = files_.find(path); known != files_.end()) return known->second.digest;
  std::error_code missing;
  const fs::file_time_type written = fs::last_write_time(path, missing);
  if (!fs::is_regular_file(path, missing)) {
    return (files_[path] = {runtime::Digest().add(read_file(path)).hex(), written}).digest;
  }
  const auto mapped = llvm::MemoryBuffer::getFile(path.string(), false, false);
  if (!mapped) bad_input("{}: cannot read: {}", path.string(), mapped.getError().message());
  return (files_[path] = {runtime::Digest().add((*mapped)->getBuffer()).hex(), written}).digest;
}

const std::string& Inputs::source(const fs::path& path, const std::vector<std::string>& folders) {
  if (const auto known = sources_.find({path, folders}); known != sources_.end()) return known->second;
  runtime::Digest digest;
  digest.add(path.filename().string());
  std::vector<fs::path> files = {path};
  for (size_t next = 0; next < files.size(); ++next) {
    digest.add(file(files[next]));
    for (fs::path& included : included_by(files[next], folders)) {
      if (std::ranges::find(files, included) == files.end()) files.push_back(std::move(included));
    }
  }
  return sources_[{path, folders}] = digest.hex();
}

std::string Inputs::build() {
  std::set<fs::path> files = {lanewise_program(), install_root() / "bin/lanewise-hipcc",
                              install_root() / runtime::kCompilerLibrary, install_root() / "lib/liblanewise_hip.so",
                              install_root() / "lib/liblanewise_opencl.so"};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(resource_path("device"))) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  runtime::Digest digest;
  for (const fs::path& path : files) digest.add(file(path));
  return digest.hex();
}

std::optional<fs::path> Inputs::changed() const {
  for (const auto& [path, file] : files_) {
    std::error_code missing;
    if (fs::last_write_time(path, missing) != file.written) return path;
  }
  return std::nullopt;
}

void Inputs::require_unchanged() const {
  if (const auto file = changed()) fault("{} changed during the sweep; run it again", file->string());
}

fs::path lanewise_program() { return install_root() / "bin/lanewise"; }

}  // namespace lanewise::sweep
