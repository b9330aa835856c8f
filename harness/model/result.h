// The result of a run. judge/ makes it, result.json stores it, and reports, `compare` and `fleet` read it.
#pragma once

#include "model/explanation.h"
#include "model/framework.h"
#include "model/trial_result.h"

namespace vramwalk {

// The values of HSA_OVERRIDE_GFX_VERSION under which one card passed.
struct SafeOverrides {
  std::string card;
  std::string chip;
  std::vector<std::string> values{};  // "unset" among them
  std::optional<std::string> recommended{};
  std::string advice{};
  bool is_in_conclusion = false;  // the conclusion of `repro` gives that advice
};
VRAMWALK_FIELDS(SafeOverrides, id, true_target, values, recommended, advice, is_in_conclusion)

// What a failure through CUDA or HIP and the same test through Vulkan come to.
struct SecondOpinion {
  std::string first;  // device ids
  std::string second;
  std::string points_to;  // card, stack or unknown
  std::string sentence;
};
VRAMWALK_FIELDS(SecondOpinion, id, through, points_to, sentence)

// A run, with its trials and its verdict.
struct Result {
  RunStarted run;
  std::string folder;         // or the file that it was read from
  bool has_web_page = false;  // in that folder
  Verdict verdict = Verdict::incomplete;
  std::string judged_by;  // the version of vramwalk that gave the verdict
  std::string summary;    // the verdict as one sentence
  double seconds = 0;
  std::vector<TrialResult> trials;
  std::vector<MissingBackend> missing_backends;
  std::vector<std::string> problems;
  std::vector<std::string> notes;
  std::vector<SafeOverrides> safe_overrides;
  std::vector<SecondOpinion> second_opinions;
  std::optional<Explanation> explanation;
  std::optional<Conclusion> conclusion;
  Gaps gaps;                                   // empty unless the verdict is pass or degraded
  std::map<std::string, std::string> context;  // only of a benchmark file: the driver, the clocks and so on
  std::optional<GpusCounted> gpu_count;
  std::vector<CardSupport> framework_support;  // of each card, where `repro` was given the framework
  bool is_driver_hung = false;

  [[nodiscard]] bool is_of_benchmarks() const { return !context.empty(); }
  [[nodiscard]] bool lacks_gpus() const { return gpu_count && gpu_count->is_short(); }
};
VRAMWALK_FIELDS(Result, run, folder, has_web_page, verdict, judged_by, summary, seconds, trials, missing_backends,
                problems, notes, safe_overrides, second_opinions, explanation, conclusion, gaps, context, gpu_count,
                framework_support, is_driver_hung)

// Whether the machine should not be given a job, even if nothing has failed.
inline bool is_unfit(const Result& result) {
  return result.is_driver_hung || std::ranges::any_of(result.trials, [](const TrialResult& trial) {
           return trial.counts &&
                  includes(trial.findings, true, [](const Finding& each) { return row_of(each.kind).is_unfit; });
         });
}

}  // namespace vramwalk
