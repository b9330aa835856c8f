#pragma once

#include "judge/run_history.h"
#include "store/record_json.h"
#include "support/report_text.h"

namespace vramwalk::test {

// A run made of events alone. Each goes through the journal's text, as a real one does.
class RecordedRun {
 public:
  RecordedRun() { add("", RunStarted{}); }

  static DeviceInfo card(int ordinal, const std::string& backend = "cuda") {
    return {.backend = backend,
            .ordinal = ordinal,
            .name = "Card",
            .pci = "0000:0" + std::to_string(ordinal) + ":00.0",
            .memory_bytes = kGiB};
  }
  static TrialPlanned trial_on(const DeviceInfo& device) { return {{device}, device.id(), "quick", {"march"}}; }

  // Returns the trial's name in the journal.
  std::string plan(const TrialPlanned& trial) {
    std::string name = history.name_for(trial);
    add(name, trial);
    return name;
  }

  void add(const std::string& trial, const Event& event, double now = 1) {
    history.add(decode_record(encode(Record{now, trial, event})).value_or(Record{}));
  }

  // The trial tests all of its card, and `more` happen on the way.
  void run(const TrialPlanned& trial, const std::vector<Event>& more = {}) {
    const std::string name = plan(trial);
    Progress progress{"march", "", std::nullopt, 1, 1, kGiB, {{0, kGiB}}};
    progress.in_both_polarities = progress.tested;
    std::vector<Event> events{TrialStarted{}, DeviceFound{trial.job.device}, KernelsLoaded{},
                              ArenaTaken{"ptx", kGiB, 0, kGiB, {0, kGiB}}, progress};
    events.insert(events.end(), more.begin(), more.end());
    events.insert(events.end(), {TestFinished{"march"}, WorkerFinished{}, WorkerEnded{}});
    for (const Event& event : events) add(name, event);
  }

  Result finish() {
    add("", RunEnded{});
    return history.result();
  }

  RunHistory history;
};

inline Result result_with(const std::vector<Event>& more, const DeviceInfo& device = RecordedRun::card(0)) {
  RecordedRun run;
  run.run(RecordedRun::trial_on(device), more);
  return run.finish();
}

inline Event wrong_bit(u32 bit, u64 errors = 2, Signature signature = Signature::stuck) {
  BadRange bad = BadRange::of_word({4096, 0, 1U << bit});
  bad.errors = bad.bit_errors[bit] = errors;
  bad.signature = signature;
  bad.test = "march";
  return ErrorsFound{{bad}};
}

}  // namespace vramwalk::test
