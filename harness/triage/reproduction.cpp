#include "triage/reproduction.h"

#include <functional>

#include "analysis/conclusion.h"
#include "base/text.h"
#include "base/units.h"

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

}  // namespace

std::vector<Experiment> experiments_for(const Explanation& log) {
  constexpr u32 kCloseWeight = 20;
  std::vector<Experiment> experiments{{kControlSuite}};
  for (const Cause& cause : log.causes) {
    const Cause& likeliest = log.causes.front();
    if (cause.gpu != likeliest.gpu || cause.weight + kCloseWeight < likeliest.weight || cause.suite.empty()) continue;
    const Experiment experiment = with_sizes(cause.suite, log.facts);
    if (!includes(experiments, experiment.suite, &Experiment::suite)) experiments.push_back(experiment);
  }
  return experiments;
}

std::vector<DeviceInfo> cards_for(const Explanation& log, const std::vector<DeviceInfo>& gpus) {
  const auto blamed = log.causes.empty() ? std::nullopt : as_pci_address(log.causes.front().gpu);
  const std::vector<std::string> addresses = blamed ? std::vector{*blamed} : values_of(log.facts, "pci");
  const std::vector<std::string> models = values_of(log.facts, "card");

  // Each narrows the choice, unless it would leave nothing.
  const std::vector<std::function<bool(const DeviceInfo&)>> filters{
      [&](const DeviceInfo& gpu) { return includes(values_of(log.facts, "vendor"), gpu.vendor); },
      [&](const DeviceInfo& gpu) {
        return std::ranges::any_of(models, [&](const std::string& model) { return is_same_model(gpu.name, model); });
      },
      [&](const DeviceInfo& gpu) { return includes(addresses, gpu.pci); }};
  std::vector<DeviceInfo> chosen = gpus;
  for (const auto& fits : filters) {
    if (std::ranges::any_of(chosen, fits)) std::erase_if(chosen, std::not_fn(fits));
  }
  return chosen;
}

}  // namespace vramwalk
