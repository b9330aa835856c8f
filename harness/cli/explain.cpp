#include "cli/commands.h"
#include "cli/common.h"
#include "cli/log_input.h"
#include "report/json.h"
#include "report/triage_text.h"

namespace vramwalk {

int explain_command(const std::string& log, bool json) {
  const Explanation explanation = explain_log(log);
  show(json ? explanation_json(explanation) : explanation_text(explanation, log, output_palette()));
  return 0;
}

}  // namespace vramwalk
