// Memory, arguments, calls and metadata through the importer.
#include <cmath>
#include <cstring>
#include <numeric>

#include "isa/error.h"
#include "tests/frontend/harness.h"

namespace lanewise::codegen {
namespace {

using ir::Op;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr u64 kIn = 0x10000;
constexpr u64 kOut = 0x20000;

TEST(Import, ArgumentsOfEverySizeArrive) {
  Imported program(text("k.cl", R"(
    typedef struct { short a; int b; } Pair;
    kernel void k(char c, global long* out, ushort s, Pair p, float2 v, long l) {
      out[0] = c; out[1] = s; out[2] = p.a; out[3] = p.b; out[4] = v.y; out[5] = l;
    })"));
  program.launch("k", {0xFE, kOut, 0xFFFF, 0x7'0000'FFFD, u64{std::bit_cast<u32>(9.0F)} << 32, u64{1} << 40});
  EXPECT_THAT(program.read<i64>(kOut, 6), ElementsAre(-2, 0xFFFF, -3, 7, 9, i64{1} << 40));
}

TEST(Import, TheInterfaceIsTheOneThatLlcDescribes) {
  const Source source = text("k.cl", R"(
    typedef float real;
    kernel __attribute__((reqd_work_group_size(8, 4, 1)))
    void k(char c, global real* out, local double* scratch, float4 v, constant int* table) {
      local int own[5];
      own[c] = table[c];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = scratch[0] + v.x + own[1] + get_num_groups(1);
    })");
  const isa::Kernel theirs =
      isa::read_code_object(compile(source, {}, {.backend = Backend::Llvm}).elf, "k").kernels.at(0);
  const ir::KernelInterface ours = *Imported(source).function("k").kernel;
  const auto describe = [](const isa::KernelArg& a) {
    return fmt::format("{} {} {} {} {} {} {}", a.name, a.type_name, a.value_kind, a.address_space, a.offset, a.size,
                       a.pointee_align);
  };
  std::vector<std::string> known;
  for (const isa::KernelArg& arg : theirs.args) known.push_back(describe(arg));
  for (const isa::KernelArg& arg : ours.args) EXPECT_THAT(known, testing::Contains(describe(arg)));
  EXPECT_GT(ours.args.size(), 5);
  EXPECT_EQ(ours.kernarg_bytes, theirs.kernarg_bytes);
  EXPECT_EQ(ours.lds_bytes, theirs.lds_bytes);
  EXPECT_EQ(ours.max_group_size, theirs.max_group_size);
  EXPECT_EQ(ours.required_group_size, theirs.required_group_size);
}

TEST(Import, VectorsStayWideInMemoryAndPairedInArithmetic) {
  Imported program(text("k.cl", R"(
    kernel void k(global float8* x, global uchar4* y) { x[0] = x[0] * x[1]; y[0] = y[0].wzyx + (uchar)1; })"));
  EXPECT_EQ(program.instructions("k", Op::FMul).size(), 4);
  EXPECT_EQ(program.instructions("k", Op::Store).size(), 3);
  program.write<f32>(kIn, {1, 2, 3, 4, 5, 6, 7, 8, 2, 2, 2, 2, 3, 3, 3, 3});
  program.write<u8>(kOut, {1, 2, 3, 255});
  program.launch("k", {kIn, kOut});
  EXPECT_THAT(program.read<f32>(kIn, 8), ElementsAre(2, 4, 6, 8, 15, 18, 21, 24));
  EXPECT_THAT(program.read<u8>(kOut, 4), ElementsAre(0, 4, 3, 2));
}

TEST(Import, BitcastsKeepEveryBit) {
  for (const std::string_view type : {"<64 x i1>", "<8 x i8>", "<4 x half>", "<2 x float>", "<16 x i4>", "double"}) {
    Imported program(text("f.ll", fmt::format(R"(
      define i64 @f(i64 %a) {{
        %slot = alloca i64, addrspace(5)
        %v = bitcast i64 %a to {0}
        store {0} %v, ptr addrspace(5) %slot
        %w = load <4 x i16>, ptr addrspace(5) %slot
        %x = bitcast <4 x i16> %w to {0}
        %y = bitcast {0} %x to i64
        %r = call i64 @llvm.bswap.i64(i64 %y)
        ret i64 %r
      }})",
                                              type)));
    EXPECT_EQ(program.call("f", {0x0123456789ABCDEF}), 0xEFCDAB8967452301) << type;
  }
}

TEST(Import, VariablesPrivateArraysAndCallsWork) {
  Imported program(text("k.cl", R"(
    typedef struct { int whole; float part; char tag; } Split;
    constant int primes[] = {2, 3, 5, 7};
    constant int* constant rows[] = {primes, primes + 2};
    __attribute__((noinline)) Split split(float x, bool flip) { return (Split){x, x - (int)x, flip ? 'n' : 'y'}; }
    __attribute__((noinline)) int factorial(int n) { return n < 2 ? 1 : factorial(n - 1) + (n - 1) * factorial(n - 1); }
    kernel void k(global int* out, int n) {
      int squares[300];
      for (int i = 0; i < 300; ++i) squares[i] = i * i;
      const Split s = split(n + 0.25f, n > 3);
      out[0] = squares[n * 50]; out[1] = rows[n - 4][1]; out[2] = s.whole + s.part * 8 + s.tag; out[3] = factorial(n);
    })"));
  EXPECT_GE(program.function("k").frame_bytes, 1200);
  program.launch("k", {kOut, 5});
  EXPECT_THAT(program.read<i32>(kOut, 4), ElementsAre(250 * 250, 7, 7 + 'n', 120));
}

TEST(Import, BlockOperationsOfAnyLength) {
  for (const u32 length : {1, 7, 100, 1500}) {
    Imported program(text("f.ll", fmt::format(R"(
      define void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
        %next = getelementptr i8, ptr addrspace(1) %out, i64 1
        call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %out, ptr addrspace(1) %in, i64 {0}, i1 false)
        call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %next, ptr addrspace(1) %out, i64 {0}, i1 false)
        call void @llvm.memset.p1.i64(ptr addrspace(1) %in, i8 200, i64 {0}, i1 false)
        ret void
      }})",
                                              length)));
    std::vector<u8> in(length + 2);
    std::iota(in.begin(), in.end(), 1);
    program.write(kIn, in);
    program.call("f", {kIn, kOut});
    std::vector<u8> out(length + 2);
    std::memcpy(out.data(), in.data(), length);
    std::memmove(&out[1], out.data(), length);
    std::memset(in.data(), 200, length);
    EXPECT_EQ(program.read<u8>(kOut, length + 2), out);
    EXPECT_EQ(program.read<u8>(kIn, length + 2), in);
  }
}

