// Where a command's output goes, and how its errors end it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::cli {

inline constexpr std::string_view kStdout = "-";

void print(std::string_view text);  // Throws if stdout does not take it.
void print_error(std::string_view text);

// Refuses, before any work is done, a path that cannot be written or that would replace `input`.
void check_output(const std::optional<std::string>& path, const std::string& input);

// To a file, in one step, or to stdout.
void write_output(const std::string& path, std::string_view contents);

// The exit status of `command`, or of the error that it throws, which is printed after the program's `name`.
int exit_status_of(std::string_view name, const std::function<int()>& command);

}  // namespace lanewise::cli
