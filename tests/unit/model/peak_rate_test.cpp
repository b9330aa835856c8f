#include "model/peak_rate.h"

#include <gtest/gtest.h>

namespace vramwalk {
namespace {

DeviceInfo radeon_with(u32 memory_mhz, u32 bus_bits) {
  return {.backend = "hip", .memory_khz = memory_mhz * 1000, .bus_bits = bus_bits};
}

// The clocks are those that amdgpu reports, and the peaks those that AMD publishes.
TEST(PeakRate, OfARadeonIsThePublishedOne) {
  for (const auto& [card, chip, mhz, bits, gbps] : {std::tuple{"RX 580", "gfx803", 2000U, 256U, 256.0},
                                                    {"R9 Fury X", "gfx803", 500U, 4096U, 512.0},
                                                    {"Radeon VII", "gfx906", 1000U, 4096U, 1024.0},
                                                    {"RX 5500 XT", "gfx1012", 875U, 128U, 224.0},
                                                    {"RX 6900 XT", "gfx1030", 1000U, 256U, 512.0},
                                                    {"RX 7800 XT", "gfx1101", 1218U, 256U, 624.0},
                                                    {"RX 7900 XTX", "gfx1100", 1249U, 384U, 960.0},
                                                    {"RX 9070 XT", "gfx1201", 1258U, 256U, 640.0},
                                                    {"MI300X", "gfx942", 1300U, 8192U, 5325.0}})
    EXPECT_NEAR(amd_peak_gbps(radeon_with(mhz, bits), chip).value_or(0), gbps, gbps / 100) << card;
}

TEST(PeakRate, IsUnknownWhereItCouldBeWrong) {
  EXPECT_EQ(amd_peak_gbps(radeon_with(2498, 384), "gfx1100"), std::nullopt) << "a clock that is counted twice";
  EXPECT_EQ(amd_peak_gbps(radeon_with(96, 384), "gfx1100"), std::nullopt) << "the idle clock";
  EXPECT_EQ(amd_peak_gbps(radeon_with(1249, 0), "gfx1100"), std::nullopt) << "no width";
  EXPECT_EQ(amd_peak_gbps(radeon_with(1249, 384), "gfx1300"), std::nullopt) << "a later chip";
  DeviceInfo apu = radeon_with(800, 128);
  apu.kind = MemoryKind::integrated;
  EXPECT_EQ(amd_peak_gbps(apu, "gfx1103"), std::nullopt);
}

}  // namespace
}  // namespace vramwalk
