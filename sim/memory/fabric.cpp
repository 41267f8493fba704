#include "sim/memory/fabric.h"

#include <bit>
#include <utility>

#include "isa/error.h"

namespace lanewise::memory {

Fabric::Fabric(const sc_core::sc_module_name& name, const config::Machine& machine, std::vector<L2Cache*> caches,
               MemoryModel& memory)
    : sc_module(name),
      l2_(machine.l2),
      line_bytes_(machine.gpu.line_bytes),
      period_(clock_period(machine.gpu)),
      caches_(std::move(caches)),
      memory_(memory),
      socket_("socket"),
      line_data_(line_bytes_) {
  socket_.bind(memory.socket());
  payload_.set_data_ptr(line_data_.data());
  payload_.set_data_length(line_bytes_);
  payload_.set_streaming_width(line_bytes_);
}

void Fabric::exchange() {
  transfers_.clear();
  for (L2Cache* cache : caches_)
    transfers_.insert(transfers_.end(), cache->transfers().begin(), cache->transfers().end());
  if (transfers_.empty()) return;
  send();
  for (const Transfer& transfer : transfers_) caches_[transfer.xcd]->complete(transfer);
  for (L2Cache* cache : caches_) cache->finish_quantum();
}

Cycles Fabric::write_back(Cycles time) {
  transfers_.clear();
  for (L2Cache* cache : caches_) cache->write_back(time, transfers_);
  for (u32 xcd = 0; xcd < caches_.size(); ++xcd) {
    if (!l2_.keep_between_launches) caches_[xcd]->clear();
    for (const Transfer& transfer : transfers_) {
      if (transfer.xcd != xcd) caches_[xcd]->remove(transfer.line);
    }
  }
  if (transfers_.empty()) return time;
  send();
  return std::ranges::max(transfers_, {}, &Transfer::time).time;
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

void Fabric::send() {
  order_.sort(transfers_);
  batch_.transfers = transfers_;
  batch_.served = false;
  payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  payload_.set_extension(&batch_);
  sc_core::sc_time delay;
  socket_->b_transport(payload_, delay);
  payload_.clear_extension(&batch_);
  if (batch_.served) return;
  for (Transfer& transfer : transfers_) send_line(transfer);
}

// SystemC's time is never past the transfers that are being sent, as a quantum is served at its beginning.
void Fabric::send_line(Transfer& transfer) {
  const u64 now = sc_core::sc_time_stamp().value();
  const u64 sent = std::max<u64>(now, transfer.time * period_.value());
  sc_core::sc_time delay = sc_core::sc_time::from_value(sent - now);
  payload_.set_command(transfer.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
  payload_.set_address(u64{transfer.line} * line_bytes_);
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  socket_->b_transport(payload_, delay);
  if (payload_.is_response_error()) {
    fault("the memory model answered {} at physical address {:#x}", payload_.get_response_string(),
          payload_.get_address());
  }
  transfer.time = std::max(transfer.time, ceil_div(now + delay.value(), period_.value()));
}

}  // namespace lanewise::memory
