// The SystemC shell around the memory channels.
#include <tlm_utils/passthrough_target_socket.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <span>

#include "sim/exec/thread_pool.h"
#include "sim/memory/memory_channel.h"
#include "sim/memory/memory_model.h"

namespace lanewise::memory {
namespace {

constexpr size_t kPrefetchedAtOnce = 48;
constexpr auto kHostTimePerLine = std::chrono::nanoseconds(20);

class MainMemory final : public MemoryModel {
 public:
  MainMemory(const sc_core::sc_module_name& name, const config::Machine& machine, exec::ThreadPool& threads)
      : MemoryModel(name),
        threads_(threads),
        socket_("socket"),
        line_shift_(std::countr_zero(machine.gpu.line_bytes)),
        cache_bytes_(machine.infinity_cache.size_bytes),
        channel_count_(machine.hbm.channels),
        channels_(machine.hbm.channels, MemoryChannel(machine)) {
    socket_.register_b_transport(this, &MainMemory::transport);
  }

  tlm::tlm_target_socket<>& socket() override { return socket_; }

  void preload(u64 address, u64 bytes) override {
    const u64 end = address + bytes;
    const u64 first_kept = end - std::min(bytes, cache_bytes_);
    const u64 first_line = first_kept >> line_shift_;
    const u64 end_line = ceil_div(end, u64{1} << line_shift_);
    exec::ThreadPool::Loop loop = {.work = kHostTimePerLine * (end_line - first_line)};
    const u32 parts = std::min(threads_.threads_for(loop), channel_count_.value());
    threads_.run(loop, parts, [&](u32 part, u32) {
      for (u64 number = first_line; number < end_line; ++number) {
        const Line line = line_of(number << line_shift_, line_shift_);
        const u32 channel = spread(line, channel_count_);
        if (channel * parts / channel_count_ == part) channels_[channel].preload(line);
      }
    });
  }

  void take_launch_traffic(LaunchSlot launch, stats::MemoryTraffic& sum) override {
    for (MemoryChannel& channel : channels_) channel.take_traffic(sum, launch);
  }

  u32 independent_channels() const override { return channel_count_.value(); }

 private:
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    TransferBatch* batch = payload.get_extension<TransferBatch>();
    if (!batch) return payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    const std::span<Transfer> transfers = batch->transfers;
    for (size_t i = 0; i < transfers.size(); ++i) {
      if (i % kPrefetchedAtOnce == 0) {
        for (const Transfer& later : transfers.subspan(i, std::min(kPrefetchedAtOnce, transfers.size() - i))) {
          channel_of(later.line).prefetch(later.line);
        }
      }
      Transfer& transfer = transfers[i];
      transfer.time = channel_of(transfer.line).transfer(transfer.line, transfer.write, transfer.time, transfer.launch);
    }
    batch->served = true;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  MemoryChannel& channel_of(Line line) { return channels_[spread(line, channel_count_)]; }

  exec::ThreadPool& threads_;
  tlm_utils::passthrough_target_socket<MainMemory> socket_;
  u32 line_shift_;
  u64 cache_bytes_;
  Divisor channel_count_;
  exec::HotVector<MemoryChannel> channels_;
};

}  // namespace

std::unique_ptr<MemoryModel> make_main_memory(const config::Machine& machine, exec::ThreadPool& threads) {
  return std::make_unique<MainMemory>("memory", machine, threads);
}

}  // namespace lanewise::memory
