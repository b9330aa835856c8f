#pragma once

#include <functional>
#include <vector>

#include "core/event.h"

namespace vramwalk {

inline constexpr const char* kWorkerArgument = "--internal-worker";

struct Overseer {
  // A worker's last event is always WorkerEnded. After TestStarted it waits until this has returned.
  std::function<void(size_t job, const Event&)> on_event;

  // Asked many times a second.
  std::function<bool()> keep_going;

  // Asked when a worker has ended: the job, if any, of one to take its place.
  std::function<std::optional<Job>(size_t job)> successor = [](size_t) { return std::nullopt; };
};

// Runs each job in a process of its own, all at once, and returns when every one has ended.
// A worker gets an override of the gfx version only from its job, never by inheritance.
void run_workers(const std::vector<Job>& jobs, const Overseer& overseer);

// The other side: does the job on standard input, and exits.
[[noreturn]] void be_worker();

}  // namespace vramwalk
