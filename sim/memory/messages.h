// What passes between the levels of the memory system.
//
// A message carries the time at which its sender let it go, and each level adds its latency to the answer. So a level
// sees its requests in order of time, and has finished with a quantum before any answer is due.
#pragma once

#include <algorithm>

#include "sim/exec/huge_pages.h"
#include "sim/memory/launch_slot.h"
#include "sim/memory/line.h"
#include "sim/stats/timing.h"

namespace lanewise::memory {

enum class Operation : u8 { Read, Write, Atomic };

// From an L1 to L2.
struct Request {
  Cycles time = 0;
  Line line = 0;
  u16 port = 0;
  u16 slot = 0;  // In the L1's miss queue.
  u16 bytes = 0;
  u8 atomics = 0;  // The operations that must run one after another.
  Operation operation = Operation::Read;
  LaunchSlot launch = 0;
  u16 tlb_cycles = 0;  // What translating its address adds to the answer.
};

struct Response {
  Cycles time = 0;  // When the data can be used.
  u16 slot = 0;
};

// An L1's two mailboxes. The L1 uses them during a quantum, and L2 between quanta.
struct alignas(64) Port {
  u16 index = 0;
  u32 return_cycles = 0;   // The L1's own part of the latency of a miss.
  Cycles* wake = nullptr;  // When the L1's owner must next be stepped.
  exec::HotVector<Request> requests;
  exec::HotVector<Response> responses;

  void answer(u16 slot, Cycles time) {
    exec::append(responses, {time + return_cycles, slot});
    *wake = std::min(*wake, time + return_cycles);
  }
};

// A whole line between L2 and memory.
struct Transfer {
  Cycles time = 0;  // When it is sent. The memory replaces this by when it is complete.
  Line line = 0;
  bool write = false;
  LaunchSlot launch = 0;  // That caused it.

  // For L2 to know its transfer again.
  u8 xcd = 0;
  u8 channel = 0;
  u16 slot = 0;
  u32 fabric_wait = 0;
};

}  // namespace lanewise::memory
