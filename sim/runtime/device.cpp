#include "sim/runtime/device.h"

#include <algorithm>

#include "isa/error.h"
#include "isa/output_file.h"
#include "sim/config/check_names.h"
#include "sim/runtime/compiler.h"
#include "sim/runtime/device_state.h"
#include "sim/runtime/launch_request.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {
namespace {

constexpr u64 kPollMicroseconds = 1;

codegen::Source source_in_memory(std::span<const u8> bytes, std::string_view name, codegen::Language language) {
  return {.path = std::string(name), .contents = std::string(bytes.begin(), bytes.end()), .language = language};
}

exec::CheckKinds checks_named(const std::vector<std::string>& names) {
  exec::CheckKinds kinds;
  for (const std::string& name : names) {
    const auto* const found = std::ranges::find(config::kCheckNames, name);
    if (found == config::kCheckNames.end()) bad_input("sim.skip_checks: there is no check \"{}\"", name);
    kinds.add(static_cast<exec::CheckKind>(found - config::kCheckNames.begin()));
  }
  return kinds;
}

}  // namespace

const isa::Kernel& Module::kernel(std::string_view kernel_name) const {
  if (const isa::Kernel* exact = code.find_kernel(kernel_name)) return *exact;
  const isa::Kernel* match = nullptr;
  std::string names;
  for (const isa::Kernel& candidate : code.kernels) {
    const std::string candidate_name = stats::source_name(candidate.name);
    names += (names.empty() ? "" : ", ") + candidate_name;
    if (candidate_name != kernel_name) continue;
    if (match != nullptr) {
      bad_input("{}: kernel \"{}\" is overloaded; name {} or {}", name, kernel_name, match->name, candidate.name);
    }
    match = &candidate;
  }
  if (match == nullptr) bad_input("{}: no kernel \"{}\"; it has {}", name, kernel_name, names.empty() ? "none" : names);
  return *match;
}

Device::State::State(const config::Config& configuration, const RunOptions& run_options)
    : config(configuration),
      options(run_options),
      target(config::target_of(config.machine)),
      memory(config.machine.hbm.size_bytes),
      runner(config, options),
      services(memory, config.machine.gpu.cus() * target.simds_per_cu * target.wave_slots_per_simd),
      queue(runner, [this](const Work::Kernel& work) { return prepare(*work.module, *work.kernel, work.launch); }) {
  if (options.check && !checks_named(config.sim.skip_checks).has(exec::CheckKind::Freed)) memory.keep_freed_addresses();
}

const Module& Device::State::load(const codegen::Source& source) {
  const HostWork work(host.compile_seconds);
  return modules.emplace_back(source.path, compile_for(config, source), memory, target.wave_size).module;
}

std::unique_ptr<ServedLaunch> Device::State::prepare(const Module& module, const isa::Kernel& kernel,
                                                     const Launch& launch) {
  const auto loaded = std::ranges::find(modules, &module, [](const LoadedModule& each) { return &each.module; });
  if (loaded == modules.end()) internal_error("{} was loaded on another device", module.name);
  exec::LaunchRequest request = make_request(kernel, launch, target);
  request.dispatch_id = launches++;
  request.dynamic_stack_bytes = launch.stack_bytes.value_or(config.codegen.stack_bytes);
  request.check = options.check;
  request.skipped_checks = checks_named(config.sim.skip_checks);
  return std::make_unique<ServedLaunch>(services, module.name, loaded->program, std::move(request));
}

Device::Device(const config::Config& config, const RunOptions& options) {
  if (const std::filesystem::path folder = config.sim.dump_buffers; !folder.empty())
    check_writable(folder / "buffer-0.bin");
  f64 seconds = 0;
  {
    const HostWork work(seconds);
    state_ = std::make_unique<State>(config, options);
  }
  state_->host = {.simulation_seconds = seconds, .simd_target = std::string(exec::simd_target())};
}

Device::~Device() = default;

void Device::set_host(Host host) { state_->runner.host_wait().set_host(std::move(host)); }

