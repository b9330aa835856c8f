#include "cli/common.h"
#include "cli/log_input.h"
#include "cli/runner.h"
#include "core/text.h"
#include "report/triage_text.h"
#include "triage/reproduction.h"

namespace vramwalk {

int repro_command(const std::string& log, const RunArguments& arguments, bool json) {
  const Explanation explanation = explain_log(log);
  const std::vector<Experiment> experiments = experiments_for(explanation);
  std::vector<SuiteChoice> suites;
  for (const Experiment& experiment : experiments) {
    SuiteChoice& suite = suites.emplace_back(SuiteChoice{find_suite(experiment.suite), arguments.options});
    suite.options.settings = experiment.settings;
    // The time is for the suite that looks for the trouble.
    if (&experiment != &experiments.back()) suite.options.duration.reset();
    if (!suite.options.duration) suite.options.duration = experiment.duration;
  }
  os::print(os::Stream::errors, printable(describe_likeliest(explanation)) + ".\n");
  return carry_out(suites, arguments, explanation, json);
}

}  // namespace vramwalk
