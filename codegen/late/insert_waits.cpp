// Puts an s_waitcnt with the loosest safe counts before the first instruction that reads or overwrites the result of a
// load, and drains both counters before calls and returns. A fence's wait keeps only the counters that are in use.
#include <algorithm>
#include <array>

#include "codegen/late/flow.h"
#include "codegen/late/passes.h"
#include "isa/constants.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

using isa::Action;
using isa::Format;
using isa::RegisterRange;
using isa::operator""_op;

enum Counter : u8 { Vm, Lgkm };
constexpr std::array kCounters = {Vm, Lgkm};

// A count for each counter.
using Wait = std::array<u32, 2>;
constexpr Wait kNoWait = {isa::Waitcnt::kMaxVm, isa::Waitcnt::kMaxLgkm};
constexpr Wait kDrain = {0, 0};

Wait stricter(Wait a, Wait b) { return {std::min(a[Vm], b[Vm]), std::min(a[Lgkm], b[Lgkm])}; }

isa::Instruction wait_instruction(Wait wait) {
  return {.op = "s_waitcnt"_op, .imm = static_cast<i32>(isa::pack_waitcnt({.vm = wait[Vm], .lgkm = wait[Lgkm]}))};
}

// How an instruction takes part in a counter. Cache maintenance is waited for, but not relied on to keep its place.
enum class Use : u8 { None, InOrder, AnyOrder, Flat };

Use use_of(const Instr& instr, Counter counter) {
  const isa::OpInfo& op = *instr.machine.op;
  if (op.format == Format::Flat) return Use::Flat;
  if (counter == Vm)
    return !op.is_vector_memory() ? Use::None : op.action == Action::Memory ? Use::InOrder : Use::AnyOrder;
  if (op.format == Format::Ds) return Use::InOrder;
  return op.format == Format::Smem || op.action == Action::SendMessage ? Use::AnyOrder : Use::None;
}

// These reach registers that their operands do not name.
bool may_touch_any_register(const Instr& instr) {
  const Action action = instr.action();
  return action == Action::GprIndexOn || action == Action::MoveRelativeSource || action == Action::MoveRelativeDest;
}

// A load straight to LDS is followed as if its result were this register, which does not exist.
constexpr RegisterRange kAllOfLds = {isa::Operand::Kind::Sgpr, isa::kM0 + 1, 1};

struct PendingLoad {
  RegisterRange result;
  bool in_order = false;
  u32 younger = 0;  // The in-order accesses issued since, at least, if it is one itself. None can finish before it.
};

// What may be outstanding on one counter.
struct Queue {
  std::vector<PendingLoad> loads;
  bool busy = false;
  bool has_flat = false;  // Then the ISA guide allows only a count of zero.

  u32 count_for(const PendingLoad& load) const { return has_flat ? 0 : load.younger; }

  void wait(u32 count) {
    if (count == 0) busy = has_flat = false;
    std::erase_if(loads, [&](const PendingLoad& load) { return count_for(load) >= count; });
  }

  bool add(const PendingLoad& load) {
    const auto same = std::ranges::find_if(loads, [&](const PendingLoad& own) {
      return own.in_order == load.in_order && own.result.file == load.result.file &&
             own.result.first == load.result.first && own.result.count == load.result.count;
    });
    if (same == loads.end()) {
      loads.push_back(load);
      return true;
    }
    if (same->younger <= load.younger) return false;
    same->younger = load.younger;
    return true;
  }

  bool merge(const Queue& other) {
    bool changed = (other.busy && !busy) || (other.has_flat && !has_flat);
    busy |= other.busy;
    has_flat |= other.has_flat;
    for (const PendingLoad& load : other.loads) changed |= add(load);
    return changed;
  }
};

struct Outstanding {
  std::array<Queue, 2> queues;

