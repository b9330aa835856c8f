#include "cli/stored_runs.h"

#include "analysis/run_history.h"
#include "core/input_error.h"
#include "report/json.h"
#include "report/stored_result.h"
#include "supervisor/run_folder.h"
#include "triage/redaction.h"

namespace vramwalk {

Result result_from_journal(const std::string& folder, bool redacts) {
  RunHistory history;
  Redactor redactor;
  read_journal(folder, [&](const Record& record) { history.add(redacts ? redactor.redact(record) : record); });
  return history.result();
}

StoredRun load_run(const std::string& name) {
  const std::string folder = folder_of_run(name).string();
  std::string damage;
  try {
    if (const auto text = read_result_file(folder)) return parse_result(*text, folder);
  } catch (const InputError& error) {
    damage = error.what();
  }
  try {
    return parse_result(result_json(result_from_journal(folder), folder), folder);
  } catch (const InputError& error) {
    throw InputError(damage.empty() ? error.what() : "its result.json is damaged: " + damage + "; and " + error.what());
  }
}

}  // namespace vramwalk
