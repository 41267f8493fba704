#include "sim/experiment/regress/measure.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <set>

#include "isa/resources.h"
#include "sim/experiment/sweep/local.h"
#include "sim/report/format.h"
#include "sim/report/json.h"

namespace lanewise::regress {
namespace {

namespace fs = std::filesystem;

// A program that checks itself says there what was wrong.
std::string end_of(const fs::path& output) {
  constexpr std::streamoff kBytes = 1000;
  std::ifstream file(output, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - kBytes));
  return {std::istreambuf_iterator<char>(file), {}};
}

Measurement collect(const sweep::Plan& plan, const sweep::Store& store, const sweep::Point& point) {
  const std::string name = plan.experiment().describe(point.position);
  const fs::path folder = store.point_folder(point.key);
  if (const sweep::Record record = store.read(point.key); record.status != sweep::Status::Ok) {
    const bool is_program = record.message.find("exited with status") != std::string::npos;
    return {.record = {.name = name},
            .failure = fmt::format("{}: {}\n{}", sweep::status_name(record.status), record.message,
                                   is_program ? end_of(folder / "stdout.txt") : "")};
  }
  const stats::Result result = report::parse_result(read_file(folder / "result.json"), name);
  return {.record = record_of(name, result),
          .seconds = result.host.compile_seconds + result.host.simulation_seconds,
          .note = result.estimated() ? report::estimate_note(result.sampling->simulated_share) : ""};
}

}  // namespace

std::vector<Measurement> measure(const sweep::Plan& plan, u32 jobs) {
  const TemporaryFolder folder;
  const sweep::Store store(folder.path());
  store.create();
  std::vector<const sweep::Point*> distinct;
  std::set<std::string_view> keys;
  for (const sweep::Point& point : plan.points()) {
    if (keys.insert(point.key).second) distinct.push_back(&point);
  }
  sweep::run_locally(plan, store, distinct, jobs);

  std::vector<Measurement> measurements;
  for (const sweep::Point& point : plan.points()) measurements.push_back(collect(plan, store, point));
  return measurements;
}

}  // namespace lanewise::regress
