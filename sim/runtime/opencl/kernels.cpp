// Kernel objects: their arguments and what can be asked of them.
#include <algorithm>
#include <cstring>
#include <limits>

#include "sim/runtime/opencl/objects.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

bool is_local(const isa::KernelArg& arg) { return arg.value_kind == "dynamic_shared_pointer"; }

const isa::KernelArg& parameter(const Kernel& kernel, cl_uint index) {
  if (index < kernel.arguments.size()) return kernel.code.args[index];
  refuse(CL_INVALID_ARG_INDEX, "{} has {} arguments, so none has index {}", kernel.code.name, kernel.arguments.size(),
         index);
}

std::vector<u8> bytes_of(const void* value, size_t size) {
  const auto* start = static_cast<const u8*>(value);
  return {start, start + size};
}

Argument argument_for(const Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const isa::KernelArg& arg = parameter(kernel, index);
  const auto wrong = [&](cl_int code, std::string_view problem) {
    refuse(code, "argument {} of {} {}", index, kernel.code.name, problem);
  };
  if (is_local(arg)) {
    if (value != nullptr) wrong(CL_INVALID_ARG_VALUE, "is local memory, so its value must be null");
    if (size == 0) wrong(CL_INVALID_ARG_SIZE, "is local memory, so it needs a size");
    const u32 local_bytes = std::min<size_t>(size, std::numeric_limits<u32>::max());
    return {bytes_of(&local_bytes, sizeof local_bytes)};
  }
  const bool by_value = arg.value_kind == "by_value";
  if (by_value && value == nullptr) wrong(CL_INVALID_ARG_VALUE, "needs a value");
  if (size != arg.size) wrong(CL_INVALID_ARG_SIZE, fmt::format("has {} bytes, not {}", arg.size, size));
  if (by_value) return {bytes_of(value, size)};
  if (arg.value_kind != "global_buffer") {
    wrong(arg.value_kind == "sampler" ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT, "needs support for images");
  }
  cl_mem handle = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&handle), value, size);
  if (handle == nullptr) return {std::vector<u8>(size)};
  Memory* buffer = Memory::find(handle);
  if (buffer == nullptr || buffer->context != kernel.context)
    wrong(CL_INVALID_MEM_OBJECT, "is no buffer of its context");
  return {bytes_of(&buffer->address, sizeof(Address)), buffer->ref()};
}

u64 local_bytes(const Kernel& kernel) {
  u64 total = kernel.code.lds_bytes;
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const isa::KernelArg& arg = kernel.code.args[i];
    if (!is_local(arg) || kernel.arguments[i].bytes.empty()) continue;
    u32 bytes = 0;
    std::memcpy(&bytes, kernel.arguments[i].bytes.data(), sizeof bytes);
    total = round_up(total, std::max(arg.pointee_align, 1U)) + bytes;
  }
  return total;
}

// Few programs ask, so the bitcode is read only when one does. A code object has none.
const codegen::frontend::KernelDeclaration* declaration_of(Kernel& kernel) {
  const Binary& binary = kernel.program->binary;
  if (!kernel.declaration && !binary.is_code_object()) {
    kernel.declaration = codegen::frontend::declaration_of(binary.code, kernel.code.name);
  }
  return kernel.declaration ? &*kernel.declaration : nullptr;
}

cl_kernel_arg_address_qualifier address_qualifier(const isa::KernelArg& arg) {
  if (arg.value_kind == "global_buffer") {
    return arg.address_space == "constant" ? CL_KERNEL_ARG_ADDRESS_CONSTANT : CL_KERNEL_ARG_ADDRESS_GLOBAL;
  }
  return is_local(arg) ? CL_KERNEL_ARG_ADDRESS_LOCAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
}

cl_kernel_arg_type_qualifier type_qualifiers(const std::string& words) {
  const auto bit = [&](const char* word, int value) { return words.find(word) != std::string::npos ? value : 0; };
  return bit("const", CL_KERNEL_ARG_TYPE_CONST) | bit("restrict", CL_KERNEL_ARG_TYPE_RESTRICT) |
         bit("volatile", CL_KERNEL_ARG_TYPE_VOLATILE);
}

}  // namespace

