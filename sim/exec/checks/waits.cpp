// Finds any use of a register whose load might not have arrived. The engine completes loads at once, so without this
// a missing s_waitcnt would give the right answer.
//
// Vector memory instructions finish in order, and so do LDS ones. A wait for a count of N therefore proves a load
// done if at least N of its own kind were issued after it. Scalar and flat loads are only known done at a count of 0.
#include <algorithm>

#include "isa/error.h"
#include "isa/print.h"
#include "isa/registers.h"
#include "sim/exec/checks/wait_check.h"

namespace lanewise::exec {
namespace {

enum class Counter : u8 { Vm, Lgkm };

struct Queue {
  Counter counter = Counter::Vm;
  bool in_order = true;

  bool operator==(const Queue&) const = default;
};

std::optional<Queue> queue_of(const isa::OpInfo& row, const InstructionInfo& info) {
  if (info.vm_count != 0) return Queue{Counter::Vm, row.format != isa::Format::Flat};
  if (info.lgkm_count != 0) return Queue{Counter::Lgkm, row.format == isa::Format::Ds};
  return std::nullopt;
}

class WaveWaits {
 public:
  void clear() { pending_.clear(); }

  void check(const Step& step) const {
    if (pending_.empty() || step.is(isa::Action::Waitcnt)) return;
    const std::optional<Queue> queue = queue_of(*step.op.row, step.context.program.info(step.op.pc));
    for (const Load& load : pending_) {
      // A later load in the same queue lands later, so it may overwrite or merge into the register.
      if (queue == load.queue && queue->in_order) {
        if (reads_as_source(*step.op.instruction, load.registers)) report(step, load, "reads");
      } else if (step.facts.reads.overlaps(load.registers)) {
        report(step, load, "reads");
      } else if (step.facts.writes.overlaps(load.registers)) {
        report(step, load, "overwrites");
      }
    }
  }

  void count(const Step& step) {
    const InstructionInfo& info = step.context.program.info(step.op.pc);
    if (info.kind == StepKind::Wait) {
      std::erase_if(pending_, [&](const Load& load) {
        return safe_count(load) >= (load.queue.counter == Counter::Vm ? info.vm_limit : info.lgkm_limit);
      });
    } else if (step.op.row->format == isa::Format::Flat) {
      if (step.reach.leaves_lds()) ++issued(Counter::Vm);
      if (step.reach.leaves_lds()) add_load(step, {Counter::Vm, false});
      if (step.reach.lds_lanes != 0) add_load(step, {Counter::Lgkm, false});
    } else if (const auto queue = queue_of(*step.op.row, info)) {
      if (queue->in_order) ++issued(queue->counter);
      add_load(step, *queue);
    }
  }

 private:
  struct Load {
    isa::RegisterRange registers;
    Queue queue;
    u64 number = 0;  // In its queue.
    Pc pc = 0;
  };

  u64& issued(Counter counter) { return issued_[static_cast<u32>(counter)]; }

  // The highest count that proves the load done.
  u64 safe_count(const Load& load) const {
    if (!load.queue.in_order) return 0;
    return std::min<u64>(issued_[static_cast<u32>(load.queue.counter)] - load.number, kNoWait - 1);
  }

  void add_load(const Step& step, Queue queue) {
    for (const isa::RegisterRange& range : step.facts.writes) {
      std::erase_if(pending_, [&](const Load& load) {
        return load.queue == queue && load.registers.file == range.file && load.registers.first == range.first &&
               load.registers.count == range.count;
      });
      pending_.push_back({range, queue, issued(queue.counter), step.op.pc});
    }
  }

  static bool reads_as_source(const isa::Instruction& instruction, const isa::RegisterRange& registers) {
    for (u32 slot = 0; slot < instruction.src.size(); ++slot) {
      const isa::Operand source = instruction.src[slot];
      const auto dwords = static_cast<u16>(isa::source_type(instruction, slot).dwords());
      if (registers.overlaps({source.kind, static_cast<u16>(source.value), dwords})) return true;
    }
    return false;
  }

  [[noreturn]] void report(const Step& step, const Load& load, std::string_view use) const {
    const std::string name = isa::register_name({load.registers.file, load.registers.first}, load.registers.count);
    step.report(
        CheckKind::Waits, step.first_lane(),
        fmt::format("missing wait: it {} {} before the load at {} is known to be done; it needs s_waitcnt {}({})", use,
                    name, step.context.program.describe(load.pc),
                    load.queue.counter == Counter::Vm ? "vmcnt" : "lgkmcnt", safe_count(load)));
  }

  std::vector<Load> pending_;
  std::array<u64, 2> issued_ = {};
};

}  // namespace

std::unique_ptr<Check> make_wait_check() { return std::make_unique<WaitCheck<WaveWaits>>(); }

}  // namespace lanewise::exec
