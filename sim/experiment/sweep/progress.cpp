#include "sim/experiment/sweep/progress.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>

#include "sim/report/format.h"

namespace lanewise::sweep {
namespace {

using namespace std::chrono_literals;

std::string clock_text(f64 seconds) {
  const auto whole = static_cast<u64>(std::ceil(seconds));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(const Experiment& experiment, size_t points)
    : experiment_(experiment), points_(points), on_terminal_(isatty(STDERR_FILENO)) {}

void Progress::finished(const Point& point, const Record& record) {
  ++done_;
  if (record.status != Status::Ok) {
    ++failed_;
    say(fmt::format("{}: {}: {}", status_name(record.status), experiment_.describe(point.position), record.message));
  }
  const Clock::time_point now = Clock::now();
  if (done_ == points_ || (done_ > 1 && now - shown_ < (on_terminal_ ? 200ms : 30s))) return;
  shown_ = now;
  const f64 elapsed = std::chrono::duration<f64>(now - start_).count();
  const std::string line =
      fmt::format("{} {} of {} points, {} failed, about {} left{}", report::bar(report::share(done_, points_), 16),
                  report::grouped(done_), report::grouped(points_), report::grouped(failed_),
                  clock_text(elapsed * report::share(points_ - done_, done_)), on_terminal_ ? "" : "\n");
  erase();
  std::fputs(line.c_str(), stderr);
}

void Progress::say(std::string_view line) {
  erase();
  std::fputs(fmt::format("{}\n", line).c_str(), stderr);
}

void Progress::erase() const {
  if (on_terminal_) std::fputs("\r\033[K", stderr);
}

}  // namespace lanewise::sweep
