#include "sim/runtime/hip_libraries.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string>

#include "isa/error.h"
#include "isa/resources.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::array kAmdNames = {"libamdhip64.so.5", "libamdhip64.so.6"};

// The loader splits its lists at the first three, and replaces names such as $LIB.
constexpr const char* kUnlistable = " :;$";

void put_first(Command& command, const char* variable, const std::string& entry) {
  const char* rest = std::getenv(variable);
  command.environment[variable] = rest != nullptr && *rest != '\0' ? entry + ':' + rest : entry;
}

}  // namespace

HipLibraries::HipLibraries(const fs::path& folder) : listed_(folder) {
  const fs::path libraries = install_root() / "lib";
  fs::create_directories(folder);
  fs::create_symlink(libraries / "lanewise" / kAmdNames.back(), folder / "libamdhip64.so");
  for (const char* name : kAmdNames) fs::create_symlink(libraries / "lanewise" / name, folder / name);
  // Another tree may have built the program, and its library may not know this one's configuration keys.
  fs::create_symlink(libraries / "liblanewise_hip.so", folder / "liblanewise_hip.so");

  if (folder.string().find_first_of(kUnlistable) == std::string::npos) return;
  descriptor_ = open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) bad_input("{}: cannot open: {}", folder.string(), std::strerror(errno));
  listed_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor_);
}

HipLibraries::~HipLibraries() {
  if (descriptor_ >= 0) close(descriptor_);
}

void HipLibraries::select(Command& command) const {
  const std::string executable = read_file(command.arguments[0]);
  for (const std::string name : kAmdNames) {
    // An executable's RPATH comes before LD_LIBRARY_PATH.
    if (executable.find('\0' + name + '\0') != std::string::npos) put_first(command, "LD_PRELOAD", listed_ / name);
  }
  put_first(command, "LD_LIBRARY_PATH", listed_);
}

}  // namespace lanewise::runtime
