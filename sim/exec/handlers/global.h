// Global memory, for the handlers of every instruction that reaches it.
#pragma once

#include <string>

#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {

// Where each lane goes. A buffer access that runs over its end has fewer bytes than the instruction.
struct Targets {
  std::array<u64, isa::kMaxWaveSize> addresses;
  std::array<u8, isa::kMaxWaveSize> bytes;
};

struct ScalarTarget {
  u64 address;
  u32 bytes;  // Fewer than the instruction's, at the end of a buffer.
};

Targets flat_targets(const Op& op, const Wave& wave);  // Of a flat or a global instruction.
ScalarTarget scalar_target(const Op& op, const Wave& wave);
// Returns the lanes that are in range. A swizzled access is scattered, and only its last dword is given.
u64 furthest_buffer_targets(const Op& op, const Wave& wave, const Context& context, Targets& targets);

// Faults before anything is written. Adds to the context's Access.
void access_global(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 lanes,
                   const Targets& targets);

// The same for an instruction that makes one access for the whole wave, with its data in lane 0.
void access_global_once(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 address, u32 bytes);

std::string describe_unmapped(const isa::MemoryOp& memory, const Context& context, u64 address);

// The bytes must be mapped.
[[gnu::always_inline]] inline void read_memory(const Context& context, u64 address, u8* to, u32 bytes) {
  if (context.timed() && context.stores->overlaps(address, address + bytes)) {
    return context.stores->read(context.memory, address, to, bytes);
  }
  std::memcpy(to, context.memory.find(address, bytes), bytes);
}

// The four SGPRs that describe a buffer.
struct BufferResource {
  BufferResource(const Wave& wave, u32 first)
      : base(wave.sgpr_pair(first) & low_bits(48)),
        stride(wave.sgprs[first + 1] >> 16 & 0x3FFF),
        swizzled(wave.sgprs[first + 1] >> 31 != 0),
        records(wave.sgprs[first + 2]),
        options(wave.sgprs[first + 3]) {}

  u32 select(u32 component) const { return options >> 3 * component & 7; }
  u32 data_format() const { return options >> 15 & 15; }
  u32 format() const { return data_format() | (options >> 12 & 7) << 4; }
  u32 index_stride() const { return 8U << (options >> 21 & 3); }
  bool adds_lane() const { return (options >> 23 & 1) != 0; }

  u64 base;
  u32 stride;
  bool swizzled;
  u32 records;
  u32 options;
};

// How much of an access lies below `size`. A divisible one is judged dword by dword.
inline u32 bytes_in_range(u64 size, u64 offset, u32 bytes, bool divisible) {
  if (offset + bytes <= size) return bytes;
  return divisible && offset < size ? (size - offset) / 4 * 4 : 0;
}

}  // namespace lanewise::exec
