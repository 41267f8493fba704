#include "sim/cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "isa/error.h"
#include "isa/output_file.h"
#include "isa/resources.h"

namespace lanewise::cli {

namespace fs = std::filesystem;

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    bad_input("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void check_stdout() {
  if (write(STDOUT_FILENO, "", 0) != 0) bad_input("cannot write to standard output: {}", std::strerror(errno));
}

void check_output(const std::optional<std::string>& path, const std::string& input) {
  if (!path) return;
  if (*path == kStdout) return check_stdout();
  std::error_code missing;
  if (fs::equivalent(*path, input, missing)) bad_input("{}: the output would replace the input", *path);
  if (fs::is_directory(*path, missing)) bad_input("{}: is a folder; name a file", *path);
  check_writable(*path);
}

void write_output(const std::string& path, std::string_view contents) {
  if (path == kStdout) return print(contents);
  write_file(path, contents);
}

void write_each(std::initializer_list<std::function<void()>> steps) {
  std::string failures;
  for (const auto& step : steps) {
    try {
      step();
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::BadInput) throw;
      failures += fmt::format("{}{}", failures.empty() ? "" : "\nlanewise: ", error.what());
    }
  }
  if (!failures.empty()) bad_input("{}", failures);
}

int exit_status_of(std::string_view name, const std::function<int()>& command) {
  const auto report = [&](std::string_view message, int status) {
    print_error(fmt::format("{}: {}{}", name, message, message.ends_with('\n') ? "" : "\n"));
    return status;
  };
  try {
    return command();
  } catch (const Error& error) {
    return report(error.what(), error.exit_status());
  } catch (const fs::filesystem_error& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("out of host memory", 1);
  } catch (const std::exception& error) {
    return report(fmt::format("internal error: {}", error.what()), 1);
  }
}

}  // namespace lanewise::cli
