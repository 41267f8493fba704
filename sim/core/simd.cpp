#include "sim/core/simd.h"

#include <algorithm>

namespace lanewise::core {

u32 Simd::position_of(const ResidentWave& wave) const {
  return std::ranges::find(slots_, &wave, &Slot::wave) - slots_.begin();
}

u32 Simd::add(ResidentWave& wave) {
  slots_.push_back({.wave = &wave});
  return slots_.size() - 1;
}

void Simd::remove(u32 position) {
  slots_.erase(slots_.begin() + position);
  const u64 older = low_bits(position);
  const auto close_gap = [older](u64& waves) { waves = (waves & older) | (waves >> 1 & ~older); };
  std::ranges::for_each(ready_, close_gap);
  std::ranges::for_each(last_, close_gap);
  std::ranges::for_each(priority_bits_, close_gap);
  close_gap(sleeping_);
  if (slots_.empty()) is_fair_ = false;
}

void Simd::set_priority(u32 position, u32 priority) {
  for (u64& waves : priority_bits_) waves &= ~bit(position);
  if ((priority & 2) != 0) priority_bits_[0] |= bit(position);
  if ((priority & 1) != 0) priority_bits_[1] |= bit(position);
}

void Simd::prefetch_waves(Cycles end) const {
  for (const Slot& slot : slots_) {
    if (slot.wake_at < end) memory::prefetch(slot.wave);
  }
}

void Simd::wake(Cycles now) {
  next_wake_ = kNever;
  for (u64 waves = sleeping_; waves != 0; waves &= waves - 1) {
    const u32 position = std::countr_zero(waves);
    const Slot& slot = slots_[position];
    // Whether a wave is due cannot be predicted, so there is no branch on it.
    const u64 due = slot.wake_at <= now ? 1 : 0;
    ready_[static_cast<size_t>(slot.pipe)] |= due << position;
    sleeping_ ^= due << position;
    next_wake_ = std::min(next_wake_, slot.wake_at | (0 - due));
  }
}

}  // namespace lanewise::core
