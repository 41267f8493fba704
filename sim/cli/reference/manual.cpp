#include "sim/cli/reference/manual.h"

#include <fmt/core.h>

#include "sim/config/config.h"
#include "sim/config/names.h"

namespace lanewise::cli {
namespace {

constexpr std::string_view kOpening = R"(.TH LANEWISE 1 "" "Lanewise )" LANEWISE_VERSION R"("
.ad l
.nh
.SH NAME
lanewise \- compile GPU kernels and run them on a cycle-approximate model
.SH SYNOPSIS
.B lanewise
.IR COMMAND " [" OPTION ]...
.SH DESCRIPTION
Lanewise compiles HIP and OpenCL kernels to AMD gfx942 code with its own backend, runs that code on a model of the
chip, and reports what divergence and register pressure cost.
.B lanewise run mandelbrot
is a first run to try, and
.B lanewise\-hipcc
builds HIP programs for it from hipcc's usual arguments.
)";

constexpr std::string_view kClosing = R"(.SH ENVIRONMENT
.TP
.B LANEWISE_CACHE_DIR
Where built programs and compiled kernels are kept. The default is
.I lanewise
under XDG_CACHE_HOME or ~/.cache.
.SH EXIT STATUS
0 if all went well; 1 for a wrong result, a kernel fault, a deadlock, a regression or a failed program; 2 for bad input
or a file that cannot be written; 130 if it was interrupted.
.SH SEE ALSO
The manual in share/doc/lanewise, under the prefix that Lanewise is installed in.
)";

// As one line of roff's text.
std::string escaped(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) result += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? " " : std::string(1, c);
  return result;
}

std::string entry(std::string_view name, std::string_view value, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escaped(name), escaped(value), escaped(text));
}

std::string command_section(const Syntax& syntax) {
  std::string text = fmt::format(".SS {}\n{}\n", escaped(usage(syntax)), escaped(syntax.summary));
  for (const Option& option : syntax.options) text += entry(config::join(spellings(option)), option.value, option.help);
  return text;
}

std::string key_entries() {
  config::Config unused;
  const config::KeyTable table = config::key_table(unused);
  std::string text;
  for (const config::Key& key : table.keys()) text += entry(key.name, "", config::describe(key));
  return text;
}

}  // namespace

std::string manual_page(std::span<const Syntax> commands) {
  std::string text = std::string(kOpening) + ".SH COMMANDS\n";
  for (const Syntax& syntax : commands) text += command_section(syntax);
  text += ".SH CONFIGURATION KEYS\nThese go in a machine's YAML file or after \\-\\-set.\n";
  return text + key_entries() + std::string(kClosing);
}

}  // namespace lanewise::cli
