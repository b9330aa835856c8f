#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "core/device_info.h"
#include "device/commands.h"
#include "device/images.h"

namespace vramwalk {

// The device itself reported an error. Every other exception is a set-up or API error, and says nothing of the card.
class DeviceFault : public std::runtime_error {
 public:
  DeviceFault(const std::string& message, bool timed_out) : std::runtime_error(message), timed_out_(timed_out) {}
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  bool timed_out_;
};

// The device lacks a feature that this work needs. Nothing is wrong with it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// For the benchmarks' sweep. A zero stands for the device's own choice.
struct LaunchShape {
  u32 threads = 0;
  u32 loads = 0;
  u32 blocks_per_unit = 0;
  std::span<const Image> images{};  // of kernels/shapes.cu
};

// Every call returns once its work is done.
class Device {
 public:
  Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  Device(Device&&) = delete;
  Device& operator=(Device&&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  // Which build of the kernels is loaded.
  [[nodiscard]] virtual std::string image() const = 0;

  virtual u64 free_bytes() = 0;

  // Empty where the memory is refused. A buffer must not outlive its device.
  virtual Buffer allocate(u64 bytes) = 0;
  virtual PinnedMemory allocate_pinned(u64 bytes) = 0;

  // Destroys the context and makes a new one. No buffer may be held.
  virtual void renew_context() = 0;

  // Of fill, check and check-and-rewrite, from now on. Throws Unsupported.
  virtual void set_shape(const LaunchShape& /*shape*/) { throw Unsupported("this device has one launch shape"); }

  virtual void write(Place to, std::span<const std::byte> bytes) = 0;
  virtual void read(Place from, std::span<std::byte> bytes) = 0;

  // Runs the commands back to back, and gives the seconds that each took by the device's own clock.
  virtual std::vector<double> run(std::span<const Command> commands) = 0;
};

}  // namespace vramwalk
