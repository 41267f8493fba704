// Every configuration key changes something that a user can see. A new key needs a row in `cases`.
#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <map>

#include "codegen/ir/text.h"
#include "codegen/pipeline.h"
#include "sim/report/json.h"
#include "sim/report/text.h"
#include "sim/runtime/device.h"
#include "tests/runtime/support.h"
#include "tests/timing/rig.h"

namespace lanewise::timing_test {
namespace {

using config::Config;
using runtime::Device;
using runtime::error_from;

constexpr u64 kBufferBytes = 2 << 20;

void launch(Device& device, const runtime::Module& module, runtime::Address buffer, Shape shape) {
  std::vector<u8> argument(sizeof buffer);
  std::memcpy(argument.data(), &buffer, sizeof buffer);
  device.launch(module, module.kernel("test"),
                {.grid = {shape.groups * shape.group_size, 1, 1},
                 .group = {shape.group_size, 1, 1},
                 .dynamic_lds_bytes = shape.lds_bytes,
                 .args = {argument}});
}

// Leaves out the configuration and the host's times, which would differ anyway.
std::string measurements(Device& device) {
  stats::Result result = device.result();
  result.host = {};
  return fmt::format("{}ended at {}", report::to_json(result, Config()), device.record_event());
}

// Probes: each does something under a configuration, and says what came of it.

std::string timed_run(const Config& config) {
  static const std::vector<u8> kElf = assemble_to_elf(kEverything);
  Device device(config, {});
  const runtime::Module& module = device.load_code_object(kElf, "test");
  const runtime::Address buffer = device.allocate(kBufferBytes);
  std::vector<u8> bytes(4096);
  device.write(buffer, bytes);
  launch(device, module, buffer, {2, 64, 2048});
  launch(device, module, buffer, {24, 256, 2048});
  device.wake_host();
  device.read(buffer, bytes);
  return measurements(device);
}

std::string run_with_small_pages(const Config& config) {
  Config changed = config;
  changed.machine.tlb.page_bytes = 1024;
  return timed_run(changed);
}

std::string cycles_of_second_run(const Config& config, const std::string& body) {
  Rig rig(config.machine);
  const isa::CodeObject code = assemble(body);
  rig.run(code);
  return std::to_string(rig.run(code).cycles);
}

std::string matrix_run(const Config& config) {
  return cycles_of_second_run(config, "v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0\n v_mov_b32 v4, 0");
}

std::string long_code_run(const Config& config) { return cycles_of_second_run(config, ".rept 300\n s_nop 0\n .endr"); }

std::string store_and_load_run(const Config& config) {
  return cycles_of_second_run(config, kLoadBuffer + R"(
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v2, v1, s[4:5] sc1
    s_waitcnt vmcnt(0)
    global_store_dword v1, v0, s[4:5]
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[4:5])");
}

std::string strided_run(const Config& config) {
  return cycles_of_second_run(config, kLoadBuffer + "v_lshlrev_b32 v1, 8, v0\n global_load_dword v2, v1, s[4:5]");
}

std::string compiled_run(const Config& config) {
  Device device(config, {.check = true});
  launch(device, device.load_file("tests/timing/keys.cl"), device.allocate(kBufferBytes), {2, 64});
  return measurements(device);
}

std::string fault_of_recursion(const Config& config) {
  const std::string_view text = R"(
    define void @again() noinline optnone { call void @again() ret void }
    define amdgpu_kernel void @test(ptr addrspace(1) %unused) { call void @again() ret void })";
  Device device(config, {.functional = true});
  const runtime::Module& module = device.load_bitcode({reinterpret_cast<const u8*>(text.data()), text.size()}, "test");
  return error_from([&] { launch(device, module, 0, {1, 1}); });
}

std::string refusal_of_timed_run(const Config& config) {
  return error_from([&] { timed_run(config); });
}

std::string refusal_of_flawed_ir(const Config& config) {
  const std::string_view text = "kernel @test {\nentry:\n%a: i32 = add %b, 1\n%b: i32 = special item_id_x\nreturn\n}\n";
  codegen::Unit unit = {.options = config.codegen, .module = codegen::ir::parse(text, "flawed.lir")};
  return error_from([&] { codegen::run_pipeline(unit, {.passes = {"remove-dead-code"}}); });
}

// Every group faults, so the message names the one whose unit is stepped first.
std::string first_fault(const Config& config) {
  return error_from([&] { Rig(config.machine).run("global_load_dword v2, v[4:5], off", {8}); });
}

std::string finding_of_check(const Config& config) {
  Device device(config, {.functional = true, .check = true});
  const std::vector<u8> elf = assemble_to_elf("s_load_dword s4, s[0:1], 0\n s_mov_b32 s5, s4");
  return error_from([&] { launch(device, device.load_code_object(elf, "test"), 0, {1, 1}); });
}

std::string threads_used(const Config& config) { return std::to_string(Device(config, {}).result().host.threads); }

const std::string kDumpFolder = install_root() / "dumped-by-keys-test";

std::string dumped_files(const Config& config) {
  Device device(config, {});
  device.free(device.allocate(4));
  return fmt::format("{} files", std::filesystem::remove_all(kDumpFolder));
}

std::string text_report(const Config& config) { return report::run_report("test", {}, config); }

std::string json_report(const Config& config) { return report::to_json({}, config); }

struct Case {
  std::string setting;
  std::string (*probe)(const Config&) = timed_run;
  std::string given = {};  // Another setting, without which it has nothing to act on.
};

std::vector<Case> cases() {
  std::vector<Case> all = {
      {"name=other", text_report},
      {"description=other", json_report},

      {"gpu.xcds=1"},
      {"gpu.cus_per_xcd=1"},
      {"gpu.clock_mhz=1000"},
      {"gpu.line_bytes=64"},

      {"cu.wave_size=32", compiled_run},
      {"cu.simds=2"},
      {"cu.simd_width=8"},
      {"cu.wave_slots=2"},
      {"cu.vgprs=64"},
      {"cu.vgpr_granule=64"},
      {"cu.vgpr_banks=1"},
      {"cu.vgpr_bank_ports=2", timed_run, "cu.vgpr_banks=1"},
      {"cu.operand_cache_registers=4"},
      {"cu.sgprs=80"},
      {"cu.sgpr_granule=64"},
      {"cu.issue_policy=round_robin"},
      {"cu.two_level_waves=3", timed_run, "cu.issue_policy=two_level"},
      {"cu.wave_limit=1"},
      {"cu.lane_skipping=compact"},
      {"cu.turn_every_cycle=true"},
      {"cu.wave_issue_cycles=2"},
      {"cu.taken_branch_cycles=10"},
      {"cu.barrier_cycles=8"},
      {"cu.mode_write_cycles=4"},

      {"valu.basic_cycles=2"},
      {"valu.f64_cycles=2"},
      {"valu.mul32_cycles=2"},
      {"valu.convert_cycles=2"},
      {"valu.transcendental_cycles=2"},
      {"valu.transcendental_f64_cycles=2"},

      {"matrix.pass_cycles=2", matrix_run},
      {"matrix.valu_passes=4", matrix_run},

      {"instruction_cache.size_bytes=1KiB", long_code_run},
      {"instruction_cache.ways=1", long_code_run, "instruction_cache.size_bytes=1KiB"},

      {"tlb.entries=16", timed_run, "tlb.page_bytes=1KiB"},
      {"tlb.page_bytes=1KiB", timed_run, "tlb.entries=16"},
      {"tlb.miss_cycles=20", run_with_small_pages, "tlb.entries=16"},

      {"lds.write_bytes_per_cycle=16"},
      {"lds.size_bytes=4096"},
      {"lds.granule_bytes=32768"},
      {"lds.banks=16"},
      {"lds.port_bytes_per_cycle=64"},
      {"lds.latency_cycles=24"},
      {"lds.queue_cycles=16"},

      {"scalar_l1.size_bytes=512"},
      {"scalar_l1.line_bytes=32"},
      {"scalar_l1.ways=2"},
      {"scalar_l1.replacement=random"},
      {"scalar_l1.shared_by_cus=1"},
      {"scalar_l1.latency_cycles=24"},
      {"scalar_l1.miss_queue=1"},

      {"vector_l1.size_bytes=16KiB"},
      {"vector_l1.ways=32"},
      {"vector_l1.replacement=fifo"},
      {"vector_l1.latency_cycles=56"},
      {"vector_l1.miss_cycles=13"},
      {"vector_l1.addresses_per_cycle=8"},
      {"vector_l1.bytes_per_cycle=64"},
      {"vector_l1.scattered_bandwidth_share=0.1"},
      {"vector_l1.miss_bytes_per_cycle=32"},
      {"vector_l1.instruction_queue=8"},
      {"vector_l1.miss_queue=32"},
      {"vector_l1.quad_bytes=1024", strided_run},
      {"vector_l1.banks=1"},
      {"vector_l1.bank_cycles=8"},
      {"vector_l1.in_order=false"},
      {"vector_l1.allocate_on_write=false", store_and_load_run},

      {"l2.size_bytes=16KiB"},
      {"l2.ways=8"},
      {"l2.replacement=bimodal"},
      {"l2.channels=1"},
      {"l2.latency_cycles=63"},
      {"l2.read_bytes_per_cycle=38"},
      {"l2.write_bytes_per_cycle=19"},
      {"l2.atomics_per_cycle=0.5"},
      {"l2.fabric_bytes_per_cycle=10"},
      {"l2.miss_queue=16"},
      {"l2.keep_between_launches=false"},
      {"l2.keep_written_lines=false", store_and_load_run},

      {"infinity_cache.size_bytes=32KiB"},
      {"infinity_cache.ways=8"},
      {"infinity_cache.replacement=random"},
      {"infinity_cache.latency_cycles=114"},
      {"infinity_cache.bytes_per_cycle=32"},

      {"hbm.size_bytes=1MiB", refusal_of_timed_run},
      {"hbm.channels=2"},
      {"hbm.latency_cycles=186"},
      {"hbm.gigabytes_per_second=60"},

      {"dispatch.xcd_placement=contiguous"},
      {"dispatch.cu_placement=fill_first"},
      {"dispatch.group_cycles=32"},
      {"dispatch.wave_cycles=5"},
      {"dispatch.latency_cycles=32"},

      {"host.launch_ns=800"},
      {"host.launch_interval_ns=90000"},
      {"host.synchronize_ns=1000"},
      {"host.event_ns=1000"},
      {"host.copy_to_device_ns=4500"},
      {"host.copy_from_device_ns=7000"},
      {"host.link_gigabytes_per_second=29"},

      {"codegen.backend=llvm", compiled_run},
      {"codegen.max_vgprs=24", compiled_run},
      {"codegen.max_sgprs=20", compiled_run},
      {"codegen.disable=llvm-optimize", compiled_run},
      {"codegen.verify=true", refusal_of_flawed_ir},
      {"codegen.uniform_regions=structurize", compiled_run},
      {"codegen.track_subregisters=false", compiled_run},
      {"codegen.share_arm_registers=false", compiled_run},
      {"codegen.stack_bytes=16", fault_of_recursion},

      {"sim.quantum_cycles=20"},
      {"sim.reverse_units=true", first_fault},
      {"sim.threads=2", threads_used},
      {"sim.max_cycles=100", refusal_of_timed_run},
      {"sim.dump_buffers=" + kDumpFolder, dumped_files},
      {"sim.skip_checks=waits", finding_of_check},
  };
  for (size_t event = 0; event < config::kEnergyEvents; ++event) {
    const std::string_view name = config::energy_event_name(static_cast<config::EnergyEvent>(event));
    all.push_back({fmt::format("energy.{}_pj=77", name), timed_run, "cu.operand_cache_registers=4"});
  }
  return all;
}

// Small enough for the probes to fill every cache and queue.
Config tight_config(std::initializer_list<std::string> more) {
  std::vector<std::string> settings = {
      "gpu.cus_per_xcd=2",       "cu.vgprs=128",        "cu.sgprs=160",     "scalar_l1.size_bytes=1KiB",
      "vector_l1.miss_queue=64", "l2.size_bytes=32KiB", "l2.miss_queue=32", "infinity_cache.size_bytes=64KiB"};
  std::ranges::copy_if(more, std::back_inserter(settings), [](const std::string& text) { return !text.empty(); });
  return config::load_config("small", settings);
}

TEST(Keys, EachHasACase) {
  std::vector<std::string> covered;
  for (const Case& each : cases()) covered.push_back(each.setting.substr(0, each.setting.find('=')));
  Config config;
  const config::KeyTable table = config::key_table(config);
  for (const config::Key& key : table.keys()) {
    EXPECT_EQ(std::ranges::count(covered, key.name), 1) << key.name << " needs one row in " << __FILE__;
  }
}

TEST(Keys, EachChangesAResult) {
  std::map<std::pair<decltype(Case::probe), std::string>, std::string> unchanged;
  for (const Case& each : cases()) {
    SCOPED_TRACE(each.setting);
    std::string& before = unchanged[{each.probe, each.given}];
    if (before.empty()) {
      before = each.probe(tight_config({each.given}));
      ASSERT_EQ(each.probe(tight_config({each.given})), before) << "the probe varies by itself";
    }
    EXPECT_TRUE(each.probe(tight_config({each.given, each.setting})) != before);
  }
}

TEST(Energy, IsCountsTimesTheTable) {
  Device device(
      config::load_config("small", std::vector<std::string>{"cu.operand_cache_registers=4", "energy.vgpr_read_pj=2.5"}),
      {});
  const runtime::Module& module = device.load_code_object(assemble_to_elf(kLoadBuffer + R"(
    s_mov_b64 exec, 31
    v_lshlrev_b32 v1, 2, v0
    v_add_f64 v[2:3], v[0:1], v[4:5]
    v_sqrt_f32 v6, v3
    ds_write_b32 v1, v6
    global_load_dword v7, v1, s[4:5])"),
                                                          "test");
  launch(device, module, device.allocate(128), {.lds_bytes = 20});
  const stats::Result result = device.result();
  const stats::KernelResult& kernel = result.kernels.at(0);
  std::map<std::string, stats::EnergyResult> parts;
  for (const stats::EnergyResult& part : kernel.energy) parts[part.event] = part;

  // Five lanes. The ALU reads 6 registers, 3 of them from the cache, and writes 4; memory reads 3 and writes 1. The
  // two loads miss everywhere, and the scalar one asks L2 for half a line.
  const std::map<std::string, u64> counts = {{"instruction", 9},
                                             {"scalar_operation", 2},
                                             {"valu_lane", 5},
                                             {"f64_lane", 5},
                                             {"transcendental_lane", 5},
                                             {"vgpr_read", 5 * (6 - 3 + 3)},
                                             {"vgpr_write", 5 * (4 + 1)},
                                             {"operand_cache", 5 * (6 + 4)},
                                             {"lds_byte", 20},
                                             {"scalar_l1_byte", 8},
                                             {"vector_l1_byte", 20},
                                             {"l2_byte", 64 + 128},
                                             {"infinity_cache_byte", 256},
                                             {"hbm_byte", 256},
                                             {"cu_cycle", 8 * kernel.cycles}};
  for (const auto& [event, part] : parts) EXPECT_EQ(part.count, counts.at(event)) << event;
  EXPECT_DOUBLE_EQ(parts.at("vgpr_read").joules, 30 * 2.5e-12);
  EXPECT_EQ(result.total.estimated_joules, kernel.estimated_joules());
}

}  // namespace
}  // namespace lanewise::timing_test
