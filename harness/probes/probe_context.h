#pragma once

#include <span>
#include <thread>

#include "base/random.h"
#include "device/device.h"
#include "probes/progress_emitter.h"

namespace vramwalk {

// The kernels did not show that they did their work. That is no finding, but a broken part can be behind it.
class Unproved : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What every probe gets: the device, the way to report, the time, and random numbers that follow from the run's seed.
class ProbeContext {
 public:
  ProbeContext(Device& device, ProgressEmitter& emitter, Random& random,
               std::span<const std::unique_ptr<Device>> peers = {})
      : device_(device), emitter_(emitter), random_(random), peers_(peers) {}

  Device& device() { return device_; }
  [[nodiscard]] const DeviceInfo& info() const { return device_.info(); }
  // Further devices, for a probe whose row in the catalogue asks for them.
  [[nodiscard]] std::span<const std::unique_ptr<Device>> peers() const { return peers_; }
  ProgressEmitter& emitter() { return emitter_; }
  TestClock& clock() { return emitter_.clock(); }
  Random& random() { return random_; }

  // Waits, without looking dead. Throws OutOfTime.
  void idle(double seconds) {
    constexpr double kHeartbeatSeconds = 0.1;
    for (const double end = clock().seconds() + seconds; clock().seconds() < end; emitter_.heartbeat()) {
      clock().throw_if_out_of_time();
      emitter_.throw_if_stopped();
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(kHeartbeatSeconds, end - clock().seconds())));
    }
  }

 private:
  Device& device_;
  ProgressEmitter& emitter_;
  Random& random_;
  std::span<const std::unique_ptr<Device>> peers_;
};

}  // namespace vramwalk
