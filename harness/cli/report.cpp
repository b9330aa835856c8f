#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"

namespace vramwalk {

int report_command(const std::string& folder, bool json) {
  const Result result = result_from_journal(folder);
  show_result(result, folder, json);
  return exit_code_of(result.verdict);
}

}  // namespace vramwalk
