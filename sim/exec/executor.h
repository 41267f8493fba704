// Runs waves, a step at a time for a timing model or for long stretches without one.
//
// A timed wave goes like this:
//   const InstructionInfo& info = program.info(wave.pc);   // What the next step is, and how many instructions.
//   ... decide when it issues; for a Wait or a Barrier, when it may pass ...
//   executor.step(wave, cycle, unit_stores);               // Advances wave.pc, or sets wave.ended.
//   ... for ScalarMemory, Lds and VectorMemory, charge for executor.access() ...
// Arithmetic, Branch and Wait steps touch only their wave, so they may be stepped ahead of their time. A jump was
// taken if wave.pc did not advance by one. A load's data is in its registers as soon as its step returns.
#pragma once

#include <memory>
#include <string_view>

#include "sim/exec/access.h"
#include "sim/exec/launch.h"
#include "sim/exec/store_buffer.h"
#include "sim/exec/wave.h"
#include "sim/stats/execution.h"

namespace lanewise::exec {

// Gives this thread the floating-point state that executors need, and the host program its own back afterwards. Hold
// one around any stretch of stepping and committing.
class FloatScope {
 public:
  FloatScope();
  ~FloatScope();
  FloatScope(const FloatScope&) = delete;
  FloatScope& operator=(const FloatScope&) = delete;

 private:
  struct Saved;
  std::unique_ptr<Saved> saved_;
};

struct ExecutorOptions {
  u32 line_bytes = 128;     // Of the vector L1: a power of two, 16 or more.
  u32 clock_mhz = 2100;     // s_memrealtime counts at 100 MHz.
  bool concurrent = false;  // Other threads run() waves at the same time.
  bool rehearses = false;   // Its waves are copies whose writes are dropped, so --check must not see them.
};

struct Context;

// One per launch and host thread. It holds nothing but counts and working space, so any executor may step any wave.
class Executor {
 public:
  explicit Executor(const Launch& launch, ExecutorOptions options = {});
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // Executes the step at wave.pc. `cycle` is what clocks read and what orders stores. Throws if the wave faults.
  void step(Wave& wave, u64 cycle, StoreBuffer& stores);
  const Access& access() const;  // Of the last memory step.

  // Writes memory directly, and stops after a barrier, a sleep, the wave's end or about `budget` instructions.
  // Returns how many ran. Clocks read `cycle` plus that number so far.
  u64 run(Wave& wave, u64 cycle, u64 budget);

  stats::Execution statistics() const;

 private:
  std::unique_ptr<Context> context_;
};

// The host instruction set that programs loaded from now on use, such as "AVX2".
std::string_view simd_target();

}  // namespace lanewise::exec
