// Everything beyond the L2s, as a TLM-2.0 target. GpuOptions::make_memory attaches a model of one's own.
//
// The fabric first offers a quantum's transfers as one TLM_IGNORE_COMMAND with a TransferBatch. A model that leaves
// the batch alone gets an ordinary b_transport for each line instead, in order of time. It must add its latency to the
// delay rather than wait(). The data means nothing: values live in exec::DeviceMemory.
#pragma once

#include <memory>
#include <span>
#include <systemc>
#include <tlm>

#include "sim/config/machine.h"
#include "sim/memory/messages.h"

namespace lanewise::exec {
class ThreadPool;
}

namespace lanewise::memory {

struct TransferBatch final : tlm::tlm_extension<TransferBatch> {
  std::span<Transfer> transfers;  // In order of time.
  bool served = false;

  tlm_extension_base* clone() const override { return new TransferBatch(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const TransferBatch&>(other); }
};

class MemoryModel : public sc_core::sc_module {
 public:
  virtual tlm::tlm_target_socket<>& socket() = 0;

  // A copy or a fill has passed through these bytes, at virtual addresses. Its time is already accounted for.
  virtual void preload(u64 /*address*/, u64 /*bytes*/) {}

  // Adds the traffic since the last call.
  virtual void take_traffic(stats::MemoryTraffic& /*sum*/) {}
  // A model that counts by Transfer::launch overrides this instead, and keeps overlapping launches apart.
  virtual void take_launch_traffic(LaunchSlot /*launch*/, stats::MemoryTraffic& sum) { take_traffic(sum); }

  // More than one is a promise: a line's time depends only on the transfers of channel spread(line, channels), and the
  // model serves batches for different channels on several host threads at once. With one it stays on SystemC's thread.
  virtual u32 independent_channels() const { return 1; }

 protected:
  explicit MemoryModel(const sc_core::sc_module_name& name) : sc_module(name) {}
};

// The Infinity Cache and HBM.
std::unique_ptr<MemoryModel> make_main_memory(const config::Machine& machine, exec::ThreadPool& threads);

// SystemC's time is this many times the cycle count.
inline sc_core::sc_time clock_period(const config::Chip& gpu) { return {1.0 / gpu.clock_mhz, sc_core::SC_US}; }

}  // namespace lanewise::memory
