// Every bundled kernel through LLVM's disassembler and assembler.
#include <gmock/gmock.h>

#include <functional>

#include "codegen/frontend/clang.h"
#include "isa/code_object.h"
#include "isa/error.h"
#include "isa/resources.h"
#include "tests/backend/round_trip.h"

namespace lanewise::codegen {
namespace {

std::set<std::filesystem::path> workload_sources(std::string_view extension) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("workloads")) {
    if (entry.path().extension() == extension) files.insert(std::filesystem::absolute(entry.path()));
  }
  return files;
}

// Parsing HIP's headers takes most of the time, so the programs become one source, each in a namespace of its own.
std::string joined(const std::set<std::filesystem::path>& files) {
  constexpr std::string_view kLocalInclude = "#include \"";
  std::string headers, programs;
  for (const std::filesystem::path& file : files) {
    std::istringstream lines(read_file(file));
    for (std::string line; std::getline(lines, line);) {
      // A quoted name is relative to its own file.
      if (line.starts_with(kLocalInclude)) line.insert(kLocalInclude.size(), file.parent_path().string() + "/");
      if (line.starts_with("#include")) headers += line + "\n";
    }
    programs += fmt::format("namespace in_{} {{\n#include \"{}\"\n}}\n", file.stem().string(), file.string());
  }
  return headers + programs;
}

void expect_round_trips(const std::set<std::filesystem::path>& files, u32 fewest_vgprs) {
  ASSERT_FALSE(files.empty());
  Source source{.path = "workloads/all.hip", .contents = joined(files)};
  source.contents = frontend::to_bitcode(source, isa::kMaxWaveSize).bytes;
  source.language = Language::Llvm;
  for (const Options& options : {Options{}, Options{.max_vgprs = fewest_vgprs, .max_sgprs = 24, .verify = true}}) {
    const Compilation compilation = compile(source, {}, options, {.assembly = true});
    EXPECT_GE(isa::read_code_object(compilation.elf, source.path).kernels.size(), files.size());
    expect_round_trip(compilation);
  }
}

bool is_micro_benchmark(const std::filesystem::path& file) { return file.parent_path().filename() == "micro"; }

TEST(Workloads, InHipAgreeWithLlvmsTools) {
  auto files = workload_sources(".hip");
  std::erase_if(files, is_micro_benchmark);
  expect_round_trips(files, 16);
}

// One matrix instruction alone needs more than the smallest budget.
TEST(Workloads, MicroBenchmarksAgreeWithLlvmsTools) {
  auto files = workload_sources(".hip");
  std::erase_if(files, std::not_fn(is_micro_benchmark));
  expect_round_trips(files, 40);
}

TEST(Workloads, InOpenClAgreeWithLlvmsTools) {
  const auto files = workload_sources(".cl");
  ASSERT_FALSE(files.empty());
  for (const std::filesystem::path& file : files) {
    SCOPED_TRACE(file);
    expect_round_trip(compile({.path = file}, {}, {}, {.assembly = true}));
  }
}

}  // namespace
}  // namespace lanewise::codegen
