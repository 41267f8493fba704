// The program's own memory that hipHostRegister has pinned. Kernels reach only device addresses, so a range that they
// use gets a mirror there, which is brought into step with it when work starts and ends.
#pragma once

#include <map>
#include <vector>

#include "sim/runtime/device.h"

namespace lanewise::runtime::hip {

class RegisteredMemory {
 public:
  struct Range {
    Address start = 0;
    u64 bytes = 0;
    unsigned flags = 0;
    Address mirror = 0;
    std::vector<u8> agreed;  // What both held when they were last in step.

    Address end() const { return start + bytes; }
  };

  explicit RegisteredMemory(Device& device) : device_(device) {}

  bool add(Address start, u64 bytes, unsigned flags);  // False if it overlaps a range.
  bool remove(Address start);                          // False if no range starts there.
  void clear();
  void forget() { ranges_.clear(); }  // Leaves the mirrors allocated.

  const Range* range_at(Address address) const;
  Address device_address(Address address);  // It must lie in a range.

  bool empty() const { return ranges_.empty(); }
  void bring_into_step();

 private:
  Device& device_;
  std::map<Address, Range> ranges_;
};

}  // namespace lanewise::runtime::hip
