// A simulated GPU as a host program sees it: load, allocate, copy, launch. Every failure is a lanewise::Error.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "isa/code_object.h"
#include "isa/types.h"
#include "sim/gpu/operation.h"
#include "sim/runtime/run_options.h"
#include "sim/stats/result.h"

namespace lanewise::codegen {
struct Source;
}

namespace lanewise::config {
struct Config;
}

namespace lanewise::runtime {

using Address = u64;

// A code object in device memory. It lives as long as its device.
struct Module {
  std::string name;  // For messages.
  const isa::CodeObject& code;
  Address base = 0;

  // Takes a symbol, or the source name of a C++ kernel. The error lists the kernels that there are.
  const isa::Kernel& kernel(std::string_view kernel_name) const;
};

struct Buffer {
  Address address = 0;
  u64 bytes = 0;
};

using gpu::Transfer;

struct Launch {
  std::array<u32, 3> grid = {1, 1, 1};  // In work-items; the last work-group may be partial.
  std::array<u32, 3> group = {1, 1, 1};
  std::array<u64, 3> global_offset = {};
  u32 dimensions = 1;
  u32 dynamic_lds_bytes = 0;       // HIP's `extern __shared__`.
  std::optional<u32> stack_bytes;  // For a kernel that recurses, in place of codegen.stack_bytes.

  // The bytes of each of the kernel's explicit arguments. An OpenCL `local` pointer takes its size in bytes, as a u32.
  std::vector<std::vector<u8>> args;
};

// The arguments that a launch must give: the kernel's, without the hidden ones.
std::span<const isa::KernelArg> explicit_args(const isa::Kernel& kernel);

// Names queued work. Ids count up from 1, and 0 stands for work that is done.
using WorkId = u64;

// Something for the device to do once other work is done.
struct Work {
  struct Marker {};  // Takes no time.
  struct Event {};   // Takes the time of recording one.
  struct Kernel {
    const Module* module = nullptr;
    const isa::Kernel* kernel = nullptr;
    Launch launch;
  };
  // Takes no simulated time, but ends only when `is_open` says so. That is asked again and again, and may use the
  // device.
  struct Gate {
    std::function<bool()> is_open;
  };

  std::variant<Marker, Event, Kernel, Transfer, Gate> what;
  std::vector<WorkId> after;
  std::function<void()> on_start;
  std::function<void()> on_end;  // A transfer moves its bytes here.
};

// What a device whose waves are all stuck needs of the program that it is part of. Each member may be empty.
struct Host {
  std::function<void(const std::function<void()>& wait)> step_aside;  // Lets other threads use the device meanwhile.
  std::function<void()> publish_writes;                               // Brings what the host wrote into device memory.
  std::string limitation;  // Ends the report of a deadlock during which other threads could not use the device.
};

class Device {
 public:
  Device(const config::Config& config, const RunOptions& options);
  ~Device();

  void set_host(Host host);

  // Takes .cl, .hip, .ll, .bc, .s or .hsaco, and compiles it under this device's configuration.
  const Module& load_file(const std::filesystem::path& file);
  const Module& load(const codegen::Source& source);
  const Module& load_bitcode(std::span<const u8> bitcode, std::string_view name);
  const Module& load_code_object(std::span<const u8> elf, std::string_view name);
  void add_compile_time(f64 seconds);  // For compiling that the caller did itself.
  Buffer symbol(const Module& module, std::string_view name) const;

  // New memory holds zeros. Kernels, but not copies, may run on to the next multiple of `page_bytes`.
  Address allocate(u64 bytes, u64 page_bytes = 1);
  void free(Address address);
  u64 free_bytes() const;

  bool owns(Address address) const;    // Whether it is a device address, allocated or not.
  bool shares_host_addresses() const;  // Whether a device address is also a host pointer to the same bytes.
  std::optional<Buffer> buffer_at(Address address) const;  // The allocation or loaded module that holds it.

  // The calls that take simulated time come in two kinds. These block, and first wait for all queued work.

  // Each range must lie within one buffer.
  void write(Address to, std::span<const u8> from);
  void read(Address from, std::span<u8> to) const;
  void copy(Address to, Address from, u64 bytes);
  void fill(Address to, u64 bytes, std::span<const u8> pattern);

  // The two halves of those, for copies of other shapes. `view` takes no simulated time, and `spend` moves no bytes.
  std::span<u8> view(Address address, u64 bytes) const;
  void spend(const Transfer& transfer) const;

  // Throws if the launch cannot run on this device, as `launch` does before it starts.
  void validate(const isa::Kernel& kernel, const Launch& launch) const;

  // Returns when the kernel has ended.
  void launch(const Module& module, const isa::Kernel& kernel, const Launch& launch);

  // Gives the simulated seconds since the device was made. Time stands still in a functional run.
  f64 record_event();
  f64 now_seconds() const;
  void note_interval(f64 seconds);  // The program has asked for this time between two events.

  // Queued work runs only inside the calls below, so its order and timing depend on nothing but the order of the calls.
  // All that is ready runs at once, unless the run is functional or sampled. Waiting for waves that neither other
  // work nor another thread can release is a fault.
  WorkId queue(Work work);
  bool overlaps_work() const;
  bool is_done(WorkId id) const;
  bool is_idle() const;
  void wait(WorkId id);
  void wait_for_all();
  void run_until_done_or_gated(WorkId id);  // Or until all waves are stuck.
  void fault_if_stuck();                    // For when the host will do no more.
  void poll();                              // Runs for the time that a host takes to ask whether work is done.
  void wake_host();  // After a wait that the program asked for: runs for the time that the host takes to go on.

  // With sim.dump_buffers set, a buffer goes to a file when it is freed. This writes those that are still allocated.
  void dump_buffers() const;

  stats::Result result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::runtime
