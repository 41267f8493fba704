// `lanewise regress`: runs an experiment's points afresh, and holds them to the baselines beside its file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "isa/types.h"

namespace lanewise::regress {

struct Request {
  std::filesystem::path suite;
  std::vector<std::string> settings;  // KEY=VALUE, as if at the end of the suite's `set`.
  u32 jobs = 1;
  bool update = false;
};

struct Outcome {
  std::string text;
  std::string junit;
  bool passed = false;  // With `update`: the baselines were written.
};

std::filesystem::path default_suite();
std::filesystem::path baselines_file(std::filesystem::path suite);

Outcome run_suite(const Request& request);

}  // namespace lanewise::regress
