// Checks the compiler on random kernels, or on saved ones. See "Fuzzing" in codegen/README.md.
#include <boost/program_options.hpp>
#include <sstream>

#include "isa/error.h"
#include "isa/resources.h"
#include "tests/fuzz/generate.h"
#include "tests/fuzz/isolate.h"
#include "tests/fuzz/shrink.h"

namespace lanewise::fuzz {
namespace {

namespace options = boost::program_options;

constexpr u64 kBatch = 50;  // Seeds that share a process.
constexpr u64 kProgressInterval = 1000;

struct Request {
  u64 first = 0;
  u64 count = 1000;
  u64 failures = 1;
  bool keep_whole = false;
  std::string output = ".";
  std::vector<std::string> disable;
  std::vector<std::string> cases;
};

std::optional<std::string> check_seeds(const Request& request, u64 first, u64 count) {
  return isolated([&]() -> std::optional<std::string> {
    for (u64 i = 0; i < count; ++i) {
      if (auto complaint = check(generate(first + i, request.disable).test)) return complaint;
    }
    return std::nullopt;
  });
}

void report(const Request& request, u64 seed, const std::string& complaint) {
  fmt::print("seed {}: {}\n", seed, complaint);
  std::fflush(stdout);
  const Sample sample = generate(seed, request.disable);
  const std::string text = to_text(request.keep_whole ? sample.test : shrink(sample, complaint));
  const std::filesystem::path path = std::filesystem::path(request.output) / fmt::format("seed_{}.ll", seed);
  write_file(path, text);
  if (!request.keep_whole) fmt::print("{}", text);
  fmt::print("To replay it: build/tests/lanewise-fuzz {}\n", path.string());
}

int run_seeds(const Request& request) {
  // Children inherit LLVM's set-up from this.
  check({.llvm = "define amdgpu_kernel void @kernel() { ret void }"});
  u64 failures = 0;
  u64 done = 0;
  while (done < request.count && failures < request.failures) {
    const u64 batch = std::min(kBatch, request.count - done);
    const u64 end = done + batch;
    const u64 earlier_failures = failures;
    const auto batch_complaint = check_seeds(request, request.first + done, batch);
    if (!batch_complaint) done = end;
    for (; done < end && failures < request.failures; ++done) {
      const auto complaint = check_seeds(request, request.first + done, 1);
      if (!complaint) continue;
      ++failures;
      report(request, request.first + done, *complaint);
    }
    if (batch_complaint && failures == earlier_failures) {
      ++failures;
      fmt::print("the {} seeds from {} fail only in one process: {}\n", batch, request.first + end - batch,
                 *batch_complaint);
    }
    if (done % kProgressInterval == 0 && done < request.count) fmt::print("{} kernels, {} failed\n", done, failures);
  }
  fmt::print("{} kernels from seed {}, {} failed\n", done, request.first, failures);
  return failures == 0 ? 0 : 1;
}

int replay(const Request& request) {
  int status = 0;
  for (const std::string& path : request.cases) {
    Case test = read_case(path);
    std::ranges::copy(request.disable, std::back_inserter(test.settings.options.disable));
    const auto complaint = isolated([&] { return check(test); });
    fmt::print("{}: {}\n", path, complaint.value_or("passed"));
    if (complaint) status = 1;
  }
  return status;
}

int run(int argc, char** argv) {
  Request request;
  options::options_description known("Usage: lanewise-fuzz [OPTION]... [CASE.ll]...");
  known.add_options()                                                                               //
      ("first", options::value(&request.first), "the first seed (0)")                               //
      ("count", options::value(&request.count), "how many seeds to try (1000)")                     //
      ("failures", options::value(&request.failures), "stop after this many (1)")                   //
      ("whole", options::bool_switch(&request.keep_whole), "save failures without shrinking them")  //
      ("output", options::value(&request.output), "the folder for failures (.)")                    //
      ("disable", options::value(&request.disable), "also skip this pass")                          //
      ("case", options::value(&request.cases), "replay this file in place of any seeds")            //
      ("help", "print this");
  options::variables_map given;
  options::store(options::command_line_parser(argc, argv)
                     .options(known)
                     .positional(options::positional_options_description().add("case", -1))
                     .run(),
                 given);
  options::notify(given);
  if (!given.contains("help")) return request.cases.empty() ? run_seeds(request) : replay(request);
  std::ostringstream help;
  help << known;
  fmt::print("{}", help.str());
  return 0;
}

}  // namespace
}  // namespace lanewise::fuzz

int main(int argc, char** argv) {
  try {
    return lanewise::fuzz::run(argc, argv);
  } catch (const std::exception& error) {
    fmt::print(stderr, "lanewise-fuzz: {}\n", error.what());
    return 2;
  }
}
