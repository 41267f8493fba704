// What the fuzzers of our readers share. Each defines `try_input`, which may refuse its input but never break on it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::readers {

void try_input(std::span<const u8> input);

std::string_view as_text(std::span<const u8> input);

// It is a finding unless `read_back`, which reads `text` and writes it again, gives the same.
void expect_round_trip(std::string_view text, const std::function<std::string()>& read_back);

struct Run {
  bool timed = false;
  bool checked = false;
  u32 groups = 1;
  u32 group_size = 64;
  u32 lds_bytes = 0;
};

// Runs the first kernel briefly, with one small buffer for every pointer, and makes its reports.
void run_code_object(std::span<const u8> elf, const Run& run);

}  // namespace lanewise::readers
