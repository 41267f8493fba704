// Runs points as Slurm job arrays, whose tasks each run `lanewise sweep --keys` on a few of them.
#pragma once

#include <span>

#include "sim/experiment/sweep/plan.h"
#include "sim/experiment/sweep/store.h"

namespace lanewise::sweep {

struct SlurmRequest {
  u32 jobs = 1;      // Points that one task runs at a time, and its CPUs.
  bool wait = true;  // Otherwise it returns once every point is queued.
};

// Submits the points that no queued or running task has, and those again whose task ends without their record.
void run_on_slurm(const Plan& plan, const Store& store, std::span<const Point* const> points, SlurmRequest request);

}  // namespace lanewise::sweep
