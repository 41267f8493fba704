// The table through which the ICD loader makes every call. To add one, define it and change its row to SUPPORTED.
#include <tuple>
#include <type_traits>

#include "sim/runtime/opencl/objects.h"

using namespace lanewise::runtime::opencl;

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type /*type*/,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return call([&] {
    Context::of(context);
    if (formats != nullptr && capacity == 0) refuse(CL_INVALID_VALUE, "there is no room for the answer");
    if (count != nullptr) *count = 0;
  });
}

namespace {

cl_int refuse_call(const char* name, cl_int code) {
  return call([&] { refuse(code, "Lanewise does not support this call"); }, name);
}

// Makes `entry` refuse with `kCode`, whatever its signature. A call that makes an object takes a place for the code
// last.
template <cl_int kCode, class Name, class Result, class... Args>
constexpr void set_unsupported(Result (*&entry)(Args...), Name /*name*/) {
  entry = [](Args... args) -> Result {
    const cl_int code = refuse_call(Name{}(), kCode);
    [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple(args...));
    if constexpr (std::is_same_v<Result, cl_int>) {
      return code;
    } else {
      if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
        if (last != nullptr) *last = code;
      }
      return Result();
    }
  };
}

#define SUPPORTED(name) table.name = name
#define REFUSED(name, code) set_unsupported<code>(table.name, [] { return #name; })
#define UNSUPPORTED(name) REFUSED(name, CL_INVALID_OPERATION)

