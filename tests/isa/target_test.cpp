// The expected figures are those of LLVM's occupancy remarks for gfx942, and the documented LDS granule.
#include "isa/target.h"

#include <gtest/gtest.h>

namespace lanewise::isa {
namespace {

TEST(Occupancy, StepsDownAtEachVectorRegisterLimit) {
  constexpr std::array<u32, 8> kLimits = {512, 256, 168, 128, 96, 80, 72, 64};
  for (u32 waves = 1; waves <= 8; ++waves) {
    const u32 limit = kLimits[waves - 1];
    EXPECT_EQ(max_vgprs_for({}, waves), limit);
    EXPECT_EQ(occupancy({}, {.vgprs = limit}).waves_per_simd, waves);
    EXPECT_EQ(occupancy({}, {.vgprs = limit + 1}).waves_per_simd, waves - 1);
    EXPECT_EQ(occupancy({}, {.vgprs = limit + 1}).limiter, Limiter::Vgprs);
  }
}

TEST(Occupancy, CountsTheSpecialScalarRegisters) {
  EXPECT_EQ(max_sgprs_for({}, 8), 94);
  EXPECT_EQ(max_sgprs_for({}, 7), 102);
  EXPECT_EQ(occupancy({}, {.sgprs = 94}).waves_per_simd, 8);
  EXPECT_EQ(occupancy({}, {.sgprs = 95}).waves_per_simd, 7);
  EXPECT_EQ(occupancy({}, {.sgprs = 95}).limiter, Limiter::Sgprs);
}

TEST(Occupancy, PlacesWholeGroups) {
  const Occupancy large = occupancy({}, {.group_size = 768});
  EXPECT_EQ(large.waves_per_simd, 6);
  EXPECT_EQ(large.limiter, Limiter::GroupSize);
  EXPECT_EQ(occupancy({}, {.vgprs = 129, .group_size = 1024}).groups_per_cu, 0);
  EXPECT_EQ(waves_per_simd_for_group({}, 257), 2);
}

TEST(Occupancy, RoundsLdsUpToItsGranule) {
  EXPECT_EQ(occupancy({}, {.lds_bytes = 21504, .group_size = 256}).groups_per_cu, 3);
  const Occupancy over = occupancy({}, {.lds_bytes = 21505, .group_size = 256});
  EXPECT_EQ(over.groups_per_cu, 2);
  EXPECT_EQ(over.limiter, Limiter::Lds);
}

}  // namespace
}  // namespace lanewise::isa
