// A run's folder, with its journal, its result and its report.
#pragma once

#include <functional>

#include "base/stopwatch.h"
#include "model/event.h"
#include "os/files.h"

namespace vramwalk {

// The folder of the run in progress, to which it alone writes.
class RunFolder {
 public:
  // Claims `wanted`, or else a new folder in `parent()`. Until then the journal is kept in memory. Throws InputError.
  void open(const std::optional<std::string>& wanted, const std::function<os::Path()>& parent);

  [[nodiscard]] const os::Path& path() const { return path_; }

  // These never throw: a full disk must not cost the run. `trouble` tells afterwards.
  void append(const Record& record);
  void sync();
  void sync_if_due();
  void finish(std::string_view result_json, std::string_view report_html);
  [[nodiscard]] const std::optional<std::string>& trouble() const { return trouble_; }

 private:
  void claim_first_free(const std::optional<std::string>& wanted, const std::function<os::Path()>& parent);
  bool claim(const os::Path& folder);
  void attempt(const char* file, const std::function<void()>& write);

  os::Path path_;
  std::vector<std::string> unwritten_lines_;
  os::File journal_;
  std::optional<Stopwatch> unsynced_;
  std::optional<std::string> trouble_;
};

// Where runs go unless the user names a folder. Throws InputError.
os::Path runs_folder();
// The same for the health checks of one verdict.
os::Path checks_folder(Verdict verdict);
// Named by the time.
os::Path new_run_folder(const os::Path& parent);
// Marks `newest` as prunable, and leaves it and the latest of the marked runs beside it, `count` in all. It never
// throws.
void prune_runs_beside(const os::Path& newest, size_t count);

bool holds_journal(const os::Path& folder);
bool holds_run(const os::Path& folder);
// A run may be named by one of its files.
os::Path folder_of_run(const os::Path& name);
os::Path result_file_in(const os::Path& folder);
os::Path report_file_in(const os::Path& folder);

// Reads a stored journal. Throws InputError.
void read_journal(const os::Path& folder, const std::function<void(const Record&)>& on_record);

}  // namespace vramwalk
