// Joins the workers, the journal and the screen while a run is under way.
#pragma once

#include "judge/run_history.h"
#include "report/live/progress_view.h"
#include "store/run_folder.h"

namespace vramwalk {

// Gives each event to both the journal and the history, so that the journal alone leads to the same result.
class Recorder {
 public:
  explicit Recorder(RunFolder& folder) : folder_(folder) {}

  void record(const std::string& trial, const Event& event);
  void plan(const TrialPlanned& trial) { record(history_.name_for(trial), trial); }

  [[nodiscard]] double now() const { return clock_.seconds(); }
  [[nodiscard]] const RunHistory& history() const { return history_; }
  RunFolder& folder() { return folder_; }

 private:
  RunFolder& folder_;
  RunHistory history_;
  Stopwatch clock_;
};

// Runs the planned trials of each card in turn, and all cards at once. Returns what cut the run short, if anything did.
std::string supervise(const std::vector<std::string>& cards, bool fail_fast, Recorder& recorder, ProgressView& view,
                      Deadline deadline);

}  // namespace vramwalk
