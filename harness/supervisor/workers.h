#pragma once

#include <functional>

#include "base/stopwatch.h"
#include "model/event.h"

namespace vramwalk {

// How the loop over the workers hands on their events, and asks for their jobs.
struct WorkerCallbacks {
  // A worker's last event is always WorkerEnded. After TestStarted it waits until this has returned.
  std::function<void(size_t slot, const Event&)> on_event;

  // Asked many times a second.
  std::function<bool()> keep_going;

  // Asked for each empty slot, at the start and whenever any worker has ended.
  std::function<std::optional<Job>(size_t slot)> next_job;

  // Whether a job is held back for now. The empty slots are then also asked about once a second.
  std::function<bool()> has_paused_job = [] { return false; };

  // Once it has passed, workers are killed and not waited for, and no job starts.
  Deadline deadline{};
};

// Each slot runs one job at a time, in a process of its own. Returns when all are empty and there is no next job.
// A worker gets an override of the gfx version only from its job, never by inheritance.
void run_workers(size_t slots, const WorkerCallbacks& callbacks);

}  // namespace vramwalk
