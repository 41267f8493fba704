// The time that the host's side of launches, events, copies and fills takes.
#pragma once

#include "sim/config/machine.h"
#include "sim/exec/launch.h"
#include "sim/gpu/operation.h"

namespace lanewise::gpu {

// Each moves the bytes of one transfer at a time.
enum class CopyEngine : u8 { ToDevice, FromDevice, WithinDevice };
inline constexpr size_t kCopyEngines = static_cast<size_t>(CopyEngine::WithinDevice) + 1;

struct TransferCost {
  CopyEngine engine = CopyEngine::ToDevice;
  Cycles latency = 0;  // Before it needs the engine.
  Cycles busy = 0;
};

Cycles launch_cycles(const config::Machine& machine, const exec::Launch& launch);  // Before the first dispatch.
Cycles least_launch_cycles(const config::Machine& machine);  // From then until its stream goes on.
Cycles event_cycles(const config::Machine& machine);
Cycles synchronize_cycles(const config::Machine& machine);
bool crosses_host_link(const Transfer& transfer);  // Its cost then includes the host's waiting for it.
TransferCost transfer_cost(const config::Machine& machine, const Transfer& transfer);

}  // namespace lanewise::gpu
