#include "sim/runtime/host_memory.h"

#include <sys/sysinfo.h>

#include "isa/error.h"

namespace lanewise::runtime {
namespace {

u64 host_bytes() {
  struct sysinfo host = {};
  return sysinfo(&host) == 0 ? (u64{host.totalram} + host.totalswap) * host.mem_unit : UINT64_MAX;
}

}  // namespace

void require_host_memory(u64 bytes) {
  static const u64 available = host_bytes();
  if (bytes <= available) return;
  bad_input("filling {} MiB of device memory takes as much of the host's, which has {} MiB", bytes >> 20,
            available >> 20);
}

}  // namespace lanewise::runtime
