// The page's chart library draws only on a browser's canvas, and a file must be made without one.
#include "sim/report/plot.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/report/format.h"

namespace lanewise::report {
namespace {

constexpr f64 kLeft = 76;
constexpr f64 kRight = 576;
constexpr f64 kTop = 44;
constexpr f64 kBottom = 304;
constexpr f64 kSquareBottom = kTop + kRight - kLeft;
constexpr f64 kLegendRow = 18;
constexpr f64 kCharacterWidth = 6.8;
constexpr size_t kLongestName = 60;

std::string escaped(std::string_view text) {
  std::string valid = llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
  std::ranges::replace_if(valid, [](unsigned char c) { return c < ' '; }, ' ');
  std::string markup;
  llvm::raw_string_ostream out(markup);
  llvm::printHTMLEscaped(valid, out);
  return markup;
}

std::string text_at(f64 x, f64 y, std::string_view anchor, std::string_view text, std::string_view attributes = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'{}>{}</text>\n", x, y, anchor, attributes,
                     escaped(text));
}

std::string tick_text(f64 value) {
  for (const auto& [unit, suffix] : {std::pair(1e9, " G"), {1e6, " M"}, {1e3, " k"}}) {
    if (std::abs(value) >= 10 * unit) return fmt::format("{:g}{}", value / unit, suffix);
  }
  return fmt::format("{:g}", value);
}

// Maps values to pixels. `step` is between ticks. On a logarithmic scale the first three are powers of ten.
struct Scale {
  f64 low = 0;
  f64 high = 1;
  f64 step = 1;
  f64 first_pixel = 0;
  f64 last_pixel = 1;
  bool logarithmic = false;

  f64 operator()(f64 value) const {
    return std::lerp(first_pixel, last_pixel, ((logarithmic ? std::log10(value) : value) - low) / (high - low));
  }

  std::vector<f64> ticks() const {
    std::vector<f64> values;
    for (i64 i = std::llround(low / step); i <= std::llround(high / step); ++i) {
      values.push_back(logarithmic ? std::pow(10, step * i) : step * i);
    }
    return values;
  }
};

Scale round_scale(const Plot& plot, f64 Mark::* field, f64 first_pixel, f64 last_pixel) {
  f64 low = INFINITY;
  f64 high = -INFINITY;
  for (const Series& series : plot.series) {
    for (const Mark& mark : series.marks) {
      low = std::min(low, series.style == Series::Style::Bars ? 0 : mark.*field);
      high = std::max(high, mark.*field);
    }
  }
  if (low > high) low = high = 0;
  if (high - low <= 1e-4 * high) {
    low = 0;
    high = high > 0 ? 1.2 * high : 1;
  }
  const f64 rough = (high - low) / 6;
  const f64 decade = std::pow(10, std::floor(std::log10(rough)));
  const f64 step = decade * (rough <= decade ? 1 : rough <= 2 * decade ? 2 : rough <= 5 * decade ? 5 : 10);
  return {step * std::floor(low / step), step * std::ceil(high / step), step, first_pixel, last_pixel};
}

// Whole decades that hold both values of every mark.
Scale parity_scale(const Plot& plot, f64 first_pixel, f64 last_pixel) {
  f64 low = INFINITY;
  f64 high = -INFINITY;
  for (const Series& series : plot.series) {
    for (const Mark& mark : series.marks) {
      low = std::min(low, std::floor(std::log10(std::min(mark.x, mark.y))));
      high = std::max(high, std::ceil(std::log10(std::max(mark.x, mark.y))));
    }
  }
  if (low > high) low = 0;
  return {low, std::max(high, low + 1), 1, first_pixel, last_pixel, true};
}

Scale x_scale(const Plot& plot) {
  if (plot.parity) return parity_scale(plot, kLeft, kRight);
  if (plot.categories.empty()) return round_scale(plot, &Mark::x, kLeft, kRight);
  return {-0.5, plot.categories.size() - 0.5, 1, kLeft, kRight};
}

size_t longest_of(const std::vector<std::string>& names) {
  size_t longest = 0;
  for (const std::string& name : names) longest = std::max(longest, std::min(name.size(), kLongestName));
  return longest;
}

class Drawing {
 public:
  explicit Drawing(const Plot& plot)
      : plot_(plot),
        x_(x_scale(plot)),
        y_(plot.parity ? parity_scale(plot, kSquareBottom, kTop) : round_scale(plot, &Mark::y, kBottom, kTop)) {}