constexpr cl_icd_dispatch make_table() {
  cl_icd_dispatch table = {};
  table.clGetPlatformIDs = clIcdGetPlatformIDsKHR;
  SUPPORTED(clBuildProgram);
  SUPPORTED(clCompileProgram);
  SUPPORTED(clCreateBuffer);
  SUPPORTED(clCreateCommandQueue);
  SUPPORTED(clCreateCommandQueueWithProperties);
  SUPPORTED(clCreateContext);
  SUPPORTED(clCreateContextFromType);
  SUPPORTED(clCreateKernel);
  SUPPORTED(clCreateKernelsInProgram);
  SUPPORTED(clCreateProgramWithBinary);
  SUPPORTED(clCreateProgramWithSource);
  SUPPORTED(clCreateSubBuffer);
  SUPPORTED(clCreateUserEvent);
  SUPPORTED(clEnqueueBarrier);
  SUPPORTED(clEnqueueBarrierWithWaitList);
  SUPPORTED(clEnqueueCopyBuffer);
  SUPPORTED(clEnqueueCopyBufferRect);
  SUPPORTED(clEnqueueFillBuffer);
  SUPPORTED(clEnqueueMapBuffer);
  SUPPORTED(clEnqueueMarker);
  SUPPORTED(clEnqueueMarkerWithWaitList);
  SUPPORTED(clEnqueueMigrateMemObjects);
  SUPPORTED(clEnqueueNDRangeKernel);
  SUPPORTED(clEnqueueReadBuffer);
  SUPPORTED(clEnqueueReadBufferRect);
  SUPPORTED(clEnqueueTask);
  SUPPORTED(clEnqueueUnmapMemObject);
  SUPPORTED(clEnqueueWaitForEvents);
  SUPPORTED(clEnqueueWriteBuffer);
  SUPPORTED(clEnqueueWriteBufferRect);
  SUPPORTED(clFinish);
  SUPPORTED(clFlush);
  SUPPORTED(clGetCommandQueueInfo);
  SUPPORTED(clGetContextInfo);
  SUPPORTED(clGetDeviceIDs);
  SUPPORTED(clGetDeviceInfo);
  SUPPORTED(clGetEventInfo);
  SUPPORTED(clGetEventProfilingInfo);
  SUPPORTED(clGetExtensionFunctionAddress);
  SUPPORTED(clGetExtensionFunctionAddressForPlatform);
  SUPPORTED(clGetKernelArgInfo);
  SUPPORTED(clGetKernelInfo);
  SUPPORTED(clGetKernelWorkGroupInfo);
  SUPPORTED(clGetMemObjectInfo);
  SUPPORTED(clGetPlatformInfo);
  SUPPORTED(clGetProgramBuildInfo);
  SUPPORTED(clGetProgramInfo);
  SUPPORTED(clGetSupportedImageFormats);
  SUPPORTED(clLinkProgram);
  SUPPORTED(clReleaseCommandQueue);
  SUPPORTED(clReleaseContext);
  SUPPORTED(clReleaseDevice);
  SUPPORTED(clReleaseEvent);
  SUPPORTED(clReleaseKernel);
  SUPPORTED(clReleaseMemObject);
  SUPPORTED(clReleaseProgram);
  SUPPORTED(clRetainCommandQueue);
  SUPPORTED(clRetainContext);
  SUPPORTED(clRetainDevice);
  SUPPORTED(clRetainEvent);
  SUPPORTED(clRetainKernel);
  SUPPORTED(clRetainMemObject);
  SUPPORTED(clRetainProgram);
  SUPPORTED(clSetEventCallback);
  SUPPORTED(clSetKernelArg);
  SUPPORTED(clSetMemObjectDestructorCallback);
  SUPPORTED(clSetUserEventStatus);
  SUPPORTED(clUnloadCompiler);
  SUPPORTED(clUnloadPlatformCompiler);
  SUPPORTED(clWaitForEvents);

  // There are no images, samplers, ways to partition the device, or built-in kernels for these to be given.
  REFUSED(clCreateProgramWithBuiltInKernels, CL_INVALID_VALUE);
  REFUSED(clCreateSubDevices, CL_INVALID_VALUE);
  REFUSED(clGetImageInfo, CL_INVALID_MEM_OBJECT);
  REFUSED(clGetSamplerInfo, CL_INVALID_SAMPLER);
  REFUSED(clReleaseSampler, CL_INVALID_SAMPLER);
  REFUSED(clRetainSampler, CL_INVALID_SAMPLER);

  // Images, native kernels, sharing with graphics, and later versions.
  UNSUPPORTED(clCloneKernel);
  UNSUPPORTED(clCreateBufferWithProperties);
  UNSUPPORTED(clCreateEventFromEGLSyncKHR);
  UNSUPPORTED(clCreateEventFromGLsyncKHR);
  UNSUPPORTED(clCreateFromEGLImageKHR);
  UNSUPPORTED(clCreateFromGLBuffer);
  UNSUPPORTED(clCreateFromGLRenderbuffer);
  UNSUPPORTED(clCreateFromGLTexture);
  UNSUPPORTED(clCreateFromGLTexture2D);
  UNSUPPORTED(clCreateFromGLTexture3D);
  UNSUPPORTED(clCreateImage);
  UNSUPPORTED(clCreateImage2D);
  UNSUPPORTED(clCreateImage3D);
  UNSUPPORTED(clCreateImageWithProperties);
  UNSUPPORTED(clCreatePipe);
  UNSUPPORTED(clCreateProgramWithIL);
  UNSUPPORTED(clCreateSampler);
  UNSUPPORTED(clCreateSamplerWithProperties);
  UNSUPPORTED(clCreateSubDevicesEXT);
  UNSUPPORTED(clEnqueueAcquireEGLObjectsKHR);
  UNSUPPORTED(clEnqueueAcquireGLObjects);
  UNSUPPORTED(clEnqueueCopyBufferToImage);
  UNSUPPORTED(clEnqueueCopyImage);
  UNSUPPORTED(clEnqueueCopyImageToBuffer);
  UNSUPPORTED(clEnqueueFillImage);
  UNSUPPORTED(clEnqueueMapImage);
  UNSUPPORTED(clEnqueueNativeKernel);
  UNSUPPORTED(clEnqueueReadImage);
  UNSUPPORTED(clEnqueueReleaseEGLObjectsKHR);
  UNSUPPORTED(clEnqueueReleaseGLObjects);
  UNSUPPORTED(clEnqueueSVMFree);
  UNSUPPORTED(clEnqueueSVMMap);
  UNSUPPORTED(clEnqueueSVMMemFill);
  UNSUPPORTED(clEnqueueSVMMemcpy);
  UNSUPPORTED(clEnqueueSVMMigrateMem);
  UNSUPPORTED(clEnqueueSVMUnmap);
  UNSUPPORTED(clEnqueueWriteImage);
  UNSUPPORTED(clGetDeviceAndHostTimer);
  UNSUPPORTED(clGetGLContextInfoKHR);
  UNSUPPORTED(clGetGLObjectInfo);
  UNSUPPORTED(clGetGLTextureInfo);
  UNSUPPORTED(clGetHostTimer);
  UNSUPPORTED(clGetKernelSubGroupInfo);
  UNSUPPORTED(clGetKernelSubGroupInfoKHR);
  UNSUPPORTED(clGetPipeInfo);
  UNSUPPORTED(clReleaseDeviceEXT);
  UNSUPPORTED(clRetainDeviceEXT);
  UNSUPPORTED(clSVMAlloc);
  UNSUPPORTED(clSVMFree);
  UNSUPPORTED(clSetCommandQueueProperty);
  UNSUPPORTED(clSetContextDestructorCallback);
  UNSUPPORTED(clSetDefaultDeviceCommandQueue);
  UNSUPPORTED(clSetKernelArgSVMPointer);
  UNSUPPORTED(clSetKernelExecInfo);
  UNSUPPORTED(clSetProgramReleaseCallback);
  UNSUPPORTED(clSetProgramSpecializationConstant);
  return table;
}

}  // namespace

constinit const cl_icd_dispatch lanewise::runtime::opencl::kDispatchTable = make_table();
