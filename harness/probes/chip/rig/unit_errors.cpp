#include "probes/chip/rig/unit_errors.h"

#include <fmt/core.h>

namespace vramwalk {

void UnitErrors::add(const ChipRun& run, const std::function<std::optional<u64>(const WaveResult&)>& judge) {
  std::set<std::optional<u32>> wrong;
  for (const Wave& wave : run.waves) {
    const auto bits = judge(wave.result);
    if (!bits) continue;
    errors_[wave.unit].bits |= *bits;
    wrong.insert(wave.unit);
  }
  for (const auto& unit : wrong) ++errors_[unit].launches;
}

bool UnitErrors::lacks_bits() const {
  return std::ranges::any_of(errors_, [](const auto& unit) { return unit.first && unit.second.bits == 0; });
}

std::vector<Finding> UnitErrors::take_findings() {
  if (errors_.size() > 1) errors_.erase(std::nullopt);
  std::vector<Finding> findings;
  for (const auto& [unit, errors] : std::exchange(errors_, {})) {
    Finding& finding =
        findings.emplace_back(Finding{.kind = kind_, .count = errors.launches, .wrong_bits = errors.bits});
    finding.subject = unit ? Subject{Component::multiprocessor, unit, part_} : Subject{Component::card};
    finding.message = fmt::format("the {} test went wrong{}", test_,
                                  unit ? " here, on data that never left this multiprocessor"
                                       : " inside the GPU, on a multiprocessor that is unknown");
  }
  return findings;
}

}  // namespace vramwalk
