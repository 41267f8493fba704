#include "sim/runtime/hip/registry.h"

#include <dlfcn.h>

#include <cstring>
#include <list>
#include <mutex>
#include <tuple>

#include "codegen/frontend/bitcode.h"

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

Dl_info file_holding(const Binary& binary) {
  Dl_info file = {};
  dladdr(binary.bundle, &file);
  return file;
}

// The relocatable code of one executable or shared library makes one module.
std::vector<Binary*> parts_of_module(Binary& binary) {
  if (!is_relocatable(binary.bundle)) return {&binary};
  const std::scoped_lock lock(registry.mutex);
  std::vector<Binary*> parts;
  for (Binary& other : registry.binaries) {
    if (file_holding(other).dli_fbase != file_holding(binary).dli_fbase) continue;
    if (is_relocatable(other.bundle)) parts.push_back(&other);
  }
  return parts;
}

DeviceCode link(std::span<Binary* const> parts, u32 wave_size) {
  if (parts.size() == 1) return read_fat_binary(parts[0]->bundle, wave_size);
  std::vector<std::string> bitcode;
  std::string names;
  for (const Binary* part : parts) {
    DeviceCode code = read_fat_binary(part->bundle, wave_size);
    names += (names.empty() ? "" : ", ") + code.source_name;
    bitcode.push_back(std::move(code.bytes));
  }
  return {names, codegen::frontend::link_bitcode(bitcode, names), true};
}

const Module& load(Session& session, Binary& binary) {
  if (binary.module != nullptr) return *binary.module;
  Device& device = session.device;
  const std::vector<Binary*> parts = parts_of_module(binary);
  const Module& module = load_code(device, link(parts, session.config.machine.cu.wave_size));
  for (Binary* part : parts) {
    part->module = &module;
    for (const auto& [name, address] : part->managed) {
      std::memcpy(device.view(device.symbol(module, name).address, sizeof address).data(), &address, sizeof address);
    }
  }
  return module;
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

const Module& load_code(Device& device, const DeviceCode& code) {
  const std::span bytes(reinterpret_cast<const u8*>(code.bytes.data()), code.bytes.size());
  return code.is_bitcode ? device.load_bitcode(bytes, code.source_name)
                         : device.load_code_object(bytes, code.source_name);
}

LoadedKernel find_kernel(Session& session, const void* handle) {
  const std::optional<Entry> entry = find_entry(handle);
  if (!entry) refuse(hipErrorInvalidDeviceFunction, "the function is not a kernel");
  const Module& module = load(session, *entry->binary);
  const isa::Kernel* kernel = nullptr;
  refusing_with(hipErrorInvalidDeviceFunction, [&] { kernel = &module.kernel(entry->name); });
  return {module, *kernel};
}

Buffer find_variable(Session& session, const void* handle) {
  // A __managed__ variable's handle is its address.
  const auto managed = session.allocations.find(address_of(handle));
  if (managed != session.allocations.end() && managed->second.is_variable) {
    return session.device.buffer_at(managed->first).value();
  }
  const std::optional<Entry> entry = find_entry(handle);
  if (!entry) refuse(hipErrorInvalidSymbol, "the symbol is not a __device__ or __constant__ variable");
  const Module& module = load(session, *entry->binary);
  Buffer variable;
  refusing_with(hipErrorInvalidSymbol, [&] { variable = session.device.symbol(module, entry->name); });
  return variable;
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

// Any use of a texture or surface is refused, but a program may hold one that it never uses.
void __hipRegisterTexture() {}
void __hipRegisterSurface() {}

void __hipRegisterManagedVar(void* binary, void** pointer, const void* initial_value, const char* name, size_t bytes) {
  std::ignore = call([&](Session& session) {
    if (*pointer == nullptr) {
      if (bytes > session.device.free_bytes()) bad_input("the __managed__ variable {} does not fit in memory", name);
      *pointer = allocate(session, bytes, MemoryKind::Managed);
      session.allocations[address_of(*pointer)].is_variable = true;
      std::memcpy(*pointer, initial_value, bytes);
    }
    static_cast<Binary*>(binary)->managed[name] = address_of(*pointer);
  });
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
}  // namespace lanewise::runtime::hip
