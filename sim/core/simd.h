// The waves of one SIMD, sorted by what each needs next. A wave is ready for a pipe, asleep until a known time, or in
// neither state while it waits for a barrier or for memory.
#pragma once

#include <array>
#include <bit>
#include <memory>

#include "sim/core/pipe.h"
#include "sim/core/resident.h"
#include "sim/exec/huge_pages.h"
#include "sim/issue/policy.h"

namespace lanewise::core {

// A wave's position is its rank by age, and sets of waves are masks of positions.
class Simd {
 public:
  using ReadySets = std::array<u64, kPipes + 1>;

  explicit Simd(std::unique_ptr<issue::Policy> policy) : policy_(std::move(policy)) {}

  u32 size() const { return slots_.size(); }
  ResidentWave& wave(u32 position) const { return *slots_[position].wave; }
  u32 position_of(const ResidentWave& wave) const;
  u32 add(ResidentWave& wave);
  void remove(u32 position);  // Younger waves move down.

  const ReadySets& ready() const { return ready_; }
  void make_ready(u32 position, Pipe pipe) { ready_[static_cast<size_t>(pipe)] |= bit(position); }
  void clear_ready(u64 waves, Pipe pipe) { ready_[static_cast<size_t>(pipe)] &= ~waves; }

  void set_priority(u32 position, u32 priority);  // From 0, which a wave starts with, to 3.

  // Sets the policy and the priorities aside until the SIMD is empty.
  void share_fairly() { is_fair_ = true; }
  bool is_fair() const { return is_fair_; }

  // Lets the policy choose among the most urgent of `waves`. That wave is then no longer ready.
  u32 grant(Pipe pipe, u64 waves) {
    u64& last = last_[static_cast<size_t>(pipe)];
    const u32 position = (waves & (waves - 1)) == 0 ? std::countr_zero(waves)
                         : is_fair_                 ? issue::next_after(last, waves)
                                                    : policy_->pick({most_urgent(waves), last});
    last = bit(position);
    clear_ready(last, pipe);
    return position;
  }

  void sleep(u32 position, Cycles until, Pipe pipe) {
    slots_[position].wake_at = until;
    slots_[position].pipe = pipe;
    sleeping_ |= bit(position);
    next_wake_ = std::min(next_wake_, until);
  }
  void park(u32 position) { slots_[position].wake_at = kNever; }
  Cycles next_wake() const { return next_wake_; }
  void wake(Cycles now);

  void prefetch_slots() const { memory::prefetch(slots_); }
  void prefetch_waves(Cycles end) const;  // Those that may issue before `end`.

  Cycles valu_free_at = 0;
  Cycles matrix_free_at = 0;

 private:
  struct Slot {
    ResidentWave* wave = nullptr;
    Cycles wake_at = 0;
    Pipe pipe = Pipe::None;
  };

  static u64 bit(u32 position) { return u64{1} << position; }

  u64 most_urgent(u64 waves) const {
    for (const u64 raised : priority_bits_) waves = (waves & raised) != 0 ? waves & raised : waves;
    return waves;
  }

  ReadySets ready_ = {};
  u64 sleeping_ = 0;
  Cycles next_wake_ = kNever;
  std::array<u64, kPipes> last_ = {};
  std::array<u64, 2> priority_bits_ = {};  // The waves whose priority has its high bit set, and its low bit.
  exec::HotVector<Slot> slots_;
  std::unique_ptr<issue::Policy> policy_;
  bool is_fair_ = false;
};

}  // namespace lanewise::core
