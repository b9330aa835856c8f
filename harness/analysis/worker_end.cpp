#include "analysis/worker_end.h"

#include "core/text.h"

namespace vramwalk {
namespace {

bool mentions(std::string_view text, std::string_view phrase) { return text.find(phrase) != std::string_view::npos; }

// As in "HW Exception by GPU node-2 (Agent handle: ...".
std::optional<u64> node_named_in(std::string_view output) {
  constexpr std::string_view kLead = "by GPU node-";
  const size_t at = output.find(kLead);
  if (at == std::string_view::npos) return std::nullopt;
  return whole_number(split(output.substr(at + kLead.size()), ' ').front());
}

}  // namespace

EndCause cause_of(const WorkerEnded& end, const DeviceInfo& device, bool in_flight, bool has_arena) {
  if (end.ending == Ending::hung) return EndCause::hang;
  if (end.bus_error && device.backend == "hip" && in_flight) return EndCause::memory_error;
  if (end.ending != Ending::aborted) return EndCause::unrelated;

  const bool was_reset = mentions(end.output, "HW Exception by GPU") || mentions(end.output, "ECC failure");
  const auto node = node_named_in(end.output);
  if (was_reset && node && !device.nodes.empty() && std::ranges::count(device.nodes, *node) == 0)
    return EndCause::other_card;
  // ROCm aborts from a thread of its own, which can be a moment after the launch has returned.
  const bool rocm_spoke = was_reset || mentions(end.output, "Memory access fault by GPU");
  if (!in_flight && !(rocm_spoke && has_arena)) return EndCause::unrelated;
  if (mentions(end.output, "GPU Hang")) return EndCause::hang;
  return was_reset ? EndCause::memory_error : EndCause::fault;
}

}  // namespace vramwalk
