#include "sim/memory/l2_cache.h"

namespace lanewise::memory {

L2Cache::L2Cache(const config::Machine& machine, u32 xcd) : channel_count_(machine.l2.channels), tlb_(machine) {
  channels_.reserve(machine.l2.channels);
  for (u32 index = 0; index < machine.l2.channels; ++index) channels_.emplace_back(machine, xcd, index);
}

void L2Cache::connect(Port& port) {
  port.index = ports_.size();
  ports_.push_back(&port);
}

void L2Cache::run(Cycles begin, Cycles end) {
  for (const Port* port : ports_) prefetch(port);
  for (const Port* port : ports_) {
    prefetch(port->requests);
    prefetch(port->responses.data(), std::min(port->requests.size(), port->responses.capacity()));
  }
  for (Port* port : ports_) {
    if (port->requests.empty()) continue;
    arrivals_.insert(arrivals_.end(), port->requests.begin(), port->requests.end());
    port->requests.clear();
  }
  if (arrivals_.empty() && next_event_ >= end) return;
  order_.sort(arrivals_);
  for (Request& request : arrivals_) {
    request.tlb_cycles = tlb_.translate(request.line);
    channel_of(request.line).accept(request);
  }
  arrivals_.clear();

  next_event_ = kNever;
  channels_.front().prefetch();
  for (size_t index = 0; index < channels_.size(); ++index) {
    if (index + 1 < channels_.size()) channels_[index + 1].prefetch();
    L2Channel& channel = channels_[index];
    channel.serve(begin, end, ports_, transfers_);
    next_event_ = std::min(next_event_, channel.next_event());
  }
}

void L2Cache::finish_quantum() {
  if (transfers_.empty()) return;
  transfers_.clear();
  for (L2Channel& channel : channels_) channel.answer_waiters(ports_);
}

void L2Cache::write_back(LaunchSlot launch, Cycles time) {
  for (L2Channel& channel : channels_) channel.write_back(launch, time, transfers_);
}

void L2Cache::clear() {
  for (L2Channel& channel : channels_) channel.tags().clear();
}

stats::Traffic L2Cache::take_traffic(LaunchSlot launch) {
  stats::Traffic sum;
  for (L2Channel& channel : channels_) sum += channel.traffic().take(launch);
  return sum;
}

}  // namespace lanewise::memory
