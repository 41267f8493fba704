// The simulated machine as plain data. Its numbers come from a file in configs/; machine_keys.cpp explains each field.
#pragma once

#include <string>
#include <vector>

#include "isa/target.h"
#include "isa/types.h"
#include "sim/config/energy.h"
#include "sim/config/key_table.h"

namespace lanewise::config {

// Sets of a SIMD's waves are 64-bit masks.
inline constexpr u32 kMaxWaveSlots = 64;
inline constexpr u32 kMaxVgprBanks = 32;
inline constexpr u32 kMaxL1Banks = 32;

enum class LaneSkipping : u8 { None, EmptyGroups, Compact };
enum class Replacement : u8 { Lru, Fifo, Random, Bimodal };
enum class XcdPlacement : u8 { Interleaved, Contiguous };
enum class CuPlacement : u8 { RoundRobin, FillFirst, LeastLoaded };

struct Chip {
  u32 xcds = 0;
  u32 cus_per_xcd = 0;
  u32 clock_mhz = 0;
  u32 line_bytes = 0;

  u32 cus() const { return xcds * cus_per_xcd; }
  f64 bytes_per_cycle(f64 gigabytes_per_second) const { return gigabytes_per_second * 1e3 / clock_mhz; }
};

// Slots and registers are counted at 64 lanes; target_of gives them at the wave size.
struct Cu {
  u32 wave_size = 64;
  u32 simds = 0;
  u32 simd_width = 0;
  u32 wave_slots = 0;
  u32 vgprs = 0;
  u32 vgpr_granule = 0;
  u32 vgpr_banks = 0;  // Zero for no conflicts.
  u32 vgpr_bank_ports = 1;
  u32 operand_cache_registers = 0;
  u32 sgprs = 0;
  u32 sgpr_granule = 0;
  std::string issue_policy = "oldest_first";
  u32 two_level_waves = 2;
  u32 wave_limit = 0;  // Zero for none.
  LaneSkipping lane_skipping = LaneSkipping::None;
  bool turn_every_cycle = false;
  u32 wave_issue_cycles = 0;
  u32 taken_branch_cycles = 0;
  u32 barrier_cycles = 0;
  u32 mode_write_cycles = 0;
};

// The cycles that each group of `simd_width` lanes holds the vector ALU.
struct Valu {
  u32 basic_cycles = 0;
  u32 f64_cycles = 0;
  u32 mul32_cycles = 0;
  u32 convert_cycles = 0;
  u32 transcendental_cycles = 0;
  u32 transcendental_f64_cycles = 0;
};

// The pipe beside each vector ALU. An instruction's passes are in the ISA's table.
struct Matrix {
  u32 pass_cycles = 4;
  u32 valu_passes = 2;
};

struct Lds {
  u32 size_bytes = 0;
  u32 granule_bytes = 0;
  u32 banks = 0;
  u32 port_bytes_per_cycle = 0;
  u32 write_bytes_per_cycle = 4096;
  u32 latency_cycles = 0;
  u32 queue_cycles = 0;
};

// Shared by the compute units that share a scalar L1.
struct InstructionCache {
  u32 size_bytes = 0;  // Zero if no fetch misses.
  u32 ways = 8;
};

struct ScalarL1 {
  u32 size_bytes = 0;
  u32 line_bytes = 0;
  u32 ways = 0;
  Replacement replacement = Replacement::Lru;
  u32 shared_by_cus = 0;
  u32 latency_cycles = 0;
  u32 miss_queue = 0;
};

struct VectorL1 {
  u32 size_bytes = 0;
  u32 ways = 0;
  Replacement replacement = Replacement::Lru;
  u32 latency_cycles = 0;
  u32 miss_cycles = 0;
  u32 addresses_per_cycle = 0;
  f64 bytes_per_cycle = 0;
  f64 miss_bytes_per_cycle = 0;
  u32 instruction_queue = 0;
  u32 miss_queue = 0;
  u32 banks = 4;
  u32 bank_cycles = 1;
  bool in_order = false;
  bool allocate_on_write = false;
  f64 scattered_bandwidth_share = 1;
  u32 quad_bytes = 64;
};

// One for each XCD.
struct Tlb {
  u32 entries = 0;  // Zero if no translation misses.
  u32 page_bytes = 2 << 20;
  u32 miss_cycles = 99;
};

// From L2 outwards, a latency adds to that of the levels before, and rates and queues are those of one channel.
struct L2 {
  u64 size_bytes = 0;
  u32 ways = 0;
  Replacement replacement = Replacement::Lru;
  u32 channels = 0;
  u32 latency_cycles = 0;
  f64 read_bytes_per_cycle = 0;
  f64 write_bytes_per_cycle = 0;
  f64 atomics_per_cycle = 0;
  f64 fabric_bytes_per_cycle = 0;
  u32 miss_queue = 0;
  bool keep_between_launches = true;
  bool keep_written_lines = true;
};

struct InfinityCache {
  u64 size_bytes = 0;  // Zero for none.
  u32 ways = 0;
  Replacement replacement = Replacement::Lru;
  u32 latency_cycles = 0;
  f64 bytes_per_cycle = 0;
};

struct Hbm {
  u64 size_bytes = 0;
  u32 channels = 0;  // Each has a slice of the Infinity Cache in front of it.
  u32 latency_cycles = 0;
  f64 gigabytes_per_second = 0;  // Of all channels together.
};

struct Dispatch {
  XcdPlacement xcd_placement = XcdPlacement::Interleaved;
  CuPlacement cu_placement = CuPlacement::RoundRobin;
  f64 group_cycles = 0;
  f64 wave_cycles = 0;
  u32 latency_cycles = 0;
};

struct Host {
  u32 launch_ns = 0;
  u32 launch_interval_ns = 0;
  u32 synchronize_ns = 0;
  u32 event_ns = 0;
  u32 copy_to_device_ns = 0;
  u32 copy_from_device_ns = 0;
  f64 link_gigabytes_per_second = 0;
};

// How the model is stepped. These are `sim` keys, since they describe no hardware.
struct Stepping {
  u32 quantum_cycles = 0;  // Zero for the longest that the machine allows.
  bool reverse_units = false;
};

struct Machine {
  Chip gpu;
  Cu cu;
  Valu valu;
  Matrix matrix;
  Lds lds;
  InstructionCache instruction_cache;
  ScalarL1 scalar_l1;
  VectorL1 vector_l1;
  Tlb tlb;
  L2 l2;
  InfinityCache infinity_cache;
  Hbm hbm;
  Dispatch dispatch;
  Host host;
  Energy energy;
  Stepping stepping;
};

void add_machine_keys(KeyTable& keys, Machine& machine);

// Why the machine cannot be built; empty if it can.
std::vector<Conflict> machine_conflicts(const Machine& machine);

isa::Target target_of(const Machine& machine);

// The latency of the quickest L1 miss: no unit can see the effect of another sooner.
u32 longest_quantum(const Machine& machine);

}  // namespace lanewise::config
