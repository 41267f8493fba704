#include "sim/memory/fabric.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <span>
#include <utility>

#include "isa/error.h"

namespace lanewise::memory {
namespace {

constexpr auto kHostTimePerTransfer = std::chrono::nanoseconds(30);

}  // namespace

Fabric::Fabric(const sc_core::sc_module_name& name, const config::Machine& machine, std::vector<L2Cache*> caches,
               MemoryModel& memory, exec::ThreadPool& threads)
    : sc_module(name),
      l2_(machine.l2),
      line_bytes_(machine.gpu.line_bytes),
      period_(clock_period(machine.gpu)),
      caches_(std::move(caches)),
      memory_(memory),
      channels_(std::max(memory.independent_channels(), 1U)),
      threads_(threads),
      socket_("socket"),
      links_(std::min(threads.size(), channels_.value())),
      line_data_(line_bytes_) {
  socket_.bind(memory.socket());
  for (Link& link : links_) {
    link.mailboxes.resize(caches_.size());
    link.payload.set_data_ptr(line_data_.data());
    link.payload.set_data_length(line_bytes_);
    link.payload.set_streaming_width(line_bytes_);
  }
  split_memory();
}

void Fabric::split_memory() { links_in_use_ = std::min<u32>(threads_.threads_for(exchange_loop_), links_.size()); }

void Fabric::collect(u32 xcd) {
  const std::vector<Transfer>& transfers = caches_[xcd]->transfers();
  if (links_in_use_ == 1) {
    links_[0].mailboxes[xcd].transfers = transfers;
    return;
  }
  for (const Transfer& transfer : transfers) {
    links_[spread(transfer.line, channels_) * links_in_use_ / channels_].mailboxes[xcd].transfers.push_back(transfer);
  }
}

void Fabric::exchange() {
  threads_.run(exchange_loop_, links_in_use_, [&](u32 index, u32) {
    Link& link = links_[index];
    send(link);
    for (const Transfer& transfer : link.transfers) link.mailboxes[transfer.xcd].transfers.push_back(transfer);
  });
}

void Fabric::deliver(u32 xcd) {
  for (Link& link : std::span(links_).first(links_in_use_)) {
    for (const Transfer& transfer : link.mailboxes[xcd].transfers) caches_[xcd]->complete(transfer);
    link.mailboxes[xcd].transfers.clear();
  }
  caches_[xcd]->finish_quantum();
}

Cycles Fabric::write_back(LaunchSlot launch, Cycles time) {
  const u32 xcds = caches_.size();
  threads_.run(clean_loop_, xcds, [&](u32 xcd, u32) { caches_[xcd]->write_back(launch, time); });
  size_t count = 0;
  for (L2Cache* cache : caches_) count += cache->transfers().size();
  exchange_loop_.work = kHostTimePerTransfer * count;
  split_memory();

  exec::ThreadPool::Loop drop_loop = exchange_loop_;
  threads_.run(drop_loop, xcds, [&](u32 xcd, u32) {
    collect(xcd);
    drop_stale_lines(xcd);
  });
  for (L2Cache* cache : caches_) cache->transfers().clear();
  std::vector<Cycles> ends(links_in_use_, time);
  threads_.run(exchange_loop_, links_in_use_, [&](u32 index, u32) {
    send(links_[index]);
    const std::vector<Transfer>& sent = links_[index].transfers;
    if (!sent.empty()) ends[index] = std::ranges::max(sent, {}, &Transfer::time).time;
  });
  return std::ranges::max(ends);
}

void Fabric::drop_stale_lines(u32 xcd) {
  L2Cache& cache = *caches_[xcd];
  if (!l2_.keep_between_launches) return cache.clear();
  for (L2Cache* writer : caches_) {
    if (writer == &cache && l2_.keep_written_lines) continue;
    for (const Transfer& transfer : writer->transfers()) cache.remove(transfer.line);
  }
}

void Fabric::overwrite(u64 address, u64 bytes) {
  if (bytes == 0) return;
  memory_.preload(address, bytes);
  for (L2Cache* cache : caches_) {
    // So large a range is likely to cover most of what the cache holds.
    if (bytes >= l2_.size_bytes) {
      cache->clear();
      continue;
    }
    for (u64 at = address / line_bytes_ * line_bytes_; at < address + bytes; at += line_bytes_) {
      cache->remove(line_of(at, std::countr_zero(line_bytes_)));
    }
  }
}

// Empties the link's mailboxes, and leaves the answers in its `transfers`.
void Fabric::send(Link& link) {
  link.transfers.clear();
  for (Mailbox& mailbox : link.mailboxes) {
    link.transfers.insert(link.transfers.end(), mailbox.transfers.begin(), mailbox.transfers.end());
    mailbox.transfers.clear();
  }
  if (link.transfers.empty()) return;
  link.order.sort(link.transfers);
  link.batch.transfers = link.transfers;
  link.batch.served = false;
  link.payload.set_command(tlm::TLM_IGNORE_COMMAND);
  link.payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  link.payload.set_extension(&link.batch);
  sc_core::sc_time delay;
  socket_->b_transport(link.payload, delay);
  link.payload.clear_extension(&link.batch);
  if (link.batch.served) return;
  for (Transfer& transfer : link.transfers) send_line(link.payload, transfer);
}

// SystemC's time is never past the transfers that are being sent, as a quantum is served at its beginning.
void Fabric::send_line(tlm::tlm_generic_payload& payload, Transfer& transfer) {
  const u64 now = sc_core::sc_time_stamp().value();
  const u64 sent = std::max<u64>(now, transfer.time * period_.value());
  sc_core::sc_time delay = sc_core::sc_time::from_value(sent - now);
  payload.set_command(transfer.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  payload.set_address(u64{transfer.line} * line_bytes_);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  socket_->b_transport(payload, delay);
  if (payload.is_response_error()) {
    fault("the memory model answered {} at physical address {:#x}", payload.get_response_string(),
          payload.get_address());
  }
  transfer.time = std::max(transfer.time, ceil_div(now + delay.value(), period_.value()));
}

}  // namespace lanewise::memory
