// A wave takes a packet from the free stack, fills a slot for each active lane, pushes it on the ready stack and sleeps
// until the packet's `pending` bit clears. A link in either stack is a packet's index, with a tag above it that keeps
// it from being zero.
#include "sim/runtime/hostcall.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <utility>

#include "isa/error.h"
#include "isa/target.h"
#include "sim/runtime/printf_buffer.h"

namespace lanewise::runtime {

struct HostcallServer::Exchange {
  u64 headers = 0;
  u64 slots = 0;
  u64 doorbell = 0;
  u64 free_stack = 0;
  u64 ready_stack = 0;
  u64 index_mask = 0;
  alignas(64) std::array<u64, 8> signal = {};  // The doorbell. It has no mailbox, so waves send no interrupt.
};

struct HostcallServer::Header {
  u64 next = 0;
  u64 lanes = 0;
  u32 service = 0;
  u32 pending = 0;
};

namespace {

constexpr u32 kPrintService = 2;
constexpr u32 kMemoryService = 3;

// A message comes in parts of up to seven words, each after a word of these fields.
constexpr u64 kFirstPart = 1;
constexpr u64 kLastPart = 2;
constexpr u32 kLengthShift = 5;
constexpr u32 kMessageShift = 8;

constexpr u64 kToStandardError = 1;       // In a message's first word.
constexpr u64 kSlabBytes = u64{2} << 20;  // The allocator finds a slab by rounding an address down.

// Gives what printf returns.
u64 print(std::span<const u64> message) {
  if (message.empty()) fault("a printf message is empty");
  const std::span<const u64> rest = message.subspan(1);
  const std::string text = format_printf_message({reinterpret_cast<const u8*>(rest.data()), rest.size_bytes()});
  std::fwrite(text.data(), 1, text.size(), (message[0] & kToStandardError) != 0 ? stderr : stdout);
  return text.size();
}

}  // namespace

HostcallServer::HostcallServer(exec::DeviceMemory& memory, u32 waves)
    : memory_(memory), packets_(std::bit_ceil(waves + 1)) {
  const u64 slots_offset = round_up(sizeof(Exchange) + packets_ * sizeof(Header), sizeof(Slot));
  const u64 bytes = slots_offset + packets_ * isa::kMaxWaveSize * sizeof(Slot);
  address_ = memory.allocate_aside(bytes);
  u8* start = memory.view(address_, bytes).data();
  exchange_ = reinterpret_cast<Exchange*>(start);
  headers_ = reinterpret_cast<Header*>(start + sizeof(Exchange));
  slots_ = reinterpret_cast<Slot*>(start + slots_offset);

  *exchange_ = {.headers = address_ + sizeof(Exchange),
                .slots = address_ + slots_offset,
                .doorbell = address_ + offsetof(Exchange, signal),
                .free_stack = packets_,
                .index_mask = packets_ - 1};
  for (u64 index = 1; index < packets_; ++index) headers_[index - 1].next = packets_ + index;
}

void HostcallServer::serve() {
  std::vector<u64> asking;
  for (u64 link = std::exchange(exchange_->ready_stack, 0); link != 0; link = headers_[link % packets_].next) {
    if (asking.size() == packets_) fault("the hostcall buffer has been overwritten");
    asking.push_back(link % packets_);
  }
  std::ranges::reverse(asking);
  for (const u64 index : asking) {
    Header& header = headers_[index];
    for (u64 lanes = header.lanes; lanes != 0; lanes &= lanes - 1) {
      answer(header.service, slots_[index * isa::kMaxWaveSize + std::countr_zero(lanes)]);
    }
    header.pending = 0;
  }
}

void HostcallServer::answer(u32 service, Slot& slot) {
  if (service == kPrintService) return add_to_message(slot);
  if (service != kMemoryService) bad_input("hostcall service {} is not supported; printf and malloc are", service);
  slot[0] = manage_memory(slot[0], slot[1]);
}

void HostcallServer::add_to_message(Slot& slot) {
  u64& fields = slot[0];
  if ((fields & kFirstPart) != 0) {
    fields = (fields & low_bits(kMessageShift) & ~kFirstPart) | messages_begun_ << kMessageShift;
    open_messages_.try_emplace(messages_begun_++);
  }
  const auto message = open_messages_.find(fields >> kMessageShift);
  if (message == open_messages_.end()) fault("a printf message goes on that never began");
  const u64 words = fields >> kLengthShift & 7;
  message->second.insert(message->second.end(), slot.begin() + 1, slot.begin() + 1 + words);
  if ((fields & kLastPart) != 0) slot[0] = print(open_messages_.extract(message).mapped());
}

// Frees if there is an address, and otherwise allocates.
u64 HostcallServer::manage_memory(u64 address, u64 bytes) {
  if (address != 0) {
    const auto block = blocks_.extract(address);
    if (!block) fault("cannot free {:#x}: the kernel's malloc did not give it", address);
    memory_.release(block.mapped());
    return 0;
  }
  const u64 alignment = bytes == kSlabBytes ? kSlabBytes : 1;
  const std::optional<u64> allocation = memory_.try_allocate(bytes + alignment - 1);
  if (!allocation) return 0;
  return blocks_.emplace(round_up(*allocation, alignment), *allocation).first->first;
}

}  // namespace lanewise::runtime
