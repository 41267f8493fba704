// Runs points on this machine, each as `lanewise run` in a process of its own.
#pragma once

#include <span>

#include "sim/experiment/sweep/plan.h"
#include "sim/experiment/sweep/store.h"

namespace lanewise::sweep {

// Gives each point a record, `jobs` at a time. Throws if one could not be given any, such as when the disk is full.
void run_locally(const Plan& plan, const Store& store, std::span<const Point* const> points, u32 jobs);

}  // namespace lanewise::sweep
