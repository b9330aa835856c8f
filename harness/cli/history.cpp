// `history`, and the records that `check` and `run` leave for it.
#include "cli/history.h"

#include "base/background_thread.h"
#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/stored_runs.h"
#include "history/record_store.h"
#include "os/drivers.h"
#include "os/process.h"
#include "store/run_folder.h"

namespace vramwalk {
namespace {

// What the files and runs hold.
struct Gathered {
  std::vector<CardRecord> records;
  std::vector<std::string> problems;
  u64 unreadable_lines = 0;
};

// `read` may throw InputError, which becomes a problem of that name.
void gather(const std::vector<std::string>& names, const std::function<StoredRecords(size_t)>& read, Gathered& all) {
  std::vector<StoredRecords> parts(names.size());
  std::vector<std::string> damages(names.size());
  in_parallel(names.size(), [&](size_t index) {
    try {
      parts[index] = read(index);
    } catch (const std::exception& error) {
      damages[index] = error.what();
    }
  });
  for (size_t index = 0; index < names.size(); ++index) {
    std::ranges::move(parts[index].records, std::back_inserter(all.records));
    all.unreadable_lines += parts[index].unreadable_lines;
    if (!damages[index].empty())
      all.problems.push_back(fmt::format("'{}' was left out: {}", names[index], damages[index]));
  }
}

void gather_record_files(const std::vector<os::Path>& files, Gathered& all) {
  gather(
      transformed(files, [](const os::Path& file) { return file.string(); }),
      [&](size_t index) { return read_records(files[index]); }, all);
}

void gather_named(const std::vector<std::string>& names, Gathered& all) {
  std::vector<std::string> of_runs;
  for (const std::string& name : names) {
    if (!os::exists(name))
      throw InputError(fmt::format("'{}' does not exist; name runs, benchmark files or folders of them", name));
    const std::vector<os::Path> files = holds_run(name) ? std::vector<os::Path>() : record_files_in(name);
    gather_record_files(files, all);
    if (!includes(files, os::Path(name))) of_runs.push_back(name);
  }
  std::vector<FoundRun> found = find_runs(of_runs);
  std::erase_if(found, [](const FoundRun& each) {
    return each.kind == FoundRun::Kind::folder && each.damage.empty() && !holds_run(each.path);
  });
  gather(
      transformed(found, &FoundRun::path),
      [&](size_t index) {
        const std::optional<Result> result = load_found(found[index], true);
        if (!found[index].damage.empty()) throw InputError(found[index].damage);
        return StoredRecords{result ? records_of(*result) : std::vector<CardRecord>()};
      },
      all);
  if (!all.records.empty()) return;
  throw InputError(all.problems.empty() ? fmt::format("there is no run of a card in '{}'", joined(names, "', '"))
                                        : all.problems.front());
}

os::Path own_history_folder() try { return history_folder(os::host_name()); } catch (const InputError&) {
  throw InputError("there is no home folder, and so no history; name the folders of runs");
}

}  // namespace

void keep_records(const Result& result, double patience_seconds) try {
  BackgroundThread writer(
      [folder = history_folder(result.run.host), records = records_of(result)] { append_records(folder, records); });
  if (writer.await(patience_seconds)) {
    writer.rethrow();
  } else {
    complain("this run may be missing from `vramwalk history`, since the disk did not answer in time");
  }
} catch (const InputError&) {  // NOLINT(bugprone-empty-catch): without a home folder, no history is wanted
} catch (const std::system_error& error) {
  complain("this run is missing from `vramwalk history`: " + error.code().message());
}

int history_command(const HistoryArguments& arguments, const Format& format) {
  Gathered all;
  std::string source;
  if (arguments.paths.empty()) {
    const os::Path folder = own_history_folder();
    gather_record_files(record_files_in(folder), all);
    source = fmt::format("'{}'", folder.string());
  } else {
    gather_named(arguments.paths, all);
    const size_t more = arguments.paths.size() - 1;
    source = fmt::format("'{}'{}", arguments.paths.front(), more == 0 ? "" : fmt::format(" and {} more", more));
  }
  size_t older = 0;
  if (arguments.since_seconds) {
    const double first = static_cast<double>(std::time(nullptr)) - *arguments.since_seconds;
    older =
        std::erase_if(all.records, [&](const CardRecord& record) { return static_cast<double>(record.time) < first; });
  }
  History history = judge_history(std::move(all.records), arguments.threshold, std::move(all.problems));
  history.source = source;
  if (older > 0) history.notes.push_back(fmt::format("--since left out {}", counted(older, "older record")));
  if (all.unreadable_lines > 0)
    history.notes.push_back(fmt::format("It left out {} that a killed writer or a newer vramwalk had left",
                                        counted(all.unreadable_lines, "unreadable record")));
  show(format.history(history, {output_palette(), arguments.is_verbose}));
  return exit_code_of(history.verdict);
}

}  // namespace vramwalk
