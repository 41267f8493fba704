// Lays out a control-flow graph with Graphviz.
#pragma once

#include <string>

#include "sim/stats/profile.h"

namespace lanewise::report {

// Throws unless Graphviz's `dot` can be run.
void check_graphviz();

// An <svg> element. Block N is the node of class "block-N"; the page colours it. Of a very large graph only the
// busiest stretch is drawn.
std::string graph_svg(const stats::FlowGraph& graph, const stats::Profile& profile, u32 wave_size);

}  // namespace lanewise::report
