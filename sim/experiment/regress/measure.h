// Runs the cases of a suite, as a sweep that keeps nothing.
#pragma once

#include <vector>

#include "sim/experiment/regress/verdict.h"
#include "sim/experiment/sweep/plan.h"

namespace lanewise::regress {

// In the order of the plan's points.
std::vector<Measurement> measure(const sweep::Plan& plan, u32 jobs);

}  // namespace lanewise::regress
