#include "telemetry/monitor.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "driver_messages/lookup.h"
#include "telemetry/driver_log.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

constexpr auto kSamplePeriod = std::chrono::milliseconds(500);
constexpr auto kPatience = std::chrono::seconds(2);
// The first reading includes the start of the vendor's library, which is slow on a node with many cards.
constexpr auto kFirstPatience = std::chrono::seconds(10);
// Counters cost a driver more than sensors do.
constexpr u64 kSamplesPerHealth = 10;
// With the last reading, these are as many as judge/timeline.cpp asks for.
constexpr u64 kSamplesOfSlowdown = 3;

// "its core is at 94 °C, and it shuts down at 95 °C", where a card is that close to its limit.
std::optional<std::string> near_shutdown(const Sensors& sensors, const ThermalLimits& limits) {
  constexpr double kMargin = 2;
  for (const auto& [part, value, limit] : {std::tuple{"core", sensors.core_celsius, limits.core_celsius},
                                           {"junction", sensors.hotspot_celsius, limits.hotspot_celsius},
                                           {"memory", sensors.memory_celsius, limits.memory_celsius}}) {
    if (!value || !limit || *limit < kLowestShutdownCelsius || *value < *limit - kMargin) continue;
    return fmt::format("its {} is at {}, and it shuts down at {}", part, format_celsius(*value),
                       format_celsius(*limit));
  }
  return std::nullopt;
}

std::optional<std::string> above_max_temp(const Sensors& sensors, std::optional<double> max_celsius) {
  if (!max_celsius || sensors.celsius() < max_celsius) return std::nullopt;
  return fmt::format("it was stopped at {}, the limit of --max-temp", format_celsius(sensors.celsius().value_or(0)));
}

}  // namespace

struct Monitor::Shared {
  void watch(const Job& job) {
    const auto log = follow_driver_log(job.device, job.recovery.log_position);
    const auto source = open_telemetry(job.device);
    if (!source) return;

    if (job.options.load == LoadPolicy::if_idle && source->is_in_use()) update([&] { is_in_use = true; });

    std::optional<Health> known;
    for (u64 sample = 0;; ++sample) {
      const bool is_last = sample > 0 && await_next_sample();
      if (is_last || sample % kSamplesPerHealth == 0) {
        const Health health = source->health();
        if (std::exchange(known, health) != health && !is_last) emit(HealthRead{health, log->position()});
      }
      const Sensors sensors = source->sensors();
      if (sensors.celsius() || sensors.watts || sensors.core_mhz || sensors.memory_mhz) emit(SensorsRead{sensors});
      emit_reports_in(log->new_lines(), job.device.platform);
      for (const DriverReported& report : source->announcements()) emit_once(report);
      report_danger_once(near_shutdown(sensors, source->limits()), job.device);
      if (is_last) break;
      publish(known.value_or(Health{}), sensors, job.options.max_celsius);
    }
    emit(HealthRead{known.value_or(Health{}), log->position(), true});
  }

  // Tells the worker's thread what a sample means for it.
  void publish(const Health& health, const Sensors& sensors, std::optional<double> max_celsius) {
    update([&] {
      latest = {++samples, health, sensors};
      is_slowed = std::ranges::any_of(sensors.throttle, is_hardware_slowdown);
      if (!overheating) overheating = above_max_temp(sensors, max_celsius);
      if (!overheating && danger) overheating = "it was stopped, since " + *danger + "; check its cooling";
    });
  }

  // Says whether it is to be the last.
  bool await_next_sample() {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, kSamplePeriod, [&] { return is_finishing; });
  }

  void emit(const Event& event) {
    update([&] {
      if (sink) sink(event);
    });
  }

  void emit_reports_in(const std::vector<std::string>& lines, Platform platform) {
    for (const std::string& line : lines) {
      if (const auto report = report_for_line(line, platform)) emit_once(*report);
    }
  }

  void report_danger_once(const std::optional<std::string>& message, const DeviceInfo& device) {
    if (danger || !message) return;
    danger = message;
    emit(Found{{.kind = FindingKind::overheating, .message = *message, .found_on = device.id()}});
  }

  // A driver may repeat a message many times a second.
  void emit_once(const DriverReported& report) {
    if (told.emplace(report.meaning, severity_of(report.verdict)).second) emit(report);
  }

  void update(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex);
    change();
    changed.notify_all();
  }

  std::set<std::pair<std::string, int>> told;
  std::optional<std::string> danger;  // how the card first came near its shutdown temperature
  std::mutex mutex;
  std::condition_variable changed;
  EventSink sink;
  std::optional<std::string> overheating;
  std::optional<Reading> latest;
  u64 samples = 0;
  bool is_slowed = false;
  bool is_in_use = false;
  bool is_finishing = false;
  bool has_ended = false;
};

Monitor::Monitor(const Job& job, EventSink sink) : shared_(std::make_shared<Shared>()) {
  shared_->sink = std::move(sink);
  std::thread([shared = shared_, job] {
    shared->watch(job);
    shared->update([&] { shared->has_ended = true; });
  }).detach();
}

bool Monitor::await_first_reading() const {
  std::unique_lock lock(shared_->mutex);
  return shared_->changed.wait_for(lock, kFirstPatience, [&] { return shared_->samples > 0 || shared_->has_ended; });
}

void Monitor::await_end_of_slowdown() const {
  std::unique_lock lock(shared_->mutex);
  shared_->changed.wait_for(lock, kPatience,
                            [&] { return !shared_->is_slowed || shared_->samples >= kSamplesOfSlowdown; });
}

bool Monitor::is_in_use() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->is_in_use;
}

std::optional<Monitor::Reading> Monitor::latest() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->latest;
}

std::optional<std::string> Monitor::overheating() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->overheating;
}

void Monitor::finish() {
  std::unique_lock lock(shared_->mutex);
  if (!shared_->sink) return;
  shared_->is_finishing = true;
  shared_->changed.notify_all();
  shared_->changed.wait_for(lock, kPatience, [&] { return shared_->has_ended; });
  shared_->sink = nullptr;
}

}  // namespace vramwalk
