#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/device.h"
#include "probes/rig/step.h"

namespace vramwalk {

// The device memory in which a batch of launches keeps its counters, one slot for each.
class CounterBuffer {
 public:
  static constexpr size_t kSlots = 16;

  struct Batch {
    std::vector<Outcome> outcomes;
    std::string doubt;  // why a launch is unproved, if one is
  };

  explicit CounterBuffer(Device& device);

  // Runs each kernel once, so that the driver has set up all it needs before the memory is taken.
  void warm_up();

  // The buffer is given up while `work` runs.
  void do_without(const std::function<void()>& work);

  Batch run(std::span<const Step> steps, const std::function<Place(u64 offset)>& place_of);

  // Tests the buffer's own memory with host copies.
  std::optional<BadRange> audit(const Pattern& pattern, const std::function<void()>& empty_cache);

 private:
  void allocate();
  void clear_cells(size_t first_slot, size_t slots);

  Device& device_;
  Buffer buffer_;
};

}  // namespace vramwalk
