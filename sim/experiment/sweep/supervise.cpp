#include "sim/experiment/sweep/supervise.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "isa/resources.h"

namespace lanewise::sweep {
namespace {

namespace fs = std::filesystem;

constexpr long kPollMilliseconds = 50;
constexpr long kGraceMilliseconds = 200;

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  return signals;
}

// Device memory reserves far more addresses than it uses, so a limit on address space would say nothing.
u64 resident_bytes(pid_t group) {
  u64 pages = 0;
  std::error_code gone;
  for (fs::directory_iterator entry("/proc", gone); entry != fs::directory_iterator(); entry.increment(gone)) {
    const auto process = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (process <= 0 || getpgid(process) != group) continue;
    u64 reserved = 0;
    u64 resident = 0;
    std::ifstream(entry->path() / "statm") >> reserved >> resident;
    pages += resident;
  }
  return pages * sysconf(_SC_PAGESIZE);
}

bool redirect(int stream, const fs::path& file, int flags) {
  const int opened = open(file.c_str(), flags, 0666);
  return opened == stream || (opened >= 0 && dup2(opened, stream) >= 0 && close(opened) == 0);
}

[[noreturn]] void become(const Supervised& program, const fs::path& temporary) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const sigset_t signals = awaited_signals();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  setenv("TMPDIR", temporary.c_str(), 1);
  std::vector<char*> arguments;
  for (const std::string& argument : program.arguments) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  constexpr int kReplace = O_WRONLY | O_CREAT | O_TRUNC;
  if (redirect(STDERR_FILENO, program.errors, kReplace) && redirect(STDOUT_FILENO, program.output, kReplace) &&
      redirect(STDIN_FILENO, "/dev/null", O_RDONLY) && chdir(program.folder.c_str()) == 0) {
    execv(arguments[0], arguments.data());
  }
  std::fprintf(stderr, "lanewise: cannot start the point: %s\n", std::strerror(errno));
  _exit(127);
}

}  // namespace

Supervisor::Supervisor(pid_t parent) : parent_(parent) {
  const sigset_t signals = awaited_signals();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGTTOU, SIG_IGN);  // Outside the terminal's group, a message could otherwise stop this process.
  setpgid(0, 0);
}

Ending Supervisor::run(const Supervised& program) const {
  const TemporaryFolder temporary;  // A program that is killed cannot remove its own.
  const pid_t child = fork();
  if (child < 0) fault("cannot start a process: {}", std::strerror(errno));
  if (child == 0) become(program, temporary.path());
  setpgid(child, child);
  const Ending ending = watch(child, program.limits);
  kill(-child, SIGKILL);
  waitpid(child, nullptr, 0);

  // Whoever cancels a job signals its processes one by one, and the program may be the first. That is no failure.
  const bool succeeded = ending.kind == Ending::Kind::Exited && ending.code == 0;
  if (succeeded || ending.kind == Ending::Kind::Interrupted) return ending;
  usleep(kGraceMilliseconds * 1000);
  return interrupted_within(0) ? Ending{Ending::Kind::Interrupted} : ending;
}

// The child is left unreaped, so that its id still names its group.
Ending Supervisor::watch(pid_t child, const Limits& limits) const {
  const auto start = std::chrono::steady_clock::now();
  while (!interrupted_within(kPollMilliseconds)) {
    siginfo_t ended{};
    waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == child) {
      return {ended.si_code == CLD_EXITED ? Ending::Kind::Exited : Ending::Kind::Signalled, ended.si_status};
    }
    const std::chrono::duration<f64> elapsed = std::chrono::steady_clock::now() - start;
    if (limits.seconds > 0 && elapsed.count() > limits.seconds) return {Ending::Kind::Timeout};
    if (limits.memory_bytes > 0 && resident_bytes(child) > limits.memory_bytes) return {Ending::Kind::OutOfMemory};
  }
  return {Ending::Kind::Interrupted};
}

// It returns early when a child ends.
bool Supervisor::interrupted_within(long milliseconds) const {
  const sigset_t signals = awaited_signals();
  const timespec limit{.tv_nsec = milliseconds * 1'000'000};
  const timespec no_wait{};
  int signal = sigtimedwait(&signals, nullptr, &limit);
  if (signal == SIGCHLD) signal = sigtimedwait(&signals, nullptr, &no_wait);
  return (signal > 0 && signal != SIGCHLD) || getppid() != parent_;
}

}  // namespace lanewise::sweep
