#include "supervisor/workers.h"

#include <map>
#include <system_error>
#include <utility>

#include "base/line_buffer.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "os/drivers.h"
#include "os/files.h"
#include "os/process.h"
#include "store/record_json.h"
#include "supervisor/visibility.h"
#include "supervisor/watchdog.h"
#include "worker/worker_main.h"

namespace vramwalk {
namespace {

constexpr double kTickSeconds = 0.05;
constexpr size_t kKeptOutputBytes = 2000;

// For a worker that is stopped to read the card's counters a last time.
constexpr double kSecondsToStop = 2.5;

// After this a killed worker is left behind: one that is stuck in the kernel may never go.
constexpr double kSecondsToDie = 1.5;

// For a worker that has said all it has to say, and only frees its memory.
constexpr double kSecondsToLeave = 10;

Environment environment_for(const Job& job) {
  const std::string radv_options = os::environment("RADV_DEBUG").value_or("");
  Environment for_drivers{
      // Otherwise CUDA loads each kernel at its first use, when there is no memory left for it.
      {"CUDA_MODULE_LOADING", "EAGER"},
      // Otherwise HIP 7 answers a hang, an ECC error and another card's reset all with error 719.
      {"HIP_SKIP_ABORT_ON_GPU_ERROR", "0"},
      // Otherwise HIP on Windows keeps freed buffers on the card, and puts new ones in the host's RAM.
      {"GPU_RESOURCE_CACHE_SIZE", "0"},
      // On RDNA 4, RADV would compress plain patterns, and their bits would not reach the cells.
      {"RADV_DEBUG", radv_options.empty() ? "nodcc" : radv_options + ",nodcc"}};
  // The user has not asked for Vulkan, so an overlay for games that crashes in it must not end the test.
  if (job.memory_twin) for_drivers.push_back({"VK_LOADER_LAYERS_DISABLE", "~implicit~"});
  Environment environment = without_overrides(os::own_environment());
  for (const Environment& layer : {for_drivers, own_cards_only(job), job.environment})
    environment = overlaid(environment, layer);
  return environment;
}

class Worker {
 public:
  Worker(const Job& job, EventSink sink)
      : sink_(std::move(sink)),
        options_(job.options),
        is_starting_cuda_(job.device.backend == "cuda" && os::platform() == Platform::linux_),
        watchdog_(options_.hang_timeout, options_.setup_timeout),
        process_(kWorkerArgument, encode(job), environment_for(job)) {}

  [[nodiscard]] const os::ChildProcess& process() const { return process_; }

  // Returns true once the worker has ended.
  bool poll() {
    // In this order, so that nothing it said before it died is lost.
    const auto status = process_.exit_status();
    const bool spoke = relay_messages();
    output_ += process_.read_output();
    output_.erase(0, subtract_or_zero(output_.size(), kKeptOutputBytes));

    if (status || (killed_ && killed_->seconds() > kSecondsToDie)) {
      report_end(status);
      return true;
    }
    if (stopped_) {
      if (process_.suspended() || stopped_->seconds() > kSecondsToStop) kill(end_.ending, end_.message);
      return false;
    }
    const double elapsed = std::exchange(since_polled_, {}).seconds();
    const auto overdue = watchdog_.advance(spoke ? 0 : elapsed, process_.suspended());
    if (overdue == Ending::hung) {
      kill(Ending::hung, fmt::format("a launch did not finish within {}", format_seconds(options_.hang_timeout)));
    } else if (overdue) {
      kill(Ending::silent, fmt::format("the worker {} for {} (--setup-timeout){}",
                                       process_.suspended() ? "was suspended" : "did not answer",
                                       format_seconds(options_.setup_timeout), slow_start_hint()));
    }
    return false;
  }

  void stop() {
    if (stopped_ || killed_) return;
    stopped_.emplace();
    end_ = {Ending::stopped, "it was stopped before the end", ""};
    process_.ask_to_stop();
  }

  void abandon() {
    kill(watchdog_.quiet_seconds() > options_.setup_timeout ? Ending::silent : Ending::stopped,
         fmt::format("it had not finished at the {}{}", kStoppedByTimeout, slow_start_hint()));
    relay_messages();
    send_end();
  }

