#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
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

}  // namespace

int compare_command(const CompareArguments& arguments, const Format& format) {
  const Result base = load_run_or_benchmarks(arguments.base);
  const Comparison comparison =
      compare_runs(base, load_run_or_benchmarks(arguments.next), arguments.threshold, arguments.force);
  show(format.comparison(comparison, output_palette()));
  return exit_code_of(comparison.verdict);
}

}  // namespace vramwalk
