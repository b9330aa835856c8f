#pragma once

#include <functional>
#include <span>

#include "device/device.h"
#include "probes/memory/rig/step.h"

namespace vramwalk {

// The device memory in which launches keep their counters, one slot for each. It has two banks, so that one batch can
// be queued while another runs.
class CounterBuffer {
 public:
  static constexpr size_t kSlots = 16;  // of a bank

  struct Batch {
    std::vector<Outcome> outcomes;
    std::string why_unproved;    // why a launch is unproved, if one is
    std::exception_ptr failure;  // of the device, while the records of errors were being read
  };
  // Waits for a batch, and reads its counters.
  using PendingBatch = std::function<Batch()>;
  using PlaceOf = std::function<Place(u64 offset)>;

  explicit CounterBuffer(Device& device);

  // Makes one and warms it up, as the first work of a device. No memory is under test yet, so a fault here is no
  // DeviceFault: a driver that runs nothing, or code that does not suit the card, is the likelier cause.
  static CounterBuffer as_first_work(Device& device);

  // Runs each kernel once, so that the driver has set up all it needs before the memory is taken.
  void warm_up();

  // One brief launch, which reaches no memory under test.
  void keep_awake();

  // The buffer is given up while `work` runs.
  void with_buffer_released(const std::function<void()>& work);

  // At most two are pending, and they are awaited in order.
  PendingBatch submit(std::span<const Step> steps, const ShapeChoice& shapes, const PlaceOf& place_of);

  // Tests the buffer's own memory with host copies. `empty_cache` must launch nothing that counts in it.
  Outcome audit(const Pattern& pattern, const std::function<void()>& empty_cache);

 private:
  void allocate();
  Batch read_batch(std::span<const Step> steps, size_t first_slot, std::span<const double> seconds);
  void read_errors(const Step& step, size_t slot, u32 wrong_vectors, Outcome& outcome);
  void clear_buckets(size_t first_slot, size_t slots);

  Device& device_;
  Buffer buffer_;
  PinnedMemory host_totals_;
  size_t submissions_ = 0;
};

}  // namespace vramwalk
