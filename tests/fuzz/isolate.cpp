#include "tests/fuzz/isolate.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "isa/error.h"

namespace lanewise::fuzz {
namespace {

constexpr rlimit kCpuSeconds = {120, 121};
constexpr rlimit kNoCoreFile = {0, 0};

[[noreturn]] void run_child(const std::function<std::optional<std::string>()>& check, int pipe) {
  setrlimit(RLIMIT_CPU, &kCpuSeconds);
  setrlimit(RLIMIT_CORE, &kNoCoreFile);
  dup2(pipe, STDERR_FILENO);
  const std::optional<std::string> complaint = check();
  if (complaint) fmt::print(stderr, "{}", *complaint);
  _exit(complaint ? 1 : 0);
}

}  // namespace

std::optional<std::string> isolated(const std::function<std::optional<std::string>()>& check) {
  std::array<int, 2> ends = {};
  std::fflush(stdout);
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) fault("cannot start a process: {}", std::strerror(errno));
  if (child == 0) run_child(check, ends[1]);

  close(ends[1]);
  std::string text;
  std::array<char, 4096> buffer = {};
  for (ssize_t count = 0; (count = read(ends[0], buffer.data(), buffer.size())) > 0;) text.append(buffer.data(), count);
  close(ends[0]);
  int status = 0;
  if (waitpid(child, &status, 0) != child) fault("cannot wait for a process: {}", std::strerror(errno));
  if (WIFSIGNALED(status)) return fmt::format("crash: {} {}", strsignal(WTERMSIG(status)), text);
  return status == 0 ? std::nullopt : std::optional(text);
}

}  // namespace lanewise::fuzz
