#include "store/run_folder.h"

#include <system_error>
#include <utility>

#include <fstream>
#include "base/input_error.h"
#include "base/text.h"
#include "store/journal_reader.h"
#include "store/record_json.h"

namespace vramwalk {
namespace {

constexpr const char* kJournalName = "journal.jsonl";
constexpr const char* kResultName = "result.json";
constexpr const char* kReportName = "report.html";
// Holds the name that the folder was given, for as long as it may be pruned.
constexpr const char* kPrunableName = ".prunable";
constexpr double kSyncSeconds = 0.5;

}  // namespace

void RunFolder::open(const std::optional<std::string>& wanted, const std::function<os::Path()>& parent) {
  claim_first_free(wanted, parent);
  attempt(kJournalName, [&] { journal_.write(joined(std::exchange(unwritten_lines_, {}), "")); });
}

void RunFolder::claim_first_free(const std::optional<std::string>& wanted, const std::function<os::Path()>& parent) {
  if (wanted && wanted->empty()) throw InputError("--out: the folder's name is empty");
  try {
    if (wanted) {
      if (!claim(*wanted))
        throw InputError(fmt::format("--out: '{}' already holds a run; name another folder", *wanted));
      return;
    }
    const std::string first = new_run_folder(parent()).string();
    for (int number = 1; !claim(number == 1 ? first : fmt::format("{}-{}", first, number));) ++number;
  } catch (const std::system_error& error) {
    const std::string cause = fmt::format("cannot write to '{}': {}", path_.string(), error.code().message());
    throw InputError(wanted ? "--out: " + cause : cause + "; name another folder with --out");
  }
}

bool RunFolder::claim(const os::Path& folder) {
  path_ = folder;
  std::filesystem::create_directories(folder);
  if (os::exists(folder / kResultName) || os::exists(folder / kReportName)) return false;
  try {
    journal_ = os::create_new(folder / kJournalName);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_exists) return false;
    throw;
  }
  return true;
}

void RunFolder::attempt(const char* file, const std::function<void()>& write) {
  try {
    write();
  } catch (const std::system_error& error) {
    // A journal with a hole could read as a pass. One that stops reads as unfinished.
    journal_ = {};
    if (!trouble_) trouble_ = fmt::format("cannot write {}: {}", (path_ / file).string(), error.code().message());
  }
}

void RunFolder::append(const Record& record) {
  if (path_.empty()) unwritten_lines_.push_back(encode(record));
  if (!journal_.is_open()) return;
  attempt(kJournalName, [&] { journal_.write(encode(record)); });
  if (!unsynced_) unsynced_.emplace();
}

void RunFolder::sync() {
  if (journal_.is_open()) attempt(kJournalName, [&] { journal_.flush_to_disk(); });
  unsynced_.reset();
}

void RunFolder::sync_if_due() {
  if (unsynced_ && unsynced_->seconds() >= kSyncSeconds) sync();
}

void RunFolder::finish(std::string_view result_json, std::string_view report_html) {
  sync();
  attempt(kResultName, [&] { os::write_whole(path_ / kResultName, result_json); });
  attempt(kReportName, [&] { os::write_whole(path_ / kReportName, report_html); });
}

os::Path runs_folder() { return os::state_folder() / "vramwalk" / "runs"; }

os::Path checks_folder(Verdict verdict) { return os::state_folder() / "vramwalk" / "checks" / name_of(verdict); }

os::Path new_run_folder(const os::Path& parent) { return parent / replaced(current_time(), ":", ""); }

void prune_runs_beside(const os::Path& newest, size_t count) {
  std::ofstream(static_cast<const std::filesystem::path&>(newest / kPrunableName)) << newest.filename().string();
  // A run that someone has renamed, or added a file to, was meant to stay.
  const auto is_ours = [](const os::Path& file) {
    return includes(std::to_array<std::string_view>({kJournalName, kResultName, kReportName, kPrunableName}),
                    file.filename().string());
  };
  const auto is_prunable = [&](const os::Path& folder) {
    return folder != newest && os::read_attribute(folder / kPrunableName) == folder.filename().string() &&
           std::ranges::all_of(os::entries_of(folder), is_ours);
  };
  const std::vector<os::Path> older = filtered(os::entries_of(newest.parent_path()), is_prunable);
  std::error_code ignored;
  for (size_t index = 0; index + count <= older.size(); ++index) std::filesystem::remove_all(older[index], ignored);
}

bool holds_journal(const os::Path& folder) { return os::exists(folder / kJournalName); }

bool holds_run(const os::Path& folder) { return holds_journal(folder) || os::exists(folder / kResultName); }

os::Path folder_of_run(const os::Path& name) {
  return name.filename() == kJournalName || name.filename() == kResultName ? os::Path(name.parent_path()) : name;
}

os::Path result_file_in(const os::Path& folder) { return folder / kResultName; }

os::Path report_file_in(const os::Path& folder) { return folder / kReportName; }

void read_journal(const os::Path& folder, const std::function<void(const Record&)>& on_record) {
  const os::Path path = folder_of_run(folder) / kJournalName;
  try {
    const os::File file = os::open_to_read(path);
    JournalReader reader(path.string(), on_record);
    while (const auto more = file.read_some()) reader.feed(*more);
    reader.finish();
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read {}: {}; name a run's folder", path.string(), error.code().message()));
  }
}

}  // namespace vramwalk
