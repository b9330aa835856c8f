#include "supervisor/run_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "core/input_error.h"
#include "core/text.h"
#include "core/wire.h"
#include "os/console.h"

namespace vramwalk {
namespace {

constexpr const char* kJournalName = "journal.jsonl";
constexpr const char* kResultName = "result.json";
constexpr const char* kReportName = "report.html";
constexpr double kSyncSeconds = 0.5;
constexpr u64 kMaxLineBytes = 16 * kMiB;

os::Path runs_folder() {
  if (const auto state = os::environment("XDG_STATE_HOME"); state && state->starts_with('/')) {
    return os::Path(*state) / "vramwalk/runs";
  }
  const std::string home = os::environment("HOME").value_or("");
  if (home.empty()) throw InputError("neither XDG_STATE_HOME nor HOME is set; name the run's folder with --out");
  return os::Path(home) / ".local/state/vramwalk/runs";
}

class JournalReader {
 public:
  JournalReader(os::Path path, const std::function<void(const Record&)>& on_record)
      : path_(std::move(path)), on_record_(on_record) {}

  void read() {
    const os::Descriptor file = os::open_to_read(path_);
    std::string unread;
    while (const auto more = file.read_some()) {
      unread += *more;
      if (unread.size() > kMaxLineBytes)
        refuse(fmt::format("has a line above the limit of {}", format_bytes(kMaxLineBytes)));
      if (more->find('\n') == std::string::npos) continue;
      const auto lines = split(unread, '\n');
      for (size_t i = 0; i + 1 < lines.size(); ++i) take(lines[i]);
      unread.erase(0, unread.size() - lines.back().size());
    }
    take(unread);
    if (!started_) refuse("is empty");
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const { throw InputError(fmt::format("{} {}", path_.string(), why)); }

  void take(std::string_view line) {
    ++number_;
    if (trimmed(line).empty()) return;
    const auto record = decode_record(line);
    if (!started_) {
      const auto* const start = record ? std::get_if<RunStarted>(&record->event) : nullptr;
      if (start == nullptr) refuse("is not a vramwalk journal");
      if (start->format > kFormatVersion)
        refuse(fmt::format("has format {}, which needs a newer vramwalk", start->format));
      started_ = true;
    }
    if (!record) {
      if (damaged_line_ == 0) damaged_line_ = number_;
      return;
    }
    // Only the last line can be torn. Damage before it may have held a finding.
    if (damaged_line_ != 0 && !std::exchange(damage_reported_, true)) {
      on_record_({record->seconds, "", Problem{fmt::format("line {} of the journal is damaged", damaged_line_)}});
    }
    on_record_(*record);
  }

  os::Path path_;
  const std::function<void(const Record&)>& on_record_;
  u64 number_ = 0;
  u64 damaged_line_ = 0;
  bool damage_reported_ = false;
  bool started_ = false;
};

}  // namespace

RunFolder::RunFolder(const std::optional<std::string>& wanted) {
  if (wanted && wanted->empty()) throw InputError("--out: the folder's name is empty");
  try {
    if (wanted) {
      if (!claim(*wanted))
        throw InputError(fmt::format("--out: '{}' already holds a run; name another folder", *wanted));
      return;
    }
    std::string name = os::current_time();
    std::erase(name, ':');
    for (int number = 1; !claim(runs_folder() / (number == 1 ? name : fmt::format("{}-{}", name, number)));) ++number;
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

bool holds_run(const os::Path& folder) { return os::exists(folder / kJournalName) || os::exists(folder / kResultName); }

os::Path folder_of_run(const os::Path& name) {
  return name.filename() == kJournalName || name.filename() == kResultName ? name.parent_path() : name;
}

std::optional<std::string> read_result_file(const os::Path& folder) {
  constexpr u64 kMaxResultBytes = 256 * kMiB;
  try {
    return os::read_all(os::open_to_read(folder / kResultName), kMaxResultBytes);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) return std::nullopt;
    throw InputError(fmt::format("cannot read {}: {}", (folder / kResultName).string(), error.code().message()));
  }
}

void read_journal(const os::Path& folder, const std::function<void(const Record&)>& on_record) {
  const os::Path path = folder_of_run(folder) / kJournalName;
  try {
    JournalReader(path, on_record).read();
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read {}: {}; name a run's folder", path.string(), error.code().message()));
  }
}

}  // namespace vramwalk
