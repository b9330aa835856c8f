// The records of a machine's cards on disk, as lines of JSON in numbered files. A writer only appends to the newest
// file or removes the oldest, so it needs no lock, and one that is killed leaves at most a torn line.
#pragma once

#include "history/card_record.h"
#include "os/files.h"

namespace vramwalk {

// Each machine has its own, since appending is not safe across a network. Throws InputError without a home folder.
os::Path history_folder(const std::string& host);

// Throws std::system_error.
void append_records(const os::Path& folder, const std::vector<CardRecord>& records);

// The files of records that are at or a little beneath `path`, each kind from the oldest on.
std::vector<os::Path> record_files_in(const os::Path& path);

// What one file holds.
struct StoredRecords {
  std::vector<CardRecord> records;
  u64 unreadable_lines = 0;
};

StoredRecords parse_records(std::string_view text);

// A file that has been removed meanwhile holds nothing. Throws InputError.
StoredRecords read_records(const os::Path& file);

}  // namespace vramwalk
