#include "cli/supervision.h"

#include "os/process.h"
#include "supervisor/condenser.h"
#include "supervisor/workers.h"

namespace vramwalk {
namespace {

class Supervision {
 public:
  Supervision(const std::vector<std::string>& cards, bool fail_fast, Recorder& recorder, ProgressView& view)
      : cards_(cards),
        fail_fast_(fail_fast),
        recorder_(recorder),
        view_(view),
        condensers_(cards.size(), Condenser(nullptr)) {}

  std::string run() {
    std::vector<Job> jobs;
    for (size_t card = 0; card < cards_.size(); ++card) jobs.push_back(next_job(card).value_or(Job{}));
    run_workers(jobs, {[this](size_t card, const Event& event) { take(card, event); }, [this] { return keep_going(); },
                       [this](size_t card) { return next_job(card); }});
    view_.clear();
    return os::stop_request().value_or(cut_short_ ? "--fail-fast" : "");
  }

 private:
  void take(size_t card, const Event& event) {
    condensers_[card].add(event, recorder_.now());
    view_.add(card, event, recorder_.now());
    if (std::holds_alternative<TestStarted>(event)) recorder_.folder().sync();
    const auto* const end = std::get_if<WorkerEnded>(&event);
    cut_short_ = cut_short_ || (end != nullptr && end->ending == Ending::stopped);
  }

  bool keep_going() {
    for (Condenser& condenser : condensers_) condenser.tick(recorder_.now());
    recorder_.folder().sync_if_due();
    view_.tick(recorder_.now());
    return !os::stop_request() && !(fail_fast_ && recorder_.history().has_failed());
  }

  std::optional<Job> next_job(size_t card) {
    const RunHistory& history = recorder_.history();
    if (const auto follow_up = history.follow_up_for(cards_[card])) recorder_.plan(*follow_up);
    auto turn = history.next_turn(cards_[card]);
    if (!turn) return std::nullopt;
    if (turn->trial.job.examines) {
      take(card, Examining{});
    } else if (turn->goes_on) {
      take(card, WorkerRestarted{turn->trial.job.recovery});
    } else {
      condensers_[card] = Condenser([this, name = turn->name](const Event& event) { recorder_.record(name, event); });
      view_.begin_trial(card, turn->trial);
      take(card, TrialStarted{});
    }
    recorder_.folder().sync();
    return turn->trial.job;
  }

  const std::vector<std::string>& cards_;
  bool fail_fast_;
  Recorder& recorder_;
  ProgressView& view_;
  std::vector<Condenser> condensers_;
  bool cut_short_ = false;
};

}  // namespace

std::string supervise(const std::vector<std::string>& cards, bool fail_fast, Recorder& recorder, ProgressView& view) {
  return Supervision(cards, fail_fast, recorder, view).run();
}

}  // namespace vramwalk
