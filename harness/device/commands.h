// Device memory, and the work that can be done on it.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "kernels/memory/abi.h"
#include "model/launch_shape.h"

namespace vramwalk {

// A byte in an allocation. Only the device knows what the handle means.
struct Place {
  u64 handle = 0;
  u64 offset = 0;
};

// An allocation on a device. It is freed with this object.
class Buffer {
 public:
  Buffer() = default;
  Buffer(u64 handle, const std::function<void()>& release)
      : handle_(handle), owner_(this, [release](void*) { release(); }) {}

  explicit operator bool() const { return owner_ != nullptr; }
  [[nodiscard]] Place at(u64 offset) const { return {handle_, offset}; }

 private:
  u64 handle_ = 0;
  std::unique_ptr<void, std::function<void(void*)>> owner_;  // only its deleter matters
};

// Host memory that the device can reach directly.
using PinnedMemory = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

#define VRAMWALK_ROW(action, number) std::pair{kernels::Action::action, "vramwalk_" #action},
inline constexpr std::array kMemoryKernels{VRAMWALK_ACTIONS(VRAMWALK_ROW)};
#undef VRAMWALK_ROW

inline const char* kernel_name(kernels::Action action) {
  return std::ranges::find(kMemoryKernels, action, [](const auto& row) { return row.first; })->second;
}

static_assert(std::ranges::all_of(kLaunchShapes, [](const LaunchShape& shape) {
  return shape.loads == kernels::kLoadsInFlight || shape.loads == kernels::kMostLoadsInFlight;
}));

// One launch of a kernel of the memory family, which every back end has. The device chooses `arguments.blocks`. Totals
// and buckets lie in one allocation, and data starts at a multiple of 256 bytes.
struct Walk {
  kernels::Action action = kernels::Action::check;
  Place data{};
  Place source{};
  Place totals{};
  Place buckets{};
  kernels::WalkArguments arguments{};
  LaunchShape shape{};

  [[nodiscard]] bool streams() const { return kernels::is_streaming(action); }
  [[nodiscard]] u32 loads() const { return streams() ? shape.loads : kernels::kLoadsInFlight; }
};

// The grid. Blocks that all fit on the card at once advance together, and blocks of one tile start in order.
// Any size between the two would pass over the range more than once, and a march would lose its direction.
inline u32 blocks_for(const Walk& walk, u32 threads, u32 resident) {
  if (walk.action == kernels::Action::chase) return 1;
  if (!walk.streams()) return std::clamp(walk.arguments.order.accesses / threads, 1U, resident);
  const u32 tiles = std::max(1U, walk.arguments.vectors / (threads * walk.loads()));
  return walk.shape.tiled ? tiles : std::min(tiles, resident);
}

// One launch of a kernel of any family that the device has loaded.
struct Launch {
  std::string family;
  std::string kernel;
  u32 blocks = 1;
  u32 threads = kernels::kBlockThreads;
  u32 shared_bytes = 0;                // of dynamic shared memory
  std::vector<Place> buffers{};        // the kernel's first parameters, as pointers
  std::vector<std::byte> arguments{};  // its last one, the family's struct
};

// For a Launch. A device knows its pinned memory by the host's pointer.
inline Place place_of(const PinnedMemory& memory) { return {reinterpret_cast<u64>(memory.get()), 0}; }

// The driver's own copy and memset.
struct DriverCopy {
  Place to;
  Place from;
  u64 bytes = 0;
  std::optional<int> peer{};  // the ordinal of the device that holds `to`, where that is another
};

// A fill with one word, by the driver's own routine.
struct DriverSet {
  Place to;
  u32 word = 0;
  u64 bytes = 0;
};

// Timed transfers from and to host memory.
struct Upload {
  Place to;
  const std::byte* from = nullptr;
  u64 bytes = 0;
};

// A copy from the device to the host.
struct Download {
  std::byte* to = nullptr;
  Place from;
  u64 bytes = 0;
};

using Command = std::variant<Walk, Launch, DriverCopy, DriverSet, Upload, Download>;

}  // namespace vramwalk
