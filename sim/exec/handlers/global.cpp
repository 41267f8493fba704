// Global, flat, buffer and scalar memory instructions, a lane at a time.
#include "isa/error.h"
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/host_atomics.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;

// Where each lane goes. A buffer access that runs over its end has fewer bytes than the instruction.
struct Targets {
  std::array<u64, isa::kMaxWaveSize> addresses;
  std::array<u8, isa::kMaxWaveSize> bytes;
};

std::string describe_unmapped(const Op& op, const Context& context, u64 address) {
  return fmt::format("{} at unmapped address {}", describe_access(op.row->memory), context.memory.describe(address));
}

[[noreturn]] void scalar_fault(const Op& op, const Wave& wave, const Context& context, u64 address) {
  wave_fault(op, wave, "scalar " + describe_unmapped(op, context, address));
}

// Faults before anything is written, and returns the range that holds all the accesses.
std::pair<u64, u64> validate(const Op& op, const Wave& wave, const Context& context, u64 lanes,
                             const Targets& targets) {
  u64 low = ~u64{0};
  u64 high = 0;
  for_each_lane(lanes, [&](u32 lane) {
    const u64 address = targets.addresses[lane];
    const u32 bytes = targets.bytes[lane];
    if (context.memory.find(address, bytes) == nullptr) {
      lane_fault(op, wave, lane, describe_unmapped(op, context, address));
    }
    if (op.row->memory.kind == Kind::Atomic && (address & (bytes - 1)) != 0) {
      lane_fault(op, wave, lane,
                 fmt::format("{} at misaligned address {:#x}", describe_access(op.row->memory), address));
    }
    low = std::min(low, address);
    high = std::max(high, address + bytes);
  });
  return {low, high};
}

[[gnu::always_inline]] inline void read_memory(const Context& context, u64 address, u8* to, u32 bytes) {
  if (context.timed() && context.stores->overlaps(address, address + bytes)) {
    return context.stores->read(context.memory, address, to, bytes);
  }
  std::memcpy(to, context.memory.find(address, bytes), bytes);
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

void access_global(const Op& op, Wave& wave, Context& context, u64 lanes, const Targets& targets) {
  if (lanes == 0) return;
  const Transfer transfer(op, wave);
  const auto [low, high] = validate(op, wave, context, lanes, targets);
  if (context.timed() && transfer.kind() != Kind::Load) context.stores->begin_batch(context.cycle, low, high);
  const bool atomically = needs_host_atomic(op, context);
  for_each_lane(lanes, [&](u32 lane) {
    if (atomically && targets.bytes[lane] == transfer.bytes()) {
      return perform_atomically(transfer, lane, context.memory.find(targets.addresses[lane], transfer.bytes()));
    }
    if (context.timed()) context.lines.add(targets.addresses[lane], targets.bytes[lane]);
    access_lane(transfer, context, lane, targets.addresses[lane], targets.bytes[lane]);
  });
}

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

struct BufferResource {
  BufferResource(const Wave& wave, u32 first)
      : base(wave.sgpr_pair(first) & low_bits(48)),
        stride(wave.sgprs[first + 1] >> 16 & 0x3FFF),
        records(wave.sgprs[first + 2]),
        swizzled((wave.sgprs[first + 1] >> 31 | (wave.sgprs[first + 3] >> 23 & 1)) != 0) {}

  // How much of an access lies in the buffer. Wide ones are judged dword by dword.
  u32 bytes_in_range(u64 offset, u32 bytes, bool divisible) const {
    const u64 size = u64{records} * std::max(stride, 1U);
    if (offset + bytes <= size) return bytes;
    return divisible && offset < size ? (size - offset) / 4 * 4 : 0;
  }

  u64 base;
  u32 stride;
  u32 records;
  bool swizzled;
};

// Inlined so that the copy has a constant size.
[[gnu::always_inline]] inline void read_scalars(const Op& op, Wave& wave, Context& context, u64 address, u32 bytes) {
  address &= ~u64{3};
  if (context.memory.find(address, bytes) == nullptr) scalar_fault(op, wave, context, address);
  if (context.timed()) context.lines.set_scalar_range(address, bytes);
  read_memory(context, address, reinterpret_cast<u8*>(&wave.sgprs[op.dst]), bytes);
}

template <u32 kBytes>
void load_scalars(const Op& op, Wave& wave, Context& context) {
  read_scalars(op, wave, context, op.src[0].scalar(wave) + op.src[1].low.scalar(wave) + i64{op.imm}, kBytes);
}

void load_scalars_from_buffer(const Op& op, Wave& wave, Context& context) {
  const BufferResource buffer(wave, op.src[0].low.sgpr);
  const u64 offset = op.src[1].low.scalar(wave) + i64{op.imm};
  const u32 bytes = buffer.bytes_in_range(offset, op.row->memory.bytes, true);
  std::memset(&wave.sgprs[op.dst], 0, op.row->memory.bytes);
  if (bytes == 0) return context.lines.set_scalar_range(buffer.base, 0);
  read_scalars(op, wave, context, buffer.base + offset, bytes);
}

}  // namespace

