// Accesses by which work-groups talk to each other, for functional runs in which several host threads use memory at
// once. Each is one sequentially consistent host atomic. Other accesses are plain, and race only if the kernel's do.
#pragma once

#include <atomic>

#include "sim/exec/context.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec {

// An atomic, or a load or store with a scope beyond the wave.
inline bool needs_host_atomic(const Op& op, const Context& context) {
  if (!context.options.concurrent) return false;
  const InstructionInfo& info = context.program.info(op.pc);
  return info.direction == Direction::Atomic || info.sc0 || info.sc1;
}

template <class T>
void perform_atomically_as(const Transfer& transfer, u32 lane, u8* target) {
  const std::atomic_ref<T> shared(*reinterpret_cast<T*>(target));
  T value = 0;
  u8* const bytes = reinterpret_cast<u8*>(&value);
  if (transfer.kind() == Transfer::Kind::Load) {
    value = shared.load();
    return transfer.load(lane, bytes);
  }
  if (transfer.kind() == Transfer::Kind::Store) {
    transfer.store(lane, bytes);
    return shared.store(value);
  }
  const StoreBuffer::Atomic atomic = transfer.atomic(lane);
  T old = shared.load();
  do {
    value = old;
    execute_atomic(atomic, bytes);
  } while (!shared.compare_exchange_weak(old, value));
}

// The hardware makes no promise for wider or misaligned accesses either.
inline void perform_atomically(const Transfer& transfer, u32 lane, u8* target) {
  switch (reinterpret_cast<uintptr_t>(target) % transfer.bytes() == 0 ? transfer.bytes() : 0) {
    case 1: return perform_atomically_as<u8>(transfer, lane, target);
    case 2: return perform_atomically_as<u16>(transfer, lane, target);
    case 4: return perform_atomically_as<u32>(transfer, lane, target);
    case 8: return perform_atomically_as<u64>(transfer, lane, target);
    default: return transfer.perform(lane, target);
  }
}

}  // namespace lanewise::exec
