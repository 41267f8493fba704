// The host's end of hostcall, by which ROCm's device library prints, reports failed assertions and gets memory.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "sim/exec/device_memory.h"

namespace lanewise::runtime {

class HostcallServer {
 public:
  // The device library counts on a packet for each wave that can be resident.
  HostcallServer(exec::DeviceMemory& memory, u32 waves);

  u64 address() const { return address_; }  // For the kernel's hidden_hostcall_buffer.

  // Answers the waves that are waiting, in the order in which they asked.
  void serve();

 private:
  struct Exchange;
  struct Header;
  using Slot = std::array<u64, 8>;  // One lane's arguments, and then its results.

  void answer(u32 service, Slot& slot);
  void add_to_message(Slot& slot);
  u64 manage_memory(u64 address, u64 bytes);

  exec::DeviceMemory& memory_;
  u64 packets_;
  u64 address_;
  Exchange* exchange_;
  Header* headers_;
  Slot* slots_;
  u64 messages_begun_ = 0;
  std::map<u64, std::vector<u64>> open_messages_;
  std::map<u64, u64> blocks_;  // From the address that a kernel was given to that of the allocation that holds it.
};

}  // namespace lanewise::runtime
