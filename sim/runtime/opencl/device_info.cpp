// What the device says of itself.
#include <algorithm>

#include "sim/runtime/opencl/objects.h"
#include "sim/runtime/printf_buffer.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

// What clang compiles a kernel for, unless it has reqd_work_group_size.
constexpr size_t kDefaultMaxGroupSize = 256;

constexpr cl_device_fp_config kIeee754 =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr const char* kExtensions =
    "cl_khr_icd cl_khr_fp16 cl_khr_fp64 cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "
    "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_amd_media_ops cl_amd_media_ops2";

void describe(cl_device_info name, const config::Machine& machine, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_TYPE: return answer.as<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_PLATFORM: return answer.as<cl_platform_id>(the_platform());
    case CL_DEVICE_NAME: return answer.text("gfx942");
    case CL_DEVICE_VENDOR: return answer.text("Lanewise");
    case CL_DEVICE_PROFILE: return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION: return answer.text("OpenCL 1.2 Lanewise");
    case CL_DEVICE_OPENCL_C_VERSION: return answer.text("OpenCL C 1.2 ");
    // Programs key their caches of binaries by it, and a source may use the wave size as a macro.
    case CL_DRIVER_VERSION: return answer.text(fmt::format("{} (wave{})", LANEWISE_VERSION, machine.cu.wave_size));
    case CL_DEVICE_EXTENSIONS: return answer.text(kExtensions);
    case CL_DEVICE_BUILT_IN_KERNELS: return answer.text("");

    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer.as<cl_uint>(machine.gpu.cus());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return answer.as<cl_uint>(machine.gpu.clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return answer.as<cl_uint>(3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer.list(std::vector<size_t>(3, isa::kMaxGroupSize));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.as<size_t>(kDefaultMaxGroupSize);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return answer.as<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_PROPERTIES: return answer.as<cl_command_queue_properties>(kQueueProperties);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return answer.as<size_t>(ceil_div(1000U, machine.gpu.clock_mhz));
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return answer.as<size_t>(kPrintfBufferBytes);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return answer.as<size_t>(4096);

    case CL_DEVICE_ADDRESS_BITS: return answer.as<cl_uint>(64);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer.as<cl_ulong>(machine.hbm.size_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer.as<cl_ulong>(max_buffer_bytes());
    case CL_DEVICE_MAX_CONSTANT_ARGS: return answer.as<cl_uint>(512);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer.as<cl_uint>(kBufferAlignBytes * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return answer.as<cl_uint>(kBufferAlignBytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return answer.as<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return answer.as<cl_uint>(machine.gpu.line_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return answer.as<cl_ulong>(machine.l2.size_bytes);
    case CL_DEVICE_LOCAL_MEM_TYPE: return answer.as<cl_device_local_mem_type>(CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer.as<cl_ulong>(machine.lds.size_bytes);

    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer.as<cl_device_fp_config>(kIeee754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG:
    case CL_DEVICE_HALF_FP_CONFIG: return answer.as<cl_device_fp_config>(kIeee754);

    // As many as fill a register.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return answer.as<cl_uint>(4);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return answer.as<cl_uint>(2);
    // NOLINTBEGIN(bugprone-branch-clone): cl_bool and cl_uint are one type.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_REFERENCE_COUNT: return answer.as<cl_uint>(1);

    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return answer.as<cl_bool>(CL_TRUE);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_IMAGE_SUPPORT: return answer.as<cl_bool>(CL_FALSE);

    case CL_DEVICE_VENDOR_ID:
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_SAMPLERS:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return answer.as<cl_uint>(0);
    // NOLINTEND(bugprone-branch-clone)
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return answer.as<size_t>(0);
    case CL_DEVICE_PARENT_DEVICE: return answer.as<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_PROPERTIES:
    case CL_DEVICE_PARTITION_TYPE: return answer.as<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return answer.as<cl_device_affinity_domain>(0);
    default: refuse_quietly(CL_INVALID_VALUE);
  }
}

}  // namespace

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  return call([&] {
    check_device(device);
    describe(name, session::config().machine, {capacity, value, size});
  });
}
