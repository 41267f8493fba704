// Private memory. Lanes interleave by dword, so a dword of private memory is a row laid out like a register.
#include "isa/error.h"
#include "sim/exec/handlers/handlers.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {
namespace {

// Makes the bytes at `address` exist.
void reach(const Op& op, Wave& wave, const Context& context, u32 lane, u32 address) {
  const u64 end = u64{address} + op.row->memory.bytes;
  if (end > context.scratch_limit) lane_fault(op, wave, lane, describe_outside_stack(op.row->memory, context, address));
  const size_t words = ceil_div(end, 4) * wave.stride;
  if (words > wave.scratch.size()) wave.scratch.resize(words);
}

u64 cached_address(const Wave& wave, const Context& context, u32 row, u32 lane) {
  return wave.scratch_address + (u64{row} * context.program.wave_size() + lane) * 4;
}

void note_lines(const Wave& wave, Context& context, u32 lane, u32 address, u32 bytes) {
  context.lines.place_lane(lane, cached_address(wave, context, address / 4, lane), std::min(bytes, 4U));
  for (u32 row = address / 4; row * 4 < address + bytes; ++row) {
    context.lines.add(cached_address(wave, context, row, lane), std::min(bytes, 4U));
  }
}

void access_bytes(const Transfer& transfer, Wave& wave, u32 lane, u32 address) {
  const auto byte = [&](u32 index) -> u8& {
    return reinterpret_cast<u8*>(&wave.scratch[(address + index) / 4 * wave.stride + lane])[(address + index) % 4];
  };
  LaneBytes bytes = {};
  for (u32 i = 0; i < transfer.bytes(); ++i) bytes[i] = byte(i);
  transfer.perform(lane, bytes.data());
  for (u32 i = 0; i < transfer.bytes(); ++i) byte(i) = bytes[i];
}

bool moves_whole_dwords(const Op& op, u32 address) {
  return (address | op.row->memory.bytes) % 4 == 0 && op.row->memory.kind != Transfer::Kind::Atomic;
}

// The rows that an aligned load or store copies from and to.
std::pair<const u32*, u32*> rows_moved(const Transfer& transfer, Wave& wave, u32 address) {
  u32* const stack = &wave.scratch[address / 4 * wave.stride];
  if (transfer.kind() == Transfer::Kind::Load) return {stack, transfer.result()};
  return {transfer.data(), stack};
}

// Spills and fixed stack slots: all lanes use one address.
void access_whole_rows(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u32 address) {
  reach(op, wave, context, 0, address);
  const u32 bytes = op.row->memory.bytes;
  const auto [from, to] = rows_moved(transfer, wave, address);
  std::memcpy(to, from, size_t{bytes} * wave.stride);
  if (context.timed()) {
    context.lines.set_range(cached_address(wave, context, address / 4, 0), bytes * context.program.wave_size());
  }
}

}  // namespace

std::string describe_outside_stack(const isa::MemoryOp& memory, const Context& context, u32 address) {
  return fmt::format("{} at private address {:#x}, outside the work-item's {} bytes of stack", describe_access(memory),
                     address, context.launch.scratch_bytes());
}

void access_private(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 lanes,
                    const u32* addresses) {
  const u32 bytes = transfer.bytes();
  const u32 stride = wave.stride;
  for_each_lane(lanes, [&](u32 lane) {
    const u32 address = addresses[lane];
    if ((u64{address} + bytes) * stride > wave.scratch.size() * 4) reach(op, wave, context, lane, address);
    if (context.timed()) note_lines(wave, context, lane, address, bytes);
    if (!moves_whole_dwords(op, address)) return access_bytes(transfer, wave, lane, address);
    const auto [from, to] = rows_moved(transfer, wave, address);
    to[lane] = from[lane];
    for (u32 i = 1; i < bytes / 4; ++i) to[i * stride + lane] = from[i * stride + lane];
  });
}

void transfer_scratch(const Op& op, Wave& wave, Context& context, const Transfer& transfer) {
  context.lines.start();
  const u32 base = op.src[2].low.scalar(wave) + op.imm;
  LaneArray& addresses = context.source_lanes[0];
  if (op.src[0].is_vector()) {
    const u32* offsets = op.src[0].low.lanes(wave);
    for (u32 lane = 0, count = wave.stride; lane < count; ++lane) addresses[lane] = base + offsets[lane];
  } else {
    if (wave.exec() == wave.all_lanes && moves_whole_dwords(op, base)) {
      return access_whole_rows(op, wave, context, transfer, base);
    }
    addresses.fill(base);
  }
  access_private(op, wave, context, transfer, wave.exec(), addresses.data());
}

void execute_scratch(const Op& op, Wave& wave, Context& context) {
  transfer_scratch(op, wave, context, Transfer(op, wave));
}

}  // namespace lanewise::exec
