// Finds a wave's use of LDS that one of its own loads straight into LDS might not have reached. Such loads count on
// vmcnt, in order with the wave's other vector memory instructions.
#include <algorithm>
#include <vector>

#include "isa/error.h"
#include "sim/exec/checks/check.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

class LdsWaitCheck final : public Check {
 public:
  void before(const Op& op, const Wave& wave, const Context& context) override {
    if (pending_.empty() || op.row->format != isa::Format::Ds || op.row->action != isa::Action::Memory) return;
    const LaneArray addresses = lds_addresses(op, wave);
    const std::array<u32, 2> offsets = lds_offsets(op);
    for_each_lane(wave.exec(), [&](u32 lane) {
      check_bytes(op, wave, context, addresses[lane]);
      if (op.row->memory.pair_stride != 0) check_bytes(op, wave, context, addresses[lane] + offsets[1] - offsets[0]);
    });
  }

  void after(const Op& op, const Wave& wave, const Context& context) override {
    const InstructionInfo& info = context.program.info(op.pc);
    if (op.row->format != isa::Format::Flat || context.flat_reached_memory) issued_ += info.vm_count;
    if (isa::moves_lds_data(*op.instruction) && info.direction == Direction::Load) {
      pending_.push_back({lds_addresses(op, wave)[0], wave.exec(), issued_, op.pc});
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

  void check_bytes(const Op& op, const Wave& wave, const Context& context, u32 address) const {
    for (const Load& load : pending_) {
      for (u32 byte = address; byte != address + op.row->memory.bytes; ++byte) {
        const u32 lane = (byte - load.address) / 4;
        if (lane >= isa::kMaxWaveSize || (load.lanes >> lane & 1) == 0) continue;
        wave_fault(op, wave,
                   fmt::format("missing wait: it uses LDS byte {:#x} before the load at {} is known to be done; it "
                               "needs s_waitcnt vmcnt({})",
                               byte, context.program.describe(load.pc), issued_ - load.number));
      }
    }
  }

  std::vector<Load> pending_;
  u64 issued_ = 0;
};

}  // namespace

std::unique_ptr<Check> make_lds_wait_check() { return std::make_unique<LdsWaitCheck>(); }

}  // namespace lanewise::exec
