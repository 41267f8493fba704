// Finds a wave's use of LDS that one of its own loads straight into LDS might not have reached. Such loads count on
// vmcnt, in order with the wave's other vector memory instructions.
#include <algorithm>
#include <vector>

#include "isa/error.h"
#include "sim/exec/checks/wait_check.h"

namespace lanewise::exec {
namespace {

class LdsWaits {
 public:
  void clear() { pending_.clear(); }

  void check(const Step& step) const {
    if (pending_.empty() || isa::moves_lds_data(*step.op.instruction)) return;
    for (u32 part = 0; part < step.reach.lds_parts; ++part) {
      for_each_lane(step.reach.lds_lanes,
                    [&](u32 lane) { check_bytes(step, lane, step.reach.lds_address(lane, part)); });
    }
  }

  void count(const Step& step) {
    const InstructionInfo& info = step.context.program.info(step.op.pc);
    if (step.op.row->format != isa::Format::Flat || step.reach.leaves_lds()) issued_ += info.vm_count;
    if (info.direction == Direction::Load && isa::moves_lds_data(*step.op.instruction)) {
      pending_.push_back({step.reach.lds_addresses[0], step.reach.lds_lanes, issued_, step.op.pc});
    }
    if (info.vm_limit == kNoWait) return;
    std::erase_if(pending_, [&](const Load& load) { return issued_ - load.number >= info.vm_limit; });
  }

 private:
  struct Load {
    u32 address = 0;  // Lane 0's.
    u64 lanes = 0;
    u64 number = 0;
    Pc pc = 0;
  };

  void check_bytes(const Step& step, u32 user, u32 address) const {
    for (const Load& load : pending_) {
      for (u32 byte = address; byte != address + step.reach.lds_bytes; ++byte) {
        const u32 lane = (byte - load.address) / 4;
        if (lane >= isa::kMaxWaveSize || (load.lanes >> lane & 1) == 0) continue;
        step.report(CheckKind::Waits, user,
                    fmt::format("missing wait: it uses LDS byte {:#x} before the load at {} is known to be done; it "
                                "needs s_waitcnt vmcnt({})",
                                byte, step.context.program.describe(load.pc), issued_ - load.number));
      }
    }
  }

  std::vector<Load> pending_;
  u64 issued_ = 0;
};

}  // namespace

std::unique_ptr<Check> make_lds_wait_check() { return std::make_unique<WaitCheck<LdsWaits>>(); }

}  // namespace lanewise::exec
