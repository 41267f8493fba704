// Which earlier accesses of a work-group's waves are known to come before the present one: a vector clock for each
// wave. Where it is not exact, it takes accesses to be ordered.
#pragma once

#include <algorithm>
#include <vector>

#include "isa/types.h"

namespace lanewise::exec {

class WaveOrder {
 public:
  using Time = u32;  // Counts accesses, and runs on from one group to the next.
  using Set = u32;   // Of waves, by their numbers modulo 32.

  void start(u32 waves) {
    waves_ = waves;
    barriers_ = 0;
    last_barrier_ = now_;
    known_.resize(std::max<size_t>(known_.size(), waves * waves));
    released_.resize(std::max<size_t>(released_.size(), waves));
  }

  // Begins an access by a wave that has passed so many barriers. False if time has run out and started again.
  bool advance(u32 wave, u32 barriers) {
    const bool goes_on = now_ != ~Time{0};
    if (!goes_on) {
      now_ = last_barrier_ = 0;
      std::ranges::fill(known_, 0);
      std::ranges::fill(released_, 0);
    }
    if (barriers != barriers_) last_barrier_ = now_;
    barriers_ = barriers;
    wave_ = wave;
    ++now_;
    return goes_on;
  }

  Time now() const { return now_; }
  Set own_set() const { return set_of(wave_); }
  bool is_recent(Time time) const { return time > last_barrier_; }
  bool precedes(u32 wave, Time time) const {
    return !is_recent(time) || wave == wave_ || time <= known_[wave_ * waves_ + wave];
  }

  Set release() {
    released_[wave_] = now_;
    return own_set();
  }

  // The present wave has seen what another wrote at `time`.
  void acquire(u32 wave, Time time) {
    if (precedes(wave, time)) return;
    Time* const own = &known_[wave_ * waves_];
    for (u32 each = 0; each < waves_; ++each) own[each] = std::max(own[each], known_[wave * waves_ + each]);
    own[wave] = std::max(own[wave], time);
  }

  // Likewise for the last release of each of these waves.
  void acquire(Set waves) {
    for (u32 wave = 0; waves != 0 && wave < waves_; ++wave) {
      if ((waves & set_of(wave)) != 0) acquire(wave, released_[wave]);
    }
  }

 private:
  static Set set_of(u32 wave) { return Set{1} << wave % 32; }

  u32 waves_ = 0;
  u32 wave_ = 0;
  u32 barriers_ = 0;
  Time now_ = 0;
  Time last_barrier_ = 0;
  std::vector<Time> known_;     // [a * waves_ + b]: b's accesses up to this time come before a's next.
  std::vector<Time> released_;  // By wave.
};

}  // namespace lanewise::exec
