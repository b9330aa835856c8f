#include "store/latest_run.h"

#include "base/input_error.h"
#include "base/text.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

// It holds the full name of the run's folder.
os::Path latest_run_file() { return runs_folder().parent_path() / "latest-run"; }

}  // namespace

void mark_as_latest(const os::Path& folder) try {
  const os::Path file = latest_run_file();
  std::filesystem::create_directories(file.parent_path());
  // If the disk is full, the record of an earlier run must not stay.
  std::filesystem::remove(file);
  os::write_whole(file, std::filesystem::absolute(folder).string());
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the run itself does not need the record
}

os::Path latest_run() {
  constexpr u64 kLongestName = 64 * kKiB;
  os::Path folder;
  try {
    folder = os::read_all(os::open_to_read(latest_run_file()), kLongestName);
  } catch (const std::system_error&) {
    // The folders there are named by their time.
    const std::vector<os::Path> runs = filtered(os::entries_of(runs_folder()), holds_run);
    if (runs.empty())
      throw InputError(fmt::format("there is no run in '{}' yet; name a run's folder", runs_folder().string()));
    folder = runs.back();
  }
  if (!holds_run(folder))
    throw InputError(
        fmt::format("the latest run was in '{}', and is no longer there; name a run's folder", folder.string()));
  return folder;
}

}  // namespace vramwalk
