#pragma once

#include "codegen/isel/selection.h"
#include "codegen/isel/wave_graph.h"

namespace lanewise::codegen::isel {

// Ends every block that has a choice of successors: with a scalar branch, or with the EXEC change that sends each
// lane its own way. One saved mask serves an if and its else, and a loop needs no mask of the lanes that have left.
void lower_branches(Selection& s, const WaveGraph& graph);

}  // namespace lanewise::codegen::isel
