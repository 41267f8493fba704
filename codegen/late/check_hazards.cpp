// Walks a few wait states forwards from each instruction, along every path, and tries each pair against
// isa/hazard_rules.h.
#include <algorithm>
#include <bitset>

#include "codegen/late/passes.h"
#include "isa/error.h"
#include "isa/hazard_rules.h"
#include "isa/registers.h"

namespace lanewise::codegen::late {
namespace {

using isa::RegisterRange;
using Op = const isa::Instruction&;

u32 length_in_wait_states(const Instr& instr) {
  if (instr.action() == isa::Action::Nop) return instr.machine.imm + 1;
  return instr.address ? 3 : 1;
}

void check_from(const Function& function, const isa::HazardRule& rule, const Instr& first, u32 block, size_t index,
                u32 elapsed) {
  for (; block < function.blocks.size(); ++block, index = 0) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (; index < instrs.size(); ++index) {
      if (elapsed >= rule.wait_states) return;
      const Instr& then = instrs[index];
      const bool escapes = then.is_call_or_return() && elapsed + 1 < rule.wait_states;
      if (escapes || rule.applies(first.machine, then.machine)) {
        internal_error("{}: {} of {} wait states after {}: {}", describe_place(function, block, index), elapsed,
                       rule.wait_states, print(first), escapes ? "a hazard outlasts a call or return" : rule.name);
      }
      elapsed += length_in_wait_states(then);
      if (then.is_branch()) check_from(function, rule, first, then.target, 0, elapsed);
    }
    if (!falls_through(function.blocks[block])) return;
  }
}

// The scalar, or the vector, memory instructions that have come one after another.
class Run {
 public:
  // Returns false if the run would overwrite a register that it reads.
  bool extend(Op op) {
    const bool scalar = op.op->format == isa::Format::Smem;
    if (scalar != scalar_ || !(scalar || op.op->is_vector_memory())) *this = {};
    scalar_ = scalar;
    if (!scalar && !op.op->is_vector_memory()) return true;
    const bool follows_load = written_.any();
    mark(read_, isa::registers_read(op));
    mark(written_, isa::registers_written(op));
    return !follows_load || (read_ & written_).none();
  }

 private:
  using Registers = std::bitset<1024>;

  static void mark(Registers& set, const isa::RegisterList& list) {
    for (const RegisterRange& range : list) {
      for (u32 i = range.first; i < range.end(); ++i) set.set(static_cast<u32>(range.file) * 256 + i);
    }
  }

  bool scalar_ = false;
  Registers read_;
  Registers written_;
};

}  // namespace

void check_hazards(const Function& function) {
  Run run;
  for (u32 block = 0; block < function.blocks.size(); ++block) {
    const std::vector<Instr>& instrs = function.blocks[block].instrs;
    for (size_t i = 0; i < instrs.size(); ++i) {
      if (!run.extend(instrs[i].machine)) {
        internal_error("{}: a run of loads overwrites a register that it reads", describe_place(function, block, i));
      }
      for (const isa::HazardRule& rule : isa::hazards_after(instrs[i].machine)) {
        check_from(function, rule, instrs[i], block, i + 1, 0);
      }
    }
  }
}

}  // namespace lanewise::codegen::late
