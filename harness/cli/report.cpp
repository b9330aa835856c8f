#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "report/redaction.h"
#include "store/latest_run.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

Result load_named(const std::string& name) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(folder_of_run(name), ignored)) {
    Result result = load_run(name, true);
    result.has_web_page = os::exists(report_file_in(result.folder));
    return result;
  }
  try {
    return in_folder(parse_result_or_benchmarks(read_json_file(name)), name);
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}': {}; name a run's folder, its result or a benchmark file", name, error.what()));
  }
}

}  // namespace

int report_command(const ReportArguments& arguments, const Format& format) {
  Result result = load_named(arguments.run ? *arguments.run : latest_run().string());
  if (result.is_of_benchmarks() && format.name != "text" && format.name != "html")
    throw InputError("a benchmark file can be reported only as text or html");
  const std::string& note = arguments.note;
  if (!note.empty()) result.run.note += (result.run.note.empty() ? "" : "; ") + note;
  if (arguments.redacts) {
    result = redacted(result);
    result.folder = "[redacted]";
  }
  if (!arguments.output_file) {
    show(format.result(result, {output_palette(), arguments.is_verbose}));
  } else if (!write_output_file(*arguments.output_file, format.result(result, {.is_verbose = arguments.is_verbose})) &&
             result.verdict == Verdict::pass) {
    return exit_code_of(Verdict::incomplete, format.exit_codes);
  }
  return exit_code_of(result.verdict, format.exit_codes);
}

}  // namespace vramwalk
