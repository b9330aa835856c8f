#include "judge/worker_history.h"

#include "base/text.h"
#include "judge/grid.h"

namespace vramwalk {
namespace {

// What the death of a worker says of its card.
enum class EndCause : std::uint8_t {
  unrelated,  // to any card
  fault,
  memory_error,  // that ECC could not correct, after which the driver resets the card
  hang,
  other_card,  // ROCm ends every process that has a card open when that card is reset
};

bool mentions(std::string_view text, std::string_view phrase) { return text.find(phrase) != std::string_view::npos; }

// As in "HW Exception by GPU node-2 (Agent handle: ...".
std::optional<u64> node_named_in(std::string_view output) {
  constexpr std::string_view kLead = "by GPU node-";
  const size_t at = output.find(kLead);
  if (at == std::string_view::npos) return std::nullopt;
  return whole_number(split(output.substr(at + kLead.size()), ' ').front());
}

// `in_flight`: it had work on the card. `has_arena`: it had begun to test.
EndCause cause_of(const WorkerEnded& end, const DeviceInfo& device, bool in_flight, bool has_arena) {
  if (end.ending == Ending::hung) return EndCause::hang;
  if (end.bus_error && device.backend == "hip" && in_flight) return EndCause::memory_error;
  if (end.ending != Ending::aborted) return EndCause::unrelated;

  const bool was_reset = mentions(end.output, "HW Exception by GPU") || mentions(end.output, "ECC failure");
  const auto node = node_named_in(end.output);
  if (was_reset && node && !device.nodes.empty() && !includes(device.nodes, *node)) return EndCause::other_card;
  // ROCm aborts from a thread of its own, which can be a moment after the launch has returned.
  const bool rocm_spoke = was_reset || mentions(end.output, "Memory access fault by GPU");
  if (!in_flight && !(rocm_spoke && has_arena)) return EndCause::unrelated;
  if (mentions(end.output, "GPU Hang")) return EndCause::hang;
  return was_reset ? EndCause::memory_error : EndCause::fault;
}

}  // namespace

std::string during(const Progress& progress) {
  if (progress.test.empty()) return ", during set-up";
  if (const auto& cell = progress.cell)
    return fmt::format(", during {}, with the pattern {} in a buffer of {}", progress.test, cell->pattern,
                       describe_size(cell->bytes));
  return fmt::format(", during {}{}{}", progress.test, progress.step.empty() ? "" : " ", progress.step);
}

void WorkerHistory::add(const DeviceFailed& failure, const Situation& at) {
  blocks_fallback = true;
  const DeviceInfo& info = at.result.info;
  if (failure.timed_out && info.is_on_windows_desktop()) {
    add_reset(at);
    return;
  }
  const bool shares_resets = at.is_on_vulkan() && (info.display.value_or(false) || at.has_other_processes);
  std::string doubt;
  if (info.under_mps && !failure.timed_out && !failure.by_ecc) {
    doubt = failure.message + during(at.progress) +
            ". Under MPS, a fault in any other client causes the same error; test without MPS";
  } else if (failure.timed_out && shares_resets) {
    was_reset = true;
    doubt = "the card hung and was reset" + during(at.progress) +
            ". Any program on it can cause that; test it with no display or other program";
  } else {
    add_failure(failure.timed_out ? FindingKind::hang : FindingKind::fault, failure.message, at);
    return;
  }
  add_once(at.result.problems, doubt);
}

void WorkerHistory::add(const WorkerEnded& end, const Situation& at) {
  if (has_telemetry_worker) return;
  TrialResult& result = at.result;
  ended = true;
  if (!just_faulted) faults.add_clean(at.progress.searched_clean);
  if (finished || resets.is_retry_due()) return;
  stopped_ = end.ending == Ending::stopped;
  is_driver_hung = is_driver_hung || end.ending == Ending::silent;
  const EndCause cause = just_faulted || was_reset ? EndCause::unrelated
                                                   : cause_of(end, result.info, at.progress.in_flight.has_value(),
                                                              result.memory.arena.has_value());
  if (cause == EndCause::other_card) {
    constexpr u64 kMostInterruptions = 3;
    just_interrupted = ++interruptions_ <= kMostInterruptions;
    if (just_interrupted) {
      add_once(result.notes, "The reset of another card interrupted the test, which went on in a new worker");
    } else {
      add_once(result.problems, "resets of another card interrupted it again and again; test it alone, with --device");
    }
    return;
  }
  if (result.driver_output.empty()) result.driver_output = end.output;
  if (just_faulted) return;
  if (cause != EndCause::unrelated) {
    add_failure(cause == EndCause::hang ? FindingKind::hang : FindingKind::fault,
                end.ending == Ending::aborted ? "the driver aborted the process" : end.message, at);
    was_reset = was_reset || cause == EndCause::memory_error;
  } else if (end.ending != Ending::exited || (result.problems.empty() && !at.has_failed && resets.count() < 2)) {
    crashed_ = end.ending == Ending::crashed || end.ending == Ending::aborted;
    result.problems.push_back(end.message + during(at.progress));
  }
}

void WorkerHistory::add_failure(FindingKind kind, const std::string& message, const Situation& at) {
  Finding finding{.kind = kind,
                  .range = at.progress.in_flight.value_or(Range{}),
                  .test = at.progress.test,
                  .message = message + during(at.progress),
                  .round = at.progress.round,
                  .first_seen = at.now};
  // No memory under test was in flight.
  if (finding.range.empty()) finding.subject.component = Component::card;
  finding.subject.peer = at.progress.idle_card;
  const std::optional<CellInProgress>& cell = at.progress.cell;
  if (!cell) grid.fail_begun_cell();
  // A hang may have wedged the card, and is never provoked again.
  if (kind == FindingKind::hang) {
    if (cell) grid.add_hang(*cell);
    hangs.push_back(finding);
    was_reset = true;
    return;
  }
  before_last_fault_ = {faults, grid};
  faults.add_clean(at.progress.searched_clean);
  // Memory that is known to fault can lie at other offsets in a new buffer, and the first pattern then meets it there.
  faulted_in_cell = cell && finding.range.begin < cell->bytes && (faults.empty() || cell->pattern != kSequential);
  if (cell && faulted_in_cell) {
    grid.add_fault(*cell, finding, message, at.result.memory.arena.value_or(ArenaTaken{}).range);
  } else {
    faults.add_fault(finding);
  }
  faulted_on_vulkan = at.is_on_vulkan();
  just_faulted = true;
}

void WorkerHistory::add_reset(const Situation& at) {
  switch (resets.add(during(at.progress), at.progress)) {
    case ResetHistory::Outcome::retry: just_interrupted = true; break;
    case ResetHistory::Outcome::doubt: was_reset = true; break;
    case ResetHistory::Outcome::failure:
      add_failure(FindingKind::hang, "Windows reset the card twice, the second time with no other program busy on it",
                  at);
  }
}

void WorkerHistory::count_fault_as_reset(const Situation& at) {
  std::tie(faults, grid) = before_last_fault_;
  just_faulted = faulted_in_cell = false;
  add_reset(at);
}

void WorkerHistory::restart(const Recovery& recovery) {
  just_faulted = just_interrupted = ended = false;
  resets.restart(recovery);
}

TrialOutcome WorkerHistory::outcome(const TrialResult& result) const {
  if (finished) return result.problems.empty() ? TrialOutcome::passed : TrialOutcome::unfinished;
  if (crashed_) return TrialOutcome::crashed;
  if (!ended || stopped_) return appeared ? TrialOutcome::unfinished : TrialOutcome::not_run;
  if (!appeared) return TrialOutcome::absent;
  return result.loaded || blocks_fallback ? TrialOutcome::unfinished : TrialOutcome::not_loaded;
}

}  // namespace vramwalk
