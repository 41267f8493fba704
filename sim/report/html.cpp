#include "sim/report/html.h"

#include <fmt/core.h>

#include "sim/config/names.h"
#include "sim/report/graph_svg.h"
#include "sim/report/json.h"
#include "sim/report/limit.h"
#include "sim/report/page.h"

namespace lanewise::report {
namespace {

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

std::string make_page(std::string_view title, const stats::Result& result, const config::Config& config,
                      std::string_view explanation) {
  std::vector<std::string> views;
  for (const stats::KernelResult& kernel : result.kernels)
    views.push_back(kernel_view(kernel, result.timed, config.machine));
  const std::string data = fmt::format(R"({{"title":{},"wave_slots":{},"views":[{}],"explanation":{},"result":{}}})",
                                       json_string(title), config::target_of(config.machine).wave_slots_per_simd,
                                       config::join(views), explanation, to_json(result, config));
  return assemble_page("page.html", {"rows.js", "listing.js", "graphs.js", "summary.js", "main.js"}, data);
}

}  // namespace

void check_html_tools() {
  check_graphviz();
  check_chart_library();
}

std::string html_page(std::string_view title, const stats::Result& result, const config::Config& config) {
  return make_page(title, result, config, "null");
}

std::string html_page(const Explanation& explanation, const config::Config& config) {
  return make_page(explanation.workload, explanation.baseline, config, explanation_json(explanation));
}

}  // namespace lanewise::report
