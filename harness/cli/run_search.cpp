
#include <set>

#include "base/input_error.h"
#include "base/text.h"
#include "cli/stored_runs.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

namespace fs = std::filesystem;

class RunSearch {
 public:
  void add(const os::Path& name) {
    const os::Path folder = folder_of_run(name);
    if (fs::exists(folder, ignored_) && !fs::is_directory(folder, ignored_)) {
      if (is_new(folder)) found_.push_back({FoundRun::Kind::named_file, folder.string()});
    } else if (!search(folder.empty() ? "." : folder, 0)) {
      found_.push_back({FoundRun::Kind::folder, folder.string()});
    }
  }

  [[nodiscard]] const std::vector<FoundRun>& found() const { return found_; }

 private:
  static constexpr int kMaxDepth = 32;

  bool is_new(const os::Path& path) { return seen_.insert(fs::weakly_canonical(path, ignored_)).second; }

  // All of our JSON has one of these keys. A file that is empty, unreadable or not UTF-8 may have been a result.
  static bool is_about_something_else(const os::Path& file) {
    try {
      const std::string text = read_json_file(file.string());
      return !trimmed(text).empty() && text.find('\0') == std::string::npos &&
             text.find("\"format\"") == std::string::npos && text.find("\"vramwalk\":") == std::string::npos;
    } catch (const InputError&) {
      return false;
    }
  }

  // The shell has made the file that our own output goes to before we look.
  bool add_file(const os::Path& file) {
    if (lower_case(file.extension().string()) != ".json" || !fs::is_regular_file(file, ignored_) ||
        os::is_standard_output(file) || is_about_something_else(file))
      return false;
    if (is_new(file)) found_.push_back({FoundRun::Kind::found_file, file.string()});
    return true;
  }

  // Says whether there is anything at or beneath `folder`.
  bool search(const os::Path& folder, int depth) {  // NOLINT(misc-no-recursion): the depth is limited
    if (!is_new(folder / ".")) return true;
    std::error_code error;
    const fs::directory_iterator listing(folder, error);
    if (depth > kMaxDepth || error == std::errc::permission_denied) {
      found_.push_back({FoundRun::Kind::folder, folder.string(),
                        error ? "it cannot be searched: " + error.message()
                              : fmt::format("it lies deeper than the limit of {} folders", kMaxDepth)});
      return true;
    }
    const os::Path own_result = result_file_in(folder);
    bool holds_more = false;
    bool has_runs_as_children = false;
    std::vector<os::Path> empty_folders;
    for (const os::Path& entry : os::entries_of(folder)) {
      // A link to a folder that is gone counts as an empty folder.
      const bool exists = fs::exists(entry, ignored_);
      if (exists && !fs::is_directory(entry, ignored_)) {
        if (entry != own_result && add_file(entry)) holds_more = true;
      } else if (exists && search(entry, depth + 1)) {
        holds_more = true;
        has_runs_as_children = has_runs_as_children || holds_run(entry);
      } else {
        empty_folders.push_back(entry);
      }
    }
    // With no journal beside it, a result.json above other runs may be an earlier merge of them.
    if (holds_journal(folder) || (holds_run(folder) && !holds_more)) {
      found_.push_back({FoundRun::Kind::folder, folder.string()});
      return true;
    }
    // Among the folders of a job, one with nothing in it is a node that left no run.
    if (!has_runs_as_children) empty_folders.clear();
    for (const os::Path& empty : empty_folders) found_.push_back({FoundRun::Kind::folder, empty.string()});
    return add_file(own_result) || holds_more;
  }

  std::vector<FoundRun> found_;
  std::set<os::Path> seen_;
  std::error_code ignored_;
};

}  // namespace

std::vector<FoundRun> find_runs(const std::vector<std::string>& names) {
  RunSearch search;
  for (const std::string& name : names) search.add(name);
  return search.found();
}

}  // namespace vramwalk
