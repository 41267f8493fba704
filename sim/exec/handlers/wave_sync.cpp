// Global wave sync. Its resources lie in device memory, so a wave arrives with an atomic that is ordered like any
// other. A wave that has to wait jumps back to the instruction, and so needs nothing of a scheduler but further turns.
#include "isa/wave_sync.h"

#include <atomic>
#include <limits>

#include "sim/exec/handlers/global.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using isa::SyncResource;
using isa::operator""_op;

// In a timed run the atomic's result comes at the end of the quantum. Until then the count holds this.
constexpr i32 kUnanswered = std::numeric_limits<i32>::min();

void arrive(const Op& op, Wave& wave, Context& context, u64 address) {
  std::array<u32, 2> data = {};
  if (op.src[0].is_vector()) data[0] = op.src[0].low.lanes(wave)[wave.exec() == 0 ? 0 : std::countr_zero(wave.exec())];
  if (op.row == "ds_gws_sema_p"_op || op.row == "ds_gws_barrier"_op)
    wave.sync_state = {static_cast<u32>(kUnanswered), 0};
  const Transfer transfer(op.row, op.row->memory,
                          {wave.sync_state ? wave.sync_state->data() : nullptr, data.data(), 1});
  access_global_once(op, wave, context, transfer, address, sizeof(SyncResource));
}

bool may_pass(const Op& op, SyncResource found, SyncResource now) {
  if (found.count == kUnanswered) return false;
  const u32 releases = now.releases - found.releases;
  if (op.row == "ds_gws_barrier"_op) return found.count <= 0 || releases != 0;
  return found.count > 0 || releases > 0U - found.count;  // Those that were waiting already go first.
}

}  // namespace

void execute_wave_sync(const Op& op, Wave& wave, Context& context) {
  const u32 resource = ((wave.sgprs[isa::kM0] >> 16) + op.imm) % isa::kSyncResources;
  const u64 address = context.program.sync_resources() + resource * sizeof(SyncResource);
  if (!wave.sync_state) arrive(op, wave, context, address);
  if (!wave.sync_state) return;
  const u64 now = std::atomic_ref(*reinterpret_cast<u64*>(context.memory.find(address, sizeof(u64)))).load();
  if (may_pass(op, std::bit_cast<SyncResource>(*wave.sync_state), std::bit_cast<SyncResource>(now))) {
    wave.sync_state.reset();
  } else {
    wave.pc = op.pc;
  }
}

}  // namespace lanewise::exec