Kernel::Kernel(Program& owner, const isa::Kernel& kernel)
    : context(owner.context), program(owner.ref()), code(kernel), arguments(explicit_args(kernel).size()) {
  ++program->kernels;
}

Kernel::~Kernel() { --program->kernels; }

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* error) {
  return create(error, [&] {
    Program& program = Program::of(handle);
    const Module& module = program.executable();
    require_pointer(name, "the name");
    const isa::Kernel* code = nullptr;
    refusing_with(CL_INVALID_KERNEL_NAME, [&] { code = &module.kernel(name); });
    return std::make_shared<Kernel>(program, *code)->retain();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  return call([&] {
    Program& program = Program::of(handle);
    const std::vector<isa::Kernel>& all = program.executable().code.kernels;
    if (kernels != nullptr) {
      if (capacity < all.size())
        refuse(CL_INVALID_VALUE, "there are {} kernels, and room for {}", all.size(), capacity);
      for (const isa::Kernel& code : all) *kernels++ = std::make_shared<Kernel>(program, code)->retain();
    }
    if (count != nullptr) *count = all.size();
  });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return call([&] { Kernel::of(kernel).retain(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return call([&] { Kernel::of(kernel).release(); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return call([&] {
    Kernel& kernel = Kernel::of(handle);
    Argument argument = argument_for(kernel, index, size, value);
    kernel.arguments[index] = std::move(argument);
  });
}

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    Kernel& kernel = Kernel::of(handle);
    switch (name) {
      case CL_KERNEL_FUNCTION_NAME: return answer.text(kernel.code.name);
      case CL_KERNEL_NUM_ARGS: return answer.as<cl_uint>(kernel.arguments.size());
      case CL_KERNEL_REFERENCE_COUNT: return answer.as<cl_uint>(kernel.references());
      case CL_KERNEL_CONTEXT: return answer.as<cl_context>(kernel.context->handle());
      case CL_KERNEL_PROGRAM: return answer.as<cl_program>(kernel.program->handle());
      case CL_KERNEL_ATTRIBUTES: return answer.text(declaration_of(kernel) ? kernel.declaration->attributes : "");
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                          size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    Kernel& kernel = Kernel::of(handle);
    const isa::KernelArg& arg = parameter(kernel, index);
    const Program& program = *kernel.program;
    const bool is_kept = program.is_linked || program.options.find("-cl-kernel-arg-info") != std::string::npos;
    if (!is_kept || declaration_of(kernel) == nullptr) refuse_quietly(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    const codegen::frontend::ParameterDeclaration& declared = kernel.declaration->parameters.at(index);
    switch (name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return answer.as<cl_kernel_arg_address_qualifier>(address_qualifier(arg));
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return answer.as<cl_kernel_arg_access_qualifier>(CL_KERNEL_ARG_ACCESS_NONE);
      case CL_KERNEL_ARG_TYPE_NAME: return answer.text(declared.type);
      case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return answer.as<cl_kernel_arg_type_qualifier>(type_qualifiers(declared.type_qualifiers));
      case CL_KERNEL_ARG_NAME: return answer.text(declared.name);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Kernel& kernel = Kernel::of(handle);
    if (device != nullptr) check_device(device);
    const std::array<u32, 3> required = kernel.code.required_group_size.value_or(std::array<u32, 3>{});
    switch (name) {
      case CL_KERNEL_WORK_GROUP_SIZE: return answer.as<size_t>(kernel.code.max_group_size);
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer.list(std::vector<size_t>(required.begin(), required.end()));
      case CL_KERNEL_LOCAL_MEM_SIZE: return answer.as<cl_ulong>(local_bytes(kernel));
      case CL_KERNEL_PRIVATE_MEM_SIZE: return answer.as<cl_ulong>(kernel.code.scratch_bytes);
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return answer.as<size_t>(session::config().machine.cu.wave_size);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}