  Wait needed_by(const Instr& instr) const {
    if (instr.is_call_or_return() || may_touch_any_register(instr)) return kDrain;
    Wait wait = kNoWait;
    if (queues[Vm].loads.empty() && queues[Lgkm].loads.empty()) return wait;
    isa::RegisterList reads = isa::registers_read(instr.machine);
    if (use_of(instr, Lgkm) == Use::InOrder || use_of(instr, Lgkm) == Use::Flat) reads.add(kAllOfLds);
    const isa::RegisterList writes = isa::registers_written(instr.machine);
    for (const Counter counter : kCounters) {
      const Queue& queue = queues[counter];
      const bool lands_after = use_of(instr, counter) == Use::InOrder && !queue.has_flat;
      for (const PendingLoad& load : queue.loads) {
        if (reads.overlaps(load.result) || (!(lands_after && load.in_order) && writes.overlaps(load.result))) {
          wait[counter] = std::min(wait[counter], queue.count_for(load));
        }
      }
    }
    return wait;
  }

  // Returns the part of the wait that can have an effect.
  Wait wait(Wait counts) {
    for (const Counter counter : kCounters) {
      if (!queues[counter].busy) counts[counter] = kNoWait[counter];
      if (counts[counter] != kNoWait[counter]) queues[counter].wait(counts[counter]);
    }
    return counts;
  }

  void issue(const Instr& instr) {
    for (const Counter counter : kCounters) {
      const Use use = use_of(instr, counter);
      if (use == Use::None) continue;
      Queue& queue = queues[counter];
      queue.busy = true;
      queue.has_flat |= use == Use::Flat;
      if (use == Use::InOrder) {
        for (PendingLoad& load : queue.loads)
          load.younger = std::min(load.younger + load.in_order, kNoWait[counter] - 1);
      }
      for (const RegisterRange& result : isa::registers_written(instr.machine))
        queue.add({result, use == Use::InOrder});
      if (isa::moves_lds_data(instr.machine)) queue.add({kAllOfLds, use == Use::InOrder});
    }
  }

  bool merge(const Outstanding& other) {
    const bool changed = queues[Vm].merge(other.queues[Vm]);
    return queues[Lgkm].merge(other.queues[Lgkm]) || changed;
  }
};

// Finds the waits that are better done once, before a loop, than on each trip.
class LoopWaits {
 public:
  explicit LoopWaits(const Function& function) : entered_(loops_entered(function)), starts_(1) {
    u32 loops_end = 0;
    for (u32 block = 0; block < function.blocks.size(); ++block) {
      u32 place = starts_.back();
      starts_.push_back(place + function.blocks[block].instrs.size());
      if (block < loops_end) {
        for (const Instr& instr : function.blocks[block].instrs) record(instr, place++);
      }
      loops_end = std::max(loops_end, entered_[block].end);
    }
  }

  // A result that the loop first uses after issuing a load of its own is left in flight, so that the two overlap.
  Wait at_exit(u32 block, const Outstanding& outstanding) const {
    Wait wait = kNoWait;
    const LoopSpan loop = entered_[block];
    if (!loop) return wait;
    const u32 begin = starts_[loop.begin];
    const u32 end = starts_[loop.end];
    for (const Counter counter : kCounters) {
      const Queue& queue = outstanding.queues[counter];
      const u32 first_load = first_from(loads_[counter], begin);
      if (queue.has_flat && first_load < end) wait[counter] = 0;  // Or every wait in the loop would be for zero.
      for (const PendingLoad& load : queue.loads) {
        const u32 use = first_touch(load.result, begin);
        if (use < end && use <= first_load) wait[counter] = std::min(wait[counter], queue.count_for(load));
      }
    }
    return wait;
  }

 private:
  using Places = std::vector<u32>;  // Of instructions, counted along the layout.

  static constexpr u32 kNever = ~u32{0};
  static constexpr u32 kFileSize = 256;

  static u32 slot(const RegisterRange& range, u32 index) {
    return (static_cast<u32>(range.file) - static_cast<u32>(isa::Operand::Kind::Sgpr)) * kFileSize + index;
  }

