// A context and a queue on the driver, reached through the system's ICD loader.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "isa/resources.h"

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)

namespace lanewise {

// Set OCL_ICD_VENDORS yourself to get another driver's opinion.
inline const int kDriverChosen = setenv("OCL_ICD_VENDORS", (install_root() / "lib/liblanewise_opencl.so").c_str(), 0) +
                                 setenv("LANEWISE_CACHE_DIR", (install_root() / "cache").c_str(), 1);

using Ints = std::vector<int>;

// Calls a clCreate function, and expects it to succeed.
template <class Create, class... Args>
auto make(Create create, Args... args) {
  cl_int error = -1;
  auto made = create(args..., &error);
  EXPECT_OK(error);
  return made;
}

template <class Create, class... Args>
cl_int error_of(Create create, Args... args) {
  cl_int error = CL_SUCCESS;
  EXPECT_EQ(create(args..., &error), nullptr);
  return error;
}

template <class T, class Query, class... Args>
T info(Query query, Args... args) {
  T value = {};
  EXPECT_OK(query(args..., sizeof value, static_cast<void*>(&value), nullptr));  // NOLINT(bugprone-sizeof-expression)
  return value;
}

template <class Query, class... Args>
std::string text(Query query, Args... args) {
  size_t size = 1;
  EXPECT_OK(query(args..., 0, nullptr, &size));
  std::string value(size, '?');
  EXPECT_OK(query(args..., size, value.data(), nullptr));
  return value.substr(0, size - 1);
}

class OpenCl : public testing::Test {
 protected:
  void SetUp() override {
    cl_platform_id platform = nullptr;
    ASSERT_EQ(clGetPlatformIDs(1, &platform, nullptr), CL_SUCCESS);
    ASSERT_EQ(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr), CL_SUCCESS);
    context = make(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
    queue = make(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  }

  template <class T = int>
  cl_mem buffer_of(std::vector<T> values, cl_mem_flags flags = 0) {
    return make(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data());
  }

  template <class T = int>
  std::vector<T> contents(cl_mem buffer) {
    std::vector<T> values(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    EXPECT_OK(
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0, nullptr, nullptr));
    return values;
  }

  cl_program program_of(const std::string& source) {
    const char* start = source.c_str();
    return make(clCreateProgramWithSource, context, 1, &start, nullptr);
  }

  std::string log_of(cl_program program) { return text(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG); }

  cl_kernel kernel_of(const std::string& source, const char* options = nullptr) {
    cl_program program = program_of(source);
    EXPECT_OK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr)) << log_of(program);
    return make(clCreateKernel, program, "k");
  }

  static void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
    EXPECT_OK(clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<void*>(&buffer)));
  }

  // Gives a kernel one buffer, with a work-item for each value.
  template <class T = int>
  std::vector<T> run_on(cl_kernel kernel, const std::vector<T>& values) {
    cl_mem buffer = buffer_of(values);
    set_buffer(kernel, 0, buffer);
    const size_t size = values.size();
    EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
    return contents<T>(buffer);
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
};

}  // namespace lanewise
