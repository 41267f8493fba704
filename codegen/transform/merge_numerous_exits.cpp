// Leads the exits of a loop that has very many through a hub, so that one number says which a lane took.
#include "codegen/transform/hub.h"
#include "codegen/transform/structurize.h"

namespace lanewise::codegen::transform {
namespace {

// A predicate takes two SGPRs, and the hub's number one VGPR.
constexpr size_t kMostExits = 8;

}  // namespace

u32 merge_numerous_exits(Function& function, const analysis::ControlFlow& flow) {
  IdVector<LoopId, std::vector<BlockId>> exits(flow.loops.count());
  for (const BlockId block : flow.cfg.reverse_post_order().subspan(1)) {
    const LoopId left = flow.loops.loop_of(flow.cfg.preds(block)[0]);
    if (!flow.loops.contains(left, block)) exits[left].push_back(block);
  }
  u32 count = 0;
  for (const LoopId loop : flow.loops.ids()) {
    if (exits[loop].size() <= kMostExits) continue;
    Hub hub(function, exits[loop]);
    for (size_t i = 0; i < exits[loop].size(); ++i) hub.capture(i, flow.cfg.preds(exits[loop][i]));
    ++count;
  }
  if (count != 0) tidy_cfg(function);
  return count;
}

}  // namespace lanewise::codegen::transform
