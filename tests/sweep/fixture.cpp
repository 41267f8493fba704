#include "tests/sweep/fixture.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <utility>

namespace lanewise {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> csv_fields(const std::string& line) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (quoted && line.substr(i, 2) == "\"\"") {
      fields.back() += line[++i];
    } else if (line[i] == '"') {
      quoted = !quoted;
    } else if (line[i] == ',' && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += line[i];
    }
  }
  return fields;
}

}  // namespace

Background::Background(const std::vector<std::string>& arguments, const fs::path& log) {
  std::vector<char*> words;
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);
  pid_ = fork();
  if (pid_ != 0) return;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  dup2(file, STDOUT_FILENO);
  dup2(file, STDERR_FILENO);
  execv(words[0], words.data());
  _exit(127);
}

Background::~Background() { kill_group(); }

int Background::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void Background::kill_group() {
  if (pid_ <= 0) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  wait();
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 4000; ++tries) {
    if (condition()) return true;
    usleep(50'000);
  }
  return false;
}

Sweep::Sweep() {
  fs::create_directories(folder_);
  for (const char* file : {"workloads/saxpy.cl", "workloads/saxpy.yaml"}) fs::copy(file, folder_);
}

std::vector<std::string> Sweep::command(const std::vector<std::string>& options, const std::string& out) const {
  std::vector<std::string> words = {install_root() / "bin/lanewise", "sweep", path("e.yaml"), "--out", path(out)};
  words.insert(words.end(), options.begin(), options.end());
  return words;
}

ProcessResult Sweep::sweep(const std::vector<std::string>& options, const std::string& out) const {
  return run_process({.arguments = command(options, out)});
}

std::vector<CsvRow> Sweep::rows(const std::string& out) const {
  std::istringstream lines(read_file(path(out) / "results.csv"));
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> header = csv_fields(line);
  std::vector<CsvRow> rows;
  while (std::getline(lines, line)) {
    const std::vector<std::string> fields = csv_fields(line);
    EXPECT_EQ(fields.size(), header.size()) << line;
    rows.emplace_back();
    for (size_t i = 0; i < header.size(); ++i) {
      if (!header[i].starts_with("host.") || !header[i].ends_with("_seconds")) rows.back()[header[i]] = fields.at(i);
    }
  }
  return rows;
}

std::vector<std::string> Sweep::column(const std::string& name, const std::string& out) const {
  std::vector<std::string> values;
  for (const CsvRow& row : rows(out)) values.push_back(row.at(name));
  return values;
}

std::map<fs::path, fs::file_time_type> Sweep::records(const std::string& out) const {
  std::map<fs::path, fs::file_time_type> written;
  std::error_code missing;
  for (const fs::directory_entry& point : fs::directory_iterator(path(out) / "points", missing)) {
    const fs::path record = point.path() / "point.json";
    if (fs::exists(record)) written[record] = fs::last_write_time(record);
  }
  return written;
}

}  // namespace lanewise
