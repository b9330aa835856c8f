#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "core/input_error.h"
#include "report/comparison_report.h"
#include "report/html/pages.h"
#include "report/stored_result.h"
#include "supervisor/run_folder.h"

namespace vramwalk {
namespace {

StoredRun load_run_or_benchmarks(const std::string& name) {
  if (holds_run(folder_of_run(name))) return load_run(name);
  try {
    return parse_result_or_benchmarks(read_json_file(name), name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}': {}; name a run's folder, a result or a benchmark file", name, error.what()));
  }
}

}  // namespace

int compare_command(const CompareArguments& arguments, Format format) {
  const StoredRun base = load_run_or_benchmarks(arguments.base);
  const Comparison comparison =
      compare_runs(base, load_run_or_benchmarks(arguments.next), arguments.threshold, arguments.force);
  if (format == Format::text) show(comparison_text(comparison, output_palette()));
  if (format == Format::json) show(comparison_json(comparison));
  if (format == Format::html) show(comparison_html(comparison));
  return exit_code_of(comparison.verdict);
}

}  // namespace vramwalk
