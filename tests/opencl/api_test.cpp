// What piglit's tests of the host API leave out. The expected values are the specification's.
#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <thread>

#include "tests/opencl/support.h"

namespace lanewise {
namespace {

using testing::HasSubstr;
using Triple = std::array<size_t, 3>;

constexpr const char* kIncrement = "kernel void k(global int* a) { a[get_global_id(0)] += 1; }";

cl_int status_of(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

Ints iota(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_region region) {
  return make(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

TEST_F(OpenCl, RectangularCopiesMoveOnlyTheirBox) {
  cl_mem buffer = buffer_of(iota(48));  // 4 wide, 3 high and 4 deep.
  const Triple origin = {4, 1, 2}, zero = {}, region = {8, 2, 2};
  Ints box(8);
  EXPECT_OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin.data(), zero.data(), region.data(), 16, 48, 0, 0,
                                    box.data(), 0, nullptr, nullptr));
  EXPECT_EQ(box, (Ints{29, 30, 33, 34, 41, 42, 45, 46}));

  cl_mem wide = buffer_of(Ints(12));
  EXPECT_OK(clEnqueueWriteBufferRect(queue, wide, CL_TRUE, zero.data(), zero.data(), region.data(), 12, 0, 0, 0,
                                     box.data(), 0, nullptr, nullptr));
  EXPECT_EQ(contents(wide), (Ints{29, 30, 0, 33, 34, 0, 41, 42, 0, 45, 46, 0}));

  const Triple wraps = {0, 0, size_t{1} << 60};
  EXPECT_EQ(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, wraps.data(), zero.data(), region.data(), 16, 48, 0, 0,
                                    box.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(OpenCl, BoxesOverlapOnlyIfTheyShareAByte) {
  cl_mem buffer = buffer_of(iota(8));
  const auto copy_left_half_to = [&](size_t x) {
    const Triple from = {}, to = {x, 0, 0}, region = {8, 2, 1};
    return clEnqueueCopyBufferRect(queue, buffer, buffer, from.data(), to.data(), region.data(), 16, 0, 16, 0, 0,
                                   nullptr, nullptr);
  };
  EXPECT_EQ(copy_left_half_to(7), CL_MEM_COPY_OVERLAP);
  EXPECT_OK(copy_left_half_to(8));
  EXPECT_EQ(contents(buffer), (Ints{0, 1, 0, 1, 4, 5, 4, 5}));
}

TEST_F(OpenCl, SubBuffersShareTheirParentsBytesAndLimits) {
  cl_mem parent = buffer_of(iota(128), CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  cl_mem first = sub_buffer(parent, 0, {128, 256}), second = sub_buffer(parent, 0, {256, 8});
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, first, CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, first, second, 128, 0, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  const int value = 0;
  EXPECT_EQ(clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr), CL_INVALID_OPERATION);

  const auto refusal = [&](cl_mem from, cl_mem_flags flags, cl_buffer_region region) {
    return error_of(clCreateSubBuffer, from, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_EQ(refusal(parent, CL_MEM_READ_WRITE, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, CL_MEM_HOST_WRITE_ONLY, {0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(refusal(parent, 0, {384, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(parent, 0, {0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(first, 0, {0, 4}), CL_INVALID_MEM_OBJECT);

  EXPECT_OK(clReleaseMemObject(parent));
  EXPECT_EQ(contents(second), (Ints{64, 65}));
}

TEST_F(OpenCl, MappingKeepsTheProgramsOwnMemoryInStep) {
  Ints host = {10, 20, 30};
  cl_mem buffer = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 12, host.data());
  cl_kernel kernel = kernel_of(kIncrement);
  set_buffer(kernel, 0, buffer);
  const size_t size = 3;
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
  void* mapped =
      make(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 4, 8, 0, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[1]);
  EXPECT_EQ(host[1], 21);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
  EXPECT_EQ(error_of(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE, 8, 4, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  host[2] = 5;
  EXPECT_OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr));
  EXPECT_EQ(contents(buffer), (Ints{11, 21, 5}));
  EXPECT_EQ(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(OpenCl, HeldLaunchKeepsItsArgumentsAndItsBuffer) {
  cl_kernel kernel = kernel_of("kernel void k(global int* to, global int* from) { *to = *from; }");
  cl_mem to = buffer_of({0}), from = buffer_of({7});
  static std::string order;
  for (const char* name : {"first ", "second "}) {
    const auto note = [](cl_mem, void* text) { order += static_cast<const char*>(text); };
    EXPECT_OK(clSetMemObjectDestructorCallback(from, note, const_cast<char*>(name)));
  }
  set_buffer(kernel, 0, to);
  set_buffer(kernel, 1, from);
  cl_event gate = make(clCreateUserEvent, context);
  EXPECT_OK(clEnqueueTask(queue, kernel, 1, &gate, nullptr));
  set_buffer(kernel, 1, to);
  EXPECT_OK(clReleaseKernel(kernel));
  EXPECT_OK(clReleaseMemObject(from));
  EXPECT_EQ(order, "");
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(contents(to), Ints{7});
  EXPECT_EQ(order, "second first ");
  EXPECT_EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
}

TEST_F(OpenCl, OnlyBarriersAndWaitListsOrderAnOutOfOrderQueue) {
  cl_command_queue unordered = make(clCreateCommandQueue, context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem buffer = buffer_of({0});
  const auto fill = [&](int value, std::vector<cl_event> waits) {
    cl_event event = nullptr;
    EXPECT_OK(clEnqueueFillBuffer(unordered, buffer, &value, 4, 0, 4, waits.size(),
                                  waits.empty() ? nullptr : waits.data(), &event));
    return event;
  };
  cl_event gate = make(clCreateUserEvent, context), marker = nullptr;
  cl_event held = fill(1, {gate});
  EXPECT_OK(clEnqueueMarkerWithWaitList(unordered, 0, nullptr, &marker));
  cl_event overtakes = fill(2, {});
  EXPECT_OK(clEnqueueBarrierWithWaitList(unordered, 0, nullptr, nullptr));
  cl_event last = fill(3, {});
  EXPECT_OK(clWaitForEvents(1, &overtakes));
  for (cl_event event : {held, marker, last}) EXPECT_GT(status_of(event), CL_RUNNING);
  EXPECT_EQ(contents(buffer), Ints{2});
  EXPECT_OK(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_OK(clFinish(unordered));
  EXPECT_EQ(status_of(marker), CL_COMPLETE);
  EXPECT_EQ(contents(buffer), Ints{3});
}

TEST_F(OpenCl, FailedUserEventCancelsWhatWaitsForIt) {
  cl_mem buffer = buffer_of({1});
  cl_event gate = make(clCreateUserEvent, context), write = nullptr;
  const int two = 2;
  EXPECT_OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, &two, 1, &gate, &write));
  cl_int reported = 0;
  const auto note = [](cl_event, cl_int status, void* place) { *static_cast<cl_int*>(place) = status; };
  EXPECT_OK(clSetEventCallback(write, CL_COMPLETE, note, &reported));
  EXPECT_OK(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(clWaitForEvents(1, &write), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  EXPECT_LT(reported, 0);
  EXPECT_EQ(contents(buffer), Ints{1});
}

TEST_F(OpenCl, CallbackMayWaitForAnotherThreadsCall) {
  cl_event first = make(clCreateUserEvent, context), second = make(clCreateUserEvent, context), marker = nullptr;
  EXPECT_OK(clEnqueueMarkerWithWaitList(queue, 1, &second, &marker));
  const auto open = [](cl_event, cl_int, void* gate) {
    std::thread([=] { EXPECT_OK(clSetUserEventStatus(static_cast<cl_event>(gate), CL_COMPLETE)); }).join();
  };
  EXPECT_OK(clSetEventCallback(first, CL_COMPLETE, open, second));
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    EXPECT_OK(clSetUserEventStatus(first, CL_COMPLETE));
  });
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(status_of(marker), CL_COMPLETE);
}

TEST_F(OpenCl, ThreadsShareAQueue) {
  std::vector<std::jthread> threads;
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([this, id] {
      cl_kernel kernel = kernel_of(kIncrement);
      Ints values(70, id * 100);
      for (int round = 0; round < 10; ++round) values = run_on(kernel, values);
      EXPECT_EQ(values, Ints(70, id * 100 + 10));
    });
  }
}

TEST_F(OpenCl, RangeHasOffsetsAndLocalMemory) {
  cl_kernel kernel = kernel_of(R"(kernel void k(global int* out, local int* shared) {
    shared[get_local_id(0)] = get_global_id(1) * 100 + get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(1) * 2 + get_local_id(0)] = shared[1 - get_local_id(0)];
  })");
  const auto launch = [&](Triple global, Triple local) {
    const Triple offset = {5, 7};
    return clEnqueueNDRangeKernel(queue, kernel, 2, offset.data(), global.data(), local.data(), 0, nullptr, nullptr);
  };
  cl_mem out = buffer_of(Ints(4));
  set_buffer(kernel, 0, out);
  EXPECT_EQ(launch({2, 2}, {2, 1}), CL_INVALID_KERNEL_ARGS);
  EXPECT_OK(clSetKernelArg(kernel, 1, 8, nullptr));
  EXPECT_EQ(info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE), 8);
  EXPECT_OK(launch({2, 2}, {2, 1}));
  EXPECT_EQ(contents(out), (Ints{706, 705, 806, 805}));

  EXPECT_EQ(launch({3, 2}, {2, 1}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch({32, 32}, {32, 32}), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_EQ(launch({2048, 1}, {2048, 1}), CL_INVALID_WORK_ITEM_SIZE);
  EXPECT_EQ(launch({0, 1}, {1, 1}), CL_INVALID_GLOBAL_WORK_SIZE);
  for (const size_t too_much : {size_t{65537}, size_t{1} << 32}) {
    EXPECT_OK(clSetKernelArg(kernel, 1, too_much, nullptr));
    EXPECT_EQ(launch({2, 2}, {2, 1}), CL_OUT_OF_RESOURCES);
  }
}

TEST_F(OpenCl, BuildTakesOptionsAndKeepsALog) {
  const TemporaryFolder folder;
  const std::string options = "-D \"SUM=(2 + 3)\" -I \"" + (folder / "a b").string() + '"';
  for (const int value : {10, 20}) {
    write_file(folder / "a b/value.h", "#define VALUE " + std::to_string(value));
    cl_kernel kernel =
        kernel_of("#include <value.h>\nkernel void k(global int* a) { *a = VALUE + SUM; }", options.c_str());
    EXPECT_EQ(run_on(kernel, {0}), Ints{value + 5});
  }

  cl_program program = program_of("\n#warning careful\n");
  for (int cached = 0; cached < 2; ++cached) {
    EXPECT_OK(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    EXPECT_THAT(log_of(program), HasSubstr(".cl:2:2: warning: careful"));
  }
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-Werror", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(log_of(program), HasSubstr("error: careful"));
  for (const char* wrong : {"-o out", "-D", "-D \"A"}) {
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, wrong, nullptr, nullptr), CL_INVALID_BUILD_OPTIONS) << wrong;
  }
}

TEST_F(OpenCl, ObjectsAndLibrariesLinkAndSurviveAsBinaries) {
  const auto compiled = [&](const char* source, const char* name = "lib/twice.h") {
    cl_program header = program_of("int twice(int);"), program = program_of(source);
    const cl_int status = clCompileProgram(program, 0, nullptr, "", 1, &header, &name, nullptr, nullptr);
    return status == CL_SUCCESS ? program : nullptr;
  };
  const auto reloaded = [&](cl_program program, size_t bytes_lost, cl_int expected) {
    size_t size = info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    std::vector<unsigned char> bytes(size);
    const unsigned char* start = bytes.data();
    EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));
    size -= bytes_lost;
    cl_int status = 1;
    cl_program copy = clCreateProgramWithBinary(context, 1, &device, &size, &start, &status, nullptr);
    EXPECT_EQ(status, expected);
    return copy;
  };
  cl_program twice = compiled("int twice(int x) { return 2 * x; }");
  cl_program library = make(clLinkProgram, context, 0, nullptr, "-create-library", 1, &twice, nullptr, nullptr);
  const std::array parts = {compiled("#include \"lib/twice.h\"\nkernel void k(global int* a) { *a = twice(*a); }"),
                            reloaded(library, 0, CL_SUCCESS), twice};
  cl_program linked = make(clLinkProgram, context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr);
  cl_program copy = reloaded(linked, 0, CL_SUCCESS);
  EXPECT_EQ(run_on(make(clCreateKernel, copy, "k"), {21}), Ints{42});
  EXPECT_EQ(reloaded(linked, 4, CL_INVALID_BINARY), nullptr);
  EXPECT_EQ(compiled("", "../twice.h"), nullptr);

  for (const auto& [count, problem] : {std::pair(1, "twice is not defined"), std::pair(3, "multiply defined")}) {
    cl_int error = CL_SUCCESS;
    cl_program failed = clLinkProgram(context, 0, nullptr, "", count, parts.data(), nullptr, nullptr, &error);
    EXPECT_EQ(error, CL_LINK_PROGRAM_FAILURE);
    EXPECT_THAT(log_of(failed), HasSubstr(problem));
  }
}

TEST_F(OpenCl, KernelsDescribeTheirDeclarations) {
  cl_kernel kernel = kernel_of(R"(typedef float real;
    __attribute__((reqd_work_group_size(512, 1, 1), vec_type_hint(uint4)))
    kernel void k(global const real* restrict in, constant int* table, local volatile uint* scratch, sampler_t s) {})",
                               "-cl-kernel-arg-info");
  EXPECT_EQ(text(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(512,1,1) vec_type_hint(uint4)");
  EXPECT_EQ(text(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "in");
  EXPECT_EQ(text(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "real*");
  const auto qualifiers = [&](cl_uint index) {
    return std::pair<int, int>(info<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                               info<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER));
  };
  EXPECT_EQ(qualifiers(0),
            std::pair(CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
  EXPECT_EQ(qualifiers(1), std::pair(CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST));
  EXPECT_EQ(qualifiers(2), std::pair(CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE));
  EXPECT_EQ(qualifiers(3), std::pair(CL_KERNEL_ARG_ADDRESS_PRIVATE, CL_KERNEL_ARG_TYPE_NONE));
}

// The device library subtracts as if the difference could not overflow.
TEST_F(OpenCl, AbsDiffSpansTheWholeRange) {
  cl_kernel kernel = kernel_of("kernel void k(global int* a) { a[0] = abs_diff(a[0], a[1]); }");
  EXPECT_EQ(run_on(kernel, {INT32_MIN, INT32_MAX})[0], -1);
}

// The device library writes a fourth half, and the optimiser deletes a store that runs past an array.
TEST_F(OpenCl, AlignedStoreOfThreeHalvesFitsInThree) {
  cl_kernel kernel = kernel_of(R"(kernel void k(global int* a) {
    volatile short halves[3] __attribute__((aligned(8))) = {0, 0, 0};
    vstorea_half3((float3)(*a), 0, (private half*)halves);
    *a = halves[2];
  })");
  EXPECT_EQ(run_on(kernel, {2}), Ints{0x4000});
}

TEST_F(OpenCl, UnsupportedCallsNameThemselves) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(error_of(clCreateSampler, context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_NEAREST), CL_INVALID_OPERATION);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "lanewise: clCreateSampler: CL_INVALID_OPERATION: Lanewise does not support this call\n");
}

TEST_F(OpenCl, ContextHearsOfAFaultAndCannotHideIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [](const char* message, const void*, size_t, void* label) {
    std::fprintf(stderr, "%s %s\n", static_cast<char*>(label), message);
    std::exit(0);
  };
  context = make(clCreateContext, nullptr, 1, &device, +leave, const_cast<char*>("heard"));
  queue = make(clCreateCommandQueue, context, device, 0);
  cl_kernel kernel = kernel_of(kIncrement);
  set_buffer(kernel, 0, nullptr);
  EXPECT_EXIT(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), testing::ExitedWithCode(1),
              "heard .*program-.*lanewise: .*program-");
}

// Programs.ResultHasTheProfiledTimeAndTheSource reads what this prints.
TEST_F(OpenCl, ProfiledStagesComeInOrder) {
  cl_kernel kernel = kernel_of(kIncrement);
  set_buffer(kernel, 0, buffer_of(Ints(4096)));
  const size_t size = 4096;
  cl_event event = nullptr;
  EXPECT_OK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, &event));
  EXPECT_OK(clWaitForEvents(1, &event));
  std::vector<cl_ulong> times;
  for (cl_profiling_info stage = CL_PROFILING_COMMAND_QUEUED; stage <= CL_PROFILING_COMMAND_END; ++stage) {
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, stage));
  }
  EXPECT_TRUE(std::ranges::is_sorted(times));
  std::printf("ran for %lu ns\n", times[3] - times[2]);
}

}  // namespace
}  // namespace lanewise
