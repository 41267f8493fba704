// What the handler calls must be safe in one: system calls and atomics, but no allocation and no lock.
#include "isa/interrupt.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <csignal>
#include <string_view>

namespace lanewise {

struct Leftover::Slot {
  std::atomic<bool> is_taken;
  std::atomic<pid_t> owner;  // Set last. A fork copies the table, but not the duty.
  pid_t child;
  const char* path;
};

struct Leftover::Table {
  std::array<Slot, 4096> slots;
  std::atomic<bool> is_ending;
};

namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// One request often arrives twice: `timeout` signals both the process and its group.
constexpr auto kSameRequest = 100ms;
// For children to remove their own leftovers.
constexpr auto kGrace = 3s;
constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

Leftover::Table own_table;
Leftover::Table* current_table = &own_table;

std::atomic<pid_t> deferring_process;
std::atomic<bool> defers_all;
std::atomic<int> deferred_signal;
std::atomic<Clock::time_point> deferred_at;
std::array<char, PATH_MAX> marker_path;

template <class Visit>
void for_each_leftover(Visit visit) {
  const pid_t self = getpid();
  for (const Leftover::Slot& slot : current_table->slots) {
    if (slot.owner == self) visit(slot);
  }
}

void signal_children(int signal) {
  for_each_leftover([&](const Leftover::Slot& slot) {
    if (slot.child != 0) kill(slot.child, signal);
  });
}

void end_child(pid_t child, Clock::time_point deadline) {
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    if (Clock::now() >= deadline) kill(child, SIGKILL);
    poll(nullptr, 0, 2);
  }
}

void remove_tree(int parent, const char* name) {
  if (unlinkat(parent, name, 0) == 0) return;
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (folder < 0) return;
  alignas(dirent64) std::array<char, 1024> entries;
  for (ssize_t bytes = 0; (bytes = getdents64(folder, entries.data(), entries.size())) > 0;) {
    for (ssize_t offset = 0; offset < bytes;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[offset]);
      const char* inner = entry->d_name;
      if (inner != std::string_view(".") && inner != std::string_view("..")) remove_tree(folder, inner);
      offset += entry->d_reclen;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

// For a thread that must not go on while another tidies up.
[[noreturn]] void await_the_end() {
  while (true) pause();
}

[[noreturn]] void end_by(int signal, Clock::duration grace) {
  if (current_table->is_ending.exchange(true)) await_the_end();
  signal_children(SIGTERM);
  const Clock::time_point deadline = Clock::now() + grace;
  for_each_leftover([&](const Leftover::Slot& slot) {
    if (slot.child != 0) end_child(slot.child, deadline);
  });
  for_each_leftover([](const Leftover::Slot& slot) {
    if (slot.child == 0) remove_tree(AT_FDCWD, slot.path);
  });
  std::signal(signal, SIG_DFL);
  sigset_t just_this;
  sigemptyset(&just_this);
  sigaddset(&just_this, signal);
  pthread_sigmask(SIG_UNBLOCK, &just_this, nullptr);
  raise(signal);
  _exit(128 + signal);  // A container's first process is immune to it.
}

// A process that signals itself means to end there.
void on_ending_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const bool is_interrupt = (signal == SIGINT || signal == SIGTERM) && origin->si_pid != getpid();
  if (!is_interrupt || deferring_process != getpid()) end_by(signal, kGrace);
  if (deferred_at.load() != Clock::time_point()) {
    if (!defers_all && Clock::now() - deferred_at.load() > kSameRequest) end_by(signal, {});
    return;
  }
  const int saved_errno = errno;
  deferred_at = Clock::now();
  deferred_signal = signal;
  if (marker_path[0] != '\0') mkdir(marker_path.data(), S_IRWXU);
  signal_children(signal);
  errno = saved_errno;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return;
  action.sa_sigaction = handler;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  for (const int other : kEndingSignals) sigaddset(&action.sa_mask, other);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_signals() {
  for (const int signal : kEndingSignals) handle(signal, on_ending_signal);
  handle(SIGXFSZ, [](int /*signal*/, siginfo_t* /*origin*/, void* /*context*/) {});  // Children would inherit SIG_IGN.
}

void defer_interrupts(const std::filesystem::path& marker) {
  marker_path = {};
  marker.native().copy(marker_path.data(), marker_path.size() - 1);
  deferring_process = getpid();
}

void defer_all_interrupts() {
  defers_all = true;
  defer_interrupts();
}

bool is_interrupted() { return deferred_signal.load(std::memory_order_relaxed) != 0; }

void interrupt() {
  int none = 0;
  deferred_signal.compare_exchange_strong(none, SIGINT);
}

void end_by_interrupt() { end_by(deferred_signal, kGrace); }

Leftover::Leftover(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) { enter(0); }

Leftover::Leftover(pid_t child) { enter(child); }

void Leftover::enter(pid_t child) {
  for (Slot& slot : current_table->slots) {
    if (slot.is_taken.exchange(true)) continue;
    slot.child = child;
    slot.path = path_.c_str();
    slot.owner = getpid();
    slot_ = &slot;
    break;
  }
  // The handler, on another thread, may have passed this slot already.
  if (!current_table->is_ending) return;
  child != 0 ? static_cast<void>(kill(child, SIGKILL)) : remove_tree(AT_FDCWD, path_.c_str());
  await_the_end();
}

Leftover::~Leftover() {
  if (slot_ == nullptr) return;
  slot_->owner = 0;
  if (current_table->is_ending) await_the_end();
  slot_->is_taken = false;
}

Leftover::Table& Leftover::table() { return *current_table; }

void Leftover::use_table(Table& table) { current_table = &table; }

}  // namespace lanewise
