#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "fleet/host_list.h"

namespace vramwalk {
namespace {

std::vector<std::string> read_host_list(const std::string& name) {
  constexpr u64 kMaxHostListBytes = 4 * kMiB;
  try {
    return parse_host_list(read_input_file(name, kMaxHostListBytes));
  } catch (const InputError& error) {
    throw InputError(fmt::format("--expect-hosts: '{}': {}", name, error.what()));
  }
}

}  // namespace

int fleet_command(const FleetArguments& arguments, const Format& format) {
  Expectation expected = arguments.expected;
  if (arguments.hosts_file) expected.hosts = read_host_list(*arguments.hosts_file);
  const FleetRuns stored = load_fleet(arguments.runs);
  const Fleet fleet = merge_fleet(stored.runs, stored.damaged, expected);
  show(format.fleet(fleet, output_palette()));
  return exit_code_of(fleet.verdict);
}

}  // namespace vramwalk
