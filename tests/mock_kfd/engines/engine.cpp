#include "mock_kfd/engines/engine.h"

#include <chrono>

namespace vramwalk::mock_kfd {

Engine::Engine(Card& card, const kfd_ioctl_create_queue_args& queue, ServePacket serve_packet)
    : card_(card), queue_(queue), bus_(card), thread_([this, serve_packet](std::stop_token stop) {
        stop_ = std::move(stop);
        serve(serve_packet);
      }) {}

void Engine::await(const std::function<bool()>& condition) {
  // A busy queue is answered soon, and an idle one costs the host little.
  constexpr std::chrono::microseconds kShortestPause(20);
  constexpr std::chrono::microseconds kLongestPause(1000);
  for (auto pause = kShortestPause;; pause = std::min(2 * pause, kLongestPause)) {
    bus_.forget_translations();
    if (condition()) break;
    if (stop_.stop_requested()) throw Halt{};
    std::this_thread::sleep_for(pause);
  }
  bus_.forget_translations();
  bus_.take_traffic();
}

void Engine::serve(ServePacket serve_packet) {
  try {
    while (true) serve_packet(*this);
  } catch (const PageFault& fault) {
    report(fault);
  } catch (const Reset& reset) {
    card_.resets.announce(reset);
  } catch (const IllegalInstruction& illegal) {
    complain(illegal.what);
  } catch (const Halt&) {
    return;
  }
}

void Engine::report(const PageFault& fault) {
  kfd_event_data event{};
  kfd_hsa_memory_exception_data& details = event.memory_exception_data;
  details.gpu_id = card_.gpu_id();
  details.va = round_down(fault.address, kPageBytes);
  (fault.is_read_only ? details.failure.ReadOnly : details.failure.NotPresent) = 1;
  card_.events.set_all(KFD_IOC_EVENT_MEMORY, event);
}

}  // namespace vramwalk::mock_kfd
