// The platform, its one device, and contexts.
#include <algorithm>
#include <set>
#include <span>
#include <string_view>

#include "sim/runtime/opencl/objects.h"
#include "sim/runtime/session.h"

namespace lanewise::runtime::opencl {

cl_platform_id the_platform() {
  static const cl_icd_dispatch* platform = &kDispatchTable;
  return reinterpret_cast<cl_platform_id>(&platform);
}

cl_device_id the_device() {
  static const cl_icd_dispatch* device = &kDispatchTable;
  return reinterpret_cast<cl_device_id>(&device);
}

void check_device(cl_device_id device) {
  if (device != the_device()) refuse(CL_INVALID_DEVICE, "the device is not Lanewise's");
}

void check_devices(cl_uint count, const cl_device_id* devices) {
  check_list(count, static_cast<const void*>(devices), "the list of devices");
  std::ranges::for_each(std::span(devices, count), check_device);
}

}  // namespace lanewise::runtime::opencl

using namespace lanewise::runtime::opencl;

namespace {

// Null stands for the default one.
void check_platform(cl_platform_id platform) {
  if (platform != nullptr && platform != the_platform()) refuse(CL_INVALID_PLATFORM, "the platform is not Lanewise");
}

void require_gpu_type(cl_device_type type) {
  constexpr cl_device_type kOurs = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
  constexpr cl_device_type kKnown = kOurs | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  if (type != CL_DEVICE_TYPE_ALL && (type == 0 || (type & ~kKnown) != 0)) {
    refuse(CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
  }
  if ((type & kOurs) == 0) refuse_quietly(CL_DEVICE_NOT_FOUND);
}

template <class Handle>
void check_room(cl_uint capacity, const Handle* list, const cl_uint* count) {
  if (list != nullptr ? capacity == 0 : count == nullptr) refuse(CL_INVALID_VALUE, "there is no room for the answer");
}

template <class Handle>
void give_only(Handle handle, Handle* list, cl_uint* count) {
  if (list != nullptr) *list = handle;
  if (count != nullptr) *count = 1;
}

Ref<Context> make_context(const cl_context_properties* properties, ContextCallback* callback, void* user_data) {
  check_callback(callback != nullptr, user_data);
  auto context = std::make_shared<Context>();
  context->callback = callback;
  context->user_data = user_data;
  if (properties == nullptr) return context;
  std::set<cl_context_properties> names;
  const cl_context_properties* entry = properties;
  for (; entry[0] != 0; entry += 2) {
    const cl_context_properties name = entry[0], value = entry[1];
    if (name == CL_CONTEXT_PLATFORM) {
      if (reinterpret_cast<cl_platform_id>(value) != the_platform()) refuse(CL_INVALID_PLATFORM, "it is not Lanewise");
    } else if (name != CL_CONTEXT_INTEROP_USER_SYNC || (value != CL_TRUE && value != CL_FALSE)) {
      refuse(CL_INVALID_PROPERTY, "property {:#x} with the value {:#x} is not supported", name, value);
    }
    if (!names.insert(name).second) refuse(CL_INVALID_PROPERTY, "property {:#x} is given twice", name);
  }
  context->properties.assign(properties, entry + 1);
  return context;
}

}  // namespace

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return call([&] {
    check_room(capacity, platforms, count);
    lanewise::runtime::session::config();  // Tells `lanewise run` that the program has found us.
    give_only(the_platform(), platforms, count);
  });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    check_platform(platform);
    switch (name) {
      case CL_PLATFORM_PROFILE: return answer.text("FULL_PROFILE");
      case CL_PLATFORM_VERSION: return answer.text("OpenCL 1.2 Lanewise " LANEWISE_VERSION);
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR: return answer.text("Lanewise");
      case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
      case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("LANEWISE");
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

void* clGetExtensionFunctionAddress(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "";
  return wanted == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(clIcdGetPlatformIDsKHR) : nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == the_platform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == the_platform() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* count) {
  return call([&] {
    check_platform(platform);
    check_room(capacity, devices, count);
    if (count != nullptr) *count = 0;
    require_gpu_type(type);
    give_only(the_device(), devices, count);
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return call([&] { check_device(device); });
}

cl_int clReleaseDevice(cl_device_id device) {
  return call([&] { check_device(device); });
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           ContextCallback* callback, void* user_data, cl_int* error) {
  return create(error, [&] {
    const Ref<Context> context = make_context(properties, callback, user_data);
    require_pointer(static_cast<const void*>(devices), "the list of devices");
    check_devices(count, devices);
    return context->retain();
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   ContextCallback* callback, void* user_data, cl_int* error) {
  return create(error, [&] {
    const Ref<Context> context = make_context(properties, callback, user_data);
    require_gpu_type(type);
    return context->retain();
  });
}

cl_int clRetainContext(cl_context context) {
  return call([&] { Context::of(context).retain(); });
}

cl_int clReleaseContext(cl_context context) {
  return call([&] { Context::of(context).release(); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Context& context = Context::of(handle);
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return answer.as<cl_uint>(context.references());
      case CL_CONTEXT_NUM_DEVICES: return answer.as<cl_uint>(1);
      case CL_CONTEXT_DEVICES: return answer.as<cl_device_id>(the_device());
      case CL_CONTEXT_PROPERTIES: return answer.list(context.properties);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}
