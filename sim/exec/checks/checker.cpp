#include "sim/exec/checks/checker.h"

namespace lanewise::exec {

// An instruction may have several faults, and a cause comes before what would follow from it.
void Checker::choose_checks(CheckKinds skipped) {
  skipped_ = skipped;
  of_every_instruction_.clear();
  of_memory_and_barriers_.clear();
  if (!skipped.has(CheckKind::Waits)) {
    of_every_instruction_.push_back(make_wait_check());
    of_every_instruction_.push_back(make_lds_wait_check());
  }
  if (!skipped.has(CheckKind::Hazards)) of_every_instruction_.push_back(make_hazard_check());
  if (!skipped.has(CheckKind::Uninitialised)) of_every_instruction_.push_back(make_uninitialised_check());
  of_memory_and_barriers_.push_back(make_bounds_check());  // It serves two kinds.
  if (!skipped.has(CheckKind::Barriers)) of_memory_and_barriers_.push_back(make_barrier_check());
  if (!skipped.has(CheckKind::Races)) of_memory_and_barriers_.push_back(make_race_check());
}

void Checker::start(WorkGroup& group) {
  if (const CheckKinds skipped = group.launch().request().skipped_checks; skipped != skipped_) choose_checks(skipped);
  facts_ = facts_of(group.launch().program());
  running_waves_ = group.waves().size();
  barriers_.assign(running_waves_, 0);
  findings_.clear();
  for (const auto& check : of_every_instruction_) check->start(group);
  for (const auto& check : of_memory_and_barriers_) check->start(group);
}

void Checker::inspect(const Op& op, const Wave& wave, const Context& context) {
  if (op.instruction == &context.program.instruction(op.pc)) return inspect(op, wave, context, facts_[op.pc]);
  Facts indexed = facts_[op.pc];  // M0 has moved its registers.
  list_registers(*op.instruction, indexed);
  inspect(op, wave, context, indexed);
}

void Checker::inspect(const Op& op, const Wave& wave, const Context& context, const Facts& facts) {
  using isa::Action;
  const Action action = op.row->action;
  Reach reach;
  if (action == Action::Memory) reach.find(op, wave, context);
  const Step step = {op, wave, context, facts, reach, barriers_[wave.index], findings_};
  findings_.tick(step.barriers);
  for (const auto& check : of_every_instruction_) check->inspect(step);
  if (action == Action::Trap) findings_.flush();
  if (action != Action::Memory && action != Action::Barrier && action != Action::EndProgram) return;

  for (const auto& check : of_memory_and_barriers_) check->inspect(step);
  if (action == Action::Barrier) ++barriers_[wave.index];
  if (action == Action::EndProgram && --running_waves_ == 0) findings_.flush();
}

}  // namespace lanewise::exec
