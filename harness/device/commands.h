// Device memory, and the work that can be done on it.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <variant>

#include "core/launch_shape.h"
#include "kernels/abi.h"

namespace vramwalk {

// A byte in an allocation. Only the device knows what the handle means.
struct Place {
  u64 handle = 0;
  u64 offset = 0;
};

class Buffer {
 public:
  Buffer() = default;
  Buffer(u64 handle, std::function<void()> release) : handle_(handle), release_(std::move(release)) {}
  Buffer(Buffer&& other) noexcept : handle_(other.handle_), release_(std::exchange(other.release_, nullptr)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(release_, other.release_);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (release_) release_();
  }

  explicit operator bool() const { return release_ != nullptr; }
  [[nodiscard]] Place at(u64 offset) const { return {handle_, offset}; }

 private:
  u64 handle_ = 0;
  std::function<void()> release_;
};

// Host memory that the device can reach directly.
using PinnedMemory = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

// In the order of kernels::Action.
#define VRAMWALK_NAME(action) "vramwalk_" #action,
inline constexpr std::array kKernelNames{VRAMWALK_ACTIONS(VRAMWALK_NAME)};
#undef VRAMWALK_NAME

static_assert(std::ranges::all_of(kLaunchShapes, [](const LaunchShape& shape) {
  return shape.loads == kernels::kLoadsInFlight || shape.loads == kernels::kMostLoadsInFlight;
}));

// One launch of a kernel. The device chooses `arguments.blocks`. Totals and cells lie in one allocation,
// and data starts at a multiple of 256 bytes.
struct Walk {
  kernels::Action action = kernels::Action::check;
  Place data;
  Place source;
  Place totals;
  Place cells;
  kernels::WalkArguments arguments{};
  LaunchShape shape{};

  [[nodiscard]] bool streams() const { return action <= kernels::kLastStreaming; }
  [[nodiscard]] u32 loads() const { return streams() ? shape.loads : kernels::kLoadsInFlight; }
};

// The grid. Blocks that all fit on the card at once advance together, and blocks of one tile start in order.
// Any size between the two would pass over the range more than once, and a march would lose its direction.
inline u32 blocks_for(const Walk& walk, u32 threads, u32 resident) {
  if (walk.action == kernels::Action::chase) return 1;
  if (!walk.streams()) return std::clamp(walk.arguments.order.turns / threads, 1U, resident);
  const u32 tiles = std::max(1U, walk.arguments.vectors / (threads * walk.loads()));
  return walk.shape.tiled ? tiles : std::min(tiles, resident);
}

// The driver's own copy and memset.
struct DriverCopy {
  Place to;
  Place from;
  u64 bytes = 0;
};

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

struct Download {
  std::byte* to = nullptr;
  Place from;
  u64 bytes = 0;
};

using Command = std::variant<Walk, DriverCopy, DriverSet, Upload, Download>;

}  // namespace vramwalk
