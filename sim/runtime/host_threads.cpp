#include "sim/runtime/host_threads.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "sim/exec/thread_name.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

// `stat` begins "ID (NAME) STATE", and a first thread that has ended stays as a zombie.
bool is_the_programs(const fs::path& thread) {
  std::string stat;
  std::getline(std::ifstream(thread / "stat"), stat);
  const size_t name = stat.find('(') + 1;
  const size_t name_end = stat.rfind(')');
  if (name_end == std::string::npos) return fs::exists(thread);
  return stat.compare(name, name_end - name, exec::kThreadName) != 0 && stat.compare(name_end, 3, ") Z") != 0;
}

// `syscall` has the number and the arguments of the call that the thread sleeps in. A futex's fourth is its time limit.
bool waits_for_another(const fs::path& thread) {
  std::array<std::string, 5> words;
  std::ifstream call(thread / "syscall");
  for (std::string& word : words) call >> word;
  return words[0] == std::to_string(SYS_futex) && words[4] == "0x0";
}

}  // namespace

OtherThreads other_threads(const std::set<pid_t>& waiting) {
  OtherThreads found = OtherThreads::None;
  std::error_code error;
  for (fs::directory_iterator entry("/proc/self/task", error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const auto id = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (id == gettid() || !is_the_programs(entry->path())) continue;
    if (!waiting.contains(id) && !waits_for_another(entry->path())) return OtherThreads::MayAct;
    found = OtherThreads::Asleep;
  }
  return error ? OtherThreads::MayAct : found;
}

}  // namespace lanewise::runtime
