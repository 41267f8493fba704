#include "sim/report/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "sim/report/format.h"

namespace lanewise::report {
namespace {

constexpr std::chrono::milliseconds kInterval(250);
constexpr const char* kEraseLine = "\r\033[K";

}  // namespace

ProgressLine::ProgressLine(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO)) {}

void ProgressLine::update(std::string_view kernel, u64 groups_done, u64 groups) {
  if (!enabled_) return;
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < kInterval) return;
  drawn_ = now;
  visible_ = true;
  const std::string line =
      fmt::format("{}{} {} {} of {} groups, {} s", kEraseLine, shorten(kernel, 22), bar(share(groups_done, groups), 16),
                  grouped(groups_done), grouped(groups), (now - start_) / std::chrono::seconds(1));
  std::fputs(line.c_str(), stderr);
}

void ProgressLine::clear() {
  if (visible_) std::fputs(kEraseLine, stderr);
  visible_ = false;
}

}  // namespace lanewise::report
