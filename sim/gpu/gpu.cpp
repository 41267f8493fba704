#include "sim/gpu/gpu.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

#include "isa/error.h"
#include "sim/exec/thread_pool.h"
#include "sim/gpu/chip.h"
#include "sim/gpu/host_costs.h"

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
    chip_ = std::make_unique<Chip>("gpu", machine, options);
  }

  ~Simulation() {
    const CurrentContext current(context_.get());
    chip_.reset();
    context_.reset();
  }

  void add(std::unique_ptr<RunningLaunch> launch) { chip_->add(std::move(launch)); }
  bool is_idle() const { return chip_->is_idle(); }
  bool is_cut_short() const { return chip_->is_cut_short(); }
  std::optional<std::string> take_deadlock() { return chip_->take_deadlock(); }

  std::vector<Finished> run(Cycles until) {
    const CurrentContext current(context_.get());
    return chip_->run(until);
  }

  void pass_through_caches(const Transfer& transfer) {
    const CurrentContext current(context_.get());
    if (transfer.kind == Transfer::Kind::WithinDevice) chip_->memory_model().preload(transfer.from, transfer.bytes);
    chip_->fabric().overwrite(transfer.to, transfer.bytes);
  }

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
  std::unique_ptr<Chip> chip_;
};

// An operation whose end is known.
struct Ending {
  Finished finished;
  std::optional<Transfer> transfer;
};

}  // namespace

struct Gpu::State {
  Simulation& simulation() {
    if (!built) built = std::make_unique<Simulation>(machine, options);
    return *built;
  }

  Cycles launch_start(const exec::Launch& launch, Cycles earliest) const {
    return round_up(std::max(earliest, now) + launch_cycles(machine, launch), kLaunchAlignment);
  }

  void end_at(Finished finished, std::optional<Transfer> transfer = {}) {
    const std::pair key(finished.end, finished.ticket);
    endings.emplace(key, Ending{std::move(finished), transfer});
  }

  // A short launch is reported only when its stream can go on.
  void end_launch(Finished finished) {
    kernel_cycles += finished.end - finished.begin;
    const std::pair key(std::max(finished.end, finished.begin + least_launch_cycles(machine)), finished.ticket);
    endings.emplace(key, Ending{std::move(finished)});
  }

  Cycles next_end() const { return endings.empty() ? kNever : endings.begin()->first.first; }

  // Runs the chip until no launch can end sooner than what is known to end next.
  void simulate(Cycles until) {
    while (built && !built->is_idle()) {
      std::vector<Finished> ended = built->run(std::min(until, next_end()));
      if (ended.empty()) return;
      if (built->is_cut_short()) built.reset();
      for (Finished& finished : ended) end_launch(std::move(finished));
    }
  }

  Cycles cycles_left() const {
    return options.max_cycles == 0 ? kNever : options.max_cycles - std::min(options.max_cycles, kernel_cycles);
  }

  std::optional<Finished> finish_next(Cycles until) {
    const exec::FloatScope float_scope;
    const exec::ThreadPool::Stopwatch stopwatch(*options.threads);
    try {
      simulate(until);
    } catch (...) {
      drop_everything();
      throw;
    }
    if (endings.empty() || next_end() > until) {
      if (until != kNever) now = std::max(now, until);
      return std::nullopt;
    }
    now = std::max(now, next_end());
    Ending ending = std::move(endings.extract(endings.begin()).mapped());
    host_has_waited = ending.transfer && crosses_host_link(*ending.transfer);
    if (ending.transfer && ending.transfer->kind != Transfer::Kind::FromDevice) {
      simulation().pass_through_caches(*ending.transfer);
    }
    return std::move(ending.finished);
  }

  void wait_for_host(const std::string& report) try {
    if (!options.on_deadlock) fault("{}", report);
    options.on_deadlock(report);
  } catch (...) {
    drop_everything();
    throw;
  }

  void drop_everything() {
    built.reset();
    endings.clear();
    unreported.clear();
    engines = {};
  }

  config::Machine machine;
  GpuOptions options;
  exec::ThreadPool one_thread;
  Cycles now = 0;
  Cycles kernel_cycles = 0;
  Ticket tickets = 0;
  bool host_has_waited = true;                    // For all that has finished.
  std::array<Cycles, kCopyEngines> engines = {};  // When each is free.
  std::map<std::pair<Cycles, Ticket>, Ending> endings;
  std::deque<Finished> unreported;
  std::unique_ptr<Simulation> built;  // Null until needed, and after a failure.
};

