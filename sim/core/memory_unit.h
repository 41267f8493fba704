// A compute unit's LDS, vector L1 and way into the scalar L1. It times the accesses that the executor has made.
#pragma once

#include "sim/core/coalescer.h"
#include "sim/core/launch_context.h"
#include "sim/core/resident.h"
#include "sim/memory/access_pipe.h"
#include "sim/memory/return_queue.h"

namespace lanewise::core {

class MemoryUnit {
 public:
  MemoryUnit(const config::Machine& machine, memory::L1Cache& scalar_l1, Cycles& wake);

  void begin_quantum(Cycles begin, Cycles end);
  Cycles next_event() const { return std::min(vector_pipe_.next_event(), scalar_pipe_.next_event()); }

  // When each can take another instruction. The vector pipe's may be kNever until the next quantum.
  Cycles lds_room_at() const { return lds_free_at_ - std::min<Cycles>(lds_free_at_, lds_.queue_cycles); }
  Cycles vector_room_at() const { return vector_pipe_.room_at(); }

  // Starts the access of the step just executed, at wave.pc, and adds it to the wave's counters.
  void issue(LaunchContext& context, ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);
  void release(Outstanding& record) { pool_.give_back(record); }

  memory::L1Cache& vector_l1() { return vector_l1_; }

 private:
  memory::Completion& track(ResidentWave& wave, stats::Stall cause, Cycles done);
  void issue_lds(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);
  void issue_scalar(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);
  void issue_vector(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);
  void issue_cache_control(ResidentWave& wave, const exec::InstructionInfo& info, Cycles now);

  LaunchContext* context_ = nullptr;  // Of the instruction being issued.
  Cycles end_ = 0;
  Cycles lds_free_at_ = 0;
  u32 wave_size_;
  u32 line_bytes_;
  u32 l2_trip_cycles_;
  config::Lds lds_;
  config::ScalarL1 scalar_;
  u32 vector_hit_cycles_;
  Coalescer coalescer_;
  bool in_order_;
  OutstandingPool pool_;
  memory::L1Cache& scalar_l1_;
  memory::L1Cache vector_l1_;
  memory::AccessPipe scalar_pipe_;
  memory::AccessPipe vector_pipe_;
  memory::ReturnQueue returns_;
};

}  // namespace lanewise::core
