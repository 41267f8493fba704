// Finds a barrier that only some of a work-group's items reach, and waves that meet at different barriers.
//
// Items that have returned need not come: the hardware does not wait for them. Machine code does not say which those
// are, but our frontend marks the barriers of a kernel that has no early return. An item that misses any other is
// reported only when it shows that it has not returned. It shows that by reaching a later barrier, by using LDS, or by
// making the same store as the items that did wait.
#include <algorithm>
#include <vector>

#include "isa/error.h"
#include "isa/line_marks.h"
#include "sim/exec/checks/check.h"

namespace lanewise::exec {
namespace {

class BarrierCheck final : public Check {
 public:
  void start(WorkGroup& group) override {
    waves_.resize(group.waves().size());
    for (const Wave& wave : group.waves()) {
      WaveState& state = waves_[wave.index];
      state.wave = &wave;
      state.items = wave.exec();
      state.absent = state.present = 0;
      state.stores.clear();
    }
    meeting_ = {};
    stores_before_barriers_.clear();
    ended_.clear();
  }

  void inspect(const Step& step) override {
    WaveState& state = waves_[step.wave.index];
    if (step.is(isa::Action::Barrier)) return arrive(step, state);
    if (step.is(isa::Action::EndProgram)) return end(step);
    if (const u64 lanes = step.reach.lds_lanes & state.absent) report_absent(step, state, lanes, "to use LDS");
    if (is_own_store(step)) store(step, state);
  }

 private:
  static constexpr size_t kMostStores = 64;

  struct WaveState {
    const Wave* wave = nullptr;
    u64 items = 0;
    u64 absent = 0;          // The lanes that have missed a barrier,
    Pc missed = 0;           // the last barrier to add to them,
    u64 present = 0;         // and the lanes that were there.
    std::vector<Pc> stores;  // Since its last barrier.
  };

  struct Meeting {
    u32 number = 0;  // From 1.
    Pc pc = 0;
    u32 first_item = 0;
    bool has_lanes = false;
    bool is_for_all = false;
    std::vector<u32> empty_waves;
  };

  struct Ended {
    u32 wave = 0;
    u32 barriers = 0;
    Pc missed = 0;  // The next barrier, once another wave has reached one.
  };

  // Stores of a called function, and one that the compiler made from two, are also shared by items that have returned.
  static bool is_own_store(const Step& step) {
    const isa::Kernel& kernel = step.context.launch.kernel();
    return step.op.row->memory.kind != isa::MemoryOp::Kind::Load && step.reach.global_lanes != 0 &&
           step.op.row->format != isa::Format::Smem && !step.facts.has_merged_lines &&
           step.context.program.info(step.op.pc).offset - kernel.entry < kernel.code_bytes;
  }

  void arrive(const Step& step, WaveState& state) {
    const u64 lanes = step.wave.exec() & state.items;
    if ((lanes & state.absent) != 0) report_absent(step, state, lanes & state.absent, "to the barrier");
    meet(step);
    // A compiler may leave a barrier to run with no lane on. That is harmless if it is so in every wave.
    if (lanes == 0) meeting_.empty_waves.push_back(step.wave.index);
    if (lanes != 0) note_absent(state, lanes);
    meeting_.has_lanes |= lanes != 0;
    if (meeting_.has_lanes) {
      for (const u32 wave : meeting_.empty_waves) note_absent(waves_[wave], 0);
    }
    expect_all(step);
    for (const Pc pc : state.stores) {
      if (std::ranges::count(stores_before_barriers_, pc) == 0) stores_before_barriers_.push_back(pc);
    }
    state.stores.clear();
  }

  void end(const Step& step) {
    ended_.push_back({step.wave.index, step.barriers, meeting_.pc});
    if (meeting_.number > step.barriers) expect_all(step);
  }

  void expect_all(const Step& step) const {
    if (!meeting_.is_for_all || !meeting_.has_lanes) return;
    for (const WaveState& state : waves_) {
      if (state.absent != 0) report(step, *state.wave, state.absent, meeting_.pc, "");
    }
    if (ended_.empty()) return;
    const WaveState& gone = waves_[ended_.front().wave];
    report(step, *gone.wave, gone.items, meeting_.pc, "");
  }

  void meet(const Step& step) {
    if (meeting_.number != step.barriers + 1) {
      const u32 item = step.wave.index * step.context.program.wave_size() + step.first_lane();
      meeting_ = {.number = step.barriers + 1, .pc = step.op.pc, .first_item = item};
      const isa::LineRow* line = line_of(step.context.program, step.op.pc);
      meeting_.is_for_all = line != nullptr && line->column == isa::kForAllColumn;
      for (Ended& ended : ended_) {
        if (ended.barriers == step.barriers) ended.missed = step.op.pc;
      }
    }
    if (meeting_.pc == step.op.pc) return;
    step.report(
        CheckKind::Barriers, step.first_lane(),
        fmt::format("divergent barrier: {} waits at another one, {}",
                    step.wave.group->describe_item(meeting_.first_item), step.context.program.describe(meeting_.pc)));
  }

  void note_absent(WaveState& state, u64 present) const {
    if ((state.items & ~present) == state.absent) return;
    state.absent = state.items & ~present;
    state.missed = meeting_.pc;
    state.present = present;
  }

  void store(const Step& step, WaveState& state) {
    const u64 lanes = step.reach.global_lanes;
    if ((lanes & state.absent) != 0 && (state.present == 0 || (lanes & state.present) != 0)) {
      report_absent(step, state, lanes & state.absent, "to the store");
    }
    if (std::ranges::count(state.stores, step.op.pc) != 0) return;
    if (state.stores.size() < kMostStores) state.stores.push_back(step.op.pc);
    // A store in a loop comes both before and after the barrier, and so shows nothing.
    if (std::ranges::count(stores_before_barriers_, step.op.pc) != 0) return;
    if ((lanes & ~state.absent) == 0) return;  // None of these lanes waited either.
    for (const Ended& ended : ended_) {
      const WaveState& other = waves_[ended.wave];
      if (ended.barriers >= step.barriers || std::ranges::count(other.stores, step.op.pc) == 0) continue;
      report(step, *other.wave, other.items & ~other.absent, ended.missed, "to the store");
    }
  }

  [[noreturn]] static void report_absent(const Step& step, const WaveState& state, u64 lanes, std::string_view how) {
    report(step, step.wave, lanes, state.missed, how);
  }

  [[noreturn]] static void report(const Step& step, const Wave& wave, u64 lanes, Pc barrier, std::string_view how) {
    std::string what = "divergent barrier: others wait here, but this work-item skips it";
    if (!how.empty()) what += fmt::format(" and goes on {} at {}", how, step.context.program.describe(step.op.pc));
    step.findings.report({CheckKind::Barriers, barrier, &wave, lanes == 0 ? 0U : std::countr_zero(lanes), what});
  }

  std::vector<WaveState> waves_;
  Meeting meeting_;  // The latest.
  std::vector<Pc> stores_before_barriers_;
  std::vector<Ended> ended_;
};

}  // namespace

std::unique_ptr<Check> make_barrier_check() { return std::make_unique<BarrierCheck>(); }

}  // namespace lanewise::exec
