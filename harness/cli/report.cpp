#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "report/html/pages.h"
#include "report/junit.h"
#include "triage/redaction.h"

namespace vramwalk {

int report_command(const std::string& folder, Format format, bool redacts) {
  const Result result = redacts ? redacted(result_from_journal(folder)) : result_from_journal(folder);
  if (format == Format::html) {
    show(result_html(result));
  } else if (format == Format::junit) {
    show(result_junit(result));
  } else {
    show_result(result, redacts ? "[redacted]" : folder, format == Format::json);
  }
  return exit_code_of(result.verdict);
}

}  // namespace vramwalk
