#include "sim/cli/regress_command.h"

#include "sim/cli/output.h"
#include "sim/cli/sweep_command.h"
#include "sim/experiment/regress/regress.h"

namespace lanewise::cli {

Syntax regress_syntax() {
  return {.name = "lanewise regress",
          .operand = "[SUITE]",
          .summary =
              "Run a suite and say what moved from its baselines.\n"
              "SUITE is an experiment file; the default is the bundled one. The baselines of\n"
              "NAME.yaml are in NAME.baselines.yaml.",
          .options = {{"update", "", "Write the results as the new baselines."},
                      {"junit", "FILE", "Write JUnit XML; - for stdout."},
                      {"set", "KEY=VALUE", "Change a key, to see what that helps and hurts.", true},
                      {"jobs,j", "N", "Run this many cases at once (default: 1)."}}};
}

int regress_command(const Arguments& args) {
  const regress::Request request{
      .suite = args.operands().empty() ? regress::default_suite() : std::filesystem::path(args.operands()[0]),
      .settings = args.values("set"),
      .jobs = jobs_of(args),
      .update = args.has("update")};
  const auto junit = args.value("junit");
  check_stdout();
  check_output(junit, request.suite);
  check_output(junit, regress::baselines_file(request.suite));
  if (request.update) check_output(regress::baselines_file(request.suite), request.suite);

  const regress::Outcome outcome = regress::run_suite(request);
  write_each({[&] { (junit == kStdout ? print_error : print)(outcome.text); },
              [&] {
                if (junit) write_output(*junit, outcome.junit);
              }});
  return outcome.passed ? 0 : 1;
}

}  // namespace lanewise::cli
