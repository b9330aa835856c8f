#include "supervisor/supervision.h"

#include "os/process.h"
#include "scheduler/reset_pacer.h"
#include "scheduler/scheduler.h"
#include "supervisor/journal_throttle.h"
#include "supervisor/workers.h"

namespace vramwalk {
namespace {

class Supervision {
 public:
  Supervision(const std::vector<std::string>& cards, bool fail_fast, Recorder& recorder, ProgressView& view)
      : cards_(cards), fail_fast_(fail_fast), recorder_(recorder), view_(view), slots_(cards.size()) {}

  std::string run(Deadline deadline) {
    run_workers(cards_.size(), {[this](size_t card, const Event& event) { take(card, event); },
                                [this] { return keep_going(); }, [this](size_t card) { return start_next_job(card); },
                                [this] { return includes(slots_, true, &Slot::is_paused); }, deadline});
    view_.clear();
    if (const auto request = os::stop_request()) return *request;
    if (!cut_short_) return "";
    if (deadline.has_passed()) return kStoppedByTimeout;
    return view_.is_abandoned() ? "the end of its output" : kStoppedByFailFast;
  }

 private:
  struct Slot {
    JournalThrottle throttle{nullptr};
    std::vector<std::string> reserved_cards;
    bool is_paused = false;
  };

  void take(size_t card, const Event& event) {
    Slot& slot = slots_[card];
    slot.throttle.add(event, recorder_.now());
    view_.add(card, event, recorder_.now());
    pacer_.add(card, event, recorder_.now());
    if (std::holds_alternative<TestStarted>(event)) recorder_.folder().sync();
    const auto* const end = std::get_if<WorkerEnded>(&event);
    if (end != nullptr) slot.reserved_cards.clear();
    cut_short_ = cut_short_ || (end != nullptr && end->ending == Ending::stopped);
  }

  bool keep_going() {
    for (Slot& slot : slots_) slot.throttle.tick(recorder_.now());
    recorder_.folder().sync_if_due();
    view_.tick(recorder_.now());
    return !os::stop_request() && !view_.is_abandoned() && !(fail_fast_ && recorder_.history().has_failed());
  }

  [[nodiscard]] bool must_pause(size_t card, const Job& job) const {
    const bool is_on_windows = job.device.platform == Platform::windows || job.device.under_wddm;
    return is_on_windows && !job.telemetry_only && !pacer_.may_start(card, recorder_.now());
  }

  std::optional<Job> start_next_job(size_t card) {
    const RunHistory& history = recorder_.history();
    if (const auto follow_up = follow_up_for(history, cards_[card])) recorder_.plan(*follow_up);
    std::set<std::string> busy;
    for (const Slot& slot : slots_) busy.insert(slot.reserved_cards.begin(), slot.reserved_cards.end());
    const auto next = next_job(history, cards_[card], busy);
    Slot& slot = slots_[card];
    const bool was_paused = std::exchange(slot.is_paused, next && must_pause(card, next->trial.job));
    if (slot.is_paused && !was_paused) view_.pause(card);
    if (!next || slot.is_paused) return std::nullopt;

    if (!next->trial.job.telemetry_only) pacer_.start(card);
    slot.reserved_cards = history.cards_reserved_for(next->trial);
    if (std::holds_alternative<TrialStarted>(next->opening)) {
      slot.throttle =
          JournalThrottle([this, name = next->trial_name](const Event& event) { recorder_.record(name, event); });
      view_.begin_trial(card, next->trial);
    }
    take(card, next->opening);
    recorder_.folder().sync();
    return next->trial.job;
  }

  const std::vector<std::string>& cards_;
  bool fail_fast_;
  Recorder& recorder_;
  ProgressView& view_;
  std::vector<Slot> slots_;  // one for each card
  ResetPacer pacer_;
  bool cut_short_ = false;
};

}  // namespace

void Recorder::record(const std::string& trial, const Event& event) {
  const Record entry{now(), trial, event};
  history_.add(entry);
  folder_.append(entry);
}

std::string supervise(const std::vector<std::string>& cards, bool fail_fast, Recorder& recorder, ProgressView& view,
                      Deadline deadline) {
  return Supervision(cards, fail_fast, recorder, view).run(deadline);
}

}  // namespace vramwalk
