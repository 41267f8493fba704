#include "tests/hangs/support.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <stdexcept>

#include "sim/report/json.h"

namespace lanewise::hangs_test {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kPatience{180};

f64 cpu_seconds_of(pid_t process) {
  clockid_t clock = 0;
  timespec time = {};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
  return time.tv_sec + time.tv_nsec * 1e-9;
}

}  // namespace

Job::Job(const Words& words, const fs::path& folder, const fs::path& temporary, const Surroundings& surroundings) {
  std::array<int, 2> output = {};
  std::array<int, 2> errors = {};
  if (pipe2(output.data(), O_CLOEXEC) != 0 || pipe2(errors.data(), O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
  process_ = fork();
  if (process_ == 0) {
    setpgid(0, 0);
    for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) std::signal(number, SIG_DFL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(surroundings.output.empty() ? output[1] : open(surroundings.output.c_str(), O_WRONLY), STDOUT_FILENO);
    dup2(errors[1], STDERR_FILENO);
    setenv("TMPDIR", temporary.c_str(), 1);
    setenv("LANEWISE_CACHE_DIR", (fs::exists(folder / "cache") ? folder / "cache" : install_root() / "cache").c_str(),
           1);
    if (const auto bytes = surroundings.file_limit_bytes) {
      const rlimit limit = {*bytes, *bytes};
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    std::vector<char*> arguments;
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    if (chdir(folder.c_str()) == 0) execv(arguments[0], arguments.data());
    _exit(127);
  }
  close(output[1]);
  close(errors[1]);
  output_ = output[0];
  errors_ = errors[0];
}

Job::~Job() {
  if (process_ > 0) {
    signal_group(SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(output_);
  close(errors_);
}

bool Job::drain(int milliseconds) {
  std::array<pollfd, 2> streams = {{{output_, POLLIN}, {errors_, POLLIN}}};
  poll(streams.data(), streams.size(), milliseconds);
  for (const pollfd& stream : streams) {
    if (stream.revents == 0) continue;
    std::array<char, 65536> bytes;
    const ssize_t count = read(stream.fd, bytes.data(), bytes.size());
    const bool is_output = stream.fd == output_;
    if (count > 0) {
      (is_output ? result_.output : result_.errors).append(bytes.data(), count);
    } else {
      close(stream.fd);
      (is_output ? output_ : errors_) = -1;
    }
  }
  return output_ >= 0 || errors_ >= 0;
}

void Job::await(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    const bool is_running = drain(10);
    if (is_running ? std::chrono::steady_clock::now() < deadline : condition()) continue;
    throw std::runtime_error("waited in vain; it said:\n" + result_.errors);
  }
}

void Job::await_ready() {
  await([&] { return result_.output.find("ready") != std::string::npos; });
}

void Job::await_work(f64 seconds) {
  await([&, until = cpu_seconds_of(process_) + seconds] { return cpu_seconds_of(process_) >= until; });
}

void Job::signal(int number) const { kill(process_, number); }

void Job::signal_group(int number) const { kill(-process_, number); }

ProcessResult Job::finish() {
  await([&] { return output_ < 0 && errors_ < 0; });
  int status = 0;
  waitpid(process_, &status, 0);
  process_ = 0;
  result_.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result_.status = result_.signal != 0 ? 128 + result_.signal : WEXITSTATUS(status);
  return result_;
}

Folder::Folder() { fs::copy("tests/hangs/kernels.cl", path("kernels.cl")); }

Folder::~Folder() {
  for (const fs::path& left : fs::directory_iterator(temporary_.path())) ADD_FAILURE() << left << " is left";
  for (const fs::path& file : fs::recursive_directory_iterator(folder_.path())) {
    EXPECT_FALSE(file.filename().string().starts_with(".lanewise")) << file;
  }
}

Job Folder::start(const Words& words, const Surroundings& surroundings, const std::string& tool) const {
  return {Words{install_root() / "bin" / tool} + words, folder_.path(), temporary_.path(), surroundings};
}

ProcessResult Folder::lanewise(const Words& words, const Surroundings& surroundings) const {
  return start(words, surroundings).finish();
}

ProcessResult Folder::hipcc(const Words& words, const Surroundings& surroundings) const {
  return start(words, surroundings, "lanewise-hipcc").finish();
}

// The sources are named where they stay, so that all tests share one compilation of each.
Words Folder::list(const std::string& kernel, u64 groups, u32 group_size, const std::string& rest) const {
  write_file(path("list.yaml"), fmt::format("source: '{}'\nbuffers: {{m: {{type: u32, count: 4096}}}}\nlaunches:\n"
                                            "  - {{kernel: brief, global: [64], local: [64], args: [m]}}\n"
                                            "  - {{kernel: {}, global: [{}], local: [{}], args: [m]}}\n{}",
                                            fs::absolute("tests/hangs/kernels.cl").string(), kernel,
                                            groups * group_size, group_size, rest));
  return {"run", "list.yaml", "--gpu", "small"};
}

Words Folder::program(const std::string& scenario, const Words& options) {
  return Words{"run", fs::absolute("tests/hangs/program.hip"), "--gpu", "small"} + options + Words{"--", scenario};
}

Words Folder::opencl_program(const std::string& kernel, const Words& options) const {
  const ProcessResult built = hipcc({fs::absolute("tests/hangs/opencl_program.c"), "-lOpenCL", "-o", "opencl_program"});
  EXPECT_EQ(built.status, 0) << built.errors;
  return Words{"run", "./opencl_program", "--gpu", "small"} + options + Words{"--", kernel};
}

std::string Folder::line_of(const std::string& comment, const std::string& file) {
  const std::string text = read_file("tests/hangs/" + file);
  const std::string before = text.substr(0, text.find("// " + comment + "\n"));
  return fmt::format("{}:{}:", file, std::ranges::count(before, '\n') + 1);
}

stats::Result Folder::result_in(const std::string& name) const {
  return report::parse_result(read_file(path(name)), name);
}

}  // namespace lanewise::hangs_test
