#include "cli/acknowledged.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/common.h"
#include "os/files.h"

namespace vramwalk {
namespace {

// The log's positions start again at each boot.
std::string boot_id() {
  return os::read_attribute(os::system_path("/proc/sys/kernel/random/boot_id")).value_or("unknown");
}

}  // namespace

std::map<std::string, u64> read_acknowledged(const std::string& file) {
  const std::string boot = boot_id();
  const std::string lines = os::read_attribute(file).value_or("");
  std::map<std::string, u64> positions;
  for (const std::string_view line : split(lines, '\n')) {
    const auto words = split(trimmed(line), ' ');
    if (words.size() != 3 || words[0] != boot) continue;
    u64& position = positions[std::string(words[1])];
    position = std::max(position, whole_number(words[2]).value_or(0));
  }
  return positions;
}

// It only appends, since the hooks of several jobs may run at once.
void acknowledge_failures(const std::string& file, const Result& result) try {
  std::string lines;
  for (const TrialResult& trial : result.trials) {
    if (trial.verdict == Verdict::fail && trial.telemetry.log_position)
      lines += fmt::format("{} {} {}\n", boot_id(), trial.info.pci, *trial.telemetry.log_position);
  }
  if (lines.empty()) return;
  std::filesystem::create_directories(std::filesystem::absolute(os::Path(file)).parent_path());
  os::open_to_append(file).write(lines);
} catch (const std::system_error& error) {
  complain(fmt::format("--acknowledged: cannot write '{}': {}", file, error.code().message()));
}

}  // namespace vramwalk
