// Global and flat instructions, a lane at a time.
#include "sim/exec/handlers/global.h"

#include "isa/error.h"
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/host_atomics.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;

// Faults before anything is written, and returns the range that holds all the accesses.
std::pair<u64, u64> validate(const Op& op, const Wave& wave, const Context& context, const isa::MemoryOp& memory,
                             u64 lanes, const Targets& targets) {
  u64 low = ~u64{0};
  u64 high = 0;
  for_each_lane(lanes, [&](u32 lane) {
    const u64 address = targets.addresses[lane];
    const u32 bytes = targets.bytes[lane];
    if (context.memory.find(address, bytes) == nullptr) {
      lane_fault(op, wave, lane, describe_unmapped(memory, context, address));
    }
    if (memory.kind == Kind::Atomic && (address & (bytes - 1)) != 0) {
      lane_fault(op, wave, lane, fmt::format("{} at misaligned address {:#x}", describe_access(memory), address));
    }
    low = std::min(low, address);
    high = std::max(high, address + bytes);
  });
  return {low, high};
}

void note_lines(Context& context, u64 lanes, const Targets& targets, u32 piece_bytes) {
  const u32 first = std::countr_zero(lanes);
  bool contiguous = context.access.line_count == 0 && std::countr_one(lanes >> first) == std::popcount(lanes);
  u64 next = targets.addresses[first];
  for_each_lane(lanes, [&](u32 lane) {
    context.lines.place_lane(lane, targets.addresses[lane], piece_bytes);
    context.lines.add(targets.addresses[lane], targets.bytes[lane]);
    contiguous &= targets.addresses[lane] == next;
    next += targets.bytes[lane];
  });
  context.access.contiguous = contiguous;
  context.access.address = targets.addresses[first];
}

u8* place_to_write(Context& context, u64 address, u32 bytes) {
  return context.timed() ? context.stores->add_store(address, bytes) : context.memory.find(address, bytes);
}

void access_lane(const Transfer& transfer, Context& context, u32 lane, u64 address, u32 bytes) {
  if (!context.timed() && bytes == transfer.bytes()) return transfer.perform(lane, context.memory.find(address, bytes));
  if (transfer.kind() == Kind::Atomic) return context.stores->add_atomic(address, transfer.atomic(lane));
  LaneBytes data = {};
  if (transfer.kind() == Kind::Load) read_memory(context, address, data.data(), bytes);
  transfer.perform(lane, data.data());
  if (transfer.kind() == Kind::Store) std::memcpy(place_to_write(context, address, bytes), data.data(), bytes);
}

}  // namespace

// With a scalar base the vector address is a 32-bit offset, and without one it is the whole address.
Targets flat_targets(const Op& op, const Wave& wave) {
  const u64 base = op.src[2].scalar(wave) + i64{op.imm};
  const u32* low = op.src[0].low.lanes(wave);
  const u32* high = op.src[0].high.kind == Word::Kind::Vector ? op.src[0].high.lanes(wave) : nullptr;
  Targets targets;
  targets.bytes.fill(op.row->memory.bytes);
  for_each_lane(wave.exec(), [&](u32 lane) {
    targets.addresses[lane] = base + low[lane] + (high == nullptr ? 0 : u64{high[lane]} << 32);
  });
  return targets;
}

std::string describe_access(const isa::MemoryOp& memory) {
  const char* name = memory.kind == Kind::Load ? "load" : memory.kind == Kind::Store ? "store" : "atomic";
  return fmt::format("{} of {} byte{}", name, memory.bytes, memory.bytes == 1 ? "" : "s");
}

std::string describe_unmapped(const isa::MemoryOp& memory, const Context& context, u64 address) {
  return fmt::format("{} at unmapped address {}", describe_access(memory), context.memory.describe(address));
}

void access_global(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 lanes,
                   const Targets& targets) {
  if (lanes == 0) return;
  const auto [low, high] = validate(op, wave, context, transfer.memory(), lanes, targets);
  if (context.timed() && transfer.kind() != Kind::Load) context.stores->begin_batch(context.cycle, low, high);
  if (context.timed()) note_lines(context, lanes, targets, transfer.bytes());
  const bool atomically = needs_host_atomic(op, context);
  for_each_lane(lanes, [&](u32 lane) {
    if (atomically && targets.bytes[lane] == transfer.bytes()) {
      return perform_atomically(transfer, lane, context.memory.find(targets.addresses[lane], transfer.bytes()));
    }
    access_lane(transfer, context, lane, targets.addresses[lane], targets.bytes[lane]);
  });
}

void access_global_once(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 address, u32 bytes) {
  context.lines.start();
  access_global(op, wave, context, transfer, 1, {{address}, {static_cast<u8>(bytes)}});
}

void transfer_global(const Op& op, Wave& wave, Context& context, const Transfer& transfer) {
  context.lines.start();
  access_global(op, wave, context, transfer, wave.exec(), flat_targets(op, wave));
}

void execute_global(const Op& op, Wave& wave, Context& context) {
  transfer_global(op, wave, context, Transfer(op, wave));
}

void execute_flat(const Op& op, Wave& wave, Context& context) {
  context.lines.start();
  const Targets targets = flat_targets(op, wave);
  LaneArray& offsets = context.source_lanes[0];
  u64 shared_lanes = 0;
  u64 private_lanes = 0;
  for_each_lane(wave.exec(), [&](u32 lane) {
    const u64 address = targets.addresses[lane];
    offsets[lane] = static_cast<u32>(address);
    shared_lanes |= u64{address >> 32 == kSharedAperture >> 32} << lane;
    private_lanes |= u64{address >> 32 == kPrivateAperture >> 32} << lane;
  });
  const Transfer transfer(op, wave);
  access_global(op, wave, context, transfer, wave.exec() & ~(shared_lanes | private_lanes), targets);
  if (shared_lanes != 0) access_lds(op, wave, context, shared_lanes, offsets.data());
  if (private_lanes != 0) access_private(op, wave, context, transfer, private_lanes, offsets.data());
}

}  // namespace lanewise::exec
