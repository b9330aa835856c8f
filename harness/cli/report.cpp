#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "report/redaction.h"

namespace vramwalk {

int report_command(const std::string& folder, const Format& format, bool redacts, const std::string& note) {
  Result result = result_from_journal(folder);
  if (!note.empty()) result.run.note += (result.run.note.empty() ? "" : "; ") + note;
  if (redacts) {
    result = redacted(result);
    result.folder = "[redacted]";
  }
  show(format.result(result, output_palette()));
  return exit_code_of(result.verdict);
}

}  // namespace vramwalk
