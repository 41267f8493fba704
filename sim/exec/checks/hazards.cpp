// Finds two instructions that a wave runs closer together than isa/hazard_rules.h allows. The rules are slow, so a
// walk over the code first marks the instructions that break one on some path, and only those are tried when they run.
//
// A hazard is not followed through a call or a return, as LLVM does not pad for one there.
#include <algorithm>
#include <vector>

#include "isa/error.h"
#include "isa/hazard_rules.h"
#include "sim/exec/checks/check.h"

namespace lanewise::exec {
namespace {

using isa::Action;

constexpr u32 kLongestNop = 16;  // In wait states.

u32 wait_states_of(const Program& program, Pc pc) {
  return program.instruction(pc).op->action == Action::Nop ? program.info(pc).idle : 1;
}

bool hides_what_follows(const isa::OpInfo& row) {
  return row.action == Action::Call || row.action == Action::SetPc || row.action == Action::SwapPc ||
         row.action == Action::Fork || row.action == Action::Join || row.action == Action::EndProgram;
}

std::vector<isa::HazardRule> binding_rules(const isa::Instruction& first) {
  std::vector<isa::HazardRule> rules = isa::hazards_after(first);
  std::erase_if(rules, [](const isa::HazardRule& rule) { return rule.is_precaution; });
  return rules;
}

void mark_breaches(const Program& program, Pc first, std::span<Facts> facts) {
  const std::vector<isa::HazardRule> rules = binding_rules(program.instruction(first));
  if (rules.empty()) return;
  const u32 reach = std::ranges::max(rules, {}, &isa::HazardRule::wait_states).wait_states;
  std::vector<Pc> visits = {first + 1};
  std::vector<u32> distances = {0};
  const auto add = [&](Pc pc, u32 distance) {
    for (size_t i = 0; i < visits.size(); ++i) {
      if (visits[i] == pc && distances[i] <= distance) return;
    }
    if (distance >= reach) return;
    visits.push_back(pc);
    distances.push_back(distance);
  };
  for (size_t i = 0; i < visits.size(); ++i) {
    const Op& op = program.code().ops[visits[i]];
    if (op.row == nullptr) continue;
    facts[op.pc].may_break_hazard |= std::ranges::any_of(rules, [&](const isa::HazardRule& rule) {
      return distances[i] < rule.wait_states && rule.applies(program.instruction(first), *op.instruction);
    });
    if (hides_what_follows(*op.row)) continue;
    const u32 distance = distances[i] + wait_states_of(program, op.pc);
    const bool jumps = op.row->action == Action::Branch;
    if (jumps) add(op.imm, distance);
    if (!jumps || op.row->condition != isa::Condition::Always) add(op.pc + 1, distance);
  }
}

class HazardCheck final : public Check {
 public:
  void start(WorkGroup& group) override { histories_.assign(group.waves().size(), {}); }

  void inspect(const Step& step) override {
    History& history = histories_[step.wave.index];
    if (step.facts.may_break_hazard) look_back(step, history);
    history.recent[history.count++ % history.recent.size()] = step.op.pc;
  }

 private:
  struct History {
    std::array<Pc, 32> recent = {};
    u64 count = 0;
  };
  static_assert(isa::kMostWaitStates < 32);

  struct Breach {
    isa::HazardRule rule;
    Pc first = 0;
    u32 elapsed = 0;

    u32 missing() const { return rule.wait_states - std::min(elapsed, rule.wait_states); }
  };

  // Reports the breach that needs the most padding, which then mends the others too.
  static void look_back(const Step& step, const History& history) {
    const Program& program = step.context.program;
    Breach worst;
    u32 elapsed = 0;
    for (u64 number = history.count; number-- > 0 && elapsed < isa::kMostWaitStates;) {
      const Pc pc = history.recent[number % history.recent.size()];
      const isa::Instruction& first = program.instruction(pc);
      if (hides_what_follows(*first.op)) break;
      for (const isa::HazardRule& rule : binding_rules(first)) {
        const Breach breach = {rule, pc, elapsed};
        if (breach.missing() > worst.missing() && rule.applies(first, program.instruction(step.op.pc))) worst = breach;
      }
      elapsed += wait_states_of(program, pc);
    }
    if (worst.missing() == 0) return;
    const u32 first_nop = std::min(worst.missing(), kLongestNop);
    const std::string second_nop =
        worst.missing() > first_nop ? fmt::format(" and s_nop {}", worst.missing() - first_nop - 1) : "";
    step.report(CheckKind::Hazards, step.first_lane(),
                fmt::format("hazard: {}; it has {} of the {} wait states that it needs after {}, so add s_nop {}{}",
                            worst.rule.name, worst.elapsed, worst.rule.wait_states, program.describe(worst.first),
                            first_nop - 1, second_nop));
  }

  std::vector<History> histories_;  // By wave.
};

}  // namespace

void find_possible_hazards(const Program& program, std::span<Facts> facts) {
  for (Pc pc = 0; pc < program.size(); ++pc) {
    if (program.instruction(pc).op != nullptr) mark_breaches(program, pc, facts);
  }
}

std::unique_ptr<Check> make_hazard_check() { return std::make_unique<HazardCheck>(); }

}  // namespace lanewise::exec
