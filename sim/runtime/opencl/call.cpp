#include "sim/runtime/opencl/call.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sim/runtime/session.h"

namespace lanewise::runtime::opencl {
namespace {

struct ErrorName {
  cl_int code;
  const char* name;
};

constexpr ErrorName kErrorNames[] = {
#include "opencl_errors.inc"
};

using Steps = std::vector<std::function<cl_int()>>;
Steps pending_steps;

cl_int attempt(llvm::function_ref<void()> body, const char* name) {
  try {
    body();
    return CL_SUCCESS;
  } catch (const Refusal& refusal) {
    if (refusal.reason().empty()) return refusal.code();
    const char* code_name = std::ranges::find(kErrorNames, refusal.code(), &ErrorName::code)->name;
    session::say_once(fmt::format("{}: {}: {}", name, code_name, refusal.reason()));
    return refusal.code();
  }
}

}  // namespace

void refuse_quietly(cl_int code) { throw Refusal(code, ""); }

void require_pointer(const void* pointer, const char* name) {
  if (pointer == nullptr) refuse(CL_INVALID_VALUE, "{} is null", name);
}

void check_list(cl_uint count, const void* list, const char* name, cl_int code) {
  if ((count == 0) == (list == nullptr)) return;
  refuse(code, "{} is {}null, but its length is {}", name, list == nullptr ? "" : "not ", count);
}

void check_callback(bool has_function, const void* user_data) {
  if (!has_function && user_data != nullptr) refuse(CL_INVALID_VALUE, "there is user data, but no callback");
}

cl_int call(llvm::function_ref<void()> body, const char* name) {
  cl_int status = CL_SUCCESS;
  Steps steps;
  session::enter([&] {
    status = attempt(body, name);
    steps = std::exchange(pending_steps, {});
  });
  while (!steps.empty()) {
    for (const auto& step : steps) {
      if (const cl_int failure = step(); failure != CL_SUCCESS) status = failure;
    }
    // A step may hold the last reference to an object, whose end may have callbacks of its own.
    session::enter([&] {
      steps.clear();
      steps = std::exchange(pending_steps, {});
    });
  }
  return status;
}

void afterwards(std::function<cl_int()> step) { pending_steps.push_back(std::move(step)); }

void Answer::bytes(const void* data, size_t count) const {
  if (value != nullptr && capacity < count) {
    refuse(CL_INVALID_VALUE, "the answer has {} bytes, but there is room for {}", count, capacity);
  }
  if (value != nullptr && count > 0) std::memcpy(value, data, count);
  if (size != nullptr) *size = count;
}

}  // namespace lanewise::runtime::opencl
