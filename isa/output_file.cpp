#include "isa/output_file.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <utility>

#include "isa/blocked_signals.h"
#include "isa/error.h"
#include "isa/types.h"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

[[noreturn]] void refuse(const fs::path& path, int error) {
  bad_input("{}: cannot write: {}", path.string(), std::strerror(error));
}

// /dev/stdout leads to such a link, which stands for an open file and not for a name.
bool is_in_proc(const fs::path& path) {
  struct statfs system = {};
  return statfs(path.parent_path().c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

// The last link may lead to a file that is not there yet.
fs::path follow_links(const fs::path& path) {
  if (path.empty()) refuse(path, ENOENT);
  fs::path target = fs::absolute(path);
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(target, ignored) && !is_in_proc(target); ++links) {
    if (links == kMostLinks) refuse(path, ELOOP);
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return target;
}

fs::path nearest_existing(fs::path path) {
  std::error_code ignored;
  while (!fs::exists(path, ignored) && path.has_relative_path()) path = path.parent_path();
  return path;
}

// Refuses what may not be written, though a rename could replace it.
bool is_replaced(const fs::path& path, const fs::path& target) {
  struct stat status = {};
  if (!target.has_filename()) refuse(path, EISDIR);
  if (stat(target.c_str(), &status) != 0) {
    if (errno == ENOTDIR)
      bad_input("{}: cannot write: {} is not a folder", path.string(), nearest_existing(target).string());
    if (errno != ENOENT) refuse(path, errno);
    return true;
  }
  if (S_ISDIR(status.st_mode)) refuse(path, EISDIR);
  const bool is_open_already = is_in_proc(target);
  if (!is_open_already && access(target.c_str(), W_OK) != 0 && errno != ETXTBSY) refuse(path, errno);
  return S_ISREG(status.st_mode) && !is_open_already;
}

// One of our own streams is shared, so that what else goes there is neither cut off nor overwritten.
int open_for_writing(const fs::path& file) {
  std::error_code ignored;
  if (is_in_proc(file) && fs::equivalent(file.parent_path(), "/proc/self/fd", ignored)) {
    return fcntl(static_cast<int>(std::strtol(file.filename().c_str(), nullptr, 10)), F_DUPFD_CLOEXEC, 0);
  }
  return open(file.c_str(), O_WRONLY | O_CLOEXEC);
}

// Returns the error's number, or 0. Even nothing is written once, which a device that is always full refuses.
int write_all(int descriptor, std::string_view contents) {
  do {
    const ssize_t written = ::write(descriptor, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) contents.remove_prefix(written);
  } while (!contents.empty());
  return 0;
}

// A pipe without a reader and a file past its limit raise a signal besides the error, which says enough.
void write_to(const fs::path& path, const fs::path& file, std::string_view contents) {
  const int descriptor = open_for_writing(file);
  if (descriptor < 0) refuse(path, errno);
  sigset_t raised;
  sigset_t before;
  sigemptyset(&raised);
  for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&raised, signal);
  pthread_sigmask(SIG_BLOCK, &raised, &before);
  int error = write_all(descriptor, contents);
  if (const timespec no_wait = {}; error == EPIPE || error == EFBIG) sigtimedwait(&raised, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (close(descriptor) != 0 && error == 0) error = errno;
  if (error != 0) refuse(path, error);
}

// Processes on several machines may share a folder, so the name may be taken.
fs::path create_draft(const fs::path& path, const fs::path& folder, mode_t mode) {
  static std::atomic<u32> drafts = 0;
  while (true) {
    fs::path draft = folder / fmt::format(".lanewise-{}-{}", getpid(), drafts++);
    const int descriptor = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0 && errno == EEXIST) continue;
    if (descriptor < 0) refuse(path, errno);
    close(descriptor);
    return draft;
  }
}

// As far as we may: only root can give a file away, and some file systems have no permissions.
void copy_permissions(const fs::path& from, const fs::path& to) {
  struct stat earlier = {};
  if (stat(from.c_str(), &earlier) != 0) return;
  if (chown(to.c_str(), earlier.st_uid, earlier.st_gid) != 0) std::ignore = chown(to.c_str(), -1, earlier.st_gid);
  chmod(to.c_str(), earlier.st_mode & ACCESSPERMS);
}

// A file that is mounted by itself, as into a container, cannot be replaced.
void overwrite_mounted_file(const fs::path& path, const fs::path& draft, const fs::path& target) {
  const BlockedSignals until_it_is_whole;
  std::error_code error;
  fs::copy_file(draft, target, fs::copy_options::overwrite_existing, error);
  if (error) refuse(path, error.value());
  unlink(draft.c_str());
}

}  // namespace

OutputFile::OutputFile(fs::path path, bool executable)
    : path_(std::move(path)), target_(follow_links(path_)), draft_(target_) {
  if (!is_replaced(path_, target_)) return;
  std::error_code error;
  fs::create_directories(target_.parent_path(), error);
  if (error) refuse(path_, error.value());
  const BlockedSignals until_it_is_known;
  draft_ = create_draft(path_, target_.parent_path(), executable ? ACCESSPERMS : DEFFILEMODE);
  aside_.emplace(draft_);
  if (!executable) copy_permissions(target_, draft_);
}

OutputFile::~OutputFile() {
  if (aside_) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view contents) const { write_to(path_, draft_, contents); }

void OutputFile::commit() {
  if (aside_ && rename(draft_.c_str(), target_.c_str()) != 0) {
    if (errno != EBUSY) refuse(path_, errno);
    overwrite_mounted_file(path_, draft_, target_);
  }
  aside_.reset();
}

void check_writable(const fs::path& path) {
  const fs::path target = follow_links(path);
  std::error_code ignored;
  if (!is_replaced(path, target)) {
    if (!fs::is_fifo(target, ignored)) write_to(path, target, "");  // Its reader would take that for the whole.
    return;
  }
  // Missing folders will be made, so the nearest that exists decides.
  const BlockedSignals until_it_is_gone;
  const fs::path draft = create_draft(path, nearest_existing(target.parent_path()), S_IRUSR | S_IWUSR);
  try {
    write_to(path, draft, "\n");
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  unlink(draft.c_str());
}

}  // namespace lanewise