 private:
  [[nodiscard]] std::string_view slow_start_hint() const {
    if (!is_starting_cuda_ || process_.suspended()) return "";
    return "; NVIDIA's driver takes seconds to start a card unless persistence mode is on (nvidia-smi -pm 1)";
  }

  void kill(Ending why, std::string message) {
    if (killed_) return;
    killed_.emplace();
    end_ = {why, std::move(message), ""};
    process_.kill();
  }

  bool relay_messages() {
    bool spoke = false;
    messages_.feed(process_.read_messages(), [&](std::string_view line) {
      const auto record = decode_record(line);
      const Event event = record ? record->event : Problem{"the worker sent a message that cannot be read"};
      if (std::holds_alternative<WorkerFinished>(event)) watchdog_ = {kSecondsToLeave, kSecondsToLeave};
      if (std::holds_alternative<KernelsLoaded>(event)) is_starting_cuda_ = false;
      if (!is_telemetry(event)) watchdog_.heard(event);
      spoke = spoke || !is_telemetry(event);
      sink_(event);
      if (std::holds_alternative<TestStarted>(event)) process_.acknowledge();
    });
    return spoke;
  }

  void report_end(const std::optional<os::ExitStatus>& status) {
    if (!status) {
      end_.message += "; the worker could not be killed, and may still hold the device";
    } else if (!killed_ && !stopped_) {
      Ending by_signal = status->aborted ? Ending::aborted : Ending::killed;
      if (status->crashed) by_signal = Ending::crashed;
      end_ = {status->signalled ? by_signal : Ending::exited, "the worker " + status->description, "",
              status->bus_error};
    }
    send_end();
  }

  void send_end() {
    end_.output = trimmed(output_);
    sink_(end_);
  }

  EventSink sink_;
  RunOptions options_;
  bool is_starting_cuda_;
  Watchdog watchdog_;
  os::ChildProcess process_;
  Stopwatch since_polled_;
  LineBuffer messages_;
  std::string output_;
  std::optional<Stopwatch> stopped_;
  std::optional<Stopwatch> killed_;
  WorkerEnded end_;
};

void fill_slots(std::map<size_t, Worker>& workers, size_t slots, const WorkerCallbacks& callbacks) {
  for (size_t slot = 0; slot < slots && !callbacks.deadline.has_passed(); ++slot) {
    const auto job = workers.contains(slot) ? std::nullopt : callbacks.next_job(slot);
    if (!job) continue;
    try {
      workers.try_emplace(slot, *job, [&callbacks, slot](const Event& event) { callbacks.on_event(slot, event); });
    } catch (const std::system_error& error) {
      callbacks.on_event(slot,
                         WorkerEnded{Ending::exited, "no worker could be started: " + error.code().message(), ""});
    }
  }
}

}  // namespace

void run_workers(size_t slots, const WorkerCallbacks& callbacks) {
  std::map<size_t, Worker> workers;
  Stopwatch since_filled;
  fill_slots(workers, slots, callbacks);
  for (bool goes_on = true; !workers.empty() || (goes_on && callbacks.has_paused_job());) {
    const auto processes = transformed(workers, [](const auto& slot) { return &slot.second.process(); });
    os::ChildProcess::wait_for_any(processes, kTickSeconds);
    std::vector<size_t> ended;
    for (auto& [index, worker] : workers) {
      if (worker.poll()) ended.push_back(index);
    }
    for (const size_t index : ended) workers.erase(index);
    if (callbacks.deadline.has_passed()) {
      for (auto& [index, worker] : workers) worker.abandon();
      return;
    }
    goes_on = callbacks.keep_going();
    if (!goes_on) {
      for (auto& [index, worker] : workers) worker.stop();
    } else if (!ended.empty() || (callbacks.has_paused_job() && since_filled.seconds() >= 1)) {
      fill_slots(workers, slots, callbacks);
      since_filled = {};
    }
  }
}

}  // namespace vramwalk
