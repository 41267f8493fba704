// The table from which energy is estimated.
#pragma once

#include <array>
#include <string_view>

#include "sim/config/key_table.h"

namespace lanewise::config {

enum class EnergyEvent : u8 {
  Instruction,
  ScalarOperation,
  ValuLane,
  F64Lane,
  TranscendentalLane,
  VgprRead,
  VgprWrite,
  OperandCache,
  LdsByte,
  ScalarL1Byte,
  VectorL1Byte,
  L2Byte,
  InfinityCacheByte,
  HbmByte,
  CuCycle,
};
inline constexpr size_t kEnergyEvents = static_cast<size_t>(EnergyEvent::CuCycle) + 1;
std::string_view energy_event_name(EnergyEvent event);  // Its key is energy.NAME_pj.

struct Energy {
  std::array<f64, kEnergyEvents> picojoules = {};
};

void add_energy_keys(KeyTable& keys, Energy& energy);

}  // namespace lanewise::config
