// HIP's calls that choose, set up and reset the device. There is one.
#include <hip/hip_version.h>

#include "sim/runtime/hip/ordering.h"
#include "sim/runtime/hip/registry.h"
#include "sim/runtime/printf_buffer.h"

namespace lanewise::runtime::hip {
namespace {

constexpr int kHip6Version = 6'03'00000;
constexpr int kLimitStackSize = 0;  // HIP 5.2's header lacks it.
constexpr u64 kMaxStackBytes = 128 << 10;

// There is one context, however many the program makes.
char the_context;
hipCtx_t context() { return reinterpret_cast<hipCtx_t>(&the_context); }

void check_context(hipCtx_t handle) {
  if (handle != context()) refuse(hipErrorInvalidContext, "the context does not exist");
}

u64 limit_of(const Session& session, int limit) {
  switch (limit) {
    case kLimitStackSize: return session.stack_bytes.value_or(session.config.codegen.stack_bytes);
    case hipLimitPrintfFifoSize: return kPrintfBufferBytes;
    case hipLimitMallocHeapSize: return session.config.machine.hbm.size_bytes;
    default: refuse(hipErrorUnsupportedLimit, "there is no limit {}", limit);
  }
}

}  // namespace

void check_device(int ordinal) {
  if (ordinal != 0) refuse(hipErrorInvalidDevice, "there is only device 0, not {}", ordinal);
}

extern "C" {

hipError_t hipInit(unsigned /*flags*/) {
  return call([](Session&) {});
}

hipError_t hipRuntimeGetVersion(int* version) {
  return call([&](Session&) { required(version) = kMajorVersion == 5 ? HIP_VERSION : kHip6Version; });
}

hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

hipError_t hipGetDeviceCount(int* count) {
  return call([&](Session&) { required(count) = 1; });
}

hipError_t hipGetDevice(int* ordinal) {
  return call([&](Session&) { required(ordinal) = 0; });
}

hipError_t hipSetDevice(int ordinal) {
  return call([&](Session&) { check_device(ordinal); });
}

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return call([&](Session&) {
    check_device(ordinal);
    required(device) = ordinal;
  });
}

hipError_t hipDeviceSynchronize() {
  return call([](Session& session) {
    wait_for_all(session);
    session.device.wake_host();
  });
}

hipError_t hipDeviceReset() {
  return call([](Session& session) {
    wait_for_all(session);
    std::erase_if(session.allocations, [&](const auto& entry) {
      if (!entry.second.is_variable) session.device.free(entry.first);
      return !entry.second.is_variable;
    });
    session.registered.clear();
    session.thread_streams.clear();
    session.streams.clear();
    session.events.clear();
    session.modules.clear();
    session.functions.clear();
    session.stack_bytes.reset();
    forget_loaded_modules();
  });
}

hipError_t hipDeviceGetLimit(size_t* value, hipLimit_t limit) {
  return call([&](Session& session) { required(value) = limit_of(session, limit); });
}

// The printf buffer and the heap always have their largest sizes.
hipError_t hipDeviceSetLimit(int limit, size_t value) {
  return call([&](Session& session) {
    const u64 most = limit == kLimitStackSize ? kMaxStackBytes : limit_of(session, limit);
    if (value > most) refuse(hipErrorInvalidValue, "limit {} can be at most {}, not {}", limit, most, value);
    if (limit == kLimitStackSize) session.stack_bytes = round_up(value, 16);
  });
}

hipError_t hipSetDeviceFlags(unsigned flags) {
  return call([&](Session& session) { session.device_flags = flags; });
}

hipError_t hipGetDeviceFlags(unsigned* flags) {
  return call([&](Session& session) { required(flags) = session.device_flags; });
}

hipError_t hipDeviceCanAccessPeer(int* can_access, int ordinal, int peer) {
  return call([&](Session&) {
    check_device(ordinal);
    check_device(peer);
    required(can_access) = 0;
  });
}

// gfx942 has one split between LDS and cache, and one bank width.
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t /*config*/) { return hipSuccess; }
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig /*config*/) { return hipSuccess; }

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t* config) {
  return call([&](Session&) { required(config) = hipFuncCachePreferNone; });
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig* config) {
  return call([&](Session&) { required(config) = hipSharedMemBankSizeFourByte; });
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* handle, hipDevice_t device) {
  return call([&](Session&) {
    check_device(device);
    required(handle) = context();
  });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) { return hipSetDevice(device); }

hipError_t hipCtxCreate(hipCtx_t* handle, unsigned /*flags*/, hipDevice_t device) {
  return hipDevicePrimaryCtxRetain(handle, device);
}

hipError_t hipCtxGetCurrent(hipCtx_t* handle) { return hipDevicePrimaryCtxRetain(handle, 0); }

hipError_t hipCtxPopCurrent(hipCtx_t* handle) { return handle != nullptr ? hipCtxGetCurrent(handle) : hipSuccess; }

hipError_t hipCtxPushCurrent(hipCtx_t handle) {
  return call([&](Session&) { check_context(handle); });
}

hipError_t hipCtxSetCurrent(hipCtx_t handle) { return handle != nullptr ? hipCtxPushCurrent(handle) : hipSuccess; }

hipError_t hipCtxDestroy(hipCtx_t handle) {
  return call([&](Session&) { check_context(handle); });
}

hipError_t hipCtxGetDevice(hipDevice_t* device) { return hipGetDevice(device); }

}  // extern "C"
}  // namespace lanewise::runtime::hip
