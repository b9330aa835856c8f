// Everything that is known about a run. Workers emit events, the journal keeps them, and judge/ reads them.
#pragma once

#include <functional>
#include <variant>

#include "model/events/repro.h"
#include "model/events/supervisor.h"
#include "model/events/telemetry.h"
#include "model/events/worker.h"

namespace vramwalk {

using Event =
    std::variant<RunStarted, MissingBackend, GpusCounted, LogExplained, TrialPlanned, TrialStarted,
                 TelemetryWorkerStarted, WorkerRestarted, WorkerEnded, RunEnded, DeviceFound, CheckedPassively,
                 KernelsLoaded, TwinOpened, OthersMeasured, ArenaTaken, TestStarted, TestFinished, TestSkipped,
                 Progress, Found, Measured, ErrorsFound, ErrorsSampled, CountersCorrupted, UnitsTested, SpeedsMeasured,
                 LatenciesMeasured, CellTried, CurvesMeasured, HostLimitsRead, LoadMeasured, Note, Problem,
                 DeviceFailed, StopConfirmed, WorkerFinished, SensorsRead, HealthRead, DriverReported, PeerRead>;

template <class... Types>
bool holds_any(const Event& event) {
  return (... || std::holds_alternative<Types>(event));
}

// These come from a thread of their own, so they are no sign that the tests are alive.
inline bool is_telemetry(const Event& event) {
  return holds_any<SensorsRead, HealthRead, DriverReported, PeerRead>(event);
}

using EventSink = std::function<void(const Event&)>;

// One line of the journal.
struct Record {
  double seconds = 0;
  std::string device;  // the trial: a device's id, with "#2" and so on after its first; empty for the run as a whole
  Event event;
};

}  // namespace vramwalk
