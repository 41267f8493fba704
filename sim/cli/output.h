// Where a command's output goes, and how its errors end it.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::cli {

inline constexpr std::string_view kStdout = "-";

void print(std::string_view text);  // Throws if stdout does not take it.
void print_error(std::string_view text);

// These refuse, before any work is done, what cannot be written or would replace `input`.
void check_stdout();
void check_output(const std::optional<std::string>& path, const std::string& input);

// To a file, in one step, or to stdout.
void write_output(const std::string& path, std::string_view contents);

// Takes every step before it throws, so that an output that fails does not cost the others.
void write_each(std::initializer_list<std::function<void()>> steps);

// The exit status of `command`, or of the error that it throws, which is printed after the program's `name`.
int exit_status_of(std::string_view name, const std::function<int()>& command);

}  // namespace lanewise::cli
