#include "cli/stored_runs.h"

#include "analysis/run_history.h"
#include "cli/common.h"
#include "store/result_json.h"
#include "store/run_folder.h"

namespace vramwalk {

Result result_from_journal(const std::string& folder) {
  RunHistory history;
  read_journal(folder, [&](const Record& record) { history.add(record); });
  return in_folder(history.result(), folder);
}

std::string read_input_file(const std::string& name, u64 limit) {
  try {
    return read_text_file(name, limit);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large) throw InputError("it is above the limit of " + format_bytes(limit));
    throw InputError("it cannot be read: " + error.code().message());
  }
}

std::string read_json_file(const std::string& name) {
  constexpr u64 kMaxFileBytes = 64 * kMiB;
  return read_input_file(name, kMaxFileBytes);
}

Result load_run(const std::string& name) {
  const std::string folder = folder_of_run(name).string();
  const os::Path file = result_file_in(folder);
  std::string damage;
  try {
    if (os::exists(file)) return in_folder(parse_result(read_json_file(file.string())), folder);
  } catch (const InputError& error) {
    damage = error.what();
  }
  try {
    return result_from_journal(folder);
  } catch (const InputError& error) {
    throw InputError(damage.empty() ? error.what() : "its result.json is damaged: " + damage + "; and " + error.what());
  }
}

}  // namespace vramwalk
