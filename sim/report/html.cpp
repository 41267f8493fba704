#include "sim/report/html.h"

#include <cstdlib>
#include <map>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/config/names.h"
#include "sim/report/graph_svg.h"
#include "sim/report/json.h"
#include "sim/report/limit.h"

namespace lanewise::report {
namespace {

constexpr const char* kChartVariable = "LANEWISE_CHART_JS";
constexpr const char* kDebianChartJs = "/usr/share/javascript/chart.js/chart.min.js";

std::filesystem::path chart_library() {
  const char* chosen = std::getenv(kChartVariable);
  return chosen != nullptr && *chosen != '\0' ? chosen : kDebianChartJs;
}

std::string page_file(std::string_view name) { return read_file(resource_path("page") / name); }

std::string scripts() {
  std::string text;
  for (const char* name : {"format.js", "rows.js", "listing.js", "charts.js", "graphs.js", "summary.js", "main.js"}) {
    text += page_file(name);
  }
  return text;
}

// JSON has "<" only in strings, and without it no text can end the element that holds it.
std::string for_script_element(std::string_view json) {
  std::string text;
  for (const char c : json) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

// What the page shows of a kernel that is not in the result.
std::string kernel_view(const stats::KernelResult& kernel, bool timed, const config::Machine& machine) {
  std::vector<std::string> drawings;
  for (const stats::FlowGraph& graph : kernel.profile.graphs) {
    drawings.push_back(json_string(graph_svg(graph, kernel.profile, machine.cu.wave_size)));
  }
  const Limit limit = timed ? find_limit(kernel, machine) : Limit();
  return fmt::format(R"({{"limit":{},"evidence":{},"limiter":{},"drawings":[{}]}})", json_string(limit.name),
                     json_string(limit.evidence), json_string(label(kernel.registers.limiter)), config::join(drawings));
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

std::string make_page(std::string_view title, const stats::Result& result, const config::Config& config,
                      std::string_view explanation) {
  std::vector<std::string> views;
  for (const stats::KernelResult& kernel : result.kernels)
    views.push_back(kernel_view(kernel, result.timed, config.machine));
  const std::string data = fmt::format(R"({{"title":{},"wave_slots":{},"views":[{}],"explanation":{},"result":{}}})",
                                       json_string(title), config::target_of(config.machine).wave_slots_per_simd,
                                       config::join(views), explanation, to_json(result, config));
  return filled(page_file("page.html"), {{"style", page_file("page.css")},
                                         {"data", for_script_element(data)},
                                         {"chart", read_file(chart_library())},
                                         {"scripts", scripts()}});
}

}  // namespace

void check_html_tools() {
  check_graphviz();
  std::error_code missing;
  if (std::filesystem::is_regular_file(chart_library(), missing)) return;
  bad_input("--html needs Chart.js, which is not at {}; scripts/setup installs it, or set {} to its file",
            chart_library().string(), kChartVariable);
}

std::string html_page(std::string_view title, const stats::Result& result, const config::Config& config) {
  return make_page(title, result, config, "null");
}

std::string html_page(const Explanation& explanation, const config::Config& config) {
  return make_page(explanation.workload, explanation.baseline, config, explanation_json(explanation));
}

}  // namespace lanewise::report
