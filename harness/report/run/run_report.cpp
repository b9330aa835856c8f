#include "report/run/run_report.h"

#include "base/text.h"
#include "base/units.h"
#include "judge/summary.h"
#include "model/link.h"
#include "report/benchmark_report.h"
#include "report/run/answer.h"
#include "report/run/card_facts.h"
#include "report/run/gap_report.h"
#include "report/run/grid_report.h"
#include "report/run/link_matrix.h"
#include "report/run/matrix.h"
#include "report/run/normal_rate.h"
#include "report/run/trial_report.h"

namespace vramwalk {
namespace {

using ShownTrials = std::vector<const TrialResult*>;

template <class Field>
bool differ_in(const ShownTrials& trials, Field field) {
  return std::ranges::any_of(trials, [&](const TrialResult* each) { return field(*each) != field(*trials.front()); });
}

std::string suite_of_trial(const TrialResult& trial) {
  return describe_trial(trial.plan) +
         (trial.plan.job.purpose == Purpose::second_opinion ? ", as a second opinion" : "");
}

std::string name_of_trial(const TrialResult& trial, bool has_suites) {
  const bool names_suite = has_suites || !trial.plan.job.environment.empty();
  return fmt::format("{}, {}{}", trial.info.id(), trial.info.name,
                     names_suite ? ", suite " + suite_of_trial(trial) : "");
}

// What a buyer or a technician knows the card by.
Heading heading_of(const TrialResult& trial, bool has_suites, bool has_verdict) {
  const std::string& serial = trial.telemetry.health.serial;
  std::vector<std::string> facts{trial.info.pci, serial.empty() ? "" : "serial " + serial};
  std::erase(facts, "");
  return {name_of_trial(trial, has_suites) + (facts.empty() ? "" : " (" + joined(facts) + ")"),
          has_verdict ? std::optional(trial.verdict) : std::nullopt};
}

// A row for each trial, without the columns that are the same or empty in all.
Table overview_of(const ShownTrials& trials) {
  Table table{"", {"Device", "Card", "Suite", "Verdict", "Tested", "Cores", "Rate", "Hottest"}};
  const bool has_suites = differ_in(trials, suite_of_trial);
  const bool has_models = differ_in(trials, [](const TrialResult& each) { return each.info.name; });
  for (const TrialResult* trial : trials) {
    const auto gbps = usual_gbps_of(*trial);
    const auto celsius = trial->telemetry.peak.celsius();
    const double share = ratio(trial->memory.tested_bytes, trial->info.memory_bytes);
    table.rows.push_back({trial->info.id(), has_models ? trial->info.name : "",
                          has_suites ? suite_of_trial(*trial) : "", Cell(name_of(trial->verdict), trial->verdict),
                          trial->memory.arena ? format_share(share) : "",
                          trial->tested_units ? std::to_string(trial->tested_units->size()) : "",
                          gbps ? format_gbps(*gbps) : "", celsius ? format_celsius(*celsius) : ""});
  }
  for (size_t column = table.head.size(); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const TableRow& row) { return !row[column].text.empty(); })) continue;
    table.head.erase(table.head.begin() + static_cast<std::ptrdiff_t>(column));
    for (TableRow& row : table.rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  return table;
}

// Whether a trial shows something that none of the earlier ones does.
bool has_news(const TrialResult& trial, const Diagnosis& diagnosis, const ShownTrials& earlier) {
  const auto is_known = [&](const Finding& finding) {
    return std::ranges::any_of(earlier, [&](const TrialResult* other) {
      return other->info.id() == trial.info.id() ? other->has(finding.kind) : other->has_other_end_of(finding, trial);
    });
  };
  return !std::ranges::all_of(trial.findings, is_known) || trial.problems.size() > 1 || !trial.driver_output.empty() ||
         diagnosis.defect == Defect::overclock;
}

// What a failed card's notes say would only distract from its failure. Those of `watch` bear on the clock to choose.
bool has_lesser_notes(const TrialResult& trial) {
  return trial.verdict == Verdict::fail && !trial.plan.job.options.until_stopped;
}

// Among several trials, only the first few that have news get more than their row.
void add_trials(const Result& result, const Diagnoses& diagnoses, ShownTrials trials,
                std::vector<std::string>& told_advice, Document& document) {
  constexpr size_t kMostShown = 3;
  std::ranges::stable_sort(trials, is_worse, &TrialResult::verdict);
  const bool has_suites = differ_in(trials, suite_of_trial);
  ShownTrials shown;
  for (const TrialResult* trial : trials) {
    const Diagnosis& diagnosis = diagnoses.at(trial);
    TrialReport report = report_on(*trial, diagnosis, is_beside_other_grids(*trial, result), told_advice);
    if (trials.size() == 1 || (shown.size() < kMostShown && has_news(*trial, diagnosis, shown))) {
      shown.push_back(trial);
      document.blocks.emplace_back(heading_of(*trial, has_suites, trials.size() > 1 || result.conclusion));
      extend(document.blocks, report.evidence);
    } else {
      report.details.insert(report.details.begin(), report.evidence.begin(), report.evidence.end());
    }
    if (has_lesser_notes(*trial)) std::ranges::transform(trial->notes, std::back_inserter(report.details), note_of);
    document.details.push_back({"Details of " + name_of_trial(*trial, has_suites), std::move(report.details)});
  }
}

// A note that several cards have is given once.
Blocks note_blocks(const Result& result, const ShownTrials& trials) {
  std::vector<std::string> notes;
  std::vector<std::string> all_ids;
  std::map<std::string, std::vector<std::string>> ids_by_note;
  for (const TrialResult* trial : trials) {
    add_once(all_ids, trial->info.id());
    if (has_lesser_notes(*trial)) continue;
    std::vector<std::string> own = trial->notes;
    if (!is_worse(trial->verdict, Verdict::degraded)) extend(own, notable_conditions(*trial));
    for (const std::string& note : own) {
      add_once(notes, note);
      add_once(ids_by_note[note], trial->info.id());
    }
  }
  Blocks blocks;
  for (const std::string& note : notes) {
    const std::vector<std::string>& ids = ids_by_note[note];
    const std::string cards = ids == all_ids ? "each card" : joined(ids);
    blocks.emplace_back(Sentence{note + ".", all_ids.size() == 1 ? "Note" : "Note on " + cards});
  }
  for (const std::string& note : result.notes) blocks.emplace_back(note_of(note));
  for (const MissingBackend& missing : result.missing_backends) {
    // Beside a tested card, the absence of another vendor's is no news.
    if (result.trials.empty() || !missing.is_plainly_absent())
      blocks.emplace_back(Sentence{missing.reason + ". " + missing.remedy, missing.backend});
  }
  return blocks;
}

Details log_details(const Explanation& log) {
  Details details{"The log", {Sentence{describe_likeliest(log) + ".", "From the log alone"}}};
  if (log.causes.empty()) return details;
  const auto quoted = [](const Evidence& each) { return fmt::format("Line {}: {}", each.line, each.text); };
  details.blocks.emplace_back(Quote{"It says", transformed(log.causes.front().evidence, quoted)});
  return details;
}

}  // namespace

