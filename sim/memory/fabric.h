// Carries the L2s' misses and write-backs to the memory model.
//
// A quantum's transfers go as one batch for each host thread, each for its own share of the memory's channels.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <vector>

#include "sim/exec/thread_pool.h"
#include "sim/memory/l2_cache.h"
#include "sim/memory/memory_model.h"

namespace lanewise::memory {

class Fabric final : public sc_core::sc_module {
 public:
  // `caches` are in order of XCD.
  Fabric(const sc_core::sc_module_name& name, const config::Machine& machine, std::vector<L2Cache*> caches,
         MemoryModel& memory, exec::ThreadPool& threads);

  // A quantum is collect() for each L2 that has run, then exchange(), then deliver() for each of those, then
  // end_exchange(). Different XCDs may collect, or deliver, at once.
  void collect(u32 xcd);
  void exchange();
  void deliver(u32 xcd);
  void end_exchange() { split_memory(); }

  // Ends a launch: writes the dirty lines back and drops the other XCDs' copies of them. Returns when that is done.
  Cycles write_back(LaunchSlot launch, Cycles time);

  // A copy or a fill has written these bytes behind the L2s.
  void overwrite(u64 address, u64 bytes);

 private:
  struct alignas(64) Mailbox {
    std::vector<Transfer> transfers;
  };

  // The way to one share of the channels.
  struct alignas(64) Link {
    ~Link() { payload.clear_extension(&batch); }  // Or the payload would delete it.

    std::vector<Mailbox> mailboxes;  // By XCD. They hold the transfers before an exchange and the answers after it.
    std::vector<Transfer> transfers;
    TimeOrder<Transfer> order;
    TransferBatch batch;
    tlm::tlm_generic_payload payload;
  };

  void split_memory();  // Decides how many links the next exchange uses.
  void drop_stale_lines(u32 xcd);
  void send(Link& link);
  void send_line(tlm::tlm_generic_payload& payload, Transfer& transfer);

  config::L2 l2_;
  u32 line_bytes_;
  sc_core::sc_time period_;
  std::vector<L2Cache*> caches_;
  MemoryModel& memory_;
  Divisor channels_;
  exec::ThreadPool& threads_;
  exec::ThreadPool::Loop exchange_loop_;
  exec::ThreadPool::Loop clean_loop_;
  tlm_utils::simple_initiator_socket<Fabric> socket_;
  std::vector<Link> links_;
  u32 links_in_use_ = 1;
  std::vector<u8> line_data_;
};

}  // namespace lanewise::memory
