#include <cerrno>
#include <cstdio>
#include <cstring>

#include "isa/error.h"
#include "isa/interrupt.h"
#include "sim/runtime/hipcc/build.h"

namespace {

constexpr const char* kUsage = R"(Usage: lanewise-hipcc [OPTION]... FILE...
Builds a HIP program that runs on Lanewise. It takes hipcc's usual arguments, among them:

  -o FILE                Write the program, or with -c the object, to FILE.
  -c                     Compile without linking.
  -I DIR, -D NAME=VALUE  Add a header folder or a macro.
  -std=STANDARD          Choose the C++ standard.
  -O LEVEL, -g           Apply to host code. Device code is compiled when the program runs.
  -L DIR, -l LIBRARY     Link a library.
  -fgpu-rdc              Let device code use functions and variables of other source files.
  --genco                Write only the device code, for hipModuleLoad.
  --offload-arch=GPUS    If given, must include gfx942.
  --wave-size=LANES      Compile a source that uses warpSize for this size alone, not all four.

.hip, .cu, .cpp, .cc and .cxx files are HIP; .c files are C; the rest go to the linker.
Start the program directly for the default GPU, or with `lanewise run PROGRAM` to choose one.
)";

}  // namespace

int main(int argc, char** argv) {
  using namespace lanewise::runtime::hipcc;
  lanewise::catch_signals();
  try {
    const Arguments arguments = parse_arguments(std::vector<std::string>(argv + 1, argv + argc));
    if (arguments.help) {
      std::fputs(kUsage, stdout);
    } else if (arguments.version) {
      std::puts("lanewise-hipcc " LANEWISE_VERSION " (clang 19, gfx942)");
    } else {
      build(arguments);
    }
    if (std::fflush(stdout) != 0) lanewise::bad_input("cannot write to standard output: {}", std::strerror(errno));
    return 0;
  } catch (const lanewise::Error& error) {
    std::fprintf(stderr, "lanewise-hipcc: %s\n", error.what());
    return error.exit_status();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise-hipcc: %s\n", error.what());
    return 1;
  }
}
