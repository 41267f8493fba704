#include "sim/runtime/hip/registry.h"

#include <cstring>
#include <list>
#include <mutex>
#include <tuple>

#include "sim/runtime/fat_binary.h"

namespace lanewise::runtime::hip {
namespace {

// As clang lays it out.
struct FatBinaryWrapper {
  u32 magic;
  u32 version;
  const void* bundle;
};

struct Binary {
  const void* bundle = nullptr;
  const Module* module = nullptr;
  std::map<std::string, Address> managed;  // Device code reaches a __managed__ variable through a pointer of its name.
};

struct Entry {
  Binary* binary = nullptr;
  std::string name;
};

// It has a lock of its own so that registering does not open the session.
struct Registry {
  std::mutex mutex;
  std::list<Binary> binaries;
  std::map<const void*, Entry> entries;
};

Registry registry;

const Module& load(Session& session, Binary& binary) {
  if (binary.module != nullptr) return *binary.module;
  Device& device = session.device;
  const DeviceCode code = read_fat_binary(binary.bundle, session.config.machine.cu.wave_size);
  binary.module = code.is_bitcode ? &device.load_bitcode(code.bytes, code.source_name)
                                  : &device.load_code_object(code.bytes, code.source_name);
  for (const auto& [name, address] : binary.managed) {
    std::memcpy(device.view(device.symbol(*binary.module, name).address, sizeof address).data(), &address,
                sizeof address);
  }
  return *binary.module;
}

std::optional<Entry> find_entry(const void* handle) {
  const std::scoped_lock lock(registry.mutex);
  const auto found = registry.entries.find(handle);
  return found != registry.entries.end() ? std::optional(found->second) : std::nullopt;
}

void add_entry(const void* handle, Binary* binary, const char* name) {
  const std::scoped_lock lock(registry.mutex);
  registry.entries.try_emplace(handle, Entry{binary, name});
}

}  // namespace

LoadedKernel find_kernel(Session& session, const void* handle) {
  const std::optional<Entry> entry = find_entry(handle);
  if (!entry) refuse(hipErrorInvalidDeviceFunction, "the function is not a kernel");
  const Module& module = load(session, *entry->binary);
  return {module, module.kernel(entry->name)};
}

Buffer find_variable(Session& session, const void* handle) {
  const std::optional<Entry> entry = find_entry(handle);
  if (!entry) refuse(hipErrorInvalidSymbol, "the symbol is not a __device__ or __constant__ variable");
  return session.device.symbol(load(session, *entry->binary), entry->name);
}

void forget_loaded_modules() {
  const std::scoped_lock lock(registry.mutex);
  for (Binary& binary : registry.binaries) binary.module = nullptr;
}

// clang's generated code calls these.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void* __hipRegisterFatBinary(const void* wrapper) {
  const std::scoped_lock lock(registry.mutex);
  return &registry.binaries.emplace_back(Binary{.bundle = static_cast<const FatBinaryWrapper*>(wrapper)->bundle});
}

void __hipUnregisterFatBinary(void* binary) {
  const std::scoped_lock lock(registry.mutex);
  std::erase_if(registry.entries, [&](const auto& entry) { return entry.second.binary == binary; });
}

void __hipRegisterFunction(void* binary, const void* handle, const char* name) {
  add_entry(handle, static_cast<Binary*>(binary), name);
}

void __hipRegisterVar(void* binary, const void* handle, const char* name) {
  add_entry(handle, static_cast<Binary*>(binary), name);
}

void __hipRegisterManagedVar(void* binary, void** pointer, const void* initial_value, const char* name, size_t bytes) {
  std::ignore = call([&](Session& session) {
    if (*pointer == nullptr) {
      if (bytes > session.device.free_bytes()) bad_input("the __managed__ variable {} does not fit in memory", name);
      *pointer = allocate(session, bytes, MemoryKind::Managed);
      session.allocations.erase(address_of(*pointer));  // The program may not free it, and it outlives a reset.
      std::memcpy(*pointer, initial_value, bytes);
    }
    static_cast<Binary*>(binary)->managed[name] = address_of(*pointer);
  });
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
}  // namespace lanewise::runtime::hip
