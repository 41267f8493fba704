#include "sim/runtime/hip_libraries.h"

#include <cstdlib>
#include <string>

#include "isa/resources.h"

namespace lanewise::runtime {
namespace {

void put_first(Command& command, const char* variable, const std::string& entry) {
  const char* rest = std::getenv(variable);
  command.environment[variable] = rest != nullptr && *rest != '\0' ? entry + ':' + rest : entry;
}

}  // namespace

// The loader's lists cannot hold every path, so they name links to the libraries.
void select_hip_libraries(Command& command, const std::filesystem::path& folder) {
  const std::filesystem::path libraries = install_root() / "lib/lanewise";
  const std::string executable = read_file(command.arguments[0]);
  std::filesystem::create_directories(folder);
  std::filesystem::create_symlink(libraries / "libamdhip64.so.6", folder / "libamdhip64.so");
  // Another tree may have built the program, and its library may not know this one's configuration keys.
  std::filesystem::create_symlink(libraries / "liblanewise_hip.so", folder / "liblanewise_hip.so");
  for (const std::string name : {"libamdhip64.so.5", "libamdhip64.so.6"}) {
    std::filesystem::create_symlink(libraries / name, folder / name);
    // An executable's RPATH comes before LD_LIBRARY_PATH.
    if (executable.find('\0' + name + '\0') != std::string::npos) put_first(command, "LD_PRELOAD", folder / name);
  }
  put_first(command, "LD_LIBRARY_PATH", folder);
}

}  // namespace lanewise::runtime
