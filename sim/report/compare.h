// Two results side by side.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::report {

struct Difference {
  std::string kernel;                // Empty for the run as a whole.
  std::string field;                 // As in the JSON, with dots: "registers.vgprs", "config.cu.wave_size".
  std::array<std::string, 2> value;  // Empty where a side lacks the field.
  bool is_numeric = false;           // Both values are numbers, and these are they:
  std::array<f64, 2> number = {};
};

struct ResultComparison {
  std::array<std::string, 2> names;
  std::array<std::string, 2> notes;  // That a side is an estimate, or leaves launches out.
  std::vector<Difference> settings;
  std::vector<Difference> figures;  // Largest first.
  u64 equal_figures = 0;
};

struct ResultFile {
  std::string name;
  std::string json;  // From `run` or `compile`.
};

// Works on the JSON, so that it covers every field, whichever version of Lanewise added it.
ResultComparison compare_results(const ResultFile& a, const ResultFile& b);

std::string comparison_text(const ResultComparison& comparison);
std::string comparison_csv(const ResultComparison& comparison);

}  // namespace lanewise::report
