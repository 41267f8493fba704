#include "sim/experiment/sweep/sweep.h"

#include <algorithm>
#include <cstdio>
#include <set>
#include <sstream>
#include <utility>

#include "isa/output_file.h"
#include "isa/resources.h"
#include "sim/experiment/sweep/local.h"
#include "sim/experiment/sweep/page.h"
#include "sim/experiment/sweep/plots.h"
#include "sim/experiment/sweep/slurm.h"
#include "sim/experiment/sweep/table.h"
#include "sim/report/format.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;
using Action = Request::Action;

bool is_raised(f64 before, f64 now) { return now == 0 || now > before; }

bool needs_run(const Record& record, const Limits& limits, bool retry_failed) {
  switch (record.status) {
    case Status::Ok: return false;
    case Status::Pending:
    case Status::Lost: return true;
    case Status::Timeout: return retry_failed || is_raised(record.limits.seconds, limits.seconds);
    case Status::OutOfMemory: return retry_failed || is_raised(record.limits.memory_bytes, limits.memory_bytes);
    default: return retry_failed;
  }
}

// One point for each key that needs a run.
std::vector<const Point*> missing_points(const Plan& plan, const Store& store, bool retry_failed) {
  std::vector<const Point*> missing;
  std::set<std::string_view> seen;
  for (const Point& point : plan.points()) {
    if (seen.insert(point.key).second && needs_run(store.read(point.key), plan.experiment().limits, retry_failed)) {
      missing.push_back(&point);
    }
  }
  return missing;
}

std::string points_text(size_t count) { return report::grouped(count) + (count == 1 ? " point" : " points"); }

std::string count_line(const Plan& plan, size_t missing) {
  return fmt::format("{}, {} to run\n", points_text(plan.points().size()), report::grouped(missing));
}

Summary dry_run(const Plan& plan, const Store& store, bool retry_failed) {
  std::string text;
  for (const Point& point : plan.points()) {
    text += fmt::format("{} {:<7} {}\n", point.key, status_name(store.read(point.key).status),
                        plan.experiment().describe(point.position));
  }
  return {text + count_line(plan, missing_points(plan, store, retry_failed).size())};
}

// Several of these run at once, on any machines that share the folder.
Summary run_keys(const Plan& plan, const Store& store, const Request& request) {
  std::map<std::string_view, const Point*> by_key;
  for (const Point& point : plan.points()) by_key.emplace(point.key, &point);
  std::vector<const Point*> points;
  std::istringstream keys(read_file(request.keys));
  for (std::string key; keys >> key;) {
    const auto point = by_key.find(key);
    if (point == by_key.end()) {
      bad_input("{}: no point has the key {}; the experiment, its files or Lanewise have changed since it was listed",
                request.keys.string(), key);
    }
    if (needs_run(store.read(key), plan.experiment().limits, request.retry_failed)) points.push_back(point->second);
  }
  run_locally(plan, store, points, request.jobs);
  const auto failed = [&](const Point* point) { return store.read(point->key).status != Status::Ok; };
  return {fmt::format("ran {}\n", points_text(points.size())), std::ranges::any_of(points, failed)};
}

void run_missing(const Plan& plan, const Store& store, const Request& request) {
  const std::vector<const Point*> missing = missing_points(plan, store, request.retry_failed);
  std::fputs(count_line(plan, missing.size()).c_str(), stderr);
  for (const Point* point : missing) store.forget(point->key);
  if (missing.empty()) return;
  if (request.action == Action::Run) return run_locally(plan, store, missing, request.jobs);
  run_on_slurm(plan, store, missing, {.jobs = request.jobs, .wait = request.action == Action::Slurm});
}

bool has_estimates(const Table& table) {
  return std::ranges::any_of(
      table.rows(), [&](const Table::Row& row) { return table.cell(row, "sampling.estimated").text == "true"; });
}

std::vector<report::Plot> write_plots(const Experiment& experiment, const Table& table, const fs::path& folder) {
  std::vector<report::Plot> plots;
  for (const PlotRequest& request : experiment.plots) {
    report::Plot plot = make_plot(request, experiment, table);
    if (has_estimates(table)) plot.title += " (estimated by sampling)";
    const fs::path file = folder / (request.name + ".svg");
    if (!plot.series.empty()) {
      write_file(file, report::to_svg(plot));
      plots.push_back(std::move(plot));
      continue;
    }
    fs::remove(file);
    if (request.is_pareto || table.points_by_status().contains(Status::Pending)) continue;
    std::fprintf(stderr, "no plot %s: no point has %s\n", request.name.c_str(), request.y.c_str());
  }
  return plots;
}

Summary collect(const Plan& plan, const Store& store, const fs::path& shown_folder) {
  const Table table(plan, store);
  write_file(store.folder() / "results.csv", table.csv());
  write_file(store.folder() / "results.json", table.json());
  const std::vector<report::Plot> plots = write_plots(plan.experiment(), table, store.folder() / "plots");

  std::string counts = points_text(plan.points().size());
  bool any_failed = false;
  for (const char* separator = ": "; const auto [status, points] : table.points_by_status()) {
    counts += fmt::format("{}{} {}", std::exchange(separator, ", "), report::grouped(points), status_name(status));
    any_failed |= is_failure(status);
  }
  if (has_estimates(table)) counts += "; cycles are estimates where sampling.simulated_share is below 1";
  std::string text = fmt::format("{}\n{}\n", counts, (shown_folder / "results.csv").string());
  // A cluster may lack the chart library, and the results are worth having without the page.
  std::string page;
  try {
    page = sweep_page(plan.experiment(), table, plots, counts);
  } catch (const Error& error) {
    std::fprintf(stderr, "no index.html: %s\n", error.what());
    fs::remove(store.folder() / "index.html");
    return {text, any_failed};
  }
  write_file(store.folder() / "index.html", page);
  text += (shown_folder / "index.html").string() + "\n";
  return {text, any_failed};
}

// As after an upgrade, which changes every key.
bool holds_only_earlier_results(const Plan& plan, const Store& store) {
  if (!fs::exists(store.folder() / "results.csv")) return false;
  const auto is_stored = [&](const Point& point) { return store.has_record(point.key); };
  if (std::ranges::any_of(plan.points(), is_stored)) return false;
  std::error_code no_points;
  return std::ranges::any_of(fs::directory_iterator(store.folder() / "points", no_points),
                             [&](const fs::path& point) { return store.has_record(point.filename()); });
}

Summary keep_earlier_results(const Plan& plan, const fs::path& shown_folder) {
  std::string text = fmt::format(
      "{} pending, as the experiment, its files or Lanewise have changed; the earlier results are left as they were\n",
      points_text(plan.points().size()));
  for (const char* name : {"results.csv", "index.html"}) {
    if (fs::exists(shown_folder / name)) text += (shown_folder / name).string() + "\n";
  }
  return {text};
}

}  // namespace

Summary run_sweep(const Request& request) {
  const Plan plan(read_experiment(request.experiment));
  const fs::path folder = request.folder.empty() ? "results" / request.experiment.stem() : request.folder;
  Store store(folder);
  if (request.action == Action::DryRun) return dry_run(plan, store, request.retry_failed);
  store.create();
  if (request.action == Action::RunKeys) return run_keys(plan, store, request);
  if (request.action != Action::Collect) {
    store.lock();
    check_writable(folder / "results.csv");
    run_missing(plan, store, request);
  } else if (holds_only_earlier_results(plan, store)) {
    return keep_earlier_results(plan, folder);
  }
  return collect(plan, store, folder);
}

}  // namespace lanewise::sweep
