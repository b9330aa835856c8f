// An engine's way to memory: translation, the card's defect, and the count of bytes that the clock goes by.
#pragma once

#include <atomic>
#include <utility>

#include "mock_kfd/driver/card.h"

namespace vramwalk::mock_kfd {

// An engine stops for good at any of these, at a Reset, or at an IllegalInstruction.
struct PageFault {
  u64 address = 0;
  bool is_read_only = false;
};
struct Halt {};

enum class Access : u8 { read, write };

class Bus {
 public:
  explicit Bus(const Card& card) : card_(card), defective_(card.defect ? card.defect->bytes : Range{}) {}

  // Throws where the card would stop.
  u8* reach(u64 address, u64 bytes, Access access) {
    if (!latest_.holds(address, bytes)) translate(address, bytes);
    if (access == Access::write && !latest_.is_writable()) throw PageFault{address, true};
    const u64 offset = address - latest_.address;
    if (offset < defective_.end && offset + bytes > defective_.begin && latest_.is_vram()) meet_defect(bytes);
    traffic_ += bytes;
    return latest_.contents + offset;
  }

  template <class Value>
  Value& at(u64 address) {
    return *reinterpret_cast<Value*>(reach(address, sizeof(Value), Access::read));
  }

  // For what the host reads or writes at the same time.
  template <class Value>
  std::atomic<Value>& shared(u64 address) {
    return at<std::atomic<Value>>(address);
  }

  // The host may free memory between packets.
  void forget_translations() { latest_ = previous_ = {}; }

  // The bytes reached since the last call. Slow ones count several times.
  u64 take_traffic() { return std::exchange(traffic_, 0); }

 private:
  void translate(u64 address, u64 bytes);
  void meet_defect(u64 bytes);

  const Card& card_;
  Range defective_;
  u64 traffic_ = 0;
  // Two, since a copy alternates between its source and its target.
  Allocation latest_;
  Allocation previous_;
};

}  // namespace vramwalk::mock_kfd
