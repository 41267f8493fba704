// Shared by the tests that run programs.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/config/config.h"
#include "sim/runtime/program_run.h"

namespace lanewise::runtime {

// Tests share a cache in the build tree, and leave the user's alone.
inline const int kCacheChosen = setenv("LANEWISE_CACHE_DIR", (install_root() / "cache").c_str(), 1);

struct CapturedRun : ProgramRun {
  std::string output;
  std::string errors;
};

inline CapturedRun run_captured(const Program& program, const std::vector<std::string>& settings,
                                const RunOptions& options = {.check = true}) {
  const config::Config config = config::load_config("small", settings);
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  CapturedRun run;
  std::string thrown;
  try {
    static_cast<ProgramRun&>(run) = run_program(program, config, options);
  } catch (const Error& error) {
    run.exit_status = error.exit_status();
    thrown = error.what();
  }
  run.output = testing::internal::GetCapturedStdout();
  run.errors = testing::internal::GetCapturedStderr() + thrown;
  return run;
}

template <class Step>
std::string error_from(const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace lanewise::runtime
