// The SystemC shell around the memory channels.
#include <tlm_utils/passthrough_target_socket.h>

#include <bit>
#include <vector>

#include "sim/memory/memory_channel.h"
#include "sim/memory/memory_model.h"

namespace lanewise::memory {
namespace {

constexpr size_t kLookAhead = 12;

class MainMemory final : public MemoryModel {
 public:
  MainMemory(const sc_core::sc_module_name& name, const config::Machine& machine)
      : MemoryModel(name),
        socket_("socket"),
        line_shift_(std::countr_zero(machine.gpu.line_bytes)),
        cache_bytes_(machine.infinity_cache.size_bytes),
        channels_(machine.hbm.channels, MemoryChannel(machine)) {
    socket_.register_b_transport(this, &MainMemory::transport);
  }

  tlm::tlm_target_socket<>& socket() override { return socket_; }

  void preload(u64 address, u64 bytes) override {
    const u64 end = address + bytes;
    const u64 first_kept = end - std::min(bytes, cache_bytes_);
    for (u64 at = first_kept >> line_shift_ << line_shift_; at < end; at += u64{1} << line_shift_) {
      const Line line = line_of(at, line_shift_);
      channel_of(line).preload(line);
    }
  }

  void take_traffic(stats::MemoryTraffic& sum) override {
    for (MemoryChannel& channel : channels_) channel.take_traffic(sum);
  }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    TransferBatch* batch = payload.get_extension<TransferBatch>();
    if (!batch) return payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    const std::span<Transfer> transfers = batch->transfers;
    for (size_t i = 0; i < transfers.size(); ++i) {
      if (i + kLookAhead < transfers.size()) {
        const Line later = transfers[i + kLookAhead].line;
        channel_of(later).prefetch(later);
      }
      Transfer& transfer = transfers[i];
      transfer.time = channel_of(transfer.line).transfer(transfer.line, transfer.write, transfer.time);
    }
    batch->served = true;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  MemoryChannel& channel_of(Line line) { return channels_[spread(line, channels_.size())]; }

  tlm_utils::passthrough_target_socket<MainMemory> socket_;
  u32 line_shift_;
  u64 cache_bytes_;
  std::vector<MemoryChannel> channels_;
};

}  // namespace

std::unique_ptr<MemoryModel> make_main_memory(const config::Machine& machine) {
  return std::make_unique<MainMemory>("memory", machine);
}

}  // namespace lanewise::memory
