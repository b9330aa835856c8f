#include "judge/advice.h"

#include "judge/clocks.h"
#include "judge/diagnosis.h"

namespace vramwalk {
namespace {

std::string advice_on(const Finding& finding, const TrialResult& trial) {
  if (const auto advice = advice_on_overclock(finding, trial)) return *advice;
  if (!finding.action.empty()) return finding.action;
  if (const std::string_view of_kind = row_of(finding.kind).action; of_kind != kRetest)
    return advice_for(trial.info.platform, of_kind);
  const Sensors& loaded = trial.telemetry.under_load;
  const bool is_of_chip = finding.subject.component == Component::multiprocessor;
  return fmt::format("{} If it fails again, return the card{}.",
                     loaded.core_offset && loaded.memory_offset ? "No overclock explains this. Run it again."
                                                                : "Run it again at stock clocks.",
                     is_of_chip ? ": the fault is in the GPU, and new memory chips would not mend it" : "");
}

}  // namespace

void give_advice(TrialResult& trial, const std::vector<SecondOpinion>& opinions) {
  const auto on_defect = advice_on_defect(trial, opinions);
  for (Finding& finding : trial.findings)
    finding.action = on_defect && finding.verdict == Verdict::fail ? *on_defect : advice_on(finding, trial);
}

}  // namespace vramwalk
