// `check`: a short run with a time limit, whose answer is for another program.
#include <atomic>
#include <mutex>

#include "base/input_error.h"
#include "cli/acknowledged.h"
#include "cli/common.h"
#include "cli/hard_limit.h"
#include "cli/history.h"
#include "cli/testing.h"
#include "os/files.h"

namespace vramwalk {
namespace {

constexpr size_t kKeptRunsPerVerdict = 20;
constexpr double kHistoryPatienceSeconds = 0.25;

// The best result so far. It is given once, by the main thread or at the time limit.
class Answer {
 public:
  Answer(const CheckArguments& arguments, const Format& format) : arguments_(arguments), format_(format) {}

  void set(const Result& result) {
    const std::scoped_lock lock(mutex_);
    if (!is_final_) result_ = result;
  }

  void give() {
    std::call_once(given_, [this] {
      {
        const std::scoped_lock lock(mutex_);
        is_final_ = true;
      }
      const std::optional<std::string>& file = arguments_.output_file;
      const std::string report = format_.result(result_);
      // The file comes first, since standard output may be stalled.
      is_delivered_ = !file || write_output_file(*file, report);
      if (!file || !os::is_standard_output(*file)) show(file ? result_line(result_) : report);
    });
  }

  int exit_code() {
    const std::scoped_lock lock(mutex_);
    const Verdict verdict = result_.verdict == Verdict::pass && !is_delivered_ ? Verdict::incomplete : result_.verdict;
    // One card that is incomplete must not hide another that is degraded.
    const auto is_failure = [&](const TrialResult& trial) {
      return trial.counts && includes(arguments_.fail_on, trial.verdict);
    };
    // A scheduler's only question is whether the node can take a job.
    const bool is_for_scheduler = arguments_.exit_codes == ExitCodes::slurm || arguments_.exit_codes == ExitCodes::npd;
    const bool drains = is_for_scheduler && is_unfit(result_) && !includes(arguments_.fail_on, Verdict::fail);
    const bool fails =
        drains || includes(arguments_.fail_on, verdict) || std::ranges::any_of(result_.trials, is_failure);
    return exit_code_of(fails ? Verdict::fail : verdict, arguments_.exit_codes);
  }

 private:
  const CheckArguments& arguments_;
  const Format& format_;
  std::mutex mutex_;
  std::once_flag given_;
  Result result_;
  bool is_final_ = false;
  std::atomic<bool> is_delivered_ = false;
};

Result result_at_timeout(const RunStarted& start, double timeout) {
  Result result;
  result.run = start;
  result.judged_by = start.version;
  result.seconds = timeout;
  result.problems = {fmt::format("the check had not finished at its --timeout of {}", format_seconds(timeout))};
  result.summary = result.problems.front() + ".";
  return result;
}

// A run that cannot go where it was asked to is kept with the others.
void open_folder(RunFolder& folder, const std::optional<std::string>& wanted, Verdict verdict) {
  const auto usual = [&] { return checks_folder(verdict); };
  try {
    if (wanted) folder.open(wanted, usual);
    if (wanted) return;
  } catch (const InputError& error) {
    complain(fmt::format("{}. This run goes to {} instead", error.what(), usual().string()));
  }
  folder.open(std::nullopt, usual);
  prune_runs_beside(folder.path(), kKeptRunsPerVerdict);
}

// The verdict stands whatever becomes of the folder.
void keep_run(Result& result, RunFolder& folder, const std::optional<std::string>& wanted) try {
  open_folder(folder, wanted, result.verdict);
  store_result(result, folder);
  if (const auto& trouble = folder.trouble()) complain("the run is not stored whole: " + *trouble);
} catch (const InputError& error) {
  complain(fmt::format("the run is not stored: {}", error.what()));
}

}  // namespace

int check_command(const CheckArguments& check, RunArguments arguments, const Format& format) {
  // The workers are ended early enough to leave time for the result.
  const Deadline deadline(check.timeout - std::min(0.6, check.timeout / 4));
  arguments.options.load = check.is_passive ? LoadPolicy::never : LoadPolicy::if_idle;
  arguments.options.hang_timeout = check.hang_timeout;
  // One vendor's driver that hangs at its start must leave time for another's cards.
  arguments.options.setup_timeout = check.setup_timeout.value_or(check.timeout / 2);

  const RunStarted start = start_of_run(check.is_passive ? "check-passive" : "check", arguments);
  Answer answer(check, format);
  answer.set(result_at_timeout(start, check.timeout));
  const HardLimit limit(check.timeout, [&] { answer.give(); }, [&] { return answer.exit_code(); });

  if (check.acknowledged_file) arguments.log_limits.acknowledged = read_acknowledged(*check.acknowledged_file);
  PreparedRun run = prepare_run({{find_suite("check"), arguments.options}}, arguments, std::nullopt, deadline);
  run.start = start;
  // It touches no disk until the verdict is known.
  RunFolder folder;
  Screen nowhere({[](std::string_view) { return true; }});
  Result result = carry_out(run, arguments, folder, nowhere, deadline);
  answer.set(result);
  if (arguments.out || result.verdict != Verdict::pass) keep_run(result, folder, arguments.out);
  answer.set(result);
  answer.give();
  if (check.acknowledged_file) acknowledge_failures(*check.acknowledged_file, result);
  keep_records(result, kHistoryPatienceSeconds);
  return answer.exit_code();
}

}  // namespace vramwalk