Document report_on(const Result& result) {
  if (result.is_of_benchmarks()) return report_on_benchmarks(result);
  std::vector<std::string> told_advice;
  Diagnoses diagnoses;
  for (const TrialResult& trial : result.trials) diagnoses[&trial] = diagnose(trial, result.second_opinions);
  Document document = answer_to(result, diagnoses, told_advice);
  Blocks& blocks = document.blocks;
  const RunStarted& run = result.run;
  blocks.emplace_back(Sentence{run.note, "Tester's note", Sentence::Style::verbatim});
  // The conclusion of `repro` quotes them.
  for (const SecondOpinion& opinion : result.conclusion ? std::vector<SecondOpinion>() : result.second_opinions)
    blocks.emplace_back(Sentence{opinion.sentence, "Second opinion on " + opinion.first});

  ShownTrials trials;
  for (const TrialResult& trial : result.trials) {
    if (!is_told_by_matrix(trial, result)) trials.push_back(&trial);
  }
  if (trials.size() > 1) blocks.emplace_back(overview_of(trials));
  // Beside the tests of the memory, a sound link to the host is a detail.
  const bool is_about_links = std::ranges::any_of(result.trials, [](const TrialResult& trial) {
    const auto is_of_link = [](const Finding& finding) { return !finding.subject.peer.empty(); };
    const auto joins_cards = [](const Link& link) { return link.peer != kHostPeer; };
    return !trial.plan.tests_memory || std::ranges::any_of(trial.findings, is_of_link) ||
           std::ranges::any_of(links_in(trial.measurements), joins_cards);
  });
  const Table links = link_matrix(result);
  if (is_about_links) blocks.emplace_back(links);
  extend(blocks, environment_blocks(result));
  extend(blocks, grids_by_environment(result));
  add_trials(result, diagnoses, trials, told_advice, document);

  blocks.emplace_back(SectionEnd{});
  extend(blocks, note_blocks(result, trials));
  blocks.emplace_back(Sentence{describe_other_judge(result).value_or("")});
  document.closing = gap_blocks(result);
  for (const TrialResult& trial : result.trials) {
    if (!trial.memory.grid.empty() && !includes(trials, &trial))
      document.details.push_back({"The grid of " + name_of_trial(trial, true), {grid_map(trial)}});
  }
  if (!is_about_links && !links.rows.empty()) document.details.push_back({"The links to the host", {links}});
  if (result.explanation) document.details.push_back(log_details(*result.explanation));
  document.origin =
      fmt::format("Suite {}, seed {}, {}. Started {}{} with vramwalk {}.", run.suite_name, run.seed,
                  format_seconds(result.seconds), run.time, run.host.empty() ? "" : " on " + run.host, run.version);
  document.way_to_details = "For the details, give its folder to `vramwalk report -v`.";
  document.files = fmt::format("The run{} is in {}", result.has_web_page ? ", with report.html," : "", result.folder);
  return document;
}

}  // namespace vramwalk
