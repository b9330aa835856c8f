#include "supervisor/discovery.h"

#include "os/drivers.h"
#include "os/process.h"
#include "supervisor/overrides.h"
#include "supervisor/visibility.h"
#include "supervisor/workers.h"

namespace vramwalk {
namespace {

struct Listing {
  std::vector<DeviceInfo> devices;
  std::map<std::string, Health> health;
  std::optional<MissingBackend> missing;
  bool finished = false;
  bool is_hung = false;
  std::string trouble;

  void add(const Event& event) {
    if (const auto* found = std::get_if<DeviceFound>(&event)) devices.push_back(found->info);
    if (const auto* read = std::get_if<HealthRead>(&event)) health[devices.back().id()] = read->health;
    if (const auto* absent = std::get_if<MissingBackend>(&event)) missing = *absent;
    if (const auto* problem = std::get_if<Problem>(&event)) trouble = problem->message;
    if (const auto* failure = std::get_if<DeviceFailed>(&event)) trouble = failure->message;
    if (const auto* end = std::get_if<WorkerEnded>(&event)) {
      is_hung = end->ending == Ending::silent;
      if (trouble.empty())
        trouble = end->output.empty() ? end->message : end->message + " after printing: " + end->output;
    }
    finished = finished || std::holds_alternative<WorkerFinished>(event);
  }
};

Inventory inventory_of(const std::vector<std::string>& backends, const std::vector<Listing>& listings) {
  Inventory inventory;
  for (size_t i = 0; i < backends.size(); ++i) {
    const Listing& listing = listings[i];
    inventory.health.insert(listing.health.begin(), listing.health.end());
    if (!listing.finished) {
      inventory.missing_backends.push_back(listing.missing.value_or(
          MissingBackend{backends[i], kListingFailed, "its devices could not be listed: " + listing.trouble,
                         advice_for(os::platform(), "Look at {log}: the driver or a card is in a bad state."), false,
                         listing.is_hung}));
    }
    for (DeviceInfo device : listing.devices) {
      if (device.backend == "hip" && device.chip.empty()) device.chip = device.target;
      if (device.kind == MemoryKind::host) {
        inventory.host = device;
      } else {
        inventory.gpus.push_back(device);
      }
    }
  }
  return inventory;
}

}  // namespace

Inventory discover(const std::vector<std::string>& backends, const RunOptions& options, Extras extras,
                   Deadline deadline) {
  std::vector<Job> jobs;
  for (const std::string& backend : backends)
    jobs.push_back({.device = {.backend = backend}, .options = options, .telemetry_only = extras.health});
  // HIP is asked without the inherited overrides, and then with them, to see what they do.
  const bool are_ignored = os::platform() == Platform::windows;
  const Environment overrides = includes(backends, "hip") && !are_ignored ? inherited_overrides() : Environment();
  if (!overrides.empty()) jobs.push_back({.device = {.backend = "hip"}, .options = options, .environment = overrides});

  std::vector<Listing> listings(jobs.size());
  size_t started = 0;
  run_workers(
      jobs.size(),
      {.on_event = [&](size_t job, const Event& event) { listings[job].add(event); },
       .keep_going = [] { return !os::stop_request(); },
       .next_job = [&](size_t job) { return started++ < jobs.size() ? std::optional(jobs[job]) : std::nullopt; },
       .deadline = deadline});

  Inventory inventory = inventory_of(backends, listings);
  if (!overrides.empty()) judge_inherited_overrides(overrides, listings.back().devices, inventory);
  if (extras.involves_overrides) add_unknown_gpus(inventory);
  if (are_ignored && (extras.involves_overrides || !inherited_overrides().empty()))
    inventory.notes.emplace_back(kOverrideIsIgnored);
  merge_vulkan_twins(inventory);
  leave_out_processor_gpus(inventory);
  const auto was_asked = [&](const char* backend) { return includes(backends, backend); };
  if (was_asked("cuda") && was_asked("hip") && was_asked("vulkan")) find_unreached_gpus(inventory);
  return inventory;
}

}  // namespace vramwalk