  static u32 first_from(const Places& places, u32 begin) {
    const auto found = std::ranges::lower_bound(places, begin);
    return found == places.end() ? kNever : *found;
  }

  u32 first_touch(const RegisterRange& range, u32 begin) const {
    u32 first = kNever;
    if (touches_.empty()) return first;
    for (u32 i = range.first; i < range.end(); ++i)
      first = std::min(first, first_from(touches_[slot(range, i)], begin));
    return first;
  }

  void record(const Instr& instr, u32 place) {
    touches_.resize(3 * kFileSize);
    for (const auto& list : {isa::registers_read(instr.machine), isa::registers_written(instr.machine)}) {
      for (const RegisterRange& range : list) {
        for (u32 i = range.first; i < range.end() && !range.implicit; ++i) touches_[slot(range, i)].push_back(place);
      }
    }
    for (const Counter counter : kCounters) {
      const bool has_result = instr.machine.dst.kind != isa::Operand::Kind::None;
      if (has_result && use_of(instr, counter) != Use::None) loads_[counter].push_back(place);
    }
  }

  std::vector<LoopSpan> entered_;
  Places starts_;
  std::vector<Places> touches_;  // By register.
  std::array<Places, 2> loads_;
};

Wait counts_of(const Instr& wait) {
  const isa::Waitcnt counts = isa::unpack_waitcnt(wait.machine.imm);
  return {counts.vm, counts.lgkm};
}

struct Request {
  u32 before = 0;
  Wait wait = kNoWait;
};

// Takes the fences' waits out of a block, so that each is placed again together with whatever else is needed there.
std::vector<Request> take_requests(Block& block) {
  std::vector<Request> requests;
  u32 kept = 0;
  std::erase_if(block.instrs, [&](const Instr& instr) {
    const bool is_request = instr.action() == Action::Waitcnt && instr.origin == isa::Origin::Wait;
    if (is_request) requests.push_back({kept, counts_of(instr)});
    kept += !is_request;
    return is_request;
  });
  return requests;
}

}  // namespace

u32 insert_waits(Function& function) {
  std::vector<std::vector<Request>> requests;
  for (Block& block : function.blocks) requests.push_back(take_requests(block));
  const LoopWaits loop_waits(function);

  const auto plan = [&](u32 block, Outstanding& outstanding, Insertions& out) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    const u32 body = first_branch(function.blocks[block]);
    auto request = requests[block].begin();
    for (u32 i = 0; i <= body; ++i) {
      Wait wait = i < body ? outstanding.needed_by(instrs[i]) : loop_waits.at_exit(block, outstanding);
      for (u32 branch = body; i == body && branch < instrs.size(); ++branch) {
        wait = stricter(wait, outstanding.needed_by(instrs[branch]));
      }
      for (; request != requests[block].end() && request->before == i; ++request) wait = stricter(wait, request->wait);
      if (i < body && instrs[i].action() == Action::EndProgram) return;  // The hardware drains a wave that ends.
      wait = outstanding.wait(wait);
      if (wait != kNoWait) out.push_back({i, wait_instruction(wait)});
      if (i == body) return;
      if (instrs[i].action() == Action::Waitcnt) outstanding.wait(counts_of(instrs[i]));
      outstanding.issue(instrs[i]);
    }
  };
  u32 count = 0;
  for (const Insertions& added : insert_by_flow(function, Outstanding{}, isa::Origin::Wait, plan))
    count += added.size();
  return count;
}

u32 wait_after_every_access(Function& function) {
  u32 count = 0;
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    Insertions waits;
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (u32 i = 0; i < instrs.size(); ++i) {
      if (use_of(instrs[i], Vm) == Use::None && use_of(instrs[i], Lgkm) == Use::None) continue;
      waits.push_back({i + 1, wait_instruction(kDrain)});
    }
    apply_insertions(function, block, waits, isa::Origin::Wait);
    count += waits.size();
  }
  return count;
}

}  // namespace lanewise::codegen::late
