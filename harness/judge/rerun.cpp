#include "judge/rerun.h"

#include <cmath>

#include "base/text.h"

namespace vramwalk {
namespace {

std::string exact_size(u64 bytes) {
  return bytes % kMiB == 0 ? fmt::format("{}MiB", bytes / kMiB) : fmt::format("{}B", bytes);
}

// What a rerun does. All other options are the trial's own.
struct Replay {
  std::vector<std::string> tests;  // all, where empty
  u64 seed = 0;
  std::optional<double> duration{};
  bool fails_fast = false;
  bool repeats_all = false;
  std::optional<Range> range{};  // in place of the trial's
};

std::vector<std::string> own_test(const TrialPlanned& plan, const Finding& finding) {
  return includes(plan.tests, finding.test) ? std::vector{finding.test} : std::vector<std::string>{};
}

// Whether one test, run alone on a cold card, should meet this finding again.
bool shows_at_once(const TrialPlanned& plan, const Finding& finding) {
  const auto position = std::ranges::find(plan.tests, finding.test) - plan.tests.begin();
  const bool is_of_card = finding.test.empty() || finding.test == kNarrowingName;
  return is_lasting(finding) && finding.round == 1 &&
         (position <= 1 || !plan.tests_memory || is_of_card || finding.slowness ||
          finding.symptom() == Symptom::set_up);
}

// Three times as long as it took to show, or as lay between its errors on average.
double seconds_to_show(const TrialResult& trial, const Finding& finding) {
  const double whole = trial.proved.seconds.value_or(0);
  const double first = std::min(whole, finding.first_seen.value_or(Moment{whole}).seconds);
  const double between = finding.errors ? whole / static_cast<double>(std::max<u64>(1, finding.errors->errors)) : 0;
  return std::min(std::ceil(3 * std::max(first, between)), kMaxSeconds);
}

// The tests that the user named; or those that ran, where a short duration left others out.
std::vector<std::string> tests_as_run(const TrialResult& trial) {
  const RunOptions& options = trial.plan.job.options;
  std::vector<std::string> started;
  bool has_hole = false;
  for (size_t i = 1; i < trial.tests.size(); ++i) {
    if (trial.tests[i].status == TestStatus::not_run) continue;
    started.push_back(trial.tests[i].totals.test);
    has_hole = has_hole || trial.tests[i - 1].status == TestStatus::not_run;
  }
  return has_hole ? started : options.only_tests;
}

// A longer run would give this finding's test no further try, since the others would fill the time.
bool is_from_unrepeated_test(const TrialPlanned& plan, const Finding& finding) {
  return plan.tests_memory && finding.test != kSelfCheckName && includes(plan.tests, finding.test) &&
         !plan.repeated_tests.empty() && !includes(plan.repeated_tests, finding.test);
}

Replay replay_of(const TrialResult& trial, const Finding& finding) {
  const TrialPlanned& plan = trial.plan;
  const u64 seed = plan.job.options.seed;
  if (shows_at_once(plan, finding)) {
    const std::vector<std::string> test = own_test(plan, finding);
    Replay replay{test.empty() ? plan.job.options.only_tests : test, seed};
    // In another process the same cells may lie at other offsets.
    if (plan.job.options.range && trial.memory.arena) replay.range = Range{0, trial.memory.arena->arena_bytes};
    return replay;
  }
  // Stopping at the first failure makes a generous duration free, unless another finding would come first.
  const auto fails_at_once = [&](const Finding& each) {
    return each.verdict == Verdict::fail && shows_at_once(plan, each);
  };
  const bool fails_fast = finding.verdict == Verdict::fail && std::ranges::none_of(trial.findings, fails_at_once);
  constexpr double kGenerousSeconds = 30;
  // The tests of the chip and the links owe nothing to those before them.
  return {plan.tests_memory ? tests_as_run(trial) : own_test(plan, finding), seed,
          std::max({plan.duration.value_or(0), seconds_to_show(trial, finding), fails_fast ? kGenerousSeconds : 1}),
          fails_fast, is_from_unrepeated_test(plan, finding)};
}

std::string memory_options(const RunOptions& options, const Replay& replay) {
  std::string text;
  if (const auto& size = options.size)
    text += " --size " + (size->bytes != 0 ? exact_size(size->bytes) : fmt::format("{:g}%", size->share * 100));
  if (const auto& range = replay.range ? replay.range : options.range)
    text += fmt::format(" --range {}-{}", exact_size(range->begin), exact_size(range->end));
  return text;
}

std::string limit_options(const RunOptions& options) {
  const RunOptions usual;
  std::string text = max_temp_option(options);
  if (options.hang_timeout != usual.hang_timeout) text += fmt::format(" --hang-timeout {:.10g}s", options.hang_timeout);
  if (options.setup_timeout != usual.setup_timeout)
    text += fmt::format(" --setup-timeout {:.10g}s", options.setup_timeout);
  if (options.min_coverage_given) text += fmt::format(" --min-coverage {:g}%", options.min_coverage * 100);
  return text;
}

std::string code_options(const Job& job) {
  const RunOptions& options = job.options;
  std::string image = options.image == ImageChoice::auto_ ? "" : " --image " + name_of(options.image);
  if (options.keeps_api) image += " --keep-api";
  if (options.hip_library.empty() || job.device.backend != "hip") return image;
  return image + " --hip-library " + shell_word(job.device.platform, options.hip_library);
}

std::string environment_options(const Job& job) {
  std::string text;
  for (const Variable& variable : job.environment)
    text += " --env " + shell_word(job.device.platform, as_argument(variable));
  return text;
}

}  // namespace

std::string max_temp_option(const RunOptions& options) {
  return options.max_celsius ? fmt::format(" --max-temp {:g}C", *options.max_celsius) : "";
}

std::string loading_options(const Job& job) { return code_options(job) + environment_options(job); }

std::string rerun_command(const TrialResult& trial, const Finding& finding,
                          const std::vector<const TrialResult*>& others) {
  const Job& job = trial.plan.job;
  const RunOptions& options = job.options;
  // A scheduler's hook sees only the job's cards, so their numbers there hold nowhere else.
  const auto name_of_device = [&](const TrialResult* each) {
    const DeviceInfo& device = each->plan.job.device;
    return options.is_health_check() && !device.pci.empty() ? device.pci : device.id();
  };
  std::string devices = " --device " + name_of_device(&trial);
  for (const TrialResult* other : others) devices += " --device " + name_of_device(other);
  if (options.is_health_check() && finding.test.empty() && finding.symptom() != Symptom::stopped)
    return fmt::format("vramwalk check{}{}", trial.passive ? " --passive" : "", devices);
  const Replay replay = replay_of(trial, finding);
  std::string command = "vramwalk run " + shell_word(job.device.platform, job.suite.value_or(SuiteSource{}).origin);
  for (const std::string& test : replay.tests) command += " --test " + shell_word(job.device.platform, test);
  command += devices;
  command += fmt::format(" --seed {}", replay.seed);
  if (replay.duration) command += fmt::format(" --duration {:.10g}s", *replay.duration);
  if (replay.fails_fast) command += " --fail-fast";
  command += memory_options(options, replay);
  command += limit_options(options);
  command += code_options(job);
  auto settings = options.settings;
  if (replay.repeats_all) settings[kRepeatKey] = "true";
  for (const auto& [key, value] : settings)
    command += " --set " + shell_word(job.device.platform, fmt::format("{}={}", key, value));
  command += environment_options(job);
  if (!trial.memory.launch_shape.empty() && trial.info.kind != MemoryKind::host)
    command += " --shape " + shell_word(job.device.platform, trial.memory.launch_shape);
  return command;
}

}  // namespace vramwalk
