#include "sim/experiment/correlate/correlate.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "isa/error.h"
#include "isa/output_file.h"
#include "isa/resources.h"
#include "sim/config/names.h"
#include "sim/experiment/sweep/inputs.h"
#include "sim/experiment/sweep/workers.h"
#include "sim/report/format.h"
#include "sim/report/json.h"
#include "sim/runtime/digest.h"

namespace lanewise::correlate {
namespace {

namespace fs = std::filesystem;

std::vector<Row> select_rows(const Request& request) {
  const Selection& selection = request.selection;
  std::vector<std::string> programs;
  std::vector<Row> rows;
  for (Measurement& measured : read_measurements(request.csv)) {
    if (std::ranges::count(programs, measured.program) == 0) programs.push_back(measured.program);
    if (measured.time_us < selection.min_us || measured.time_us > selection.max_us) continue;
    if (!selection.only.empty() && std::ranges::count(selection.only, measured.program) == 0) continue;
    rows.push_back({.measured = std::move(measured)});
  }
  for (const std::string& name : selection.only) {
    if (std::ranges::count(programs, name) > 0) continue;
    bad_input("--only: {} has no program \"{}\"; {}", request.csv.string(), name, config::suggest(name, programs));
  }
  if (rows.empty()) bad_input("{}: no row of the chosen programs is in the chosen range", request.csv.string());
  return rows;
}

std::string cause_of(const sweep::Record& record) {
  switch (record.status) {
    case sweep::Status::Ok: return "its result cannot be read";
    case sweep::Status::Timeout: return "it ran for longer than --timeout";
    case sweep::Status::OutOfMemory: return "it used more than --memory-limit";
    default: return record.message;
  }
}

// One program with one set of arguments. It is done once its record is there, which is written last.
struct Run {
  fs::path folder;
  fs::path program;
  std::vector<Row*> rows;

  const Measurement& measured() const { return rows[0]->measured; }
  fs::path record_file() const { return folder / "record.json"; }

  sweep::Record record() const {
    return fs::exists(record_file()) ? sweep::parse_record(read_file(record_file())) : sweep::Record{};
  }

  // Empty unless the run succeeded and its result is whole.
  std::optional<std::vector<f64>> intervals_us() const {
    if (record().status != sweep::Status::Ok) return std::nullopt;
    try {
      return report::parse_result(read_file(folder / sweep::kResultFile), folder.string()).intervals_us;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void predict(const std::vector<f64>& intervals) const {
    for (Row* row : rows) {
      if (row->measured.interval <= intervals.size()) {
        row->predicted_us = intervals[row->measured.interval - 1];
      } else {
        row->failure = fmt::format("the row wants interval {}, but the program made {} to hipEventElapsedTime",
                                   row->measured.interval, report::counted(intervals.size(), "call"));
      }
    }
  }
};

class Runner {
 public:
  explicit Runner(const Request& request) : request_(request), yaml_(config::to_yaml(request.config)) {
    config::Config config = request.config;
    config.sim.threads = 1;  // They change no result.
    common_.add(inputs_.build()).add(config::to_yaml(config)).add(request.sample ? "sample" : "whole");
    common_.add(fs::current_path().string());
  }

  void fill(std::vector<Row>& rows) {
    const std::vector<Run> runs = plan(rows);
    for (const Run& run : runs) {
      if (const auto intervals = run.intervals_us()) {
        run.predict(*intervals);
      } else {
        fs::remove(run.record_file());
        missing_.push_back(&run);
      }
    }
    if (!missing_.empty()) check_writable(missing_.front()->record_file());
    say(fmt::format("{} in {}, {} to do", report::counted(rows.size(), "row"), report::counted(runs.size(), "run"),
                    missing_.size()));
    sweep::run_workers(
        missing_.size(), request_.jobs,
        [&](size_t index, const sweep::Supervisor& supervisor) { work(*missing_[index], supervisor); },
        [&](size_t index) { finish(*missing_[index]); });
  }

 private:
  static void say(std::string_view line) { std::fputs(fmt::format("{}\n", line).c_str(), stderr); }

  std::vector<Run> plan(std::vector<Row>& rows) {
    std::vector<Run> runs;
    std::map<std::string, size_t> by_key;
    for (Row& row : rows) {
      const fs::path program = fs::absolute(request_.programs) / row.measured.program;
      std::error_code missing;
      if (!fs::is_regular_file(program, missing) || access(program.c_str(), R_OK | X_OK) != 0) {
        row.failure = fmt::format("there is no executable {}", (request_.programs / row.measured.program).string());
        continue;
      }
      const auto [place, is_new] = by_key.emplace(key_of(program, row.measured), runs.size());
      if (is_new) runs.push_back({fs::absolute(request_.folder) / "runs" / place->first, program});
      runs[place->second].rows.push_back(&row);
    }
    return runs;
  }

  // An argument that names a file, alone or after "=", stands for its contents too.
  std::string key_of(const fs::path& program, const Measurement& measured) {
    runtime::Digest digest = common_;
    digest.add(measured.program).add(inputs_.file(program));
    for (const std::string& argument : measured.args) {
      const fs::path file = argument.substr(argument.find('=') + 1);
      std::error_code missing;
      const bool is_data = fs::is_regular_file(file, missing) && access(file.c_str(), R_OK) == 0;
      digest.add(argument).add(is_data ? data_.file(file) : "");
    }
    return digest.hex();
  }

  void work(const Run& run, const sweep::Supervisor& supervisor) const {
    sweep::Job job{.folder = run.folder,
                   .config_yaml = yaml_,
                   .working_folder = fs::current_path(),
                   .arguments = {run.program},
                   .program_args = run.measured().args,
                   .limits = request_.limits};
    if (request_.sample) job.arguments.emplace_back("--sample");
    const sweep::Record record = sweep::run_job(job, supervisor);
    if (record.status == sweep::Status::Pending || inputs_.changed()) return;
    write_file(run.record_file(), sweep::to_json(sweep::Record{record.status, record.message, record.limits}));
  }

  void finish(const Run& run) {
    const sweep::Record record = run.record();
    if (record.status == sweep::Status::Pending) {
      if (const auto file = inputs_.changed()) fault("{} changed meanwhile; run the command again", file->string());
      fault("no result was stored for {}; run the command again to go on", run.measured().command());
    }
    if (const auto intervals = run.intervals_us()) {
      run.predict(*intervals);
    } else {
      for (Row* row : run.rows) row->failure = cause_of(record);
    }
    const Row& row = *run.rows[0];
    say(fmt::format("[{}/{}] {}: {}", ++done_, missing_.size(), run.measured().command(),
                    row.predicted_us ? fmt::format("{:+.1f}%", 100 * row.error()) : row.failure));
  }

  const Request& request_;
  std::string yaml_;
  runtime::Digest common_;
  sweep::Inputs inputs_;  // These must not change while a run lasts.
  sweep::Inputs data_;    // A program may write these.
  std::vector<const Run*> missing_;
  size_t done_ = 0;
};

}  // namespace

std::vector<Row> correlate(const Request& request) {
  std::vector<Row> rows = select_rows(request);
  std::error_code missing;
  if (!fs::is_directory(request.programs, missing)) bad_input("--programs: no folder {}", request.programs.string());
  Runner(request).fill(rows);
  return rows;
}

}  // namespace lanewise::correlate
