// One die: a dispatcher, clusters of compute units and an L2. It knows which of them have work in a quantum.
#pragma once

#include <memory>
#include <systemc>
#include <vector>

#include "sim/core/cluster.h"
#include "sim/gpu/dispatcher.h"
#include "sim/memory/l2_cache.h"

namespace lanewise::gpu {

struct Quantum {
  Cycles begin = 0;
  Cycles end = 0;
};

// Gives a plain class its place in SystemC's hierarchy.
template <class Part>
class Module final : public sc_core::sc_module {
 public:
  template <class... Args>
  explicit Module(const sc_core::sc_module_name& name, Args&&... args)
      : sc_module(name), part(std::forward<Args>(args)...) {}

  Part part;
};

// Different XCDs share nothing, so each may be on its own host thread.
class Xcd final : public sc_core::sc_module {
 public:
  // `machine` must outlive it.
  Xcd(const sc_core::sc_module_name& name, const config::Machine& machine, u32 index);

  u32 index() const { return index_; }
  void begin_launch(const core::PlacedLaunch& launch, Cycles start);
  void end_launch(core::LaunchSlot launch, stats::MemoryTraffic& sum);
  Cycles next_event() const { return next_event_; }

  // A quantum is dispatch(), a run of each of awake_clusters(), a run of the L2 and its exchange, and plan().
  void dispatch(Quantum quantum);
  const std::vector<core::Cluster*>& awake_clusters() const { return awake_; }
  memory::L2Cache& l2() { return l2_.part; }
  void plan();

  bool may_dispatch() const { return next_dispatch_ != kNever; }
  void list_units(std::vector<core::ComputeUnit*>& units) const;
  void list_wave_pcs(core::LaunchSlot launch, std::vector<exec::Pc>& pcs) const;

 private:
  // A cluster is built when a launch may first reach it, which spares a small run most of the chip.
  using ClusterModule = Module<std::unique_ptr<core::Cluster>>;

  // So that a small launch need not visit every cluster.
  struct Use {
    u32 launches = 0;  // A bit for each slot that was running when the cluster last was.
    bool since_last_launch = false;
  };

  void build_units(u64 wanted);

  const config::Machine& machine_;
  u32 index_;
  u32 built_clusters_ = 0;
  u32 running_launches_ = 0;  // A bit for each slot.
  Cycles next_dispatch_ = kNever;
  Cycles next_event_ = kNever;
  Module<Dispatcher> dispatcher_;
  Module<memory::L2Cache> l2_;
  std::vector<Cycles> wakes_;  // By cluster.
  std::vector<Use> uses_;
  std::vector<std::unique_ptr<ClusterModule>> clusters_;
  std::vector<core::Cluster*> awake_;
};

}  // namespace lanewise::gpu
