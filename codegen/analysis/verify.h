// The IR's verifier.
#pragma once

#include <optional>
#include <string>

#include "codegen/analysis/loops.h"

namespace lanewise::codegen::analysis {

struct Flaw {
  ValueId where;  // The instruction at fault, if there is one.
  std::string what;
};

// The first flaw in the module as "file:line: in @function: what: instruction", or nothing. Checks the blocks'
// shape, types, phis and dominance, and the structured form of a function that claims it.
std::optional<std::string> verify(const ir::Module& module);

// The form that instruction selection needs:
// - One Return, no Switch or Unreachable, and every block reachable.
// - Every cycle is a loop with a preheader, one back edge and dedicated exits, in loop-closed SSA form.
// - The layout is topological but for back edges, with every loop and every arm contiguous, true arms first.
// - A Branch is flagged Uniform, and then does not enter or leave an arm, or leave a loop that has a masking latch;
//   or it opens two single-entry, single-exit arms (one may be empty) whose ends are the only two predecessors of
//   the block after them; or it is a loop's latch, its last block and its only way out.
std::optional<Flaw> find_structure_flaw(const ir::Function& function, const ControlFlow& flow);

}  // namespace lanewise::codegen::analysis
