#include "analysis/run_history.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "supervisor/run_folder.h"

namespace vramwalk {

int report_command(const std::string& folder, bool json) {
  RunHistory history;
  read_journal(folder, [&](const Record& record) { history.add(record); });
  const Result result = history.result();
  show_result(result, folder, json);
  return exit_code_of(result.verdict);
}

}  // namespace vramwalk
