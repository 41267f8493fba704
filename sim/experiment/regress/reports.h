// A suite's verdicts, for people and for CI servers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/experiment/regress/verdict.h"

namespace lanewise::regress {

// What moved in each case, then how many kernels each metric helped and hurt.
std::string text_report(const std::vector<Verdict>& verdicts);

std::string junit_report(std::string_view suite, const std::vector<Verdict>& verdicts);

}  // namespace lanewise::regress
