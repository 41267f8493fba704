// An OpenCL program that builds a kernel and runs one work-group of it, on the first platform that there is.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <array>
#include <cstdio>

int main() {
  const char* source = "kernel void square(global int* out) { const int i = get_global_id(0); out[i] = i * i; }";
  constexpr size_t kItems = 256;
  std::array<int, kItems> squares{};

  // A failure anywhere shows in the result.
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 1, &device, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "square", nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kItems, &kItems, 0, nullptr, nullptr);
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares.data(), 0, nullptr, nullptr);

  for (int i = 0; i < static_cast<int>(kItems); ++i) {
    if (squares[i] == i * i) continue;
    std::fprintf(stderr, "the square of %d came out as %d\n", i, squares[i]);
    return 1;
  }
  return 0;
}
