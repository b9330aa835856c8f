#include "history/record_store.h"

#include <cctype>
#include <system_error>

#include "base/text_decoder.h"
#include "base/units.h"
#include "store/json_fields.h"
#include "store/json_limits.h"

namespace vramwalk {
namespace {

namespace fs = std::filesystem;

// A field that a line lacks takes its default, so fields can be added.
struct RecordFormat {
  static constexpr bool kRequiresFields = false;
};
using RecordFields = JsonFields<RecordFormat>;

constexpr u64 kFileBytes = kMiB;
constexpr u64 kFilesOfEachKind = 16;
constexpr std::string_view kExtension = ".jsonl";

// Each kind has its own files, so that frequent checks do not push out the nightly runs.
constexpr std::array<std::string_view, 3> kKinds{"run-", "check-", "passive-"};

std::string_view kind_of(const CardRecord& record) {
  if (record.suite == kPassiveSuite) return kKinds[2];
  return record.suite == "check" ? kKinds[1] : kKinds[0];
}

std::optional<u64> number_of(const os::Path& file, std::string_view kind) {
  const std::string name = file.filename().string();
  if (!name.starts_with(kind) || !name.ends_with(kExtension)) return std::nullopt;
  return whole_number(std::string_view(name).substr(kind.size(), name.size() - kind.size() - kExtension.size()));
}

bool is_record_file(const os::Path& file) {
  return std::ranges::any_of(kKinds, [&](std::string_view kind) { return number_of(file, kind).has_value(); });
}

// Containers can have a new host name each time.
void remove_stale_folders_beside(const os::Path& folder) {
  constexpr std::chrono::days kKept(365);
  std::error_code error;
  for (const os::Path& other : os::entries_of(folder.parent_path())) {
    const auto is_stale = [&](const os::Path& file) {
      const auto written = fs::last_write_time(file, error);
      return !error && is_record_file(file) && fs::file_time_type::clock::now() - written > kKept;
    };
    const std::vector<os::Path> files = os::entries_of(other);
    if (!files.empty() && std::ranges::all_of(files, is_stale)) fs::remove_all(other, error);
  }
}

void append_lines(const os::Path& folder, std::string_view kind, const std::string& lines) {
  const auto file_of = [&](u64 number) {
    return os::Path(folder / fmt::format("{}{:08}{}", kind, number, kExtension));
  };
  const std::vector<os::Path> files = os::entries_of(folder);
  u64 newest = 1;
  for (const os::Path& file : files) newest = std::max(newest, number_of(file, kind).value_or(0));
  std::error_code error;
  if (const u64 bytes = fs::file_size(file_of(newest), error); !error && bytes >= kFileBytes) ++newest;
  for (const os::Path& file : files) {
    if (number_of(file, kind).value_or(newest) + kFilesOfEachKind <= newest) fs::remove(file, error);
  }
  // The first newline ends a torn line, which would otherwise spoil this one.
  os::open_to_append(file_of(newest)).write("\n" + lines);
}

std::optional<CardRecord> decode_card_record(std::string_view line) try {
  if (broken_json_limit(line)) return std::nullopt;
  CardRecord record;
  RecordFields::read(nlohmann::json::parse(line), record);
  return record.time > 0 && record.time <= kLatestTime && !(record.id.empty() && record.problem.empty())
             ? std::optional(std::move(record))
             : std::nullopt;
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace

os::Path history_folder(const std::string& host) {
  std::string name = host.substr(0, 128);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return os::state_folder() / "vramwalk" / "history" / (name.empty() ? "_" : name);
}

void append_records(const os::Path& folder, const std::vector<CardRecord>& records) {
  std::map<std::string_view, std::string> lines;
  for (CardRecord record : records) lines[kind_of(record)] += json_text(RecordFields::write(record), -1);
  if (lines.empty()) return;
  const bool is_new = fs::create_directories(folder);
  for (const auto& [kind, text] : lines) append_lines(folder, kind, text);
  if (is_new) remove_stale_folders_beside(folder);
}

std::vector<os::Path> record_files_in(const os::Path& path) {
  // As deep as they lie in the state folder.
  constexpr int kDeepest = 4;
  std::vector<os::Path> files;
  std::vector<os::Path> level{path};
  for (int depth = 0; depth <= kDeepest; ++depth) {
    std::vector<os::Path> below;
    for (const os::Path& each : level) {
      if (is_record_file(each) && os::exists(each)) files.push_back(each);
      if (depth < kDeepest) extend(below, os::entries_of(each));
    }
    level = std::move(below);
  }
  return files;
}

StoredRecords parse_records(std::string_view text) {
  StoredRecords stored;
  for (const std::string_view line : split(text, '\n')) {
    if (trimmed(line).empty()) continue;
    if (auto record = decode_card_record(line)) {
      stored.records.push_back(std::move(*record));
    } else {
      ++stored.unreadable_lines;
    }
  }
  return stored;
}

StoredRecords read_records(const os::Path& file) {
  constexpr u64 kMaxFileBytes = 64 * kMiB;
  std::string text;
  try {
    text = os::read_all(os::open_to_read(file), kMaxFileBytes);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large)
      throw InputError("it is above the limit of " + format_bytes(kMaxFileBytes));
    if (error.code() != std::errc::no_such_file_or_directory)
      throw InputError("it cannot be read: " + error.code().message());
  }
  return parse_records(TextDecoder().decode(text));
}

}  // namespace vramwalk
