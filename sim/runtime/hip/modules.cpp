// HIP's calls that load device code at run time.
#include <algorithm>
#include <cstring>

#include "isa/resources.h"
#include "sim/runtime/hip/registry.h"

namespace lanewise::runtime::hip {
namespace {

// A __managed__ variable is a pointer of its name, and the data under the name with this ending.
constexpr std::string_view kManagedEnding = ".managed";

const Module& module_of(const Session& session, hipModule_t handle) {
  if (!session.modules.contains(handle)) refuse(hipErrorInvalidHandle, "the module does not exist");
  return handle->module;
}

void point_to_managed_variables(Device& device, const Module& module) {
  for (const isa::Symbol& symbol : module.code.symbols) {
    if (!symbol.name.ends_with(kManagedEnding)) continue;
    const Buffer pointer = device.symbol(module, symbol.name.substr(0, symbol.name.size() - kManagedEnding.size()));
    const Address data = module.base + symbol.offset;
    std::memcpy(device.view(pointer.address, sizeof data).data(), &data, sizeof data);
  }
}

template <class Image>
void load(Session& session, hipModule_t* handle, const Image& image, std::string_view name) {
  required(handle);
  refusing_with(hipErrorInvalidImage, [&] {
    const Module& module = load_code(session.device, read_fat_binary(image, session.config.machine.cu.wave_size, name));
    point_to_managed_variables(session.device, module);
    *handle = add_handle(session.modules, {module});
  });
}

hipFunction_t handle_for(Session& session, const LoadedKernel& loaded) {
  for (const auto& [handle, function] : session.functions) {
    if (&function->kernel == &loaded.kernel) return handle;
  }
  return add_handle(session.functions, loaded);
}

}  // namespace

LoadedKernel function_of(const Session& session, hipFunction_t function) {
  if (!session.functions.contains(function)) refuse(hipErrorInvalidHandle, "the function does not exist");
  return *function;
}

extern "C" {

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return call([&](Session& session) {
    std::string image;
    refusing_with(hipErrorFileNotFound, [&] { image = read_file(&required(path)); });
    load(session, module, std::string_view(image), path);
  });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return call([&](Session& session) {
    required(static_cast<const char*>(image));
    load(session, module, image, "the module's image");
  });
}

// The real runtime ignores the options too.
hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned /*count*/, hipJitOption* /*options*/,
                               void** /*values*/) {
  return hipModuleLoadData(module, image);
}

// The code stays in device memory, as the result describes it.
hipError_t hipModuleUnload(hipModule_t handle) {
  return call([&](Session& session) {
    const Module& module = module_of(session, handle);
    std::erase_if(session.functions, [&](const auto& entry) { return &entry.second->module == &module; });
    session.modules.erase(handle);
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t handle, const char* name) {
  return call([&](Session& session) {
    const Module& module = module_of(session, handle);
    refusing_with(hipErrorNotFound,
                  [&] { required(function) = handle_for(session, {module, module.kernel(&required(name))}); });
  });
}

hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* symbol) {
  return call([&](Session& session) { required(function) = handle_for(session, find_kernel(session, symbol)); });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* pointer, size_t* bytes, hipModule_t handle, const char* name) {
  return call([&](Session& session) {
    const Module& module = module_of(session, handle);
    const std::string data = fmt::format("{}{}", &required(name), kManagedEnding);
    const bool managed = std::ranges::find(module.code.symbols, data, &isa::Symbol::name) != module.code.symbols.end();
    Buffer variable;
    refusing_with(hipErrorNotFound, [&] { variable = session.device.symbol(module, managed ? data : name); });
    if (pointer != nullptr) *pointer = reinterpret_cast<void*>(variable.address);
    if (bytes != nullptr) *bytes = variable.bytes;
  });
}

const char* hipKernelNameRef(hipFunction_t function) {
  const char* name = nullptr;
  const auto find = [&](Session& session) { name = function_of(session, function).kernel.name.c_str(); };
  return call(find) == hipSuccess ? name : nullptr;
}

const char* hipKernelNameRefByPtr(const void* symbol, hipStream_t /*stream*/) {
  hipFunction_t function = nullptr;
  return hipGetFuncBySymbol(&function, symbol) == hipSuccess ? hipKernelNameRef(function) : nullptr;
}

}  // extern "C"
}  // namespace lanewise::runtime::hip
