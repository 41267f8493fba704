// Writes the manual page and the configuration's schema under a share/ folder. The build runs it.
#include <filesystem>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/cli/commands.h"
#include "sim/cli/output.h"
#include "sim/cli/reference/manual.h"
#include "sim/cli/reference/schema.h"

int main(int argc, char** argv) {
  using namespace lanewise;
  return cli::exit_status_of("lanewise-reference", [&] {
    if (argc != 2) bad_input("give the share folder to write to");
    const std::filesystem::path share = argv[1];
    write_file(share / "man/man1/lanewise.1", cli::manual_page(cli::command_syntaxes()));
    write_file(share / "lanewise/schemas/configuration.json", cli::configuration_schema());
    return 0;
  });
}
