#include "report/live/card_status.h"

#include <utility>

#include "base/text.h"
#include "judge/clocks.h"
#include "model/coverage.h"

namespace vramwalk {
namespace {

// A worker, and its sensors, speak several times a second.
constexpr double kSilenceSeconds = 3;
constexpr double kLongLaunchSeconds = 1;

std::string trouble_in(const Event& event) {
  if (const auto* failed = std::get_if<DeviceFailed>(&event)) return failed->timed_out ? "HANG" : "FAULT";
  if (const auto* report = std::get_if<DriverReported>(&event)) return report->verdict == Verdict::fail ? "FAULT" : "";
  const auto* const end = std::get_if<WorkerEnded>(&event);
  if (end != nullptr && end->ending == Ending::hung) return "HANG";
  return end != nullptr && end->ending == Ending::aborted ? "FAULT" : "";
}

}  // namespace

std::optional<std::string> CardStatus::add(const Event& event, double now) {
  if (const std::string trouble = trouble_in(event); !trouble.empty()) trouble_ = trouble;
  if (const auto* progress = std::get_if<Progress>(&event)) {
    if (progress->test != progress_.test) load_gbps_.reset();
    if (errors() == shown_errors_) first_new_error_ = now;
    progress_ = *progress;
    last_progress_ = now;
  } else if (const auto* load = std::get_if<LoadMeasured>(&event)) {
    load_gbps_ = load->gbps;
  } else if (const auto* sensors = std::get_if<SensorsRead>(&event)) {
    return read(sensors->sensors, now);
  } else if (const auto* health = std::get_if<HealthRead>(&event)) {
    count_ecc_errors(health->health);
    health_ = health->health;
  } else if (const auto* arena = std::get_if<ArenaTaken>(&event)) {
    return begin(describe_arena(*arena), now);
  } else if (std::holds_alternative<TestStarted>(event)) {
    return begin(plan_.job.device.name, now);
  } else if (const auto* found = std::get_if<ErrorsFound>(&event)) {
    if (!found->ranges.empty() && !std::exchange(has_told_of_errors_, true))
      return "wrong data: " + format_range(found->ranges.front().range);
  } else if (const auto* twin = std::get_if<TwinOpened>(&event)) {
    twin_ = twin->info;
  } else if (const auto* restarted = std::get_if<WorkerRestarted>(&event)) {
    has_ended_ = is_paused_ = false;
    earlier_errors_ += std::exchange(progress_, {}).errors;
    shown_bytes_ = 0;
    if (restarted->recovery.follows_reset)
      return "Windows reset the GPU; the tests start again, to see if it comes back";
    return "the GPU faulted; restarting in a new process to locate the fault and finish the tests";
  } else if (const auto* problem = std::get_if<Problem>(&event)) {
    // The report of `watch` may be hours away.
    if (plan_.job.options.until_stopped) return problem->message;
  } else if (std::holds_alternative<WorkerEnded>(event)) {
    has_ended_ = true;
  }
  return std::nullopt;
}

std::string CardStatus::describe_arena(const ArenaTaken& arena) const {
  const DeviceInfo& device = plan_.job.device;
  const bool is_shared =
      device.kind == MemoryKind::discrete && ratio(arena.free_bytes, device.memory_bytes) < kLeastFreeShare;
  return fmt::format("{} of {} on {}{}{}", format_bytes(arena.range.size()),
                     format_bytes(twin_.value_or(device).memory_bytes), device.name, twin_ ? " through Vulkan" : "",
                     is_shared ? " (other programs hold much of it)" : "");
}

std::optional<std::string> CardStatus::begin(const std::string& what, double now) {
  if (std::exchange(has_begun_, true)) return std::nullopt;
  last_row_ = now;
  return fmt::format("testing {}, suite {}", what, describe_trial(plan_));
}

std::optional<std::string> CardStatus::read(const Sensors& sensors, double now) {
  sensors_ = sensors;
  last_reading_ = now;
  raise_to(peak_, sensors);
  // Any other run says it in its report, where it is soon enough.
  if (!plan_.job.options.until_stopped || !load_gbps_ || has_told_of_clock_) return std::nullopt;
  const auto missed = describe_missed_clock(plan_, twin_.has_value(), health_, sensors);
  has_told_of_clock_ = missed.has_value();
  return missed ? std::optional("this does not test " + *missed) : std::nullopt;
}

void CardStatus::count_ecc_errors(const Health& health) {
  for (const char* counter : {counters::kCorrected, counters::kUncorrected}) {
    if (const auto before = count_in(health_.counters, counter))
      ecc_errors_ += subtract_or_zero(count_in(health.counters, counter).value_or(0), *before);
  }
}

bool CardStatus::awaits_reading(double now) const {
  constexpr double kPatienceSeconds = 0.7;
  return errors() > shown_errors_ && sensors_.memory_mhz && last_reading_ < first_new_error_ &&
         now - last_reading_ < kPatienceSeconds;
}

const Row& CardStatus::take_row(double now) {
  Row row{.seconds = now, .errors = errors(), .trouble = std::exchange(trouble_, {})};
  row.new_errors = subtract_or_zero(row.errors, std::exchange(shown_errors_, row.errors));
  if (now - last_reading_ < kSilenceSeconds) row.sensors = sensors_;
  const Sensors peak = std::exchange(peak_, {});
  for (const std::string& reason : peak.throttle) add_once(row.sensors.throttle, reason);
  if (!row.is_clean()) row.sensors.memory_mhz = std::max(peak.memory_mhz, row.sensors.memory_mhz);

  const u64 moved = subtract_or_zero(progress_.moved_bytes, std::exchange(shown_bytes_, progress_.moved_bytes));
  const double elapsed = now - std::exchange(last_row_, now);
  const bool is_silent = progress_.in_flight && now - last_progress_ >= kSilenceSeconds;
  if (is_silent && row.trouble.empty()) row.trouble = "no answer";
  // The rate of a load is timed on the card, as in the table by clock. `watch` shows no other beside it.
  if (load_gbps_ && now - last_progress_ < kLongLaunchSeconds) {
    row.gbps = load_gbps_;
  } else if (moved > 0 && !plan_.job.options.until_stopped) {
    row.gbps = gbps_of(moved, elapsed);
  }
  if (rows_.size() == kMostRows) rows_.pop_front();
  return rows_.emplace_back(row);
}

std::string_view CardStatus::state() const {
  if (has_ended_) return is_paused_ ? "waiting" : "ended";
  return has_begun_ ? "" : "starting";
}

}  // namespace vramwalk
