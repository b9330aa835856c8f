#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "report/redaction.h"

namespace vramwalk {

int report_command(const ReportArguments& arguments, const Format& format) {
  Result result = result_from_journal(arguments.folder);
  const std::string& note = arguments.note;
  if (!note.empty()) result.run.note += (result.run.note.empty() ? "" : "; ") + note;
  if (arguments.redacts) {
    result = redacted(result);
    result.folder = "[redacted]";
  }
  if (!arguments.output_file) {
    show(format.result(result, output_palette()));
  } else if (!write_output_file(*arguments.output_file, format.result(result, Palette(false))) &&
             result.verdict == Verdict::pass) {
    return exit_code_of(Verdict::incomplete, format.exit_codes);
  }
  return exit_code_of(result.verdict, format.exit_codes);
}

}  // namespace vramwalk
