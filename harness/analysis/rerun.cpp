#include "analysis/rerun.h"

#include <fmt/core.h>

#include "core/text.h"

namespace vramwalk {
namespace {

std::string exact_size(u64 bytes) {
  return bytes % kMiB == 0 ? fmt::format("{}MiB", bytes / kMiB) : fmt::format("{}B", bytes);
}

}  // namespace

std::string rerun_command(const DeviceResult& result, const Finding& finding) {
  const TrialPlanned& trial = result.plan;
  const RunOptions& options = trial.job.options;
  std::string command = "vramwalk run " + shell_word(trial.job.suite.value_or(SuiteSource{}).origin);
  const bool has_test = std::ranges::count(trial.tests, finding.test) > 0;
  if (has_test) command += " --test " + shell_word(finding.test);
  command += fmt::format(" --device {} --seed {}", trial.job.device.id(), options.seed + finding.round - 1);
  // What took time or heat to show needs them again.
  const bool came_late = finding.round > 1 && finding.first_seen.value_or(Moment{}).seconds > 60;
  if (trial.duration && (came_late || (!has_test && options.duration)))
    command += fmt::format(" --duration {:.10g}s", *trial.duration);
  if (const auto& size = options.size) {
    command += " --size " + (size->bytes != 0 ? exact_size(size->bytes) : fmt::format("{:g}%", size->share * 100));
  }
  if (const auto& range = options.range)
    command += fmt::format(" --range {}-{}", exact_size(range->begin), exact_size(range->end));
  if (options.image != ImageChoice::automatic)
    command += options.image == ImageChoice::ptx ? " --image ptx" : " --image machine-code";
  for (const auto& [key, value] : options.settings) command += " --set " + shell_word(fmt::format("{}={}", key, value));
  for (const Variable& variable : trial.job.environment) command += " --env " + shell_word(as_argument(variable));
  if (!result.launch_shape.empty() && result.info.kind != MemoryKind::host)
    command += " --shape " + shell_word(result.launch_shape);
  return command;
}

}  // namespace vramwalk
