// A launch together with what the host does for it: printing, and memory for the kernel's malloc.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/exec/launch.h"
#include "sim/runtime/hostcall.h"

namespace lanewise::runtime {

// What a device's launches share. Each part is made when a kernel first needs it.
struct HostServices {
  HostServices(exec::DeviceMemory& device_memory, u32 resident_waves) : memory(device_memory), waves(resident_waves) {}

  exec::DeviceMemory& memory;
  u32 waves;
  std::vector<u64> spare_printf_buffers;
  std::optional<HostcallServer> hostcall;
  u64 heap = 0;
};

class ServedLaunch {
 public:
  // `module_name` is for messages.
  ServedLaunch(HostServices& services, std::string module_name, const exec::Program& program,
               exec::LaunchRequest request);
  ~ServedLaunch();
  ServedLaunch(const ServedLaunch&) = delete;
  ServedLaunch& operator=(const ServedLaunch&) = delete;

  const exec::Launch& launch() const { return *launch_; }

  // Prints what the kernel left in its printf buffer. For when it has ended.
  void print() const;

  std::string failed_assertion() const;  // Its message, or nothing.

 private:
  void take_printf_buffer();
  void serve() const;

  HostServices& services_;
  std::string module_name_;
  u64 printf_buffer_ = 0;
  std::optional<exec::Launch> launch_;
};

}  // namespace lanewise::runtime
