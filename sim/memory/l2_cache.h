// The L2 of one XCD: a crossbar from the L1s' ports to the channels.
#pragma once

#include <vector>

#include "sim/exec/huge_pages.h"
#include "sim/memory/l2_channel.h"
#include "sim/memory/time_order.h"
#include "sim/memory/tlb.h"

namespace lanewise::memory {

class L2Cache {
 public:
  L2Cache(const config::Machine& machine, u32 xcd);

  // Requests of equal time are served in the order of connection.
  void connect(Port& port);

  // A quantum is run(), then complete() for each of transfers() once memory has answered, then finish_quantum().
  void run(Cycles begin, Cycles end);
  std::vector<Transfer>& transfers() { return transfers_; }
  void complete(const Transfer& transfer) { channels_[transfer.channel].complete(transfer); }
  void finish_quantum();
  Cycles next_event() const { return next_event_; }

  // Puts the dirty lines in transfers(), for the caller to clear.
  void write_back(LaunchSlot launch, Cycles time);
  void remove(Line line) { channel_of(line).tags().remove(line); }
  void clear();
  stats::Traffic take_traffic(LaunchSlot launch);

 private:
  L2Channel& channel_of(Line line) { return channels_[spread(line, channel_count_)]; }

  Divisor channel_count_;
  Tlb tlb_;
  std::vector<Port*> ports_;
  exec::HotVector<L2Channel> channels_;
  std::vector<Request> arrivals_;
  TimeOrder<Request> order_;
  std::vector<Transfer> transfers_;
  Cycles next_event_ = kNever;
};

}  // namespace lanewise::memory
