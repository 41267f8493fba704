// A plot as plain data, and as an SVG file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/types.h"

namespace lanewise::report {

struct Mark {
  f64 x = 0;
  f64 y = 0;
  std::string note;  // Shown when it is pointed at.
};

struct Series {
  enum class Style : u8 { Line, Bars, Dots };

  std::string name;
  Style style = Style::Line;
  std::vector<Mark> marks;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<std::string> categories;  // If there are any, a mark's x is an index of them.
  std::vector<Series> series;
  bool parity = false;  // Both axes have one logarithmic scale, and a diagonal marks x = y. Values must be positive.
};

std::string_view series_colour(size_t index);

// It has its own background, so that it can be read on a light or a dark page.
std::string to_svg(const Plot& plot);

}  // namespace lanewise::report
