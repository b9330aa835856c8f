#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/fleet_loading.h"
#include "compare/fleet_comparison.h"
#include "store/result_json.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

Result load_run_or_benchmarks(const std::string& name) {
  if (holds_run(folder_of_run(name))) return load_run(name);
  try {
    return in_folder(parse_result_or_benchmarks(read_json_file(name)), name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}': {}; name a run's folder, a result or a benchmark file", name, error.what()));
  }
}

// A folder of runs. Its own result.json, if it has one, is what `fleet --json` printed.
bool is_fleet(const std::string& name) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(os::Path(name), ignored) || holds_journal(name)) return false;
  if (!holds_run(name)) return true;
  try {
    parse_result(read_json_file(result_file_in(name).string()));
    return false;
  } catch (const NotAResult&) {
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Comparison compare_fleets(const CompareArguments& arguments) {
  StoredFleet base({arguments.base});
  StoredFleet next({arguments.next});
  Hosts all = base.hosts();
  all.merge(next.hosts());
  FleetComparison comparison(arguments.base, arguments.next, arguments.options);
  for (const Hosts& hosts : in_batches(all)) comparison.add(base.load(hosts), next.load(hosts));
  std::vector<DamagedRun> damaged = base.damaged();
  extend(damaged, next.damaged());
  return std::move(comparison).finish(damaged);
}

Comparison compare_named(const CompareArguments& arguments) {
  if (is_fleet(arguments.base) || is_fleet(arguments.next)) return compare_fleets(arguments);
  const Result base = load_run_or_benchmarks(arguments.base);
  return compare_runs(base, load_run_or_benchmarks(arguments.next), arguments.options);
}

}  // namespace

int compare_command(const CompareArguments& arguments, const Format& format) {
  const Comparison comparison = compare_named(arguments);
  show(format.comparison(comparison, {output_palette(), arguments.is_verbose}));
  return exit_code_of(comparison.verdict);
}

}  // namespace vramwalk