  std::string svg() && {
    draw_axes();
    std::vector<std::string> names;
    for (size_t index = 0; index < plot_.series.size(); ++index) {
      draw_series(index);
      names.push_back(plot_.series[index].name);
    }
    const f64 width = kRight + 50 + kCharacterWidth * longest_of(names);
    const f64 height = std::max(bottom_ + 16, kTop + kLegendRow * (names.size() + 1));
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0:.0f}' height='{1:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' "
        "font-family='sans-serif' font-size='12' fill='#1c212b'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n{2}</svg>\n",
        width, height, body_);
  }

 private:
  void draw_axes() {
    body_ += text_at(kLeft, kTop - 20, "start", plot_.title, " font-weight='bold' font-size='14'");
    for (const f64 tick : y_.ticks()) {
      body_ += fmt::format("<path d='M{} {:.1f}H{}' stroke='#dfe2e8'/>\n", kLeft, y_(tick), kRight);
      body_ += text_at(kLeft - 8, y_(tick) + 4, "end", tick_text(tick));
    }
    body_ += text_at(-(kTop + y_.first_pixel) / 2, 16, "middle", plot_.y_label, " transform='rotate(-90)'");
    if (plot_.parity) draw_diagonal();
    if (plot_.categories.empty()) {
      for (const f64 tick : x_.ticks()) body_ += text_at(x_(tick), bottom_, "middle", tick_text(tick));
    } else {
      draw_categories();
    }
    bottom_ += 22;
    body_ += text_at((kLeft + kRight) / 2, bottom_, "middle", plot_.x_label);
  }

  void draw_diagonal() {
    for (const f64 tick : x_.ticks()) {
      body_ += fmt::format("<path d='M{:.1f} {}V{}' stroke='#dfe2e8'/>\n", x_(tick), kTop, y_.first_pixel);
    }
    body_ += fmt::format("<path d='M{} {}L{} {}' stroke='#8d96a5'/>\n", kLeft, y_.first_pixel, kRight, kTop);
  }

  void draw_categories() {
    constexpr size_t kMostLabels = 25;
    const size_t stride = (plot_.categories.size() + kMostLabels - 1) / kMostLabels;
    const f64 widest = kCharacterWidth * longest_of(plot_.categories);
    const bool slanted = widest + 4 > x_(stride) - x_(0);
    for (size_t i = 0; i < plot_.categories.size(); i += stride) {
      const std::string turn = slanted ? fmt::format(" transform='rotate(-45 {:.1f} {})'", x_(i), bottom_) : "";
      body_ += text_at(x_(i), bottom_, slanted ? "end" : "middle", shorten(plot_.categories[i], kLongestName), turn);
    }
    if (slanted) bottom_ += 0.7 * widest;
  }

  void draw_series(size_t index) {
    const Series& series = plot_.series[index];
    const f64 legend = kTop + kLegendRow * index;
    body_ += text_at(kRight + 34, legend + 10, "start", shorten(series.name, kLongestName));
    body_ += fmt::format("<g fill='{}'>\n<rect x='{}' y='{}' width='10' height='10'/>\n", series_colour(index),
                         kRight + 18, legend + 1);
    const f64 bar = 0.8 * (x_(1) - x_(0)) / plot_.series.size();
    std::string corners;
    for (const Mark& mark : series.marks) {
      const f64 x = x_(mark.x);
      const f64 y = y_(mark.y);
      corners += fmt::format("{:.1f},{:.1f} ", x, y);
      if (series.style == Series::Style::Bars) {
        body_ += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}'/>\n",
                             x + bar * (index - plot_.series.size() / 2.0), y, bar, kBottom - y);
      } else {
        body_ +=
            fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3'><title>{}</title></circle>\n", x, y, escaped(mark.note));
      }
    }
    if (series.style == Series::Style::Line) {
      body_ += fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='1.5'/>\n", corners,
                           series_colour(index));
    }
    body_ += "</g>\n";
  }

  const Plot& plot_;
  Scale x_;
  Scale y_;
  f64 bottom_ = y_.first_pixel + 18;  // The lowest line of text so far.
  std::string body_;
};

}  // namespace

std::string_view series_colour(size_t index) {
  constexpr std::array<std::string_view, 16> kColours = {
      "#3877dd", "#e57f3a", "#3fa66b", "#dd4f6b", "#8f57d1", "#b08b6e", "#2fb5c0", "#d9b021",
      "#8d96a5", "#e88fd0", "#86b8f5", "#94cf6e", "#a33f1f", "#1f6f78", "#c79bf0", "#6f7a1f"};
  return kColours[index % kColours.size()];
}

std::string to_svg(const Plot& plot) { return Drawing(plot).svg(); }

}  // namespace lanewise::report
