#include "sim/memory/access_pipe.h"

namespace lanewise::memory {

void AccessPipe::push(const LineAccess& access, std::span<const u64> lines, Cycles time, u32 cycles) {
  const u32 count = lines.size();
  *access.completion = {.time = time, .missing_lines = count};
  const Ticks line_ticks = cycles > count ? cycles * kTicksPerCycle / count : kTicksPerCycle;
  instructions_.push({access, time, line_ticks, count});
  for (const u64 line : lines) lines_.push(line);
  next_in_ = after(next_in_);
}

void AccessPipe::advance(Cycles begin, Cycles end) {
  while (!instructions_.empty()) {
    Instruction& instruction = instructions_.front();
    for (; instruction.lines_left > 0; --instruction.lines_left) {
      Cycles time = std::max({begin, instruction.time, pipe_.free_at()});
      if (time < end) time = cache_.access(lines_.front(), instruction.access, time, end);
      if (time >= end) {
        next_event_ = time;
        return;
      }
      pipe_.take(time, instruction.line_ticks);
      lines_.pop();
    }
    instructions_.pop();
    left_at_[next_out_] = pipe_.free_at();
    next_out_ = after(next_out_);
  }
  next_event_ = kNever;
}

}  // namespace lanewise::memory
