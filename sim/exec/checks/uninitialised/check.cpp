// Finds a use of a register, of private memory or of LDS that nothing has written. This file starts the shadow state,
// and follows the instructions that steer a wave.
#include <algorithm>
#include <vector>

#include "sim/exec/checks/uninitialised/tracker.h"

namespace lanewise::exec {
namespace uninitialised {
namespace {

using isa::Action;
using isa::Condition;
using isa::Operand;

constexpr Operand kM0 = Operand::sgpr(isa::kM0);

void reset(std::vector<Row>& rows, size_t count) {
  rows.resize(count);
  for (Row& row : rows) row.reset();
}

void start_wave(WaveShadow& shadow, const Wave& wave, const Launch& launch) {
  shadow.sgpr_bits.fill(~0U);
  shadow.sgpr_origins.fill({});
  std::fill_n(shadow.sgpr_bits.begin(), launch.kernel().initial.sgprs(), 0);
  for (const u32 pair : {isa::kFlatScratch, isa::kXnackMask, isa::kExec}) std::fill_n(&shadow.sgpr_bits[pair], 2, 0);
  shadow.scc = kUntouched;
  reset(shadow.vgprs, launch.registers().vgprs);
  reset(shadow.agprs, launch.registers().agprs);
  reset(shadow.stack, std::min<size_t>(shadow.stack.size(), ceil_div(launch.scratch_bytes(), 4)));
  shadow.vgprs[0].define(wave.exec());
}

bool has_undefined_input(const Tracker& tracker) {
  const Step& step = tracker.step;
  u64 lanes = 0;
  u32 bits = step.facts.reads_scc ? tracker.shadow.scc.bits : 0;
  for (const isa::RegisterRange& range : step.facts.inputs) {
    for (u32 number = range.first; number < range.end(); ++number) {
      if (range.file == Operand::Kind::Sgpr) {
        bits |= tracker.shadow.sgpr_bits[number];
      } else {
        lanes |= tracker.row(range.file, number).undefined_lanes();
      }
    }
  }
  return bits != 0 || (lanes & step.wave.exec()) != 0;
}

void require_scalar(const Tracker& tracker, Operand operand, u32 dwords, std::string_view use) {
  tracker.require(operand, dwords, u64{1} << tracker.step.first_lane(), use);
}

void require_sources(const Tracker& tracker, std::string_view use) {
  for (u32 slot = 0; slot < 2; ++slot) {
    require_scalar(tracker, tracker.instruction().src[slot], tracker.step.op.row->src[slot].dwords(), use);
  }
}

void follow_branch(const Tracker& tracker) {
  const Condition condition = tracker.step.op.row->condition;
  const bool on_scc = condition == Condition::SccZero || condition == Condition::SccSet;
  if (!on_scc && condition != Condition::VccZero && condition != Condition::VccNonZero) return;
  require_scalar(tracker, {Operand::Kind::Special, on_scc ? isa::kScc : isa::kVccz}, 1, "branches on it");
}

void follow_relative_move(const Tracker& tracker) {
  require_scalar(tracker, kM0, 1, "indexes registers with it");
  const Step& step = tracker.step;
  const u32 dwords = step.op.row->dst.dwords();
  Operand from = tracker.instruction().src[0];
  Operand to = tracker.instruction().dst;
  Operand& moved = step.is(Action::MoveRelativeSource) ? from : to;
  const u64 number = u64{moved.value} + step.wave.sgprs[isa::kM0];
  moved = number + dwords <= isa::kAddressableSgprs ? Operand::sgpr(number) : Operand();
  for (u32 dword = 0; dword < dwords; ++dword) tracker.write(to, dword, 0, tracker.read(from, dword, 0));
}

void follow_control(const Tracker& tracker) {
  const Step& step = tracker.step;
  switch (step.op.row->action) {
    case Action::Branch: return follow_branch(tracker);
    case Action::MoveRelativeSource:
    case Action::MoveRelativeDest: return follow_relative_move(tracker);
    case Action::SetPc:
    case Action::SwapPc:
    case Action::Fork:
    case Action::Join: require_sources(tracker, "jumps by it"); break;
    case Action::SetReg:
    case Action::SkipVector: require_sources(tracker, "sets MODE by it"); break;
    case Action::GprIndexOn:
    case Action::GprIndexSet: require_sources(tracker, "indexes registers with it"); break;
    default: break;
  }
  tracker.define_results(step.wave.exec());
}

class UninitialisedCheck final : public Check {
 public:
  void start(WorkGroup& group) override {
    waves_.resize(group.waves().size());
    for (const Wave& wave : group.waves()) start_wave(waves_[wave.index], wave, group.launch());
    lds_.bits.assign(ceil_div(group.launch().lds_bytes(), 4), ~0U);
    lds_.origins.clear();
  }

  void inspect(const Step& step) override {
    const Tracker tracker = {step, waves_[step.wave.index], lds_};
    if (step.is(Action::Compute) || step.is(Action::SaveExec) || step.is(Action::WriteExec)) {
      if (!has_undefined_input(tracker)) return tracker.define_results(step.wave.exec());
      follow_arithmetic(tracker);
    } else if (step.is(Action::Memory)) {
      return follow_memory(tracker);
    } else if (!follow_across_lanes(tracker)) {
      follow_control(tracker);
    }
    if (step.context.program.info(step.op.pc).writes_exec) tracker.require_exec();
  }

 private:
  std::vector<WaveShadow> waves_;
  LdsShadow lds_;
};

}  // namespace
}  // namespace uninitialised

std::unique_ptr<Check> make_uninitialised_check() { return std::make_unique<uninitialised::UninitialisedCheck>(); }

}  // namespace lanewise::exec
