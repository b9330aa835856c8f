#include "cli/stored_runs.h"

#include <atomic>

#include "base/thread_pool.h"
#include "cli/common.h"
#include "os/host_memory.h"
#include "repro/conclusion.h"
#include "store/result_json.h"
#include "store/run_folder.h"

namespace vramwalk {

namespace {

Result judge_journal(const std::string& folder) {
  RunHistory history;
  read_journal(folder, [&](const Record& record) { history.add(record); });
  return finished_result(history);
}

std::optional<Result> try_to_judge_journal(const std::string& folder) try {
  return judge_journal(folder);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace

Result finished_result(const RunHistory& history) {
  Result result = history.result();
  add_conclusion(result);
  return as_stored(result);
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

Result load_run(const std::string& name, bool wants_every_fact) {
  const std::string folder = folder_of_run(name).string();
  const os::Path file = result_file_in(folder);
  const auto facts = [&] { return wants_every_fact ? try_to_judge_journal(folder) : std::nullopt; };
  std::string damage;
  try {
    if (os::exists(file)) return in_folder(parse_result(read_json_file(file.string()), facts), folder);
  } catch (const InputError& error) {
    damage = fmt::format("its result.json cannot be used: {}", error.what());
  }
  try {
    Result result = in_folder(judge_journal(folder), folder);
    if (!damage.empty()) result.notes.push_back("This run was judged again from its journal, since " + damage);
    return result;
  } catch (const InputError& error) {
    throw InputError(damage.empty() ? error.what() : damage + "; and " + error.what());
  }
}

std::optional<Result> load_found(FoundRun& found, bool takes_benchmarks) {
  if (!found.damage.empty()) return std::nullopt;
  try {
    if (found.kind == FoundRun::Kind::folder) return load_run(found.path);
    const std::string text = read_json_file(found.path);
    return in_folder(takes_benchmarks ? parse_result_or_benchmarks(text) : parse_result(text), found.path);
  } catch (const NotAResult& error) {
    if (found.kind != FoundRun::Kind::found_file) found.damage = error.what();
  } catch (const std::exception& error) {
    found.damage = error.what();
  }
  return std::nullopt;
}

void in_parallel(size_t count, const std::function<void(size_t)>& task) {
  constexpr u32 kMostThreads = 4;
  std::atomic<size_t> next = 0;
  ThreadPool(std::min(kMostThreads, os::usable_processors())).run([&](u32 /*thread*/) {
    for (size_t index = next++; index < count; index = next++) task(index);
  });
}

}  // namespace vramwalk