Gpu::Gpu(const config::Machine& machine, GpuOptions options)
    : state_(new State{machine, std::move(options), exec::ThreadPool()}) {
  const std::vector<config::Conflict> conflicts = config::machine_conflicts(machine);
  if (!conflicts.empty()) bad_input("{}", conflicts.front().message);
  if (!state_->options.threads) state_->options.threads = &state_->one_thread;
}

Gpu::~Gpu() = default;

Ticket Gpu::start(const exec::Launch& launch, stats::Timing& timing, Cycles earliest,
                  stats::GroupObserver observe_group) {
  State& state = *state_;
  const exec::FloatScope float_scope;
  const exec::ThreadPool::Stopwatch stopwatch(*state.options.threads);
  auto running = std::make_unique<RunningLaunch>(state.machine, launch, timing, state.options.threads->size());
  running->ticket = ++state.tickets;
  running->start = state.launch_start(launch, earliest);
  running->most_cycles = state.cycles_left();
  running->add_observer(state.options.observe_group);
  running->add_observer(std::move(observe_group));
  state.simulation().add(std::move(running));
  return state.tickets;
}

Ticket Gpu::start(const Transfer& transfer, Cycles earliest) {
  State& state = *state_;
  const exec::FloatScope float_scope;
  const TransferCost cost = transfer_cost(state.machine, transfer);
  const Cycles begin = std::max(earliest, state.now);
  Cycles& engine = state.engines[static_cast<size_t>(cost.engine)];
  engine = std::max(engine, begin + cost.latency) + cost.busy;
  state.end_at({.ticket = ++state.tickets, .begin = begin, .end = engine}, transfer);
  return state.tickets;
}

Ticket Gpu::start_event(Cycles earliest) {
  State& state = *state_;
  const Cycles begin = std::max(earliest, state.now);
  state.end_at({.ticket = ++state.tickets, .begin = begin, .end = begin + event_cycles(state.machine)});
  return state.tickets;
}

std::optional<Finished> Gpu::advance(Cycles until) {
  std::deque<Finished>& unreported = state_->unreported;
  if (unreported.empty()) return state_->finish_next(until);
  Finished finished = std::move(unreported.front());
  unreported.pop_front();
  return finished;
}

Finished Gpu::wait(Ticket ticket) {
  std::deque<Finished>& unreported = state_->unreported;
  if (const auto early = std::ranges::find(unreported, ticket, &Finished::ticket); early != unreported.end()) {
    Finished finished = std::move(*early);
    unreported.erase(early);
    return finished;
  }
  while (true) {
    std::optional<Finished> finished = state_->finish_next(kNever);
    if (finished && finished->ticket == ticket) return std::move(*finished);
    if (finished) {
      unreported.push_back(std::move(*finished));
    } else if (const std::optional<std::string> report = take_deadlock()) {
      state_->wait_for_host(*report);
    } else {
      internal_error("operation {} is not in flight", ticket);
    }
  }
}

std::optional<std::string> Gpu::take_deadlock() {
  return state_->built ? state_->built->take_deadlock() : std::nullopt;
}

void Gpu::drop_all() { state_->drop_everything(); }

stats::Execution Gpu::run(const exec::Launch& launch, stats::Timing& timing) {
  return wait(start(launch, timing)).execution;
}

void Gpu::copy_to_device(u64 address, u64 bytes) {
  wait(start({.kind = Transfer::Kind::ToDevice, .to = address, .bytes = bytes}));
}

void Gpu::copy_from_device(u64 bytes) { wait(start({.kind = Transfer::Kind::FromDevice, .bytes = bytes})); }

void Gpu::copy_within_device(u64 to, u64 from, u64 bytes) {
  wait(start({.kind = Transfer::Kind::WithinDevice, .to = to, .from = from, .bytes = bytes}));
}

void Gpu::fill(u64 address, u64 bytes) { wait(start({.kind = Transfer::Kind::Fill, .to = address, .bytes = bytes})); }

f64 Gpu::record_event() { return seconds(wait(start_event()).end); }

void Gpu::skip(const exec::Launch& launch, Cycles cycles) {
  State& state = *state_;
  if (cycles > state.cycles_left()) {
    fault("kernel {}: the run has passed sim.max_cycles ({})", launch.kernel().name, state.options.max_cycles);
  }
  const Cycles start = state.launch_start(launch, 0);
  state.end_launch({.ticket = ++state.tickets, .begin = start, .end = start + cycles});
  wait(state.tickets);
}

Cycles Gpu::wake_host() {
  return state_->now + (std::exchange(state_->host_has_waited, true) ? 0 : synchronize_cycles(state_->machine));
}

Cycles Gpu::now() const { return state_->now; }

f64 Gpu::seconds(Cycles cycles) const { return cycles / (state_->machine.gpu.clock_mhz * 1e6); }

}  // namespace lanewise::gpu
