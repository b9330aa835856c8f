#pragma once

#include <optional>
#include <string>

#include "core/device_info.h"
#include "core/suite.h"
#include "core/units.h"

namespace vramwalk {

// Which of the built-in NVIDIA images to load.
enum class ImageChoice : std::uint8_t { automatic, machine_code, ptx };

struct RunOptions {
  std::optional<Size> size;
  std::optional<Range> range;
  std::optional<double> duration;
  u64 seed = 0;
  double hang_timeout = 30;
  double setup_timeout = 120;
  double min_coverage = 0.5;
  bool fail_fast = false;
  ImageChoice image = ImageChoice::automatic;
};

// What one worker process is to do: list a back end's devices, or (given a suite) test one of them.
struct Job {
  DeviceInfo device;
  std::optional<SuiteSource> suite{};
  RunOptions options{};
  u32 host_memory_users = 1;  // workers of this run that take their arena from the host's memory
};

}  // namespace vramwalk
