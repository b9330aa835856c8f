#pragma once

#include <functional>
#include <vector>

#include "core/event.h"

namespace vramwalk {

inline constexpr const char* kWorkerArgument = "--internal-worker";

// Runs each job in a process of its own, all at once, and returns when every one has ended.
// A job's last event is always WorkerEnded. `keep_going` is asked many times a second.
void run_workers(const std::vector<Job>& jobs, const std::function<void(size_t job, const Event&)>& on_event,
                 const std::function<bool()>& keep_going);

// The other side: does the job on standard input, and exits.
[[noreturn]] void be_worker();

}  // namespace vramwalk
