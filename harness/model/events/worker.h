// The events in which a worker tells what its tests did and saw.
#pragma once

#include "model/curve.h"
#include "model/device_info.h"
#include "model/finding.h"
#include "model/grid.h"
#include "model/host_limit.h"
#include "model/measurement.h"

namespace vramwalk {

// A device that a back end lists.
struct DeviceFound {
  DeviceInfo info;
};
VRAMWALK_EVENT(DeviceFound, "device-found", info)

// Why a card is not tested: --passive was given, or another program is using it.
VRAMWALK_ENUM(PassiveReason, asked, busy)

// The worker runs no test, and only reads what the card reports.
struct CheckedPassively {
  PassiveReason reason = PassiveReason::asked;
};
VRAMWALK_EVENT(CheckedPassively, "checked-passively", reason)

// The driver has accepted the kernels.
struct KernelsLoaded {};
VRAMWALK_EVENT(KernelsLoaded, "kernels-loaded")

// The tests of the memory run on the job's twin.
struct TwinOpened {
  DeviceInfo info;
};
VRAMWALK_EVENT(TwinOpened, "twin-opened", info)

// After a reset, before the card is opened again: the share of the time for which other programs keep it busy.
struct OthersMeasured {
  std::optional<double> busy_share;
};
VRAMWALK_EVENT(OthersMeasured, "others-measured", busy_share)

// The memory for the tests, called the arena, has been allocated.
struct ArenaTaken {
  std::string image;
  u64 free_bytes = 0;
  u64 headroom_bytes = 0;  // left for a display or for the host
  u64 arena_bytes = 0;
  Range range;  // the part to test
};
VRAMWALK_EVENT(ArenaTaken, "arena-taken", image, free_bytes, headroom_bytes, arena_bytes, range)

// A test is about to launch its first kernel.
struct TestStarted {
  std::string test;
};
VRAMWALK_EVENT(TestStarted, "test-started", test)

// A trial's totals are the sum of these.
struct TestFinished {
  std::string test;
  double seconds = 0;
  double device_seconds = 0;
  u64 moved_bytes = 0;
  u64 runs = 1;  // that came to their end

  void add(const TestFinished& more) {
    seconds += more.seconds;
    device_seconds += more.device_seconds;
    moved_bytes += more.moved_bytes;
    runs += more.runs;
  }
};
VRAMWALK_EVENT(TestFinished, "test-finished", test, seconds, device_seconds, moved_bytes, runs)

// A test cannot run on this device.
struct TestSkipped {
  std::string test;
  std::string reason;
};
VRAMWALK_EVENT(TestSkipped, "test-skipped", test, reason)

// Sent before and after every piece of device work, so that the last one says what a dead worker was doing.
struct Progress {
  std::string test;
  std::string step;
  std::optional<Range> in_flight;
  u64 round = 1;
  double done = 0;  // share of the first round
  u64 moved_bytes = 0;
  std::vector<Range> tested;            // written, read back from DRAM and compared
  std::vector<Range> searched_clean{};  // touched without a fault, while narrowing one
  std::string launch_shape{};           // empty until the memory is taken
  u64 spilled_bytes = 0;                // of the arena, the most that the driver has moved to the host
  std::vector<Range> in_both_polarities{};
  double seconds = 0;          // under test, with those of earlier workers
  std::string idle_card{};     // of a pair, the one that has no part in the work; empty while data crosses their link
  u64 checked_bytes = 0;       // compared word by word
  u64 errors = 0;              // wrong reads and wrong results
  bool is_diagnosing = false;  // it has seen wrong data that it has not yet reported

  std::optional<CellInProgress> cell{};  // of a walk's grid
  bool is_on_twin = false;
};
VRAMWALK_EVENT(Progress, "progress", test, step, in_flight, round, done, moved_bytes, tested, scouted, launch_shape,
               spilled_bytes, in_both_polarities, seconds, idle_card, checked_bytes, errors, is_diagnosing, cell,
               is_on_twin)

// Any probe reports trouble with this.
struct Found {
  Finding finding;
};
VRAMWALK_EVENT(Found, "found", finding)

// Any probe reports its figures with this.
struct Measured {
  std::vector<Measurement> measurements;
};
VRAMWALK_EVENT(Measured, "measured", measurements)

// Words were read back wrong.
struct ErrorsFound {
  std::vector<BadRange> ranges;
};
VRAMWALK_EVENT(ErrorsFound, "errors-found", ranges)

// For --samples: wrong words that have not been sent before.
struct ErrorsSampled {
  std::string test;
  u64 round = 1;
  std::vector<Sample> samples{};
};
VRAMWALK_EVENT(ErrorsSampled, "errors-sampled", test, round, samples)

// The memory that holds the kernels' counters, outside the arena, gave wrong data.
struct CountersCorrupted {
  BadRange errors;
};
VRAMWALK_EVENT(CountersCorrupted, "counters-corrupted", errors)

// The multiprocessors on which one test of the chip is shown to have run.
struct UnitsTested {
  std::vector<u32> units;  // in order
};
VRAMWALK_EVENT(UnitsTested, "units-tested", units)

// The read rate of each part of the memory.
struct SpeedsMeasured {
  std::vector<SpeedBin> bins;
};
VRAMWALK_EVENT(SpeedsMeasured, "speeds-measured", bins)

// The latency of each part of the memory.
struct LatenciesMeasured {
  std::vector<LatencyBin> bins;
};
VRAMWALK_EVENT(LatenciesMeasured, "latencies-measured", bins)

// A cell of a walk's grid has been tested, or left out.
struct CellTried {
  GridCell cell;
  u64 largest_bytes = 0;        // that can be allocated
  bool has_only_begun = false;  // only in old journals, whose progress names no cell
};
VRAMWALK_EVENT(CellTried, "cell-tried", cell, largest_bytes, has_only_begun)

// Bandwidth and latency against size, and latency against stride.
struct CurvesMeasured {
  std::vector<CurvePoint> curve;
  std::vector<StridePoint> strides;
};
VRAMWALK_EVENT(CurvesMeasured, "curves-measured", curve, strides)

// The operating system's limits on memory, as they are now.
struct HostLimitsRead {
  std::vector<HostLimit> limits;
};
VRAMWALK_EVENT(HostLimitsRead, "host-limits-read", limits)

// The rate of full-rate traffic, once a second or more often.
struct LoadMeasured {
  double gbps = 0;
  double seconds = 0;  // over which it was measured
};
VRAMWALK_EVENT(LoadMeasured, "load-measured", gbps, seconds)

// Worth telling, and no reason to doubt the verdict.
struct Note {
  std::string message;
};
VRAMWALK_EVENT(Note, "note", message)

// Something asked for could not be done or proved.
struct Problem {
  std::string message;
  bool blocks_fallback = false;  // it is not that the kernels do not load, so Vulkan is no way round it
  bool is_driver_hung = false;
};
VRAMWALK_EVENT(Problem, "problem", message, blocks_fallback, is_driver_hung)

// The driver reported a fault, after which this process cannot use the device.
struct DeviceFailed {
  std::string message;
  bool timed_out = false;  // the launch hung, and the driver ended it
  bool by_ecc = false;
};
VRAMWALK_EVENT(DeviceFailed, "device-failed", message, timed_out, by_ecc)

// The worker has been asked to stop, and the card has since finished more work, so it was not hanging.
struct StopConfirmed {};
VRAMWALK_EVENT(StopConfirmed, "stop-confirmed")

// The worker has done all of its job.
struct WorkerFinished {};
VRAMWALK_EVENT(WorkerFinished, "worker-finished")

}  // namespace vramwalk
