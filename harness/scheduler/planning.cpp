#include "scheduler/planning.h"

#include "base/input_error.h"
#include "base/text.h"
#include "model/gfx_targets.h"
#include "probes/test_plan.h"

namespace vramwalk {
namespace {

void check_fit(const DeviceInfo& device, const RunOptions& options) {
  const auto refuse = [&](std::string_view what, u64 bytes) {
    return InputError(fmt::format("{} {} is above the {} that {} has", what, format_bytes(bytes),
                                  format_bytes(device.memory_bytes), device.id()));
  };
  if (options.size && options.size->bytes > device.memory_bytes) throw refuse("--size:", options.size->bytes);
  if (options.range && options.range->end > device.memory_bytes)
    throw refuse("--range: its end at", options.range->end);
}

// No override, then each other value of the chip's instruction set.
std::vector<Variable> overrides_to_try(const DeviceInfo& device) {
  std::vector<Variable> values{{kOverrideVariable, std::nullopt}};
  for (const std::string& target : relatives_of(device.chip))
    values.push_back({kOverrideVariable, override_value_for(target)});
  return values;
}

// For a value that the user named.
std::optional<std::string> warning_about(const Variable& variable, const DeviceInfo& device) {
  if (!device.obeys_overrides() || !variable.value || !is_override_variable(variable.name)) return std::nullopt;
  if (auto why = why_override_hides_gpus(variable)) return why;
  const std::string target = target_named_by(*variable.value).value_or("");
  if (can_run(device.chip, target) || override_value_for(target).empty()) return std::nullopt;
  return fmt::format(
      "{} runs code for {} on {}, a {}. That is another instruction set, and can hang the card until it is reset",
      as_argument(variable), target, device.id(), device.chip);
}

std::vector<Job> in_each_environment(Job job, const Request& request, bool tries_overrides,
                                     Environment kept_overrides) {
  const std::vector<Environment>& environments = request.environments;
  std::vector<Variable> values = overrides_to_try(job.device);
  if (const auto chosen = request.overrides.find(job.device.id()); chosen != request.overrides.end()) {
    values = {chosen->second};
    if (chosen->second.value) kept_overrides = values;
  }
  const bool explores = tries_overrides && job.device.obeys_overrides();
  std::vector<Job> jobs;
  const auto add = [&](const Environment& environment, Purpose purpose) {
    job.environment = environment;
    job.purpose = purpose;
    const auto same = std::ranges::find(jobs, environment, &Job::environment);
    (same == jobs.end() ? jobs.emplace_back() : *same) = job;
  };
  for (const Environment& named : environments) {
    for (const Variable& value : explores ? values : std::vector<Variable>())
      add(overlaid(without_overrides(named), {value}), Purpose::exploring);
  }
  for (const Environment& named : environments) {
    if (named != without_overrides(named)) {
      const auto plain = std::ranges::find(named, kOverrideVariable, &Variable::name);
      add(explores && plain != named.end() ? overlaid(named, {*plain}) : named, Purpose::asked);
    } else if (!explores) {
      add(job.device.backend == "hip" ? overlaid(kept_overrides, named) : named, Purpose::asked);
    }
  }
  return jobs;
}

// Says whether the job has any.
bool add_warnings(const Job& job, std::vector<std::string>& warnings) {
  bool warned = false;
  for (const Variable& variable : job.environment) {
    const auto warning = job.purpose == Purpose::asked ? warning_about(variable, job.device) : std::nullopt;
    if (warning) add_once(warnings, *warning);
    warned = warned || warning;
  }
  return warned;
}

bool is_vulkan_twin(const DeviceInfo& one, const DeviceInfo& other) {
  return (one.backend == "vulkan" || other.backend == "vulkan") && is_twin(one, other);
}

bool share_memory(const DeviceInfo& one, const DeviceInfo& other) {
  return one.partitioned && other.partitioned && slot_of(one.pci) == slot_of(other.pci);
}

// A card that is named through two drivers is tested through one after the other, and so are its partitions.
std::string card_of(const DeviceInfo& device, const std::vector<DeviceInfo>& devices) {
  return std::ranges::find_if(devices,
                              [&](const DeviceInfo& other) {
                                return other.id() == device.id() || is_vulkan_twin(device, other) ||
                                       share_memory(device, other);
                              })
      ->id();
}

// The first of a card's MIG instances stands for all of them, since they share its links.
bool has_own_links(const DeviceInfo& device, const std::vector<DeviceInfo>& devices) {
  return !device.is_mig_instance() || std::ranges::find(devices, device.pci, &DeviceInfo::pci)->id() == device.id();
}

// The run's other cards that the same driver reaches.
std::vector<DeviceInfo> peers_of(const DeviceInfo& device, const std::vector<DeviceInfo>& devices) {
  if (!device.is_cuda_or_hip() || !has_own_links(device, devices)) return {};
  return filtered(devices, [&](const DeviceInfo& other) {
    return other.backend == device.backend && card_of(other, devices) != card_of(device, devices) &&
           has_own_links(other, devices);
  });
}

// A pair is tested in the slot of its leader, so each card leads about half of its pairs.
bool leads(const DeviceInfo& device, const DeviceInfo& peer) {
  return (device.ordinal < peer.ordinal) == ((device.ordinal + peer.ordinal) % 2 == 1);
}

TrialPlanned without_tests(TrialPlanned trial, const std::vector<std::string>& tests) {
  trial.job.left_to_others = tests;
  std::erase_if(trial.tests, [&](const std::string& test) { return includes(tests, test); });
  return trial;
}

// The card's own trial, and then one for each pair that it leads. A pair has a worker of its own, so that one which
// hangs stops no other.
std::vector<TrialPlanned> split_into_pairs(const TrialPlanned& whole, const std::vector<std::string>& pair_tests,
                                           std::vector<DeviceInfo> peers) {
  if (pair_tests.empty() || peers.empty()) return {whole};
  std::vector<TrialPlanned> trials{without_tests(whole, pair_tests)};
  TrialPlanned pair = without_tests(whole, trials.front().tests);
  if (trials.front().tests.empty()) trials.front().duration.reset();
  pair.tests_memory = false;
  pair.twin.reset();
  pair.job.memory_twin.reset();
  if (whole.duration) pair.duration = pair.job.options.duration = *whole.duration / static_cast<double>(peers.size());
  // In this order all cards have a partner in each turn.
  const DeviceInfo& device = whole.job.device;
  std::ranges::sort(peers, {}, [&](const DeviceInfo& peer) {
    return static_cast<u32>(peer.ordinal) ^ static_cast<u32>(device.ordinal);
  });
  for (const DeviceInfo& peer : peers) {
    if (leads(device, peer)) trials.emplace_back(pair).job.peers = {peer};
  }
  return trials;
}

std::optional<DeviceInfo> twin_of(const DeviceInfo& device, const Inventory& inventory) {
  const auto twin =
      std::ranges::find_if(inventory.twins, [&](const DeviceInfo& other) { return is_twin(device, other); });
  return device.backend == "vulkan" || twin == inventory.twins.end() ? std::nullopt : std::optional(*twin);
}

// Lets the worker test the memory through Vulkan, where the card may need that. Not where the run is about CUDA or HIP
// themselves, or has a trial through Vulkan anyway.
void offer_twin(TrialPlanned& trial, const Suite& suite, const Request& request,
                const std::vector<DeviceInfo>& devices) {
  Job& job = trial.job;
  const bool may_be_held =
      suite.wants_full_clock && job.device.backend == "cuda" && job.device.kind == MemoryKind::discrete;
  if (suite.keeps_api || !trial.tests_memory || !(may_be_held || job.device.misses_carve_out())) {
    job.options.keeps_api = false;  // which a rerun then need not say
    return;
  }
  const bool is_twin_named = trial.twin && includes(devices, trial.twin->id(), &DeviceInfo::id);
  job.options.keeps_api = job.options.keeps_api || is_twin_named || !request.environments.front().empty();
  if (job.options.keeps_api) return;
  job.memory_twin = trial.twin;
  trial.lacks_twin = !trial.twin;
}

}  // namespace

TrialPlanned outline_trial(const SuiteChoice& suite) {
  const Suite parsed = parse_suite(suite.source);
  TrialPlanned trial{.job = {.device = {}, .suite = suite.source, .options = suite.options},
                     .card = "",
                     .suite_name = parsed.name,
                     .duration = duration_of(parsed, suite.options),
                     .if_clean = parsed.if_clean,
                     .is_optional = suite.is_optional};
  const std::vector<PlannedTest> tests = plan_tests(parsed, suite.options);
  trial.tests_memory = std::ranges::any_of(tests, &PlannedTest::tests_memory);
  for (const PlannedTest& test : tests) {
    trial.tests.push_back(test.name);
    if (test.repeat) trial.repeated_tests.push_back(test.name);
    std::vector<std::string> finds = test.probe.checks;
    // A retention test waits once in each polarity.
    if (std::min(test.probe.idle_seconds / 2, longest_phase_of(parsed, suite.options)) < kRetentionSeconds)
      std::erase(finds, checks::kRetention);
    if (!finds.empty()) trial.checks[test.name] = finds;
  }
  return trial;
}

Plan plan_trials(const Request& request, const std::vector<DeviceInfo>& devices, const Inventory& inventory) {
  const auto sharing = std::ranges::count_if(devices, [](const DeviceInfo& each) { return !each.has_own_memory(); });
  Plan plan;
  for (const DeviceInfo& device : devices) {
    std::vector<TrialPlanned> risky;
    for (const SuiteChoice& suite : request.suites) {
      check_fit(device, suite.options);
      TrialPlanned trial = outline_trial(suite);
      trial.card = card_of(device, devices);
      trial.twin = twin_of(device, inventory);
      trial.may_fall_back = !request.names_devices;
      trial.wants_second_opinion = request.second_opinion;
      trial.job.device = device;
      trial.job.host_memory_users = std::max(1U, static_cast<u32>(sharing));
      const Suite parsed = parse_suite(suite.source);
      offer_twin(trial, parsed, request, devices);
      const auto needs_peer = [](const PlannedTest& test) { return test.needs.peers; };
      const auto pair_tests = transformed(filtered(plan_tests(parsed, suite.options), needs_peer), &PlannedTest::name);
      const bool explores = parsed.tries_overrides;
      for (const Job& job : in_each_environment(trial.job, request, explores, inventory.kept_overrides)) {
        trial.job = job;
        extend(add_warnings(job, plan.warnings) ? risky : plan.trials,
               split_into_pairs(trial, pair_tests, peers_of(device, devices)));
      }
    }
    // Last, so that a card that they wedge has had its other trials.
    extend(plan.trials, risky);
    if (card_of(device, devices) == device.id()) plan.cards.push_back(device.id());
  }
  return plan;
}

}  // namespace vramwalk
