#include "repro/reproduction.h"

#include <functional>

#include "base/text.h"
#include "base/units.h"
#include "framework/build_advice.h"
#include "framework/card_support.h"
#include "model/gfx_targets.h"
#include "repro/conclusion.h"
#include "repro/logs_card.h"

namespace vramwalk {
namespace {

std::optional<std::string> largest_size(const Facts& facts, const std::string& name) {
  u64 largest = 0;
  for (const std::string& value : values_of(facts, name)) largest = std::max(largest, whole_number(value).value_or(0));
  constexpr u64 kLeastOfInterest = 4 * kMiB;
  if (largest < kLeastOfInterest || largest > kMaxSize) return std::nullopt;
  return std::to_string(round_up(largest, kMiB) / kMiB) + "MiB";
}

Experiment with_sizes(const std::string& suite, const Facts& facts) {
  const auto allocated = largest_size(facts, "allocated_bytes");
  const auto requested = largest_size(facts, "requested_bytes");
  // Where the log tells how much was taken, that edge is the place to look.
  if (suite == "large-batch" && allocated) return {"boundary", {{"at", *allocated}}};
  if (suite == "large-batch" && includes(values_of(facts, "card"), "GeForce GTX 970")) return {"boundary"};
  if (suite == "allocation" && requested) return {suite, {{"step", *requested}}};
  if (suite == "host-memory" && requested) return {suite, {{"size", *requested}}};
  constexpr double kShortBurnIn = 600;
  if (suite == "burn-in") return {suite, {}, kShortBurnIn};
  return {suite};
}

// `number` is ROCm's node, or the number that a program gave the card.
bool has_number(const DeviceInfo& gpu, std::string_view number) {
  constexpr std::string_view kNode = "node-";
  if (!number.starts_with(kNode)) return gpu.is_cuda_or_hip() && number == std::to_string(gpu.ordinal);
  return includes(gpu.nodes, whole_number(number.substr(kNode.size())).value_or(0));
}

}  // namespace

std::vector<Experiment> experiments_for(const Explanation& log) {
  constexpr u32 kCloseWeight = 20;
  std::vector<Experiment> experiments{{kControlSuite}};
  for (const RankedCause& cause : log.causes) {
    const RankedCause& likeliest = log.causes.front();
    if (cause.gpu != likeliest.gpu || cause.weight + kCloseWeight < likeliest.weight || cause.suite.empty()) continue;
    const Experiment experiment = with_sizes(cause.suite, log.facts);
    if (!includes(experiments, experiment.suite, &Experiment::suite)) experiments.push_back(experiment);
  }
  // A core that computes wrongly can cause nearly any error, and its test takes seconds.
  if (!includes(experiments, "chip", &Experiment::suite)) experiments.push_back({.suite = "chip", .is_optional = true});
  return experiments;
}

std::vector<DeviceInfo> cards_for(const Explanation& log, const std::vector<DeviceInfo>& gpus,
                                  const std::string& host) {
  const Origin failed = failed_card(log);
  const std::vector<std::string> addresses = failed.pci.empty() ? values_of(log.facts, "pci") : std::vector{failed.pci};
  const std::vector<std::string> models = values_of(log.facts, "card");

  // Each narrows the choice, unless it would leave nothing.
  std::vector<std::function<bool(const DeviceInfo&)>> filters{
      [&](const DeviceInfo& gpu) { return includes(values_of(log.facts, "vendor"), gpu.vendor); },
      [&](const DeviceInfo& gpu) {
        return std::ranges::any_of(models, [&](const std::string& model) { return is_same_model(gpu.name, model); });
      }};
  // A link has two ends, and on another host the card's address and number mean nothing.
  if (!log.leads_with(Cause::interconnect) && !is_other_host(failed.host, host)) {
    filters.emplace_back([&](const DeviceInfo& gpu) { return includes(addresses, gpu.pci); });
    filters.emplace_back([&](const DeviceInfo& gpu) { return has_number(gpu, failed.gpu); });
  }
  std::vector<DeviceInfo> chosen = gpus;
  for (const auto& fits : filters) {
    if (std::ranges::any_of(chosen, fits)) std::erase_if(chosen, std::not_fn(fits));
  }
  return chosen;
}

std::vector<CardSupport> framework_support(const Crash& crash, const std::vector<DeviceInfo>& gpus) {
  if (!crash.framework) return {};
  const std::vector<DeviceInfo> reached = filtered(gpus, &DeviceInfo::is_cuda_or_hip);
  const std::vector<CodeFile> required = filtered(crash.framework->files, &CodeFile::is_required);
  const std::vector<DeviceInfo> meant = filtered(
      reached, [&](const DeviceInfo& gpu) { return includes(required, gpu.backend == "hip", &CodeFile::is_for_amd); });
  return support_for_all(*crash.framework, meant.empty() ? reached : meant, crash.override);
}

std::map<std::string, Variable> overrides_to_test(const Crash& crash, const std::vector<DeviceInfo>& gpus) {
  const std::optional<Framework> framework = crash.framework ? crash.framework : framework_in(crash.log.facts);
  std::map<std::string, Variable> overrides;
  for (const DeviceInfo& gpu : filtered(gpus, &DeviceInfo::obeys_overrides)) {
    if (framework) {
      overrides[gpu.id()] = {kOverrideVariable, support_for(*framework, gpu).override};
    } else if (crash.log.leads_with(Cause::target_mismatch)) {
      overrides[gpu.id()] = {kOverrideVariable, usual_override_for(gpu.chip)};
    }
  }
  return overrides;
}

}  // namespace vramwalk
