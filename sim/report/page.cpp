#include "sim/report/page.h"

#include <cstdlib>
#include <map>

#include "isa/error.h"
#include "isa/resources.h"

namespace lanewise::report {
namespace {

constexpr const char* kChartVariable = "LANEWISE_CHART_JS";
constexpr const char* kDebianChartJs = "/usr/share/javascript/chart.js/chart.min.js";

std::filesystem::path chart_library() {
  const char* chosen = std::getenv(kChartVariable);
  return chosen != nullptr && *chosen != '\0' ? chosen : kDebianChartJs;
}

std::string page_file(std::string_view name) { return read_file(resource_path("page") / name); }

// JSON has "<" only in strings, and without it no text can end the element that holds it.
std::string for_script_element(std::string_view json) {
  std::string text;
  for (const char c : json) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

// In one pass, so that what is put in is never searched for marks.
std::string filled(std::string_view markup, const std::map<std::string_view, std::string>& parts) {
  std::string page;
  for (size_t open = markup.find("{{"); open != std::string_view::npos; open = markup.find("{{")) {
    const size_t close = markup.find("}}", open);
    page.append(markup.substr(0, open)).append(parts.at(markup.substr(open + 2, close - open - 2)));
    markup.remove_prefix(close + 2);
  }
  return page.append(markup);
}

}  // namespace

void check_chart_library() {
  std::error_code missing;
  if (std::filesystem::is_regular_file(chart_library(), missing)) return;
  bad_input("an HTML page needs Chart.js, which is not at {}; scripts/setup installs it, or set {} to its file",
            chart_library().string(), kChartVariable);
}

std::string assemble_page(std::string_view markup, std::initializer_list<std::string_view> scripts,
                          std::string_view json) {
  check_chart_library();
  std::string code = page_file("format.js") + page_file("charts.js");
  for (const std::string_view name : scripts) code += page_file(name);
  return filled(page_file(markup), {{"style", page_file("page.css")},
                                    {"data", for_script_element(json)},
                                    {"chart", read_file(chart_library())},
                                    {"scripts", code}});
}

}  // namespace lanewise::report
