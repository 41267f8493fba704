#include "sim/gpu/host_costs.h"

#include <algorithm>
#include <cmath>

namespace lanewise::gpu {
namespace {

Cycles cycles_in(const config::Machine& machine, u32 nanoseconds) {
  return ceil_div(u64{nanoseconds} * machine.gpu.clock_mhz, 1000);
}

TransferCost cross_host_link(const config::Machine& machine, CopyEngine engine, u32 fixed_ns, u64 bytes) {
  const f64 rate = machine.gpu.bytes_per_cycle(machine.host.link_gigabytes_per_second);
  return {engine, cycles_in(machine, fixed_ns), static_cast<Cycles>(std::llround(bytes / rate))};
}

// Copies and fills within the device are streams that run at the rate of the narrowest level they reach.
TransferCost stream(const config::Machine& machine, u64 bytes) {
  const config::InfinityCache& cache = machine.infinity_cache;
  const f64 fabric = machine.l2.fabric_bytes_per_cycle * machine.l2.channels * machine.gpu.xcds;
  const f64 memory = bytes <= cache.size_bytes ? cache.bytes_per_cycle * machine.hbm.channels
                                               : machine.gpu.bytes_per_cycle(machine.hbm.gigabytes_per_second);
  const auto busy = static_cast<Cycles>(std::llround(bytes / std::min(fabric, memory)));

  // A kernel does the work: its waves start, wait for a load from the Infinity Cache, and end with a write-back.
  const Cycles trip = machine.vector_l1.latency_cycles + machine.l2.latency_cycles + cache.latency_cycles;
  const Cycles kernel = std::max(machine.dispatch.latency_cycles + 2 * trip + busy, least_launch_cycles(machine));
  return {CopyEngine::WithinDevice, cycles_in(machine, machine.host.launch_ns) + kernel - busy, busy};
}

}  // namespace

Cycles launch_cycles(const config::Machine& machine, const exec::Launch& /*launch*/) {
  return cycles_in(machine, machine.host.launch_ns);
}

Cycles least_launch_cycles(const config::Machine& machine) {
  const config::Host& host = machine.host;
  return cycles_in(machine, host.launch_interval_ns - std::min(host.launch_interval_ns, host.launch_ns));
}

Cycles synchronize_cycles(const config::Machine& machine) { return cycles_in(machine, machine.host.synchronize_ns); }

bool crosses_host_link(const Transfer& transfer) {
  return transfer.kind == Transfer::Kind::ToDevice || transfer.kind == Transfer::Kind::FromDevice;
}

Cycles event_cycles(const config::Machine& machine) { return cycles_in(machine, machine.host.event_ns); }

TransferCost transfer_cost(const config::Machine& machine, const Transfer& transfer) {
  switch (transfer.kind) {
    case Transfer::Kind::ToDevice:
      return cross_host_link(machine, CopyEngine::ToDevice, machine.host.copy_to_device_ns, transfer.bytes);
    case Transfer::Kind::FromDevice:
      return cross_host_link(machine, CopyEngine::FromDevice, machine.host.copy_from_device_ns, transfer.bytes);
    case Transfer::Kind::WithinDevice: return stream(machine, 2 * transfer.bytes);
    case Transfer::Kind::Fill: break;
  }
  return stream(machine, transfer.bytes);
}

}  // namespace lanewise::gpu
