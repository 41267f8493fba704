#include "sim/cli/output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "isa/error.h"
#include "isa/resources.h"

namespace lanewise::cli {

namespace fs = std::filesystem;

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    bad_input("cannot write to standard output: {}", std::strerror(errno));
  }
}

void print_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void check_output(const std::optional<std::string>& path, const std::string& input) {
  if (!path || *path == kStdout) return;
  std::error_code missing;
  if (fs::equivalent(*path, input, missing)) bad_input("{}: the output would replace the input", *path);
  if (fs::is_directory(*path, missing)) bad_input("{}: is a folder; name a file", *path);

  // Missing folders will be made, so the nearest that exists decides.
  const fs::path file = fs::absolute(*path);
  fs::path existing = file;
  while (!fs::exists(existing, missing)) existing = existing.parent_path();
  if (existing != file && !fs::is_directory(existing, missing)) {
    bad_input("{}: cannot write: {} is not a folder", *path, existing.string());
  }
  if (access(existing.c_str(), W_OK) != 0) bad_input("{}: cannot write: {}", *path, std::strerror(errno));
}

void write_output(const std::string& path, std::string_view contents) {
  if (path == kStdout) return print(contents);
  write_file(path, contents);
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