std::string describe_access(const isa::MemoryOp& memory) {
  const char* name = memory.kind == Kind::Load ? "load" : memory.kind == Kind::Store ? "store" : "atomic";
  return fmt::format("{} of {} byte{}", name, memory.bytes, memory.bytes == 1 ? "" : "s");
}

void execute_global(const Op& op, Wave& wave, Context& context) {
  context.lines.start();
  access_global(op, wave, context, wave.exec(), flat_targets(op, wave));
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
  context.flat_reached_lds = shared_lanes != 0;
  context.flat_reached_memory = shared_lanes != wave.exec();
  access_global(op, wave, context, wave.exec() & ~(shared_lanes | private_lanes), targets);
  if (shared_lanes != 0) access_lds(op, wave, context, shared_lanes, offsets.data());
  if (private_lanes != 0) access_private(op, wave, context, private_lanes, offsets.data());
}

void execute_buffer(const Op& op, Wave& wave, Context& context) {
  context.lines.start();
  const isa::Instruction& instruction = *op.instruction;
  const BufferResource buffer(wave, op.src[2].low.sgpr);
  if (buffer.swizzled) wave_fault(op, wave, "swizzled buffers and ADD_TID are not supported");
  const u32 scalar_offset = make_source(instruction.src[3], op.row->src[3], context.code.layout).low.scalar(wave);
  const bool indexed = instruction.modifiers.idxen;
  const Transfer transfer(op, wave);

  Targets targets;
  u64 lanes = 0;
  for_each_lane(wave.exec(), [&](u32 lane) {
    u32 offset = op.imm;
    if (instruction.modifiers.offen) offset += (indexed ? op.src[0].high : op.src[0].low).lanes(wave)[lane];
    const u64 position = offset + (indexed ? u64{op.src[0].low.lanes(wave)[lane]} * buffer.stride : 0);
    targets.addresses[lane] = buffer.base + scalar_offset + position;
    targets.bytes[lane] = buffer.bytes_in_range(position, transfer.bytes(), transfer.kind() != Kind::Atomic);
    if (targets.bytes[lane] == 0) return transfer.perform_out_of_range(lane);
    lanes |= u64{1} << lane;
  });
  access_global(op, wave, context, lanes, targets);
}

Handler scalar_load_handler(const isa::OpInfo& row) {
  if (row.src[0].dwords() == 4) return load_scalars_from_buffer;
  switch (row.memory.bytes) {
    case 4: return load_scalars<4>;
    case 8: return load_scalars<8>;
    case 16: return load_scalars<16>;
    case 32: return load_scalars<32>;
    default: return load_scalars<64>;
  }
}

}  // namespace lanewise::exec
