#include "sim/runtime/device.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>

#include "isa/error.h"
#include "isa/resources.h"
#include "sim/config/config.h"
#include "sim/exec/executor.h"
#include "sim/gpu/gpu.h"
#include "sim/runtime/compiler.h"
#include "sim/runtime/cpu_time.h"
#include "sim/runtime/launch_request.h"
#include "sim/runtime/launch_runner.h"
#include "sim/runtime/printf_buffer.h"
#include "sim/stats/kernel_summary.h"

namespace lanewise::runtime {
namespace {

// Work done for the host program: it is timed, and neither sees nor changes the program's floating-point state.
class HostWork {
 public:
  explicit HostWork(f64& total_seconds) : total_seconds_(total_seconds) {}
  ~HostWork() { total_seconds_ += cpu_seconds() - start_; }
  HostWork(const HostWork&) = delete;
  HostWork& operator=(const HostWork&) = delete;

 private:
  exec::FloatScope float_scope_;
  f64& total_seconds_;
  f64 start_ = cpu_seconds();
};

struct Allocation {
  u64 bytes = 0;  // As asked for, without the rest of the page.
  u64 number = 0;
};

struct LoadedModule {
  LoadedModule(std::string name, isa::CodeObject code, exec::DeviceMemory& memory, u32 wave_size)
      : program(std::move(code), memory, wave_size), module{std::move(name), program.object(), program.base()} {}

