#include "sim/gpu/gpu.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "isa/error.h"
#include "sim/gpu/chip.h"

// SystemC's library refers to this from a main() of its own, which is never used.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace lanewise::gpu {
namespace {

// Launches start on a multiple of this, so that the SIMDs' turns fall the same way in each.
constexpr Cycles kLaunchAlignment = 64;

// SystemC keeps its current context in a global. Each chip has its own, which is current while this lives.
class CurrentContext {
 public:
  explicit CurrentContext(sc_core::sc_simcontext* context)
      : lock_(mutex()), previous_(std::exchange(sc_core::sc_curr_simcontext, context)) {}
  ~CurrentContext() { sc_core::sc_curr_simcontext = previous_; }

 private:
  static std::recursive_mutex& mutex() {
    static std::recursive_mutex mutex;
    return mutex;
  }

  std::scoped_lock<std::recursive_mutex> lock_;
  sc_core::sc_simcontext* previous_;
};

// A chip in its SystemC context.
class Simulation {
 public:
  Simulation(const config::Machine& machine, const GpuOptions& options) : context_(new sc_core::sc_simcontext) {
    const CurrentContext current(context_.get());
    chip_ = std::make_unique<Chip>("gpu", quantum_, machine, options);
  }

  ~Simulation() {
    const CurrentContext current(context_.get());
    chip_.reset();
    context_.reset();
  }

  Cycles run(core::LaunchContext& launch, Cycles start, Cycles deadline) {
    const CurrentContext current(context_.get());
    return chip_->run(launch, start, deadline);
  }

  void preload(u64 address, u64 bytes) {
    const CurrentContext current(context_.get());
    chip_->memory_model().preload(address, bytes);
  }

  void overwrite(u64 address, u64 bytes) {
    const CurrentContext current(context_.get());
    chip_->fabric().overwrite(address, bytes);
  }

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
  Quantum quantum_;
  std::unique_ptr<Chip> chip_;
};

}  // namespace

struct Gpu::State {
  Simulation& simulation() {
    if (!built) built = std::make_unique<Simulation>(machine, options);
    return *built;
  }

  Cycles cycles_in(u32 nanoseconds) const { return ceil_div(u64{nanoseconds} * machine.gpu.clock_mhz, 1000); }

  void cross_host_link(u32 fixed_ns, u64 bytes) {
    now +=
        cycles_in(fixed_ns) + std::llround(bytes / machine.gpu.bytes_per_cycle(machine.host.link_gigabytes_per_second));
  }

  // Copies and fills within the device are streams that run at the rate of the narrowest level they reach.
  void stream(u64 bytes) {
    const config::InfinityCache& cache = machine.infinity_cache;
    const f64 fabric = machine.l2.fabric_bytes_per_cycle * machine.l2.channels * machine.gpu.xcds;
    const f64 memory = bytes <= cache.size_bytes ? cache.bytes_per_cycle * machine.hbm.channels
                                                 : machine.gpu.bytes_per_cycle(machine.hbm.gigabytes_per_second);
    now += cycles_in(machine.host.launch_ns) + machine.l2.latency_cycles + cache.latency_cycles +
           std::llround(bytes / std::min(fabric, memory));
  }

  config::Machine machine;
  GpuOptions options;
  Cycles now = 0;
  Cycles kernel_cycles = 0;
  std::unique_ptr<Simulation> built;  // Null until needed, and after a failure.
};

Gpu::Gpu(const config::Machine& machine, GpuOptions options) : state_(new State{machine, std::move(options)}) {
  const std::vector<config::Conflict> conflicts = config::machine_conflicts(machine);
  if (!conflicts.empty()) bad_input("{}", conflicts.front().message);
}

Gpu::~Gpu() = default;

stats::Execution Gpu::run(const exec::Launch& launch, stats::Timing& timing) {
  State& state = *state_;
  const exec::FloatScope float_scope;
  core::LaunchContext context(state.machine, launch, timing);
  const Cycles start = round_up(state.now + state.cycles_in(state.machine.host.launch_ns), kLaunchAlignment);
  const Cycles limit = state.options.max_cycles;
  const Cycles deadline = limit == 0 ? kNever : start + std::min(limit - state.kernel_cycles, kNever - start);
  context.last_wave_end = start;
  context.observe_group = state.options.observe_group;
  try {
    state.now = state.simulation().run(context, start, deadline);
  } catch (...) {
    state.built.reset();
    throw;
  }
  state.kernel_cycles += state.now - start;
  timing.cycles += state.now - start;
  return context.executor.statistics();
}

void Gpu::copy_to_device(u64 address, u64 bytes) {
  state_->cross_host_link(state_->machine.host.copy_to_device_ns, bytes);
  state_->simulation().overwrite(address, bytes);
}

void Gpu::copy_from_device(u64 bytes) { state_->cross_host_link(state_->machine.host.copy_from_device_ns, bytes); }

void Gpu::copy_within_device(u64 to, u64 from, u64 bytes) {
  state_->stream(2 * bytes);
  state_->simulation().preload(from, bytes);
  state_->simulation().overwrite(to, bytes);
}

void Gpu::fill(u64 address, u64 bytes) {
  state_->stream(bytes);
  state_->simulation().overwrite(address, bytes);
}

f64 Gpu::record_event() {
  state_->now += state_->cycles_in(state_->machine.host.event_ns);
  return now_seconds();
}

Cycles Gpu::now() const { return state_->now; }

f64 Gpu::now_seconds() const { return state_->now / (state_->machine.gpu.clock_mhz * 1e6); }

}  // namespace lanewise::gpu
