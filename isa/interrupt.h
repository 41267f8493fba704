// Ctrl-C and its kin. A process ends at once but tidily, unless it has a result worth keeping and has asked to be told.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace lanewise {

inline constexpr int kInterruptedStatus = 130;

// Unwinds a run that was interrupted. It is no Error, as nothing has gone wrong.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Makes the signals that would end the process deal with its Leftovers first, and a file that grows past its limit an
// error. A signal that is ignored or handled already is left so.
void catch_signals();

// From now on, the first SIGINT or SIGTERM that is caught only sets is_interrupted(), goes on to the children and makes
// the folder `marker`, if one is named. A second ends the process.
void defer_interrupts(const std::filesystem::path& marker = {});

// Likewise, for a process whose starter passes interrupts on and decides when they have been too many.
void defer_all_interrupts();

bool is_interrupted();
void interrupt();  // As if one had been deferred.

// Ends the process by the signal that was deferred, as a shell expects of a program that does not handle it.
[[noreturn]] void end_by_interrupt();

// While it lives, a signal that ends this process first removes the file or folder, or ends the child.
class Leftover {
 public:
  explicit Leftover(const std::filesystem::path& path);
  explicit Leftover(pid_t child);
  ~Leftover();
  Leftover(const Leftover&) = delete;
  Leftover& operator=(const Leftover&) = delete;

  struct Slot;
  struct Table;

  // A library with its own copy of this code is given the program's table.
  static Table& table();
  static void use_table(Table& table);

 private:
  void enter(pid_t child);

  std::string path_;
  Slot* slot_ = nullptr;
};

}  // namespace lanewise
