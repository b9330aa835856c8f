// The few declarations of the graphics kernel's interface (d3dkmthk.h) that are needed. MinGW lacks that header.
#pragma once

#include <array>

#include "base/range.h"
#include "os/windows/api.h"

namespace vramwalk::os::d3dkmt {

using Status = LONG;  // zero for success
using AdapterHandle = u32;

struct OpenAdapter {
  LUID luid{};
  AdapterHandle adapter = 0;
};

struct ListedAdapter {
  AdapterHandle adapter = 0;
  LUID luid{};
  u32 sources = 0;
  BOOL prefers_precise_regions = FALSE;
};

struct ListAdapters {
  u32 count = 0;
  ListedAdapter* adapters = nullptr;
};

enum class Segments : u32 { local, non_local };  // NOLINT(performance-enum-size): the size is given

struct VideoMemoryQuery {
  HANDLE process = nullptr;  // this one
  AdapterHandle adapter = 0;
  Segments segments = Segments::local;
  u64 budget = 0;
  u64 usage = 0;
  std::array<u64, 2> reservations{};
  u32 physical_adapter = 0;
};

// `answer` is one of the structures below, and `type` its kType.
struct InfoQuery {
  AdapterHandle adapter = 0;
  u32 type = 0;
  void* answer = nullptr;
  u32 bytes = 0;
};

struct Address {
  static constexpr u32 kType = 6;
  u32 bus, device, function;
};

struct DriverVersion {
  static constexpr u32 kType = 18;
  std::array<std::uint16_t, 4> parts;  // the last first
};

// Clocks are in hertz, and temperatures in tenths of a degree.
struct EnginePerformance {
  static constexpr u32 kType = 61;
  u32 engine, physical_adapter;
  u64 clock;
  std::array<u64, 2> highest_clocks;
  std::array<u32, 3> voltages;
  u64 transition_latency;
};

struct Performance {
  static constexpr u32 kType = 62;
  u32 physical_adapter;
  u64 memory_clock;
  std::array<u64, 2> highest_memory_clocks, traffic;
  u32 fan_rpm, power_permille, temperature;
  std::uint8_t power_state_override;
};

struct PerformanceLimits {
  static constexpr u32 kType = 63;
  u32 physical_adapter;
  std::array<u64, 2> highest_traffic;
  u32 highest_fan_rpm, damage_temperature, throttling_temperature;
};

struct GpuVersion {
  static constexpr u32 kType = 64;
  u32 physical_adapter;
  std::array<wchar_t, 32> bios, architecture;
};

// The answers to a StatisticsQuery begin like these.
struct AdapterStatistics {
  static constexpr u32 kType = 0;
  u32 segments, engines;
};

struct SegmentStatistics {
  static constexpr u32 kType = 3;
  static constexpr u64 kInSystemMemory = 1;  // a property
  u64 limit, committed, resident, evicted;
  std::array<u32, 2> allocations;
  u32 is_aperture;  // so it only maps the host's RAM
  std::array<u64, 5> evicted_by_priority;
  u64 system_memory_end, power_flags, properties;
};

struct EngineStatistics {
  static constexpr u32 kType = 5;
  u64 running_time;  // in steps of 100 ns, though the header says microseconds
};

struct StatisticsQuery {
  u32 type = 0;
  LUID luid{};
  HANDLE process = nullptr;
  std::array<u64, 97> answer{};
  u32 index = 0;  // of the segment or the engine
};

static_assert(sizeof(StatisticsQuery) == 808 && sizeof(SegmentStatistics) == 112);
static_assert(sizeof(ListedAdapter) == 20 && sizeof(VideoMemoryQuery) == 56 && sizeof(InfoQuery) == 24 &&
              sizeof(EnginePerformance) == 56 && sizeof(Performance) == 64 && sizeof(PerformanceLimits) == 40 &&
              sizeof(GpuVersion) == 132);

// Our name, the symbol in gdi32.dll, and what its one parameter points to.
#define VRAMWALK_D3DKMT_ENTRY_POINTS(X)                         \
  X(list_adapters, D3DKMTEnumAdapters2, ListAdapters)           \
  X(open, D3DKMTOpenAdapterFromLuid, OpenAdapter)               \
  X(close, D3DKMTCloseAdapter, const AdapterHandle)             \
  X(video_memory, D3DKMTQueryVideoMemoryInfo, VideoMemoryQuery) \
  X(statistics, D3DKMTQueryStatistics, StatisticsQuery)         \
  X(info, D3DKMTQueryAdapterInfo, InfoQuery)

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it expands to a declaration
#define VRAMWALK_MEMBER(name, symbol, Parameter) Status (*name)(Parameter*) = nullptr;
  VRAMWALK_D3DKMT_ENTRY_POINTS(VRAMWALK_MEMBER)
#undef VRAMWALK_MEMBER
};

}  // namespace vramwalk::os::d3dkmt