  exec::Program program;
  Module module;
};

codegen::Source source_in_memory(std::span<const u8> bytes, std::string_view name, codegen::Language language) {
  return {.path = std::string(name), .contents = std::string(bytes.begin(), bytes.end()), .language = language};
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

struct Device::State {
  State(const config::Config& configuration, const RunOptions& run_options)
      : config(configuration),
        options(run_options),
        target(config::target_of(config.machine)),
        memory(config.machine.hbm.size_bytes),
        runner(config, options) {}

  const Module& load(const codegen::Source& source) {
    const HostWork work(host.compile_seconds);
    return modules.emplace_back(source.path, compile_for(config, source), memory, target.wave_size).module;
  }

  const exec::Program& program_of(const Module& module) const {
    for (const LoadedModule& loaded : modules) {
      if (&loaded.module == &module) return loaded.program;
    }
    internal_error("{} was loaded on another device", module.name);
  }

  Address empty_printf_buffer() {
    if (printf_buffer == 0) printf_buffer = memory.allocate(kPrintfBufferBytes);
    reset_printf_buffer(memory.view(printf_buffer, kPrintfBufferBytes));
    return printf_buffer;
  }

  void print_from(const Module& module, const isa::Kernel& kernel) const {
    try {
      const std::string text =
          format_printf_buffer(memory.view(printf_buffer, kPrintfBufferBytes), module.code.printf_formats);
      std::fwrite(text.data(), 1, text.size(), stdout);
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}: {}", module.name, stats::source_name(kernel.name), error.what()));
    }
  }

  void dump(Address address, const Allocation& allocation) const {
    if (config.sim.dump_buffers.empty()) return;
    const std::filesystem::path folder = config.sim.dump_buffers;
    write_file(folder / fmt::format("buffer-{}.bin", allocation.number), memory.view(address, allocation.bytes));
  }

  config::Config config;
  RunOptions options;
  isa::Target target;
  exec::DeviceMemory memory;
  std::deque<LoadedModule> modules;
  std::map<Address, Allocation> allocations;
  u64 allocations_made = 0;
  Address printf_buffer = 0;
  u64 launches = 0;
  LaunchRunner runner;
  stats::HostResult host;
  std::vector<f64> intervals_us;
};

Device::Device(const config::Config& config, const RunOptions& options) {
  f64 seconds = 0;
  {
    const HostWork work(seconds);
    state_ = std::make_unique<State>(config, options);
  }
  state_->host = {.simulation_seconds = seconds, .simd_target = std::string(exec::simd_target())};
}

Device::~Device() = default;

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

Address Device::allocate(u64 bytes, u64 page_bytes) {
  bytes = std::max<u64>(bytes, 1);
  const Address address = state_->memory.allocate(bytes > free_bytes() ? bytes : round_up(bytes, page_bytes));
  state_->allocations[address] = {.bytes = bytes, .number = state_->allocations_made++};
  return address;
}

void Device::free(Address address) {
  const auto allocation = state_->allocations.extract(address);
  if (!allocation) fault("cannot free {:#x}: no allocation starts there", address);
  state_->dump(address, allocation.mapped());
  state_->memory.release(address);
}

u64 Device::free_bytes() const { return state_->memory.capacity_bytes() - state_->memory.allocated_bytes(); }

bool Device::owns(Address address) const { return state_->memory.owns(address); }

bool Device::shares_host_addresses() const { return state_->memory.shares_host_addresses(); }

std::optional<Buffer> Device::buffer_at(Address address) const {
  const auto mapped = state_->memory.allocation_at(address);
  if (!mapped) return std::nullopt;
  const auto asked = state_->allocations.find(mapped->address);
  const Buffer buffer = {mapped->address, asked != state_->allocations.end() ? asked->second.bytes : mapped->bytes};
  return address - buffer.address < buffer.bytes ? std::optional(buffer) : std::nullopt;
}

void Device::write(Address to, std::span<const u8> from) {
  if (from.empty()) return;
  std::memmove(view(to, from.size()).data(), from.data(), from.size());
  spend({.kind = Transfer::Kind::ToDevice, .to = to, .bytes = from.size()});
}

void Device::read(Address from, std::span<u8> to) const {
  if (to.empty()) return;
  std::memmove(to.data(), view(from, to.size()).data(), to.size());
  spend({.kind = Transfer::Kind::FromDevice, .from = from, .bytes = to.size()});
}

void Device::copy(Address to, Address from, u64 bytes) {
  if (bytes == 0) return;
  std::memmove(view(to, bytes).data(), view(from, bytes).data(), bytes);
  spend({.kind = Transfer::Kind::WithinDevice, .to = to, .from = from, .bytes = bytes});
}

void Device::fill(Address to, u64 bytes, std::span<const u8> pattern) {
  if (bytes == 0) return;
  if (pattern.empty() || bytes % pattern.size() != 0) {
    bad_input("cannot fill {} bytes with a pattern of {}", bytes, pattern.size());
  }
  u8* start = view(to, bytes).data();
  std::ranges::copy(pattern, start);
  for (u64 done = pattern.size(); done < bytes; done *= 2)
    std::memcpy(start + done, start, std::min(done, bytes - done));
  spend({.kind = Transfer::Kind::Fill, .to = to, .bytes = bytes});
}

// Stricter than a kernel's accesses, which may run on to the end of a page.
std::span<u8> Device::view(Address address, u64 bytes) const {
  const std::optional<Buffer> buffer = buffer_at(address);
  if (!buffer) fault("no buffer holds address {:#x}", address);
  const u64 offset = address - buffer->address;
  if (bytes > buffer->bytes - offset) {
    fault("{} bytes from offset {} run past the end of a buffer of {} bytes", bytes, offset, buffer->bytes);
  }
  return state_->memory.view(address, bytes);
}

void Device::spend(const Transfer& transfer) const {
  if (!state_->runner.gpu()) return;
  const HostWork work(state_->host.simulation_seconds);
  gpu::Gpu& gpu = *state_->runner.gpu();
  switch (transfer.kind) {
    case Transfer::Kind::ToDevice: return gpu.copy_to_device(transfer.to, transfer.bytes);
    case Transfer::Kind::FromDevice: return gpu.copy_from_device(transfer.bytes);
    case Transfer::Kind::WithinDevice: return gpu.copy_within_device(transfer.to, transfer.from, transfer.bytes);
    case Transfer::Kind::Fill: return gpu.fill(transfer.to, transfer.bytes);
  }
}

void Device::validate(const isa::Kernel& kernel, const Launch& launch) const {
  make_request(kernel, launch, state_->target);
}

void Device::launch(const Module& module, const isa::Kernel& kernel, const Launch& launch) {
  State& state = *state_;
  const HostWork work(state.host.simulation_seconds);
  exec::LaunchRequest request = make_request(kernel, launch, state.target);
  request.dispatch_id = state.launches++;
  request.check = state.options.check;
  const bool prints = !module.code.printf_formats.empty();
  if (prints) request.hidden_buffers["hidden_printf_buffer"] = state.empty_printf_buffer();
  state.runner.run(exec::Launch(state.program_of(module), std::move(request)));
  if (prints) state.print_from(module, kernel);
}

f64 Device::record_event() {
  const HostWork work(state_->host.simulation_seconds);
  return state_->runner.gpu() ? state_->runner.gpu()->record_event() : 0;
}

void Device::note_interval(f64 seconds) { state_->intervals_us.push_back(seconds * 1e6); }

f64 Device::now_seconds() const { return state_->runner.gpu() != nullptr ? state_->runner.gpu()->now_seconds() : 0; }

void Device::dump_buffers() const {
  for (const auto& [address, allocation] : state_->allocations) state_->dump(address, allocation);
}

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
