// The SystemC shells of an XCD and its parts.
//
// The model is temporally decoupled: all of a quantum happens at the SystemC time of its beginning, in delta cycles.
// A module has one method, which sleeps until there is work for it in the quantum.
#pragma once

#include <exception>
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
  std::exception_ptr failure;  // SystemC would turn an exception that reached it into a report of its own.
};

class Stage : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Stage);

  void wake() { woken_.notify(); }  // To run in this delta cycle, after the stages woken before it.

 protected:
  Stage(const sc_core::sc_module_name& name, Quantum& quantum) : sc_module(name), quantum(quantum) {
    SC_METHOD(guarded_step);
    sensitive << woken_;
    dont_initialize();
  }

  void wake_after(const sc_core::sc_time& delay) { woken_.notify(delay); }

  Quantum& quantum;

 private:
  virtual void step() = 0;

  void guarded_step() {
    if (quantum.failure) return;
    try {
      step();
    } catch (...) {
      quantum.failure = std::current_exception();
    }
  }

  sc_core::sc_event woken_;
};

// Wraps a plain class that has run(begin, end).
template <class Part>
class Module final : public Stage {
 public:
  template <class... Args>
  Module(const sc_core::sc_module_name& name, Quantum& quantum, Args&&... args)
      : Stage(name, quantum), part(std::forward<Args>(args)...) {}

  Part part;

 private:
  void step() override { part.run(quantum.begin, quantum.end); }
};

class Xcd final : public sc_core::sc_module {
 public:
  Xcd(const sc_core::sc_module_name& name, Quantum& quantum, const config::Machine& machine, u32 index);

  void begin_launch(core::LaunchContext& context, Cycles start);
  Cycles next_event();

  // The phases of a quantum, each in a delta cycle of its own.
  void wake_dispatcher();
  size_t wake_clusters();  // Returns how many.
  void wake_l2();

  void list_stores(std::vector<exec::StoreBuffer*>& stores) const;  // Of this quantum, in order of unit.
  void take_traffic(stats::MemoryTraffic& sum);
  void describe_waves(std::vector<std::string>& lines, size_t most) const;
  void list_wave_pcs(std::vector<exec::Pc>& pcs) const;
  memory::L2Cache& l2() { return l2_.part; }

 private:
  Quantum& quantum_;
  bool reverse_;
  Cycles next_dispatch_ = kNever;
  Module<Dispatcher> dispatcher_;
  Module<memory::L2Cache> l2_;
  std::vector<Cycles> wakes_;  // By cluster.
  std::vector<std::unique_ptr<Module<core::Cluster>>> clusters_;
  std::vector<Module<core::Cluster>*> stepped_;
};

}  // namespace lanewise::gpu
