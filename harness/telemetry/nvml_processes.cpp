#include "telemetry/nvml_processes.h"

#include <chrono>

#include "telemetry/source.h"

namespace vramwalk {
namespace {

constexpr u32 kMostProcesses = 64;

// Empty where the list cannot be read.
std::vector<nvml::ProcessInfo> list_processes(decltype(nvml::Api::processes) list, nvml::Handle card) {
  u32 count = kMostProcesses;
  std::vector<nvml::ProcessInfo> processes(count);
  const int status = nvml::try_call(list, card, &count, processes.data());
  processes.resize(status == nvml::kSuccess || status == nvml::kInsufficientSize ? count : 0);
  return processes;
}

std::vector<nvml::ProcessInfo> only_drawing(const nvml::Api& api, nvml::Handle card,
                                            const std::vector<nvml::ProcessInfo>& computing) {
  return filtered(list_processes(api.graphics_processes, card),
                  [&](const nvml::ProcessInfo& each) { return !includes(computing, each.id, &nvml::ProcessInfo::id); });
}

// The processes that were busy in the last second. Nothing where the card does not tell.
std::optional<std::vector<u32>> busy_processes(const nvml::Api& api, nvml::Handle card) {
  // An idle desktop takes less.
  constexpr u32 kBusyPercent = 5;
  using std::chrono::microseconds;
  const auto since = std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(1);
  u32 count = 16 * kMostProcesses;
  std::vector<nvml::ProcessLoad> loads(count);
  const int status = nvml::try_call(api.process_loads, card, loads.data(), &count,
                                    static_cast<u64>(std::chrono::duration_cast<microseconds>(since).count()));
  if (status != nvml::kSuccess && status != nvml::kNotFound) return std::nullopt;
  loads.resize(status == nvml::kSuccess ? count : 0);
  std::erase_if(loads, [](const nvml::ProcessLoad& load) { return load.core_percent < kBusyPercent; });
  return transformed(loads, &nvml::ProcessLoad::id);
}

}  // namespace

bool has_compute_process(const nvml::Api& api, nvml::Handle card) {
  return !list_processes(api.processes, card).empty();
}

// By count: in a container the process numbers are the host's, and ours cannot be told.
void count_other_processes(const nvml::Api& api, nvml::Handle card, Sensors& sensors) {
  const std::vector<nvml::ProcessInfo> computing = list_processes(api.processes, card);
  const std::vector<nvml::ProcessInfo> drawing = only_drawing(api, card, computing);
  // The MPS server stands in the first list for all its clients.
  u64 count = computing.size() + subtract_or_zero(list_processes(api.mps_clients, card).size(), 1);
  // Lists that lack even this process hide others too.
  if (count == 0 && drawing.empty()) return;
  const auto busy = drawing.empty() ? std::vector<u32>() : busy_processes(api, card);
  for (const nvml::ProcessInfo& each : drawing) count += busy && includes(*busy, each.id) ? 1U : 0U;
  sensors.other_processes = subtract_or_zero(count, 1);
  sensors.sees_graphics = busy.has_value();
}

std::vector<std::string> name_other_programs(const nvml::Api& api, nvml::Handle card) {
  std::vector<nvml::ProcessInfo> processes = list_processes(api.processes, card);
  extend(processes, only_drawing(api, card, processes));
  std::vector<MemoryHolder> holders;
  for (const nvml::ProcessInfo& each : processes)
    holders.push_back({each.id, nvml::text_of(api.process_name, each.id), each.memory_bytes});
  return describe_holders(std::move(holders));
}

}  // namespace vramwalk
