// One compute unit: where waves live, and when each of their instructions issues.
//
// The SIMDs take turns. In its turn a SIMD issues at most one instruction per wave and one per pipe. Nothing ticks:
// each SIMD works out its next turn in which anything can happen. compute_unit.cpp has the comings and goings of
// work-groups, issue.cpp the turns, and inspection.cpp what a run that does not finish needs.
#pragma once

#include <memory>
#include <vector>

#include "sim/core/memory_unit.h"
#include "sim/core/simd.h"
#include "sim/exec/deadlock.h"
#include "sim/exec/huge_pages.h"
#include "sim/memory/instruction_cache.h"

namespace lanewise::core {

class ComputeUnit : public exec::HotObject {
 public:
  // `wake` is lowered to the time by which run() must be called.
  ComputeUnit(const config::Machine& machine, u32 xcd, u32 index, memory::L1Cache& scalar_l1,
              memory::InstructionCache& instruction_cache, Cycles& wake);

  void begin_launch();

  bool has_room(const PlacedLaunch& launch) { return (full_for_ >> launch.slot & 1) == 0 && find_room(launch); }
  u32 free_slots(const PlacedLaunch& launch) const;
  void place(const PlacedLaunch& launch, u64 position, Cycles time);

  // Issues what is due in [begin, end), without looking at any other unit. Its stores must be applied before it runs
  // again.
  void run(Cycles begin, Cycles end, const LaunchContexts& contexts);
  Cycles next_event() const;

  exec::StoreBuffer& stores() { return stores_; }
  memory::L1Cache& vector_l1() { return memory_.vector_l1(); }
  void list_wave_pcs(LaunchSlot launch, std::vector<exec::Pc>& pcs) const;

  // These are for between quanta.
  bool is_changing_waves() const;  // Whether one is about to come or go.
  exec::UnitAtRest at_rest(Cycles now);
  void share_fairly(u32 simd) { simds_[simd].share_fairly(); }
  void cut_short(Cycles now, const LaunchContexts& contexts);  // Counts its waves' time. It can then run no more.

 private:
  struct Arrival {
    const PlacedLaunch* launch;
    u64 group;
    Cycles time;
    u32 first_wave;  // In arriving_simds_.
  };
  static constexpr size_t kIssueClasses = static_cast<size_t>(isa::IssueClass::Vmem) + 1;

  bool find_room(const PlacedLaunch& launch);
  void start_groups();
  void start_group(const Arrival& arrival);
  ResidentGroup& take_group();
  void retire(ResidentWave& wave, u32 position, Cycles now);
  void report_group(const ResidentGroup& group, Cycles now) const;
  void arrive_at_barrier(ResidentWave& wave);
  void release_barrier(ResidentGroup& group, Cycles now);
  void ask_to_run(ResidentWave& wave, u32 position);
  void admit_waves(Cycles from);

  u32 next_simd() const;
  void take_turn(u32 index, Cycles now);
  void plan_turn(u32 index, Cycles earliest);
  Cycles free_at(u32 index, Pipe pipe) const;
  Cycles offered_at(u32 index, Pipe pipe, Cycles room_at) const;
  void issue(Simd& simd, u32 position, Pipe pipe, Cycles now);
  void issue_matrix(Simd& simd, const ResidentWave& wave, Cycles now);
  void change_priority(const ResidentWave& wave, u32 position);
  void fetch(ResidentWave& wave);
  void issue_control(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);
  void execute(ResidentWave& wave, Cycles now);
  void resume(ResidentWave& wave, u32 position);
  bool pass(ResidentWave& wave, WaitCounter& counter);
  void wait_for(ResidentWave& wave, const Outstanding& access, Cycles until);
  void charge_wait(ResidentWave& wave, Cycles now);
  Cycles hold(ResidentWave& wave, stats::Stall cause, Cycles until);
  Pipe next_pipe(const ResidentWave& wave) const;
  LaunchContext& context_of(const ResidentWave& wave) const { return *(*contexts_)[wave.launch]; }

  // The first turn of a SIMD that is not before `time`.
  Cycles turn_at(u32 simd, Cycles time) const { return time + ((simd - time) & (turn_cycles_ - 1)); }

  const LaunchContexts* contexts_ = nullptr;  // Only during run().
  u32 full_for_ = 0;  // A bit for each launch slot that has found no room since a wave last ended.
  bool has_datapath_;
  u32 turn_cycles_;   // Between two turns of one SIMD; a power of two.
  u32 issue_cycles_;  // Between two instructions of one wave; a whole number of turns.
  Cycles end_ = 0;
  std::array<Cycles, kPipes> pipe_free_at_ = {};  // Except the vector ALUs, the SIMDs share the pipes.
  std::array<u8, kPipes> last_in_queue_ = {};     // The SIMD, for the pipes that have a queue.
  std::array<u32, kIssueClasses> valu_cycles_ = {};
  exec::HotVector<Cycles> next_turns_;
  exec::HotVector<Simd> simds_;
  u32 last_simd_ = 0;  // To have had a turn.

  config::Cu config_;
  config::Matrix matrix_;
  memory::InstructionCache& instruction_cache_;
  u32 dispatch_cycles_;
  exec::Placement placement_;  // Of its first work-group.
  u32 chip_units_;
  Cycles& wake_;
  Room room_;
  std::vector<Arrival> arrivals_;
  std::vector<u8> arriving_simds_;             // By wave.
  u32 withheld_slots_ = 0;                     // A partial group holds a whole one's until it starts.
  std::vector<memory::Completion*> answered_;  // Accesses that parked waves wait for.
  std::vector<std::unique_ptr<ResidentGroup>> groups_;
  std::vector<ResidentGroup*> spare_groups_;
  exec::StoreBuffer stores_;
  MemoryUnit memory_;
};

}  // namespace lanewise::core
