// Programs: making, building, compiling and linking them.
#include <algorithm>
#include <cstring>
#include <set>
#include <span>
#include <sstream>

#include "sim/runtime/opencl/compiler.h"
#include "sim/runtime/session.h"

using namespace lanewise;
using namespace lanewise::runtime;
using namespace lanewise::runtime::opencl;

namespace {

using Notify = void(cl_program, void*);

Ref<Program> make_program(cl_context context) {
  auto program = std::make_shared<Program>();
  program->context = Context::of(context).ref();
  return program;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

codegen::Source source_of(const Program& program, const char* options, cl_int invalid_options) {
  codegen::Source source{.path = name_of_source(program.source.value_or("")),
                         .contents = program.source,
                         .language = codegen::Language::OpenCl};
  refusing_with(invalid_options, [&] { codegen::add_build_options(source, text_of(options)); });
  return source;
}

void check_no_kernels(const Program& program) {
  if (program.kernels > 0) refuse(CL_INVALID_OPERATION, "the program has kernel objects");
}

void compile_source(Program& program, const codegen::Source& source, const Headers& headers) {
  program.binary = {};
  Compiled compiled = compile(source, headers);
  program.log = std::move(compiled.warnings);
  program.binary = {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, std::move(compiled.bitcode), {*program.source}};
}

void load(Program& program) {
  const std::span code(reinterpret_cast<const u8*>(program.binary.code.data()), program.binary.code.size());
  Device& device = session::device();
  program.module = program.binary.is_code_object() ? &device.load_code_object(code, kProgramName)
                                                   : &device.load_bitcode(code, kProgramName);
  program.binary.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  for (const std::string& source : program.binary.sources) session::add_source(name_of_source(source), source);
}

// Keeps the program's status and log, and tells the callback however it ends.
void build(Program& program, const char* options, Notify* notify, void* user_data, cl_int failure,
           llvm::function_ref<void()> steps) {
  if (notify != nullptr) {
    afterwards([=, kept = program.ref()] { return notify(kept->handle(), user_data), CL_SUCCESS; });
  }
  program.module = nullptr;
  program.options = text_of(options);
  program.log.clear();
  program.status = CL_BUILD_ERROR;
  try {
    refusing_with(failure, steps);
  } catch (const Refusal& refusal) {
    program.log += refusal.reason() + '\n';
    throw;
  }
  program.status = CL_BUILD_SUCCESS;
}

Headers headers_of(cl_uint count, const cl_program* programs, const char** names) {
  check_list(count, static_cast<const void*>(programs), "the list of headers");
  check_list(count, static_cast<const void*>(names), "the list of header names");
  Headers headers;
  for (cl_uint i = 0; i < count; ++i) {
    const Program& header = Program::of(programs[i]);
    require_pointer(names[i], "a header's name");
    if (!header.source) refuse(CL_INVALID_OPERATION, "the header {} has no source", names[i]);
    headers.emplace(names[i], *header.source);  // The first of a name wins.
  }
  return headers;
}

// The options for arithmetic only give leave, which we do not take.
bool asks_for_library(const char* options) {
  static const std::set<std::string> kKnown = {
      "-create-library",      "-enable-link-options",          "-cl-denorms-are-zero", "-cl-no-signed-zeros",
      "-cl-no-signed-zeroes", "-cl-unsafe-math-optimizations", "-cl-finite-math-only", "-cl-fast-relaxed-math"};
  std::set<std::string> given;
  std::istringstream words(text_of(options));
  for (std::string word; words >> word; given.insert(word)) {
    if (!kKnown.contains(word)) refuse(CL_INVALID_LINKER_OPTIONS, "\"{}\" is not an OpenCL linker option", word);
  }
  if (given.contains("-create-library")) return true;
  if (given.contains("-enable-link-options")) refuse(CL_INVALID_LINKER_OPTIONS, "-enable-link-options needs a library");
  return false;
}

std::vector<Binary> binaries_of(const Ref<Context>& context, cl_uint count, const cl_program* programs) {
  if (count == 0 || programs == nullptr) refuse(CL_INVALID_VALUE, "the list of programs is empty");
  std::vector<Binary> binaries;
  for (cl_program handle : std::span(programs, count)) {
    const Program& program = Program::of(handle);
    if (program.context != context) refuse(CL_INVALID_CONTEXT, "a program is of another context");
    const Binary& binary = program.binary;
    if (binary.type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT && binary.type != CL_PROGRAM_BINARY_TYPE_LIBRARY) {
      refuse(CL_INVALID_OPERATION, "program {} of the list is not a compiled object or a library", binaries.size());
    }
    binaries.push_back(binary);
  }
  return binaries;
}

std::string kernel_names(const Module& module) {
  std::string names;
  for (const isa::Kernel& kernel : module.code.kernels) names += (names.empty() ? "" : ";") + kernel.name;
  return names;
}

// The program gives a list of places, one for each device.
void give_binary(const Program& program, const Answer& answer) {
  u8* place = nullptr;
  if (answer.value != nullptr && answer.capacity >= sizeof place) place = *static_cast<u8**>(answer.value);
  answer.as<u8*>(place);
  if (place != nullptr) std::ranges::copy(encode(program.binary), place);
}

}  // namespace

const Module& Program::executable() {
  // Other drivers need no clBuildProgram for an executable binary, and programs rely on that.
  if (status == CL_BUILD_NONE && binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    build(*this, nullptr, nullptr, nullptr, CL_INVALID_PROGRAM_EXECUTABLE, [&] { load(*this); });
  }
  if (module == nullptr) refuse(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built");
  return *module;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* error) {
  return create(error, [&] {
    const Ref<Program> program = make_program(context);
    if (count == 0 || strings == nullptr) refuse(CL_INVALID_VALUE, "the list of strings is empty");
    std::string& source = program->source.emplace();
    for (cl_uint i = 0; i < count; ++i) {
      require_pointer(strings[i], "a string");
      // Many programs count the closing zero.
      const bool has_length = lengths != nullptr && lengths[i] != 0;
      source.append(strings[i], has_length ? strnlen(strings[i], lengths[i]) : std::strlen(strings[i]));
    }
    return program->retain();
  });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
  return create(error, [&] {
    const Ref<Program> program = make_program(context);
    require_pointer(static_cast<const void*>(devices), "the list of devices");
    check_devices(count, devices);
    if (lengths == nullptr || binaries == nullptr) refuse(CL_INVALID_VALUE, "there are no binaries");
    for (cl_uint i = 0; i < count; ++i) {
      const bool given = lengths[i] != 0 && binaries[i] != nullptr;
      std::optional<Binary> binary;
      if (given) binary = decode({reinterpret_cast<const char*>(binaries[i]), lengths[i]});
      if (statuses != nullptr) statuses[i] = binary ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
      if (!given) refuse(CL_INVALID_VALUE, "a binary is empty");
      if (!binary) refuse(CL_INVALID_BINARY, "the binary is damaged, or is neither Lanewise's nor a code object");
      program->binary = *std::move(binary);
    }
    return program->retain();
  });
}

cl_int clRetainProgram(cl_program program) {
  return call([&] { Program::of(program).retain(); });
}

cl_int clReleaseProgram(cl_program program) {
  return call([&] { Program::of(program).release(); });
}

cl_int clBuildProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                      Notify* notify, void* user_data) {
  return call([&] {
    Program& program = Program::of(handle);
    check_devices(count, devices);
    check_callback(notify != nullptr, user_data);
    check_no_kernels(program);
    if (program.is_linked) refuse(CL_INVALID_OPERATION, "the program came from clLinkProgram");
    build(program, options, notify, user_data, CL_BUILD_PROGRAM_FAILURE, [&] {
      const codegen::Source source = source_of(program, options, CL_INVALID_BUILD_OPTIONS);
      if (program.source) compile_source(program, source, {});
      load(program);
    });
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* header_programs, const char** header_names,
                        Notify* notify, void* user_data) {
  return call([&] {
    Program& program = Program::of(handle);
    check_devices(count, devices);
    check_callback(notify != nullptr, user_data);
    const Headers headers = headers_of(header_count, header_programs, header_names);
    check_no_kernels(program);
    if (!program.source) refuse(CL_INVALID_OPERATION, "the program has no source");
    build(program, options, notify, user_data, CL_COMPILE_PROGRAM_FAILURE,
          [&] { compile_source(program, source_of(program, options, CL_INVALID_COMPILER_OPTIONS), headers); });
  });
}

// A link that fails still gives a program, for its log.
cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint input_count, const cl_program* inputs, Notify* notify, void* user_data,
                         cl_int* error) {
  cl_program linked = nullptr;
  const cl_int status = call([&] {
    const Ref<Program> program = make_program(context);
    check_devices(count, devices);
    check_callback(notify != nullptr, user_data);
    const bool is_library = asks_for_library(options);
    const std::vector<Binary> parts = binaries_of(program->context, input_count, inputs);
    program->is_linked = true;
    linked = program->retain();
    build(*program, options, notify, user_data, CL_LINK_PROGRAM_FAILURE, [&] {
      program->binary = link(parts);
      if (!is_library) return load(*program);
      program->binary.type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    });
  });
  if (error != nullptr) *error = status;
  return linked;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    Program& program = Program::of(handle);
    switch (name) {
      case CL_PROGRAM_REFERENCE_COUNT: return answer.as<cl_uint>(program.references());
      case CL_PROGRAM_CONTEXT: return answer.as<cl_context>(program.context->handle());
      case CL_PROGRAM_NUM_DEVICES: return answer.as<cl_uint>(1);
      case CL_PROGRAM_DEVICES: return answer.as<cl_device_id>(the_device());
      case CL_PROGRAM_SOURCE: return answer.text(program.source.value_or(""));
      case CL_PROGRAM_BINARY_SIZES: return answer.as<size_t>(encode(program.binary).size());
      case CL_PROGRAM_BINARIES: return give_binary(program, answer);
      case CL_PROGRAM_NUM_KERNELS: return answer.as<size_t>(program.executable().code.kernels.size());
      case CL_PROGRAM_KERNEL_NAMES: return answer.text(kernel_names(program.executable()));
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name, size_t capacity,
                             void* value, size_t* size) {
  return call([&, answer = Answer{capacity, value, size}] {
    const Program& program = Program::of(handle);
    check_device(device);
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS: return answer.as<cl_build_status>(program.status);
      case CL_PROGRAM_BUILD_OPTIONS: return answer.text(program.options);
      case CL_PROGRAM_BUILD_LOG: return answer.text(program.log);
      case CL_PROGRAM_BINARY_TYPE: return answer.as<cl_program_binary_type>(program.binary.type);
      default: refuse_quietly(CL_INVALID_VALUE);
    }
  });
}
