#include "sim/runtime/device.h"

#include <cstring>

#include "sim/runtime/launch_request.h"
#include "sim/stats/machine_liveness.h"
#include "tests/runtime/support.h"

namespace lanewise::runtime {
namespace {

using testing::HasSubstr;

template <class T>
std::vector<u8> bytes_of(const T& value) {
  std::vector<u8> bytes(sizeof value);
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

config::Config small_gpu(const std::vector<std::string>& settings = {}) {
  return config::load_config("small", settings);
}

u32 first_word(const Device& device, Address address) {
  u32 word = 0;
  device.read(address, {reinterpret_cast<u8*>(&word), sizeof word});
  return word;
}

TEST(Device, RecompilesWhenAHeaderOrTheCompilersOptionsChange) {
  const TemporaryFolder folder;
  write_file(folder / "k.cl", "#include \"value.h\"\nkernel void k(global uint* out) { *out = VALUE; }");
  const auto run = [&](const std::string& setting) {
    Device device(small_gpu({"codegen.backend=llvm", setting}), {.functional = true});
    const Module& module = device.load_file(folder / "k.cl");
    const Address out = device.allocate(4);
    device.launch(module, module.kernel("k"), {.args = {bytes_of(out)}});
    return std::pair(first_word(device, out), module.code.facts.empty());
  };
  write_file(folder / "value.h", "#define VALUE 1");
  EXPECT_EQ(run("gpu.xcds=1"), std::pair(1U, true));
  write_file(folder / "value.h", "#define VALUE 2");
  EXPECT_EQ(run("gpu.xcds=1"), std::pair(2U, true));
  EXPECT_EQ(run("codegen.backend=own"), std::pair(2U, false));
}

TEST(Device, CopiesStayWithinABuffer) {
  Device device(small_gpu(), {});
  const Address buffer = device.allocate(12);
  device.fill(buffer, 12, std::vector<u8>{1, 2, 3});
  device.copy(buffer, buffer + 8, 4);
  EXPECT_EQ(first_word(device, buffer), 0x03020103);
  EXPECT_THAT(error_from([&] { first_word(device, buffer + 9); }), HasSubstr("past the end of a buffer of 12 bytes"));
  device.free(buffer);
  EXPECT_THAT(error_from([&] { first_word(device, buffer); }), HasSubstr("no buffer holds"));
  EXPECT_THAT(error_from([&] { device.free(buffer); }), HasSubstr("no allocation starts there"));
}

TEST(Device, DumpsBuffersInOrderOfAllocation) {
  const TemporaryFolder folder;
  config::Config config = small_gpu();
  config.sim.dump_buffers = folder / "out";
  Device device(config, {.functional = true});
  const Address kept = device.allocate(2), freed = device.allocate(3);
  device.fill(kept, 2, bytes_of('k'));
  device.fill(freed, 3, bytes_of('f'));
  device.free(freed);
  device.dump_buffers();
  EXPECT_EQ(read_file(folder / "out/buffer-0.bin"), "kk");
  EXPECT_EQ(read_file(folder / "out/buffer-1.bin"), "fff");
}

TEST(Module, FindsAKernelByItsSourceName) {
  const isa::CodeObject code{.kernels = {{.name = "_Z1fPi"}, {.name = "_Z1fPf"}, {.name = "_ZN2ns1gIdEEvPT_"}}};
  const Module module{"k.hip", code};
  EXPECT_EQ(&module.kernel("ns::g<double>"), &code.kernels[2]);
  EXPECT_EQ(&module.kernel("_Z1fPf"), &code.kernels[1]);
  EXPECT_THAT(error_from([&] { module.kernel("f"); }), HasSubstr("overloaded"));
  EXPECT_EQ(error_from([&] { module.kernel("h"); }), "k.hip: no kernel \"h\"; it has f, f, ns::g<double>");
}

TEST(LaunchRequest, PlacesLocalPointersAfterTheStaticLds) {
  const isa::Kernel kernel{
      .args = {{.value_kind = "dynamic_shared_pointer", .offset = 0, .size = 4, .pointee_align = 1},
               {.value_kind = "dynamic_shared_pointer", .offset = 4, .size = 4, .pointee_align = 16},
               {.value_kind = "hidden_block_count_x", .offset = 8, .size = 4}},
      .kernarg_bytes = 12,
      .lds_bytes = 100};
  const exec::LaunchRequest request = make_request(kernel, {.args = {bytes_of(3U), bytes_of(64U)}}, {});
  EXPECT_EQ(request.arguments, bytes_of(std::array<u32, 2>{100, 112}));
  EXPECT_EQ(request.dynamic_lds_bytes, 76);
}

TEST(LaunchRequest, SaysWhichLimitALaunchBreaks) {
  const auto refusal = [](isa::Kernel kernel, const Launch& launch) {
    kernel.name = "k";
    return error_from([&] { make_request(kernel, launch, {}); });
  };
  EXPECT_EQ(refusal({}, {.grid = {0, 1, 1}}), "cannot launch k: its grid, 0x1x1 work-items, is empty");
  EXPECT_THAT(refusal({}, {.group = {65536, 65536, 1}}), HasSubstr("over the GPU's limit of 1024"));
  EXPECT_THAT(refusal({.required_group_size = {{8, 8, 1}}}, {.group = {64, 1, 1}}), HasSubstr("of 8x8x1, not 64x1x1"));
  EXPECT_THAT(refusal({}, {.args = {{1}}}), HasSubstr("takes 0 arguments, not 1"));
  EXPECT_THAT(refusal({.args = {{.size = 4}}}, {.args = {{1}}}), HasSubstr("argument 1 has 4 bytes, not 1"));
  EXPECT_THAT(refusal({.lds_bytes = 2}, {.dynamic_lds_bytes = ~0U}), HasSubstr("needs 4294967297 bytes of LDS"));
  EXPECT_THAT(refusal({.vgprs = 129}, {.group = {1024, 1, 1}}),
              HasSubstr("4 waves on each SIMD, and each has 129 VGPRs where 128 would fit"));
  EXPECT_EQ(refusal({.vgprs = 128}, {.group = {1024, 1, 1}}), "no error");
}

// The words are llvm-mc's.
u32 peak_of(const std::vector<u32>& words) {
  std::vector<isa::Decoded> code;
  for (const u32 word : words) code.push_back(isa::decode(bytes_of(word)));
  return stats::peak_live_vgprs(code);
}

TEST(MachineLiveness, KeepsALoopsInputsLiveToItsEnd) {
  const auto code = [](u32 branch) {
    return std::vector<u32>{0x7E020280,  // v_mov_b32 v1, 0
                            0x68040300,  // loop: v_add_u32 v2, v0, v1
                            0x68060502,  // v_add_u32 v3, v2, v2
                            0x7D940702,  // v_cmp_eq_u32 vcc, v2, v3
                            branch,      //
                            0xBF810000};
  };
  EXPECT_EQ(peak_of(code(0xBF800000)), 2);  // s_nop 0
  EXPECT_EQ(peak_of(code(0xBF87FFFC)), 4);  // s_cbranch_vccnz loop
}

TEST(MachineLiveness, StartsAValueAtItsFirstWrite) {
  EXPECT_EQ(peak_of({0x7E020280,    // v_mov_b32 v1, 0
                     0x7D940300,    // v_cmp_eq_u32 vcc, v0, v1
                     0xBF880001,    // s_cbranch_execz 1
                     0x7E040280,    // v_mov_b32 v2, 0
                     0x68060502,    // v_add_u32 v3, v2, v2
                     0xBF810000}),  // s_endpgm
            2);
}

}  // namespace
}  // namespace lanewise::runtime
