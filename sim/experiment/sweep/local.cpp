#include "sim/experiment/sweep/local.h"

#include "sim/experiment/sweep/progress.h"
#include "sim/experiment/sweep/workers.h"

namespace lanewise::sweep {
namespace {

void run_point(const Plan& plan, const Store& store, const Point& point, const Supervisor& supervisor) {
  const Invocation invocation = plan.invocation_of(point);
  const Record record = run_job({.folder = store.point_folder(point.key),
                                 .config_yaml = config::to_yaml(plan.config_of(point)),
                                 .working_folder = invocation.folder,
                                 .arguments = invocation.arguments,
                                 .program_args = invocation.program_args,
                                 .limits = plan.experiment().limits},
                                supervisor);
  // The key would not be that of what ran.
  if (record.status != Status::Pending && !plan.inputs().changed()) store.write(point.key, record);
}

[[noreturn]] void stop_without_record(const Plan& plan, const Point& point) {
  plan.inputs().require_unchanged();
  fault("no result was stored for {}; run the sweep again to go on", plan.experiment().describe(point.position));
}

}  // namespace

void run_locally(const Plan& plan, const Store& store, std::span<const Point* const> points, u32 jobs) {
  Progress progress(plan.experiment(), points.size());
  run_workers(
      points.size(), jobs,
      [&](size_t index, const Supervisor& supervisor) { run_point(plan, store, *points[index], supervisor); },
      [&](size_t index) {
        const Record record = store.read(points[index]->key);
        if (record.status == Status::Pending) stop_without_record(plan, *points[index]);
        progress.finished(*points[index], record);
      });
}

}  // namespace lanewise::sweep
