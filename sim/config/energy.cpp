#include "sim/config/energy.h"

#include <fmt/core.h>

namespace lanewise::config {
namespace {

struct Row {
  std::string_view name;
  std::string_view event;
};

// In the order of EnergyEvent.
constexpr std::array<Row, kEnergyEvents> kRows = {{
    {"instruction", "fetching, decoding and issuing an instruction for a wave"},
    {"scalar_operation", "a scalar instruction or a branch, with its registers"},
    {"valu_lane", "an active lane of an ordinary vector ALU instruction"},
    {"f64_lane", "an active lane of 64-bit arithmetic"},
    {"transcendental_lane", "an active lane of rcp, sqrt, exp, log, sin or cos"},
    {"vgpr_read", "reading one lane of a vector register from its bank"},
    {"vgpr_write", "writing one lane of a vector register"},
    {"operand_cache", "reading or writing one lane of a register in the operand cache"},
    {"lds_byte", "a byte to or from the LDS"},
    {"scalar_l1_byte", "a byte from the scalar L1"},
    {"vector_l1_byte", "a byte to or from the vector L1"},
    {"l2_byte", "a byte to or from L2"},
    {"infinity_cache_byte", "a byte across the fabric, to or from the Infinity Cache"},
    {"hbm_byte", "a byte to or from HBM"},
    {"cu_cycle", "the clock and leakage of a compute unit and its share of the chip, in each cycle of a kernel"},
}};

}  // namespace

std::string_view energy_event_name(EnergyEvent event) { return kRows[static_cast<size_t>(event)].name; }

void add_energy_keys(KeyTable& keys, Energy& energy) {
  for (size_t event = 0; event < kEnergyEvents; ++event) {
    keys.real(fmt::format("energy.{}_pj", kRows[event].name), energy.picojoules[event], "pJ", {0, 1e6},
              fmt::format("Estimate for {}.", kRows[event].event));
  }
}

}  // namespace lanewise::config
