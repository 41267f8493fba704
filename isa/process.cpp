#include "isa/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>

#include "isa/blocked_signals.h"
#include "isa/error.h"
#include "isa/interrupt.h"

namespace lanewise {
namespace {

// Stands in for a pipe, which would need draining while the program runs.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {}) : descriptor_(memfd_create("lanewise", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, contents.data(), contents.size(), 0) == std::ssize(contents)) return;
    const int error = errno;
    close(descriptor_);
    fault("cannot make a file in memory: {}", std::strerror(error));
  }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }

  std::string contents() const {
    std::string text(lseek(descriptor_, 0, SEEK_END), '\0');
    for (size_t done = 0; done < text.size();) {
      const ssize_t count = pread(descriptor_, &text[done], text.size() - done, done);
      if (count <= 0) fault("cannot read a program's output: {}", std::strerror(errno));
      done += count;
    }
    return text;
  }

 private:
  int descriptor_;
};

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t start(const Command& command, const MemoryFile& input, const MemoryFile& output, const MemoryFile& errors,
            std::optional<Leftover>& leftover) {
  const std::vector<std::string> environment = environment_with(command.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (command.input) posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  if (command.capture) {
    posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  }
  if (!command.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  // A tool should report a file that grows past its limit. LLVM's would crash on the signal, even if it were ignored.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const BlockedSignals until_it_is_known;
  sigset_t blocked = until_it_is_known.before();
  if (command.capture) sigaddset(&blocked, SIGXFSZ);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const std::string& program = command.arguments.at(0);
  const int error = posix_spawnp(&child, program.c_str(), &actions, &attributes, c_strings(command.arguments).data(),
                                 c_strings(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) bad_input("{}: cannot run: {}", program, std::strerror(error));
  leftover.emplace(child);
  return child;
}

}  // namespace

ProcessResult run_process(const Command& command) {
  const MemoryFile input(command.input.value_or(""));
  const MemoryFile output;
  const MemoryFile errors;
  std::optional<Leftover> leftover;
  const pid_t child = start(command, input, output, errors, leftover);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fault("{}: cannot wait for it: {}", command.arguments[0], std::strerror(errno));
  }
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {.status = signal != 0 ? 128 + signal : WEXITSTATUS(status),
          .signal = signal,
          .output = output.contents(),
          .errors = errors.contents()};
}

}  // namespace lanewise
