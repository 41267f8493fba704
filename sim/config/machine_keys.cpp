// The machine's rows of the key table.
#include "sim/config/machine.h"
#include "sim/issue/policy.h"

namespace lanewise::config {
namespace {

constexpr double kMiB = 1 << 20;
constexpr double kGiB = 1 << 30;
constexpr Range kLatency = {1, 100'000};
constexpr Range kDelay = {0, 100'000};
constexpr Range kRate = {0.01, 4096};
constexpr Range kWays = {1, 128};
constexpr Range kQueue = {1, 4096};
constexpr Range kPassCycles = {1, 64};
constexpr Range kNanoseconds = {0, 1e9};

void add_replacement(KeyTable& keys, const std::string& cache, Replacement& replacement) {
  keys.choice(cache + ".replacement", replacement, {"lru", "fifo", "random", "bimodal"},
              "Which line of a full set makes room. Bimodal is LRU in which 31 of 32 new lines start as the oldest.");
}

void add_chip(KeyTable& keys, Chip& gpu) {
  keys.integer("gpu.xcds", gpu.xcds, "", {1, 64}, "Compute dies, each with its own dispatcher and L2.");
  keys.integer("gpu.cus_per_xcd", gpu.cus_per_xcd, "", {1, 256}, "Compute units on each die.");
  keys.integer("gpu.clock_mhz", gpu.clock_mhz, "MHz", {1, 100'000}, "The shader clock, in which all cycles count.");
  keys.integer("gpu.line_bytes", gpu.line_bytes, "bytes", {32, 1024}, "Line of the vector L1, L2 and Infinity Cache.");
}

void add_cu(KeyTable& keys, Cu& cu) {
  keys.integer("cu.wave_size", cu.wave_size, "lanes", {8, 64}, "Lanes in a wave: 8, 16, 32 or 64.");
  keys.integer("cu.simds", cu.simds, "", {1, 16}, "SIMDs in a compute unit.");
  keys.integer("cu.simd_width", cu.simd_width, "lanes", {1, 64},
               "Lanes that a SIMD computes at once. It issues every wave_size / simd_width cycles.");
  keys.integer("cu.wave_slots", cu.wave_slots, "", {1, kMaxWaveSlots},
               "Resident waves per SIMD, counted at 64 lanes: half the wave size gives twice the slots.");
  keys.integer("cu.vgprs", cu.vgprs, "", {8, 8192}, "Vector registers per SIMD, counted at 64 lanes.");
  keys.integer("cu.vgpr_granule", cu.vgpr_granule, "", {1, 64}, "A wave's vector registers are a multiple of this.");
  keys.integer("cu.vgpr_banks", cu.vgpr_banks, "", {0, kMaxVgprBanks},
               "Banks over which a wave's vector registers are dealt in turn; 0 for no conflicts.");
  keys.integer("cu.vgpr_bank_ports", cu.vgpr_bank_ports, "", {1, 8},
               "Registers that a bank gives the vector ALU in a cycle, for simd_width lanes.");
  keys.integer("cu.operand_cache_registers", cu.operand_cache_registers, "", {0, 64},
               "A wave's most recently used vector registers, which the vector ALU reads without a bank.");
  keys.integer("cu.sgprs", cu.sgprs, "", {32, 16'384},
               "Scalar registers per SIMD, counted at 64 lanes like the slots.");
  keys.integer("cu.sgpr_granule", cu.sgpr_granule, "", {1, 64}, "A wave's scalar registers are a multiple of this.");
  keys.choice("cu.issue_policy", cu.issue_policy, issue::policy_names(), "Which ready wave of a SIMD goes first.");
  keys.integer("cu.two_level_waves", cu.two_level_waves, "waves", {1, kMaxWaveSlots},
               "The size of the sets that take turns under the two_level policy.");
  keys.integer("cu.wave_limit", cu.wave_limit, "waves", {0, kMaxWaveSlots},
               "How many of a SIMD's waves run while the others wait in their slots; 0 for all.");
  keys.choice("cu.lane_skipping", cu.lane_skipping, {"none", "empty_groups", "compact"},
              "What the vector ALU leaves out: nothing, each group of simd_width lanes that are all off, or "
              "every lane that is off.");
  keys.flag("cu.turn_every_cycle", cu.turn_every_cycle,
            "Lets a SIMD issue in any cycle. Lane skipping implies it, so set it in the baseline of such a study.");
  keys.integer("cu.wave_issue_cycles", cu.wave_issue_cycles, "cycles", {1, 64},
               "The least time between two instructions of one wave.");
  keys.integer("cu.taken_branch_cycles", cu.taken_branch_cycles, "cycles", kDelay,
               "What a taken branch costs its wave beyond an ordinary instruction.");
  keys.integer("cu.barrier_cycles", cu.barrier_cycles, "cycles", kDelay,
               "From the last wave's arrival at a barrier to the release of all.");
  keys.integer("cu.mode_write_cycles", cu.mode_write_cycles, "cycles", kDelay,
               "What a write of MODE costs its wave beyond an ordinary instruction.");
}

void add_valu(KeyTable& keys, Valu& valu) {
  keys.integer("valu.basic_cycles", valu.basic_cycles, "cycles", kPassCycles,
               "Time in the vector ALU for each simd_width lanes of an ordinary instruction.");
  keys.integer("valu.f64_cycles", valu.f64_cycles, "cycles", kPassCycles, "The same for 64-bit arithmetic.");
  keys.integer("valu.mul32_cycles", valu.mul32_cycles, "cycles", kPassCycles, "The same for 32-bit integer products.");
  keys.integer("valu.convert_cycles", valu.convert_cycles, "cycles", kPassCycles, "The same for conversions.");
  keys.integer("valu.transcendental_cycles", valu.transcendental_cycles, "cycles", kPassCycles,
               "The same for rcp, sqrt, exp, log, sin and cos.");
  keys.integer("valu.transcendental_f64_cycles", valu.transcendental_f64_cycles, "cycles", kPassCycles,
               "The same for 64-bit rcp and sqrt.");
}

void add_matrix(KeyTable& keys, Matrix& matrix) {
  keys.integer("matrix.pass_cycles", matrix.pass_cycles, "cycles", kPassCycles,
               "Time in a SIMD's matrix pipe for each pass of an instruction; they have 2 to 16.");
  keys.integer("matrix.valu_passes", matrix.valu_passes, "", {1, 16},
               "The passes that also hold the vector ALU. All those of a 64-bit instruction do.");
}

void add_lds(KeyTable& keys, Lds& lds) {
  keys.integer("lds.size_bytes", lds.size_bytes, "bytes", {1024, 16 * kMiB}, "Local data share of a compute unit.");
  keys.integer("lds.granule_bytes", lds.granule_bytes, "bytes", {4, 65'536},
               "A work-group's LDS is a multiple of this.");
  keys.integer("lds.banks", lds.banks, "", {1, 128}, "Banks, each giving one dword a cycle.");
  keys.integer("lds.port_bytes_per_cycle", lds.port_bytes_per_cycle, "bytes per cycle", {4, 4096},
               "The rate at which addresses and stored data reach the LDS.");
  keys.integer("lds.write_bytes_per_cycle", lds.write_bytes_per_cycle, "bytes per cycle", {4, 4096},
               "The rate at which stored data enters the banks.");
  keys.integer("lds.latency_cycles", lds.latency_cycles, "cycles", kLatency, "Load-to-use time without conflicts.");
  keys.integer("lds.queue_cycles", lds.queue_cycles, "cycles", kDelay, "Work that may queue before issue stalls.");
}

void add_instruction_cache(KeyTable& keys, InstructionCache& cache) {
  keys.integer("instruction_cache.size_bytes", cache.size_bytes, "bytes", {0, 16 * kMiB},
               "The code that the units of one scalar L1 hold; 0 for any amount. A miss takes l2.latency_cycles.");
  keys.integer("instruction_cache.ways", cache.ways, "", kWays, "Its associativity.");
}

void add_scalar_l1(KeyTable& keys, ScalarL1& l1) {
  keys.integer("scalar_l1.size_bytes", l1.size_bytes, "bytes", {32, 16 * kMiB}, "Size of a scalar data cache.");
  keys.integer("scalar_l1.line_bytes", l1.line_bytes, "bytes", {32, 1024}, "Its line, at most gpu.line_bytes.");
  keys.integer("scalar_l1.ways", l1.ways, "", kWays, "Its associativity.");
  add_replacement(keys, "scalar_l1", l1.replacement);
  keys.integer("scalar_l1.shared_by_cus", l1.shared_by_cus, "", {1, 16}, "Compute units that share one.");
  keys.integer("scalar_l1.latency_cycles", l1.latency_cycles, "cycles", kLatency, "Load-to-use time of a hit.");
  keys.integer("scalar_l1.miss_queue", l1.miss_queue, "lines", kQueue, "Misses in flight.");
}

void add_vector_l1(KeyTable& keys, VectorL1& l1) {
  keys.integer("vector_l1.size_bytes", l1.size_bytes, "bytes", {32, 16 * kMiB}, "A compute unit's vector data cache.");
  keys.integer("vector_l1.ways", l1.ways, "", kWays, "Its associativity.");
  add_replacement(keys, "vector_l1", l1.replacement);
  keys.integer("vector_l1.latency_cycles", l1.latency_cycles, "cycles", kLatency, "Load-to-use time of a hit.");
  keys.integer("vector_l1.miss_cycles", l1.miss_cycles, "cycles", kDelay, "What a miss adds beyond the L2's latency.");
  keys.integer("vector_l1.addresses_per_cycle", l1.addresses_per_cycle, "lanes", {1, 64},
               "The rate at which a wave's addresses are merged into lines.");
  keys.real("vector_l1.bytes_per_cycle", l1.bytes_per_cycle, "bytes per cycle", kRate,
            "Bandwidth between the cache and the registers.");
  keys.real("vector_l1.scattered_bandwidth_share", l1.scattered_bandwidth_share, "", {0.01, 1},
            "The share of that bandwidth for lanes, addresses_per_cycle at a time, whose bytes are not consecutive.");
  keys.real("vector_l1.miss_bytes_per_cycle", l1.miss_bytes_per_cycle, "bytes per cycle", kRate,
            "Bandwidth between the cache and L2.");
  keys.integer("vector_l1.instruction_queue", l1.instruction_queue, "instructions", kQueue,
               "Vector memory instructions that may queue before issue stalls.");
  keys.integer("vector_l1.miss_queue", l1.miss_queue, "lines", kQueue, "Misses, stores and atomics in flight.");
  keys.integer("vector_l1.quad_bytes", l1.quad_bytes, "bytes", {64, 1024},
               "Four adjacent lanes that span more than this are looked up one by one, in the tag banks.");
  keys.integer("vector_l1.banks", l1.banks, "", {1, kMaxL1Banks}, "Tag banks, over which lines are dealt in turn.");
  keys.integer("vector_l1.bank_cycles", l1.bank_cycles, "cycles", kPassCycles,
               "A bank's time for each line that such a quad of lanes wants from it.");
  keys.flag("vector_l1.in_order", l1.in_order,
            "Whether the loads of all a unit's waves return in order, so that a hit waits for an earlier miss.");
  keys.flag("vector_l1.allocate_on_write", l1.allocate_on_write,
            "Whether a store of a whole line leaves it in the cache. Stores go through to L2 either way.");
}

void add_tlb(KeyTable& keys, Tlb& tlb) {
  keys.integer("tlb.entries", tlb.entries, "pages", {0, kMiB},
               "The translations that a die keeps, in sets of 16; 0 for any number.");
  keys.integer("tlb.page_bytes", tlb.page_bytes, "bytes", {1024, kGiB}, "The memory that one of them covers.");
  keys.integer("tlb.miss_cycles", tlb.miss_cycles, "cycles", {0, 60'000}, "What a miss adds to an access of L2.");
}

void add_l2(KeyTable& keys, L2& l2) {
  keys.integer("l2.size_bytes", l2.size_bytes, "bytes", {32, kGiB}, "The L2 cache of one die.");
  keys.integer("l2.ways", l2.ways, "", kWays, "Its associativity.");
  add_replacement(keys, "l2", l2.replacement);
  keys.integer("l2.channels", l2.channels, "", {1, 128}, "Its independent slices.");
  keys.integer("l2.latency_cycles", l2.latency_cycles, "cycles", kLatency, "What a hit adds to an L1's latency.");
  keys.real("l2.read_bytes_per_cycle", l2.read_bytes_per_cycle, "bytes per cycle", kRate, "Read rate of a channel.");
  keys.real("l2.write_bytes_per_cycle", l2.write_bytes_per_cycle, "bytes per cycle", kRate, "Write rate of a channel.");
  keys.real("l2.atomics_per_cycle", l2.atomics_per_cycle, "lanes", kRate, "Atomic operations of a channel.");
  keys.real("l2.fabric_bytes_per_cycle", l2.fabric_bytes_per_cycle, "bytes per cycle", kRate,
            "A channel's share of the fabric, for misses and write-backs together.");
  keys.integer("l2.miss_queue", l2.miss_queue, "lines", {2, kQueue.max},
               "Misses and write-backs in flight per channel.");
  keys.flag("l2.keep_between_launches", l2.keep_between_launches,
            "Whether lines stay when a launch ends. Dirty ones are written back either way.");
  keys.flag("l2.keep_written_lines", l2.keep_written_lines, "Whether the lines that are written back then stay too.");
}

void add_memory(KeyTable& keys, InfinityCache& cache, Hbm& hbm) {
  keys.integer("infinity_cache.size_bytes", cache.size_bytes, "bytes", {0, 16 * kGiB},
               "The cache in front of the memory channels, all together; 0 for none.");
  keys.integer("infinity_cache.ways", cache.ways, "", kWays, "Its associativity.");
  add_replacement(keys, "infinity_cache", cache.replacement);
  keys.integer("infinity_cache.latency_cycles", cache.latency_cycles, "cycles", kDelay,
               "What the fabric and a hit add to the L2's latency.");
  keys.real("infinity_cache.bytes_per_cycle", cache.bytes_per_cycle, "bytes per cycle", kRate,
            "Its bandwidth on each memory channel.");
  keys.integer("hbm.size_bytes", hbm.size_bytes, "bytes", {kMiB, 1024 * kGiB},
               "The memory that programs may allocate.");
  keys.integer("hbm.channels", hbm.channels, "", {1, 1024}, "Memory channels.");
  keys.integer("hbm.latency_cycles", hbm.latency_cycles, "cycles", kDelay, "What a miss adds to the Infinity Cache's.");
  keys.real("hbm.gigabytes_per_second", hbm.gigabytes_per_second, "GB/s", {1, 1e6},
            "Sustained bandwidth of all channels together. l2.fabric_bytes_per_cycle may be the lower limit.");
}

void add_dispatch(KeyTable& keys, Dispatch& dispatch) {
  keys.choice("dispatch.xcd_placement", dispatch.xcd_placement, {"interleaved", "contiguous"},
              "Whether work-groups go to the dies in turn, or each die gets one run of them.");
  keys.choice("dispatch.cu_placement", dispatch.cu_placement, {"round_robin", "fill_first", "least_loaded"},
              "Which compute unit with room gets a work-group: the next, the first, or the one with the fewest waves.");
  keys.real("dispatch.group_cycles", dispatch.group_cycles, "cycles", kDelay,
            "The least time between two work-groups on one die.");
  keys.real("dispatch.wave_cycles", dispatch.wave_cycles, "cycles", kDelay,
            "The least time that a die's dispatcher spends on each 64 work-items.");
  keys.integer("dispatch.latency_cycles", dispatch.latency_cycles, "cycles", kDelay,
               "From the placing of a work-group to its first instructions.");
}

void add_host(KeyTable& keys, Host& host) {
  keys.integer("host.launch_ns", host.launch_ns, "ns", kNanoseconds,
               "The gap before each launch, fill or copy within the device.");
  keys.integer("host.launch_interval_ns", host.launch_interval_ns, "ns", kNanoseconds,
               "The least time that one of those takes from its stream, with the gap.");
  keys.integer("host.synchronize_ns", host.synchronize_ns, "ns", kNanoseconds,
               "From the end of work that the host waits for to the start of what it asks for next.");
  keys.integer("host.event_ns", host.event_ns, "ns", kNanoseconds, "The time that recording an event takes.");
  keys.integer("host.copy_to_device_ns", host.copy_to_device_ns, "ns", kNanoseconds, "Fixed cost of a copy in.");
  keys.integer("host.copy_from_device_ns", host.copy_from_device_ns, "ns", kNanoseconds, "Fixed cost of a copy out.");
  keys.real("host.link_gigabytes_per_second", host.link_gigabytes_per_second, "GB/s", {0.01, 1e6},
            "The rate of copies between host and device.");
}

void add_stepping(KeyTable& keys, Stepping& stepping) {
  keys.integer("sim.quantum_cycles", stepping.quantum_cycles, "cycles", kDelay,
               "How long compute units run before they see each other's effects; 0 for the quickest L1 miss.");
  keys.flag("sim.reverse_units", stepping.reverse_units,
            "Steps compute units in reverse order, which changes nothing.");
}

}  // namespace

void add_machine_keys(KeyTable& keys, Machine& machine) {
  add_chip(keys, machine.gpu);
  add_cu(keys, machine.cu);
  add_valu(keys, machine.valu);
  add_matrix(keys, machine.matrix);
  add_lds(keys, machine.lds);
  add_instruction_cache(keys, machine.instruction_cache);
  add_scalar_l1(keys, machine.scalar_l1);
  add_vector_l1(keys, machine.vector_l1);
  add_tlb(keys, machine.tlb);
  add_l2(keys, machine.l2);
  add_memory(keys, machine.infinity_cache, machine.hbm);
  add_dispatch(keys, machine.dispatch);
  add_host(keys, machine.host);
  add_energy_keys(keys, machine.energy);
  add_stepping(keys, machine.stepping);
}

}  // namespace lanewise::config
