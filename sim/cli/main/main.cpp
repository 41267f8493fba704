#include <string>
#include <vector>

#include "isa/interrupt.h"
#include "sim/cli/commands.h"
#include "sim/cli/output.h"

int main(int argc, char** argv) {
  lanewise::catch_signals();
  const std::vector<std::string> words(argv + 1, argv + argc);
  return lanewise::cli::exit_status_of("lanewise", [&] { return lanewise::cli::dispatch(words); });
}
