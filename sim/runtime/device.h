// A simulated GPU as a host program sees it: load, allocate, copy, launch. Every failure is a lanewise::Error.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/code_object.h"
#include "isa/types.h"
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

struct Transfer {
  enum class Kind : u8 { ToDevice, FromDevice, WithinDevice, Fill };

  Kind kind = Kind::ToDevice;
  Address to = 0;
  Address from = 0;
  u64 bytes = 0;
};

struct Launch {
  std::array<u32, 3> grid = {1, 1, 1};  // In work-items; the last work-group may be partial.
  std::array<u32, 3> group = {1, 1, 1};
  std::array<u64, 3> global_offset = {};
  u32 dimensions = 1;
  u32 dynamic_lds_bytes = 0;  // HIP's `extern __shared__`.

  // The bytes of each of the kernel's explicit arguments. An OpenCL `local` pointer takes its size in bytes, as a u32.
  std::vector<std::vector<u8>> args;
};

// The arguments that a launch must give: the kernel's, without the hidden ones.
std::span<const isa::KernelArg> explicit_args(const isa::Kernel& kernel);

class Device {
 public:
  Device(const config::Config& config, const RunOptions& options);
  ~Device();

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

  // With sim.dump_buffers set, a buffer goes to a file when it is freed. This writes those that are still allocated.
  void dump_buffers() const;

  stats::Result result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lanewise::runtime