TEST(Import, AtomicsThatTheHardwareLacksLeaveTheirNeighboursAlone) {
  Imported program(text("f.ll", R"(
    define i8 @f(ptr addrspace(1) %byte, ptr addrspace(1) %real, ptr addrspace(1) %short) {
      %old = atomicrmw add ptr addrspace(1) %byte, i8 255 monotonic
      atomicrmw fmax ptr addrspace(1) %real, float 2.5 syncscope("agent") seq_cst
      cmpxchg ptr addrspace(1) %short, i16 1027, i16 9 monotonic monotonic
      ret i8 %old
    })"));
  EXPECT_THAT(program.instructions("f", Op::Atomic), testing::IsEmpty());
  EXPECT_EQ(program.instructions("f", Op::CmpSwap).at(1).memory.scope, ir::Scope::Agent);
  program.write<u8>(kIn, {1, 2, 3, 4});
  program.write<f32>(kOut, {1});
  EXPECT_EQ(program.call("f", {kIn + 1, kOut, kIn + 2}), 2);
  EXPECT_THAT(program.read<u8>(kIn, 4), ElementsAre(1, 1, 9, 0));
  EXPECT_THAT(program.read<f32>(kOut, 1), ElementsAre(2.5));
}

TEST(Import, OnlyLoadsThatNoStoreReachesAreInvariant) {
  const Imported program(
      text("k.cl", R"(kernel void k(global int* a, global int* b, global int* restrict c, local int* l, int n) {
      l[n] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = a[0];
      #pragma nounroll
      for (int i = 0; i < n; ++i) {
        sum += a[sum];
        sum += c[sum];
        b[i] = sum;
      }
    })"));
  std::map<u32, ir::MemoryAccess> by_line;
  for (const ir::Instr& load : program.instructions("k", Op::Load)) by_line[load.location.line] = load.memory;
  EXPECT_TRUE(by_line.at(4).invariant);
  EXPECT_FALSE(by_line.at(7).invariant);
  EXPECT_TRUE(by_line.at(8).invariant);
  const u16 stored = program.instructions("k", Op::Store).back().memory.object;
  EXPECT_EQ(by_line.at(7).object, stored);
  EXPECT_NE(by_line.at(8).object, stored);
}

TEST(Import, ALoadFromSwappedBuffersIsNotInvariant) {
  const Imported program(text("k.cl", R"(
    void advance(global const int* restrict from, global int* restrict to) { to[get_local_id(0)] = from[0] + 1; }
    kernel void k(global int* restrict a, global int* restrict b, int n) {
      global int *from = a, *to = b;
      #pragma nounroll
      for (int i = 0; i < n; ++i) {
        advance(from, to);
        barrier(CLK_GLOBAL_MEM_FENCE);
        global int* old = from; from = to; to = old;
      }
    })"));
  const ir::MemoryAccess access = program.instructions("k", Op::Load).back().memory;
  EXPECT_EQ(access.space, ir::AddressSpace::Global);
  EXPECT_FALSE(access.invariant);
}

TEST(Import, HipKeepsUserLinesNamesLdsAndDirectedRounding) {
  const Imported program(text("k.hip", R"(#include <hip/hip_runtime.h>
    #include <hip/hip_fp16.h>
    extern "C" __global__ void k(float* x, __half* h) {
      __shared__ float fixed[5];
      extern __shared__ float dynamic[];
      const float upper = __fadd_ru(x[threadIdx.x], 1.0f);
      fixed[threadIdx.x] = upper;
      dynamic[0] = __fmul_rn(upper, 3.0f);
      __syncthreads();
      h[0] = __float2half_rz(fixed[1]);
      x[0] = __int2float_rd(threadIdx.x) * dynamic[threadIdx.x];
    })"));
  const ir::Instr sum = program.instructions("k", Op::FAdd).at(0);
  EXPECT_EQ(sum.rounding, ir::Rounding::Up);
  EXPECT_EQ(program.module.files.at(sum.location.file), "k.hip");
  EXPECT_EQ(sum.location.line, 6);
  EXPECT_EQ(program.module.variable_names.at(sum.variable), "upper");
  EXPECT_EQ(program.instructions("k", Op::FpTrunc).at(0).rounding, ir::Rounding::TowardZero);
  EXPECT_EQ(program.instructions("k", Op::SToFp).at(0).rounding, ir::Rounding::Down);
  const ir::Function& kernel = program.function("k");
  EXPECT_EQ(kernel.kernel->lds_bytes, 32);
  EXPECT_EQ(kernel.constant_bits(program.instructions("k", Op::Store).at(1).operands[0]), 32);
}

TEST(Import, TheMathLibraryAgreesWithTheHost) {
  Imported program(text("k.cl", R"(kernel void k(global double* x) {
      const double d = x[0];
      const float f = d;
      x[0] = sin(d); x[1] = pow(d, 2.5); x[2] = log(d); x[3] = cos(f * 1e6f); x[4] = atan2(f, 2.0f); x[5] = fmod(f, 0.3f);
    })"));
  program.write<f64>(kIn, {1.75});
  program.launch("k", {kIn});
  using testing::DoubleEq;
  using testing::DoubleNear;
  EXPECT_THAT(program.read<f64>(kIn, 6), ElementsAre(DoubleEq(std::sin(1.75)), DoubleEq(std::pow(1.75, 2.5)),
                                                     DoubleEq(std::log(1.75)), DoubleNear(std::cos(1.75e6), 1e-6),
                                                     DoubleNear(std::atan2(1.75, 2), 1e-6), std::fmod(1.75F, 0.3F)));
}

TEST(Import, WhatIsUnsupportedIsRefusedByNameAndLine) {
  const auto refusal = [](const std::string& statement) {
    return refusal_of(
        [&] { Imported(text("k.cl", "void elsewhere(void);\nkernel void k(global int* x) {\n" + statement + "\n}")); });
  };
  EXPECT_THAT(refusal("*x = __builtin_amdgcn_get_fpenv();"), HasSubstr("k.cl:3: the intrinsic llvm.get.fpenv"));
  EXPECT_THAT(refusal("elsewhere();"), HasSubstr("k.cl:3: the device function elsewhere is not defined"));
  EXPECT_THAT(refusal("local int big[20000]; big[x[0]] = 1; x[1] = big[x[2]];"), HasSubstr("needs 80000 bytes of LDS"));
  EXPECT_EQ(refusal("__asm volatile(\"; only a remark\" : \"+v\"(x[0]));"), "no error");
}

TEST(Import, NarrowWavesGetOurFunctionsAndRefuseFarLanes) {
  Source source = text("k.cl", R"(
    kernel void sums(global float* x) { x[0] = work_group_reduce_add(x[1]) + sub_group_scan_inclusive_max(x[2]); })");
  source.flags = {"-cl-std=CL2.0", "-Xclang", "-cl-ext=+cl_khr_subgroups"};
  Imported program(source, {.wave_size = 16});
  EXPECT_THAT(program.instructions("sums", Op::Dpp), testing::IsEmpty());
  EXPECT_THAT(program.instructions("sums", Op::BPermute), testing::Not(testing::IsEmpty()));

  const Source far = text("k.hip", R"(#include <hip/hip_runtime.h>
    __global__ void k(float* x) {
      for (int distance = 16; distance > 0; distance /= 2) x[0] += __shfl_down(x[0], distance);
    })");
  EXPECT_THAT(refusal_of([&] { Imported(far, {.wave_size = 16}); }),
              HasSubstr("k.hip:3: lane 16 is past the end of a wave of 16"));
}

}  // namespace
}  // namespace lanewise::codegen
