// The half of Device that allocates and copies.
#include <algorithm>
#include <cstring>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/runtime/device_state.h"

namespace lanewise::runtime {
namespace {

u8* about_to_write(exec::DeviceMemory& memory, Address address, std::span<u8> bytes) {
  memory.expect_writes(address, bytes.size());
  return bytes.data();
}

}  // namespace

void Device::State::dump(Address address, const Allocation& allocation) const {
  if (config.sim.dump_buffers.empty()) return;
  const std::filesystem::path folder = config.sim.dump_buffers;
  write_file(folder / fmt::format("buffer-{}.bin", allocation.number), memory.view(address, allocation.bytes));
}

Transfer Device::State::timed(Transfer transfer) const {
  transfer.to = memory.timed_address(transfer.to);
  transfer.from = memory.timed_address(transfer.from);
  return transfer;
}

Address Device::allocate(u64 bytes, u64 page_bytes) {
  bytes = std::max<u64>(bytes, 1);
  const Address address = state_->memory.allocate(bytes > free_bytes() ? bytes : round_up(bytes, page_bytes));
  state_->memory.set_used_bytes(address, bytes);
  state_->allocations[address] = {.bytes = bytes, .number = state_->allocations_made++};
  return address;
}

void Device::free(Address address) {
  const auto allocation = state_->allocations.extract(address);
  if (!allocation) fault("cannot free {:#x}: no allocation starts there", address);
  state_->dump(address, allocation.mapped());
  state_->memory.release(address, fmt::format("it was allocation number {}, and was freed before launch number {}",
                                              allocation.mapped().number + 1, state_->launches + 1));
}

u64 Device::free_bytes() const { return state_->memory.capacity_bytes() - state_->memory.allocated_bytes(); }

bool Device::owns(Address address) const { return state_->memory.owns(address); }

bool Device::shares_host_addresses() const { return state_->memory.shares_host_addresses(); }

std::optional<Buffer> Device::buffer_at(Address address) const {
  const auto mapped = state_->memory.allocation_at(address);
  if (!mapped) return std::nullopt;
  const auto asked = state_->allocations.find(mapped->address);
  const Buffer buffer = {mapped->address, asked != state_->allocations.end() ? asked->second.bytes : mapped->bytes};
  return address - buffer.address < buffer.bytes ? std::optional(buffer) : std::nullopt;
}

void Device::write(Address to, std::span<const u8> from) {
  if (from.empty()) return;
  state_->wait_if_busy();
  std::memmove(about_to_write(state_->memory, to, view(to, from.size())), from.data(), from.size());
  spend({.kind = Transfer::Kind::ToDevice, .to = to, .bytes = from.size()});
}

void Device::read(Address from, std::span<u8> to) const {
  if (to.empty()) return;
  state_->wait_if_busy();
  std::memmove(to.data(), view(from, to.size()).data(), to.size());
  spend({.kind = Transfer::Kind::FromDevice, .from = from, .bytes = to.size()});
}

void Device::copy(Address to, Address from, u64 bytes) {
  if (bytes == 0) return;
  state_->wait_if_busy();
  std::memmove(about_to_write(state_->memory, to, view(to, bytes)), view(from, bytes).data(), bytes);
  spend({.kind = Transfer::Kind::WithinDevice, .to = to, .from = from, .bytes = bytes});
}

void Device::fill(Address to, u64 bytes, std::span<const u8> pattern) {
  if (bytes == 0) return;
  state_->wait_if_busy();
  if (pattern.empty() || bytes % pattern.size() != 0) {
    bad_input("cannot fill {} bytes with a pattern of {}", bytes, pattern.size());
  }
  u8* start = about_to_write(state_->memory, to, view(to, bytes));
  std::ranges::copy(pattern, start);
  for (u64 done = pattern.size(); done < bytes; done *= 2)
    std::memcpy(start + done, start, std::min(done, bytes - done));
  spend({.kind = Transfer::Kind::Fill, .to = to, .bytes = bytes});
}

// Stricter than a kernel's accesses, which may run on to the end of a page.
std::span<u8> Device::view(Address address, u64 bytes) const {
  const std::optional<Buffer> buffer = buffer_at(address);
  if (!buffer) fault("no buffer holds address {:#x}", address);
  const u64 offset = address - buffer->address;
  if (bytes > buffer->bytes - offset) {
    fault("{} bytes from offset {} run past the end of a buffer of {} bytes", bytes, offset, buffer->bytes);
  }
  return state_->memory.view(address, bytes);
}

void Device::spend(const Transfer& transfer) const { state_->run_alone({state_->timed(transfer)}); }

void Device::dump_buffers() const {
  for (const auto& [address, allocation] : state_->allocations) state_->dump(address, allocation);
}

}  // namespace lanewise::runtime
