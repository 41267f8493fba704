// What every OpenCL call is made of: a body that may refuse, and steps that follow it.
#pragma once

// The loader's table has a place for every call of every version.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "isa/error.h"
#include "isa/types.h"
#include "sim/runtime/refusal.h"

namespace lanewise::runtime::opencl {

using runtime::refuse;
using runtime::refusing_with;

[[noreturn]] void refuse_quietly(cl_int code);

void require_pointer(const void* pointer, const char* name);

// A list and its length must be given together or not at all.
void check_list(cl_uint count, const void* list, const char* name, cl_int code = CL_INVALID_VALUE);

void check_callback(bool has_function, const void* user_data);

// Runs the body of a call, one thread at a time.
cl_int call(llvm::function_ref<void()> body, const char* name = __builtin_FUNCTION());

// The same, for a call that returns a handle or a pointer.
template <class Body>
auto create(cl_int* error, const Body& body, const char* name = __builtin_FUNCTION()) {
  decltype(body()) made = nullptr;
  const cl_int status = call([&] { made = body(); }, name);
  if (error != nullptr) *error = status;
  return status == CL_SUCCESS ? made : nullptr;
}

// Runs `step` before this call returns but once other threads may enter, as waits and the program's callbacks need.
// An error code from it becomes the call's.
void afterwards(std::function<cl_int()> step);

template <class Callback, class... Args>
void call_back(Callback* callback, Args... args) {
  if (callback != nullptr) afterwards([=] { return callback(args...), CL_SUCCESS; });
}

// Where a clGet...Info call wants its answer.
struct Answer {
  size_t capacity = 0;
  void* value = nullptr;
  size_t* size = nullptr;

  void bytes(const void* data, size_t count) const;
  void text(const std::string& text) const { bytes(text.c_str(), text.size() + 1); }

  template <class T>
  void list(const std::vector<T>& items) const {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
    bytes(static_cast<const void*>(items.data()), items.size() * sizeof(T));
  }

  // The type must be named, as it is part of the interface.
  template <class T>
  void as(std::type_identity_t<T> item) const {
    bytes(static_cast<const void*>(&item), sizeof item);  // NOLINT(bugprone-sizeof-expression)
  }
};

}  // namespace lanewise::runtime::opencl
