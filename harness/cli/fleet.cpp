#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/fleet_loading.h"
#include "fleet/host_list.h"
#include "model/link.h"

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
  StoredFleet stored(arguments.runs);
  Fleet fleet;
  for (const Hosts& hosts : in_batches(stored.hosts())) {
    for (Result& run : stored.load(hosts)) {
      // The links between cards are not compared, and are most of a large node's measurements.
      for (TrialResult& trial : run.trials) std::erase_if(trial.measurements, is_of_peer_link);
      add_run(fleet, run);
    }
  }
  fleet.damaged = stored.damaged();
  judge_fleet(fleet, expected);
  show(format.fleet(fleet, {output_palette(), arguments.is_verbose}));
  return exit_code_of(fleet.verdict);
}

}  // namespace vramwalk
