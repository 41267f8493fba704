// An array's task lists are written to slurm/N before it is submitted, under a job name made of the folder and N. So
// the queue and the folder alone say which points are on their way, and the submitter can be killed at any time.
#include "sim/experiment/sweep/slurm.h"

#include <algorithm>
#include <chrono>
#include <set>
#include <sstream>
#include <thread>

#include "isa/resources.h"
#include "sim/experiment/sweep/progress.h"
#include "sim/experiment/sweep/slurm_client.h"
#include "sim/report/format.h"
#include "sim/runtime/digest.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr u32 kMaxAttempts = 3;
constexpr u64 kMostTasks = 1000;
constexpr auto kLongestOutage = 30min;

// Paths arrive as arguments. sbatch's own --output would read a % or a backslash in them as a pattern.
constexpr std::string_view kScript = R"(#!/bin/sh
task="$1/$SLURM_ARRAY_TASK_ID"
shift
exec "$@" --keys "$task.keys" >"$task.log" 2>&1
)";

u64 divide_up(u64 count, u64 by) { return (count + by - 1) / by; }

class Submitter {
 public:
  Submitter(const Plan& plan, const Store& store, std::span<const Point* const> points, SlurmRequest request)
      : plan_(plan), store_(store), request_(request), progress_(plan.experiment(), points.size()) {
    for (const Point* point : points) waiting_.push_back({point});
  }

  // A refusal is final unless we lately had tasks in the queue: then the controller is restarting, or the queue is
  // full.
  void run() {
    const Clock::time_point start = Clock::now();
    while (!waiting_.empty()) {
      try {
        const std::set<std::string> on_their_way = keys_in_queue();
        take_records();
        submit_others(on_their_way);
        if (!request_.wait || waiting_.empty()) return;
      } catch (const SlurmRefusal& refusal) {
        if (!request_.wait || !had_tasks_ || Clock::now() - *had_tasks_ > kLongestOutage) fault("{}", refusal.message);
        if (refusal.message != last_refusal_) progress_.say(refusal.message + "\ntrying again");
        last_refusal_ = refusal.message;
      }
      // Slurm asks that its controller not be polled often.
      std::this_thread::sleep_for(std::clamp<Clock::duration>((Clock::now() - start) / 10, 500ms, 60s));
    }
  }

 private:
  struct Waiting {
    const Point* point = nullptr;
    u32 attempts = 0;
    std::string last_task;  // As "N/INDEX".
  };

  fs::path folder() const { return store_.folder() / "slurm"; }

  std::set<std::string> keys_in_queue() {
    std::set<std::string> keys;
    const std::vector<QueuedTask> tasks = queued_tasks();
    for (const QueuedTask& task : tasks) {
      if (!task.job_name.starts_with(job_prefix_)) continue;
      const std::string name = fmt::format("{}/{}", task.job_name.substr(job_prefix_.size()), task.index);
      const fs::path list = folder() / (name + ".keys");
      states_[name] = task.state;
      if (task.has_ended() || !fs::exists(list)) continue;
      had_tasks_ = Clock::now();
      std::istringstream lines(read_file(list));
      for (std::string key; lines >> key;) keys.insert(key);
    }
    return keys;
  }

  void take_records() {
    std::erase_if(waiting_, [&](const Waiting& waiting) {
      const Record record = store_.read(waiting.point->key);
      if (record.status != Status::Pending) progress_.finished(*waiting.point, record);
      return record.status != Status::Pending;
    });
  }

  void give_up(const Waiting& waiting) {
    const auto state = states_.find(waiting.last_task);
    const std::string message =
        fmt::format("{} Slurm jobs ended without a result, the last {}; see slurm/{}.log", waiting.attempts,
                    state != states_.end() ? "as " + state->second : "unseen", waiting.last_task);
    store_.write(waiting.point->key, {.status = Status::Lost, .message = message});
  }

  // A second attempt is spread thinly, so that a point that brings its task down takes few others with it.
  void submit_others(const std::set<std::string>& on_their_way) {
    std::vector<Waiting*> first;
    std::vector<Waiting*> again;
    for (Waiting& waiting : waiting_) {
      if (on_their_way.contains(waiting.point->key)) continue;
      if (waiting.attempts < kMaxAttempts) {
        (waiting.attempts == 0 ? first : again).push_back(&waiting);
      } else {
        give_up(waiting);
      }
    }
    submit_arrays(first, plan_.experiment().slurm.points_per_job);
    submit_arrays(again, 0);
  }

  void submit_arrays(std::span<Waiting*> points, u64 per_task) {
    if (points.empty()) return;
    plan_.inputs().require_unchanged();
    const ClusterLimits limits = cluster_limits();
    // An array that would fill the cluster's whole queue is never accepted.
    const u64 most_tasks = std::clamp<u64>(limits.jobs / 2, 1, kMostTasks);
    if (per_task == 0) per_task = std::max<u64>(request_.jobs, divide_up(points.size(), most_tasks));
    for (std::span<Waiting*> rest = points; !rest.empty();) {
      const size_t count = std::min<u64>(rest.size(), per_task * std::min(limits.array_tasks, most_tasks));
      submit_array(rest.first(count), per_task);
      rest = rest.subspan(count);
    }
  }

  // A refused array's folder stays: sbatch can time out on a job that the controller then accepts.
  void submit_array(std::span<Waiting*> points, u64 per_task) {
    while (fs::exists(folder() / std::to_string(array_))) ++array_;
    const fs::path lists = folder() / std::to_string(array_);
    std::vector<std::string> tasks(divide_up(points.size(), per_task));
    for (size_t i = 0; i < points.size(); ++i) tasks[i / per_task] += points[i]->point->key + "\n";
    for (size_t task = 0; task < tasks.size(); ++task) write_file(lists / fmt::format("{}.keys", task), tasks[task]);
    write_file(lists / "job.sh", kScript);

    std::vector<std::string> arguments = {fmt::format("--job-name={}{}", job_prefix_, array_),
                                          fmt::format("--array=0-{}", tasks.size() - 1),
                                          fmt::format("--cpus-per-task={}", request_.jobs), "--output=/dev/null"};
    std::ranges::copy(plan_.experiment().slurm.sbatch, std::back_inserter(arguments));
    arguments.insert(arguments.end(),
                     {lists / "job.sh", lists, lanewise_program(), "sweep", fs::absolute(plan_.experiment().file),
                      "--out", store_.folder(), "--jobs", std::to_string(request_.jobs)});
    const std::string job = submit(arguments);

    had_tasks_ = Clock::now();
    for (size_t i = 0; i < points.size(); ++i) {
      ++points[i]->attempts;
      points[i]->last_task = fmt::format("{}/{}", array_, i / per_task);
    }
    progress_.say(fmt::format("submitted job {}: {} in {}", job, report::counted(points.size(), "point"),
                              report::counted(tasks.size(), "task")));
  }

  const Plan& plan_;
  const Store& store_;
  SlurmRequest request_;
  Progress progress_;
  std::string job_prefix_ = fmt::format("lanewise-{:.12}-", runtime::Digest().add(store_.folder().string()).hex());
  std::vector<Waiting> waiting_;
  std::map<std::string, std::string> states_;  // The last seen of each task.
  std::string last_refusal_;
  u64 array_ = 0;
  std::optional<Clock::time_point> had_tasks_;
};

}  // namespace

void run_on_slurm(const Plan& plan, const Store& store, std::span<const Point* const> points, SlurmRequest request) {
  Submitter(plan, store, points, request).run();
}

}  // namespace lanewise::sweep
