// The examples of docs/extending.md do what the guide says, and its listings are their files.
#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "isa/process.h"
#include "isa/resources.h"
#include "sim/report/json.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The run must give the right answer.
stats::KernelResult run_extended(const std::string& workload, const std::vector<std::string>& settings) {
  Command command{.arguments = {install_root() / "tests/lanewise-extended", "run", workload, "--check", "--json", "-",
                                "--gpu", "small", "--set", "codegen.verify=true"}};
  for (const std::string& setting : settings) command.arguments.insert(command.arguments.end(), {"--set", setting});
  const ProcessResult run = run_process(command);
  EXPECT_EQ(run.status, 0) << run.errors;
  const stats::Result result = report::parse_result(run.output, "stdout");
  EXPECT_EQ(result.verified, true);
  return result.kernels.at(0);
}

TEST(Examples, ThePolicyIsChosenByNameAndChangesOnlyTiming) {
  const auto run = [](const std::string& policy) {
    return run_extended("saxpy", {"params.n=65536", "cu.issue_policy=" + policy});
  };
  const stats::KernelResult youngest = run("youngest_first");
  const stats::KernelResult oldest = run("oldest_first");
  EXPECT_EQ(youngest.wave_instructions, oldest.wave_instructions);
  EXPECT_NE(youngest.wave_cycles, oldest.wave_cycles);
}

TEST(Examples, ThePassAndTheInstructionSaveEachWaveOneInstruction) {
  const stats::KernelResult fused = run_extended("docs/examples/parity.yaml", {});
  const stats::KernelResult plain = run_extended("docs/examples/parity.yaml", {"codegen.disable=fuse-xors"});
  EXPECT_EQ(plain.divergence.vector_instructions - fused.divergence.vector_instructions, 4096 / 64);
}

// The fenced block after each <!-- NAME --> line.
std::map<std::string, std::string> listings(const std::string& markdown) {
  std::map<std::string, std::string> found;
  std::istringstream lines(markdown);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("<!-- ")) continue;
    std::string& listing = found[line.substr(5, line.find(" -->") - 5)];
    std::getline(lines, line);
    while (std::getline(lines, line) && line != "```") listing += line + "\n";
  }
  return found;
}

TEST(Examples, TheGuideListsEachFileAsItIs) {
  std::map<std::string, std::string> listed = listings(read_file("docs/extending.md"));
  for (const fs::path& file : fs::directory_iterator("docs/examples")) {
    EXPECT_EQ(listed[file.filename()], read_file(file)) << "docs/extending.md differs from " << file;
    listed.erase(file.filename());
  }
  EXPECT_THAT(listed, testing::IsEmpty()) << "these listings have no file";
}

}  // namespace
}  // namespace lanewise
