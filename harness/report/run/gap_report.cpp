#include "report/run/gap_report.h"

#include "judge/gaps.h"
#include "judge/summary.h"

namespace vramwalk {
namespace {

std::string describe_gaps(const Result& result) {
  // Nobody takes a test of the links or of the chip for one of everything else.
  const bool tests_memory =
      includes(result.trials, true, [](const TrialResult& trial) { return trial.plan.tests_memory; });
  std::string text;
  for (const Gap& gap : result.gaps.list) {
    if (tests_memory || gap.kind == kTestsGap) text += gap.text + (gap.kind == kHeatGap ? " and " : ", ");
  }
  if (lacks_kernel_log(result)) text += "the kernel's log (unreadable), ";
  if (!tests_memory) return text + "the memory, and all else that this suite does not test";
  return text.substr(0, text.rfind(", "));
}

}  // namespace

bool is_thorough(const Result& result) {
  return covers_every_card(result) && std::ranges::all_of(result.gaps.list, [](const Gap& gap) {
           return gap.kind == kTimeGap || gap.kind == kMemoryGap || gap.kind == kTestsGap;
         });
}

Blocks gap_blocks(const Result& result) {
  if (result.gaps.list.empty()) return {};
  Blocks blocks{Sentence{describe_gaps(result) + ".", "Not covered"}};
  // The conclusion of `repro` names its own next step.
  if (!result.gaps.next.empty() && !is_thorough(result) && !result.conclusion)
    blocks.emplace_back(CommandLine{"Next", result.gaps.next});
  return blocks;
}

}  // namespace vramwalk