const Module& Device::load_file(const std::filesystem::path& file) { return state_->load({.path = file.string()}); }

const Module& Device::load(const codegen::Source& source) { return state_->load(source); }

const Module& Device::load_bitcode(std::span<const u8> bitcode, std::string_view name) {
  return state_->load(source_in_memory(bitcode, name, codegen::Language::Llvm));
}

const Module& Device::load_code_object(std::span<const u8> elf, std::string_view name) {
  return state_->load(source_in_memory(elf, name, codegen::Language::CodeObject));
}

void Device::add_compile_time(f64 seconds) { state_->host.compile_seconds += seconds; }

Buffer Device::symbol(const Module& module, std::string_view name) const {
  const auto symbol = std::ranges::find(module.code.symbols, name, &isa::Symbol::name);
  if (symbol == module.code.symbols.end()) bad_input("{}: no device variable \"{}\"", module.name, name);
  return {module.base + symbol->offset, symbol->bytes};
}

void Device::validate(const isa::Kernel& kernel, const Launch& launch) const {
  make_request(kernel, launch, state_->target);
}

void Device::launch(const Module& module, const isa::Kernel& kernel, const Launch& launch) {
  validate(kernel, launch);
  state_->run_alone({Work::Kernel{&module, &kernel, launch}});
}

f64 Device::record_event() {
  state_->run_alone({Work::Event{}});
  return now_seconds();
}

void Device::State::wait_if_busy() {
  if (queue.is_empty()) return;
  const HostWork work(host.simulation_seconds);
  queue.wait_for_all();
}

void Device::State::run_alone(Work work) {
  wait_if_busy();
  const HostWork host_work(host.simulation_seconds);
  queue.wait(queue.add(std::move(work)));
}

WorkId Device::queue(Work work) {
  auto* transfer = std::get_if<Transfer>(&work.what);
  if (transfer != nullptr && owns(transfer->to)) state_->memory.expect_writes(transfer->to, transfer->bytes);
  if (transfer != nullptr) *transfer = state_->timed(*transfer);
  return state_->queue.add(std::move(work));
}

bool Device::overlaps_work() const { return state_->runner.can_overlap(); }

bool Device::is_done(WorkId id) const { return state_->queue.is_done(id); }

bool Device::is_idle() const { return state_->queue.is_empty(); }

void Device::wait(WorkId id) {
  const HostWork work(state_->host.simulation_seconds);
  state_->queue.wait(id);
}

void Device::wait_for_all() { state_->wait_if_busy(); }

void Device::run_until_done_or_gated(WorkId id) {
  const HostWork work(state_->host.simulation_seconds);
  state_->queue.run_until_done_or_gated(id);
}

void Device::fault_if_stuck() { state_->queue.fault_if_stuck(); }

void Device::poll() {
  const HostWork work(state_->host.simulation_seconds);
  state_->queue.run_for(kPollMicroseconds * state_->config.machine.gpu.clock_mhz);
}

void Device::wake_host() {
  gpu::Gpu* gpu = state_->runner.gpu();
  if (gpu == nullptr) return;
  const HostWork work(state_->host.simulation_seconds);
  const Cycles awake = gpu->wake_host();
  if (state_->runner.can_overlap() && gpu->now() < awake) state_->queue.run_for(awake - gpu->now());
  if (gpu->now() < awake) gpu->advance(awake);
}

f64 Device::now_seconds() const { return state_->runner.gpu() != nullptr ? state_->runner.gpu()->now_seconds() : 0; }

void Device::note_interval(f64 seconds) { state_->intervals_us.push_back(seconds * 1e6); }

stats::Result Device::result() const {
  const exec::FloatScope float_scope;
  stats::Result result = state_->runner.result();
  result.host.compile_seconds = state_->host.compile_seconds;
  result.host.simulation_seconds = state_->host.simulation_seconds;
  result.host.simd_target = state_->host.simd_target;
  result.intervals_us = state_->intervals_us;
  return result;
}

}  // namespace lanewise::runtime
