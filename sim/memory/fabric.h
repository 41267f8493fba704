// Carries the L2s' misses and write-backs to the memory model.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <vector>

#include "sim/memory/l2_cache.h"
#include "sim/memory/memory_model.h"

namespace lanewise::memory {

class Fabric final : public sc_core::sc_module {
 public:
  // `caches` are in order of XCD.
  Fabric(const sc_core::sc_module_name& name, const config::Machine& machine, std::vector<L2Cache*> caches,
         MemoryModel& memory);
  ~Fabric() override { payload_.clear_extension(&batch_); }  // Or the payload would delete it.

  // Finishes the quantum that the L2s have just served.
  void exchange();

  // Ends a launch: writes the dirty lines back and drops the other XCDs' copies of them. Returns when that is done.
  Cycles write_back(Cycles time);

  // A copy or a fill has written these bytes behind the L2s.
  void overwrite(u64 address, u64 bytes);

 private:
  void send();
  void send_line(Transfer& transfer);

  config::L2 l2_;
  u32 line_bytes_;
  sc_core::sc_time period_;
  std::vector<L2Cache*> caches_;
  MemoryModel& memory_;
  tlm_utils::simple_initiator_socket<Fabric> socket_;
  TransferBatch batch_;
  tlm::tlm_generic_payload payload_;
  std::vector<Transfer> transfers_;
  TimeOrder<Transfer> order_;
  std::vector<u8> line_data_;
};

}  // namespace lanewise::memory
