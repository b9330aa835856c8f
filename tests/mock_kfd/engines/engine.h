#pragma once

#include <functional>
#include <thread>

#include "mock_kfd/engines/bus.h"

namespace vramwalk::mock_kfd {

// A thread that serves one of the runtime's queues, packet by packet.
class Engine {
 public:
  using ServePacket = void (*)(Engine&);

  Engine(Card& card, const kfd_ioctl_create_queue_args& queue, ServePacket serve_packet);

  Card& card() { return card_; }
  Bus& bus() { return bus_; }
  [[nodiscard]] const kfd_ioctl_create_queue_args& queue() const { return queue_; }

  // Polls, and takes no time on the cards' clock. Throws Halt when the queue is destroyed.
  void await(const std::function<bool()>& condition);

 private:
  void serve(ServePacket serve_packet);
  void report(const PageFault& fault);

  Card& card_;
  kfd_ioctl_create_queue_args queue_;
  Bus bus_;
  std::stop_token stop_;
  std::jthread thread_;
};

}  // namespace vramwalk::mock_kfd
