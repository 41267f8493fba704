// Device memory, launches, stepping, scheduling, faults and --check.
#include <gmock/gmock.h>

#include "isa/error.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/exec/functional.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::string error_of(const std::string& body, const Shape& shape = {}) {
  return error_from([&] { Snippet(body, shape).run(); });
}

TEST(DeviceMemory, MapsWholePagesAndNothingElse) {
  DeviceMemory memory;
  const u64 first = memory.allocate(100);
  const u64 second = memory.allocate(65536);
  EXPECT_NE(memory.find(first, 4096), nullptr);
  EXPECT_EQ(memory.find(first, 4097), nullptr);
  EXPECT_EQ(memory.find(first + 1, ~u64{0}), nullptr);
  EXPECT_EQ(memory.find(second - 1, 1), nullptr);
  EXPECT_EQ(memory.find(second + 65536, 1), nullptr);
  EXPECT_EQ(memory.find(0, 1), nullptr);
  EXPECT_EQ(memory.allocation_at(first + 99)->address, first);
  EXPECT_FALSE(memory.allocation_at(first + 100));
  EXPECT_EQ(DeviceMemory().allocate(1), first);
}

TEST(DeviceMemory, ReleasedSpaceIsMergedClearedAndUsedAgain) {
  DeviceMemory memory(1 << 20);
  const u64 first = memory.allocate(8);
  const u64 second = memory.allocate(1 << 19);
  memory.allocate(8);
  EXPECT_FALSE(memory.try_allocate(1 << 19));
  memory.view(first, 1)[0] = memory.view(second, 1)[0] = 1;
  EXPECT_FALSE(memory.release(second + 4));
  EXPECT_TRUE(memory.release(first) && memory.release(second));
  EXPECT_THAT(error_from([&] { memory.view(second, 1); }), HasSubstr("unmapped"));
  ASSERT_EQ(memory.allocate(600'000), first);
  EXPECT_EQ(std::ranges::count(memory.view(first, 600'000), 0), 600'000);
}

TEST(DeviceMemory, ALaunchDoesNotMapAFreedBufferAgain) {
  Snippet snippet("s_nop 0");
  const u64 freed = snippet.memory().allocate(256);
  snippet.memory().release(freed);
  const Launch launch(snippet.program(), snippet.request());
  EXPECT_EQ(snippet.memory().find(freed, 1), nullptr);
}

// Each work-item reads the ABI's values in clang's way, and stores them at its place in the grid.
constexpr const char* kIdsKernel = R"(
    kernel void ids(global uint* out) {
      constant uint* packet = (constant uint*)__builtin_amdgcn_dispatch_ptr();
      constant ushort* hidden = (constant ushort*)__builtin_amdgcn_implicitarg_ptr();
      uint x = __builtin_amdgcn_workgroup_id_x() * hidden[6] + __builtin_amdgcn_workitem_id_x();
      uint y = __builtin_amdgcn_workgroup_id_y() * hidden[7] + __builtin_amdgcn_workitem_id_y();
      uint z = __builtin_amdgcn_workgroup_id_z() * hidden[8] + __builtin_amdgcn_workitem_id_z();
      out[(z * packet[4] + y) * packet[3] + x] += x | y << 4 | z << 8 | hidden[0] << 12 | hidden[9] << 16 | hidden[24] << 20;
    })";

TEST(Launch, FollowsTheAbiAsClangReadsIt) {
  const TemporaryFolder folder;
  write_file(folder / "ids.cl", kIdsKernel);
  const ProcessResult compiled =
      run_process({.arguments = {llvm_tool("clang"), "--target=amdgcn-amd-amdhsa", "-O2", "-mcpu=gfx942", "-nogpulib",
                                 "-cl-std=CL2.0", "ids.cl", "-o", "ids.hsaco"},
                   .folder = folder.path()});
  ASSERT_TRUE(compiled.succeeded()) << compiled.errors;
  DeviceMemory memory;
  const Program program(isa::read_code_object(read_bytes(folder / "ids.hsaco"), "ids"), memory, 64);
  Words out(13 * 7 * 5);
  const auto pointer = std::bit_cast<std::array<u8, 8>>(memory.allocate(4 * out.size()));
  run_functional(Launch(program, {.kernel = program.object().find_kernel("ids"),
                                  .grid = {13, 7, 5},
                                  .group = {5, 4, 4},
                                  .global_offset = {0, 6, 0},
                                  .dimensions = 3,
                                  .arguments = {pointer.begin(), pointer.end()},
                                  .check = true}));
  memory.read(std::bit_cast<u64>(pointer), out.data(), 4 * out.size());
  EXPECT_EQ(out, for_items(out.size(), [](u32 i) { return i % 13 | i / 13 % 7 << 4 | i / 91 << 8 | 0x632000; }));
}

TEST(Launch, RefusesWhatCannotRun) {
  EXPECT_THAT(error_of("", {.group = 2048}), HasSubstr("2048 x 1 x 1 is not allowed"));
  EXPECT_THAT(error_of("", {.items = 0}), HasSubstr("grid of 0 x 1 x 1"));
  EXPECT_THAT(error_of("v_mov_b32 v40, 0"), HasSubstr("uses 41 vector registers, but declares only 24"));
  EXPECT_THAT(error_of("v_readlane_b32 s4, v0, 16", {.wave_size = 16}), HasSubstr("past the wave's end"));
  EXPECT_THAT(error_from([] { Snippet("s_mov_b32 s4, 40\n v_readlane_b32 s4, v0, s4", {.wave_size = 16}).run(); }),
              HasSubstr("lane 40 is past the end of a wave of 16"));
  EXPECT_THAT(error_of("s_sethalt 1\n s_endpgm_saved\n .long 0xFFFFFFFF"),
              AllOf(HasSubstr("snippet.s:7"), HasSubstr("s_sethalt"), HasSubstr("s_endpgm_saved"),
                    testing::ContainsRegex("[fF]{8}")));
  Snippet snippet("");
  EXPECT_THAT(error_from([&] { Program(snippet.program().object(), snippet.memory(), 32); }),
              HasSubstr("compiled for waves of 64 lanes"));
}

TEST(Fault, SaysWhereAndWho) {
  EXPECT_THAT(error_of("v_lshlrev_b32 v3, 5, v1\n global_store_dword v3, v0, s[8:9]", {.items = 200, .group = 100}),
              AllOf(HasSubstr("snippet.s:7: pc 0x"), HasSubstr("`global_store_dword v3, v0, s[8:9]`"),
                    HasSubstr("store of 4 bytes at unmapped address"), HasSubstr("16384 bytes from the start"),
                    HasSubstr("kernel snippet, work-group (1, 0, 0), work-item (28, 0, 0)")));
}

TEST(Fault, OtherKinds) {
  EXPECT_THAT(error_of("flat_load_dword v2, v[4:5]"), HasSubstr("unmapped address 0x0"));
  EXPECT_THAT(error_of("s_load_dword s4, s[20:21], 8"), HasSubstr("scalar load of 4 bytes at unmapped address 0x8"));
  EXPECT_THAT(error_of("global_atomic_add v1, v0, s[8:9] offset:2"), HasSubstr("misaligned"));
  EXPECT_THAT(error_of("scratch_load_dword v2, v1, off"),
              AllOf(HasSubstr("64 bytes of stack"), HasSubstr("(16, 0, 0)")));
  EXPECT_THAT(error_of("s_setpc_b64 s[8:9]"), HasSubstr("no instruction starts"));
  EXPECT_THAT(error_of("s_branch 1000"), HasSubstr("past the end of its code"));
  EXPECT_THAT(error_of("s_trap 2"), HasSubstr("trapped"));
}

TEST(Functional, GroupsMayWaitForLaterOnes) {
  Snippet snippet(R"(
      v_mov_b32 v4, 1
      global_atomic_add v3, v4, s[10:11]
    wait:
      global_load_dword v2, v3, s[10:11] sc1
      s_waitcnt vmcnt(0)
      v_cmp_gt_u32 vcc, 0x100, v2
      s_cbranch_vccnz wait)",
                  {.items = 256, .group = 128});
  run_functional(Launch(snippet.program(), snippet.request()),
                 {.resident_groups = 2, .max_wave_instructions = 1 << 20});
  EXPECT_THAT(snippet.output(), Each(256));

  u64 reports = 0;
  const FunctionalOptions alone = {
      .resident_groups = 1, .max_wave_instructions = 1'200'000, .progress = [&](u64, u64) { ++reports; }};
  EXPECT_THAT(
      error_from([&] { run_functional(Launch(snippet.program(), snippet.request()), alone); }),
      AllOf(HasSubstr("work-group (0, 0, 0), wave 0 spins at snippet.s:"), HasSubstr("1 work-group cannot start")));
  EXPECT_EQ(reports, 1);
}

TEST(Functional, ReportsABarrierThatAWaveNeverReaches) {
  Snippet snippet("v_cmp_eq_u32 vcc, 0, v0\n forever: s_cbranch_vccnz forever\n s_barrier",
                  {.items = 128, .group = 128});
  EXPECT_THAT(
      error_from([&] { run_functional(Launch(snippet.program(), snippet.request()), {.max_wave_instructions = 1}); }),
      HasSubstr("wave 1 waits for its work-group at snippet.s:7: pc 0x24 `s_barrier`"));
}

TEST(Stepping, TheOrderOfUnitsChangesNothingEvenInARace) {
  Snippet snippet(R"(
      v_mov_b32 v4, s2
      global_atomic_swap v5, v3, v4, s[10:11] sc0
      global_store_dword v3, v4, s[10:11] offset:4
      global_load_dword v6, v3, s[10:11] offset:4
      s_waitcnt vmcnt(0)
      v_lshl_or_b32 v2, v6, 4, v5)",
                  {.items = 4, .group = 1});
  for (const bool reversed : {false, true}) {
    run_stepped(Launch(snippet.program(), snippet.request()), reversed);
    EXPECT_THAT(snippet.output(), ElementsAre(0x30, 0x30, 0x31, 0x32));
  }
}

TEST(Stepping, AUnitSeesItsOwnWritesBeforeMemoryDoes) {
  Snippet snippet(R"(
      global_store_dword v1, v0, s[10:11]
      global_atomic_add v1, v1, s[10:11]
      global_store_byte v1, v0, s[10:11] offset:3
      global_load_dword v2, v1, s[10:11])");
  const Launch launch(snippet.program(), snippet.request());
  Executor executor(launch);
  WorkGroup group;
  group.start(launch, 0);
  StoreBuffer stores;
  while (!group.waves()[0].ended) executor.step(group.waves()[0], 0, stores);
  EXPECT_THAT(snippet.output(), Each(0));
  StoreBuffer::commit(std::array{&stores}, snippet.memory());
  EXPECT_EQ(snippet.output(), for_items(64, [](u32 i) { return 5 * i | i << 24; }));
  EXPECT_TRUE(stores.empty());
}

TEST(Stepping, StepsAndAccessesAreDescribed) {
  Snippet snippet(R"(
      global_load_dword v2, v1, s[10:11] offset:4
      v_and_b32 v3, 0x84, v1
      v_lshlrev_b32 v3, 5, v3
      global_load_dword v4, v3, s[10:11]
      ds_read_b32 v5, v1 offset:8)");
  const Launch launch(snippet.program(), snippet.request());
  Executor executor(launch);
  WorkGroup group;
  group.start(launch, 0);
  Wave& wave = group.waves()[0];
  StoreBuffer stores;
  const auto step = [&](StepKind kind, u32 length) {
    EXPECT_EQ(snippet.program().info(wave.pc).kind, kind);
    EXPECT_EQ(snippet.program().info(wave.pc).step_length, length);
    executor.step(wave, 0, stores);
  };
  const u64 input = snippet.input_address();
  const Access& access = executor.access();
  step(StepKind::ScalarMemory, 1);
  EXPECT_EQ(access.bytes, 16);
  step(StepKind::Arithmetic, 2);
  step(StepKind::Wait, 1);
  step(StepKind::VectorMemory, 1);
  EXPECT_TRUE(access.contiguous);
  EXPECT_TRUE(std::ranges::equal(access.lines(), std::array{input, input + 128, input + 256}));
  step(StepKind::Arithmetic, 2);
  step(StepKind::VectorMemory, 1);
  EXPECT_TRUE(std::ranges::equal(access.lines(), std::array{input, input + 128, input + 4096, input + 4224}));
  step(StepKind::Lds, 1);
  EXPECT_EQ(access.lds_pattern, Access::Pattern::Consecutive);
  EXPECT_EQ(access.lds_addresses[3] + access.lds_offsets[0], 20);
}

const std::string kGlobalLoad = "global_load_dword v4, v1, s[10:11]\n";
const std::string kLdsLoad = "ds_read_b32 v5, v1\n";
const std::string kScalarLoad = "s_load_dword s4, s[10:11], 0\n";
const std::string kStore = "global_store_dword v1, v0, s[10:11]\n";
const std::string kFlatLoad = "v_mov_b64 v[6:7], s[10:11]\n flat_load_dword v8, v[6:7]\n";

TEST(WaitCheck, FindsMissingWaits) {
  EXPECT_THAT(error_of(kGlobalLoad + kStore + "s_waitcnt vmcnt(2)\n v_mov_b32 v2, v4"),
              AllOf(HasSubstr("`v_mov_b32_e32 v2, v4`: missing wait: it reads v4"), HasSubstr("`global_load_dword v4"),
                    HasSubstr("vmcnt(1)")));
  EXPECT_THAT(error_of(kLdsLoad + "s_waitcnt vmcnt(0)\n v_mov_b32 v5, 0"), HasSubstr("overwrites v5"));
  EXPECT_THAT(error_of(kGlobalLoad + "ds_read_b32 v4, v1"), HasSubstr("overwrites v4"));
  EXPECT_THAT(error_of(kGlobalLoad + "global_load_dword v9, v4, s[10:11]"), HasSubstr("reads v4"));
  EXPECT_THAT(error_of(kScalarLoad + kLdsLoad + "s_waitcnt lgkmcnt(1)\n v_mov_b32 v2, s4"), HasSubstr("lgkmcnt(0)"));
  EXPECT_THAT(error_of(kLdsLoad + kScalarLoad + "s_waitcnt lgkmcnt(1)\n v_mov_b32 v2, v5"), HasSubstr("lgkmcnt(0)"));
  EXPECT_THAT(error_of(kFlatLoad + kStore + "s_waitcnt vmcnt(1) lgkmcnt(0)\n v_mov_b32 v2, v8"), HasSubstr("vmcnt(0)"));
}

TEST(WaitCheck, AcceptsWaitsThatAreJustEnough) {
  EXPECT_EQ(error_of(kGlobalLoad + kStore + "s_waitcnt vmcnt(1)\n v_mov_b32 v2, v4"), "");
  EXPECT_EQ(error_of(kLdsLoad + kScalarLoad + "ds_write_b32 v1, v0\n s_waitcnt lgkmcnt(1)\n v_mov_b32 v2, v5"), "");
  EXPECT_EQ(error_of(kGlobalLoad + "global_load_short_d16_hi v4, v1, s[10:11]"), "");
}

TEST(WaitCheck, IsOffUnlessAskedFor) {
  Snippet snippet(kGlobalLoad + "v_add_u32 v2, 1, v4");
  LaunchRequest request = snippet.request();
  request.check = false;
  run_functional(Launch(snippet.program(), request));
  EXPECT_THAT(snippet.output(), Each(1));
}

}  // namespace
}  // namespace lanewise::exec
