#include <set>

#include "base/text.h"
#include "judge/gaps.h"
#include "judge/summary.h"
#include "report/card_facts.h"
#include "report/clock_report.h"
#include "report/error_report.h"
#include "report/explanation_text.h"
#include "report/formats.h"
#include "report/health_text.h"
#include "report/html/chart.h"
#include "report/html/memory_map.h"
#include "report/html/parts.h"
#include "report/layout.h"
#include "report/link_matrix.h"
#include "report/matrix.h"
#include "report/measurements.h"

namespace vramwalk {
namespace {

using namespace html;

std::string trial_name(const TrialResult& trial) {
  return describe_trial(trial.plan) +
         (trial.plan.job.purpose == Purpose::second_opinion ? ", as a second opinion" : "");
}

std::string overview(const Result& result) {
  Rows rows{{"Device", "Card", "Suite", "Memory", "Tested", "Verdict"}};
  std::vector<std::string> troubles;
  for (const TrialResult& trial : result.trials) {
    if (is_told_by_matrix(trial, result)) continue;
    rows.push_back(
        {fmt::format(R"(<a href="#trial{}">{}</a>)", &trial - result.trials.data(), escaped(trial.info.id())),
         escaped(trial.info.name), escaped(trial_name(trial)), small_map(trial),
         escaped(format_share(ratio(trial.memory.tested_bytes, trial.info.memory_bytes))), badge(trial.verdict)});
    if (trial.verdict != Verdict::pass) troubles.push_back(trial.summary + ".");
  }
  return rows.size() > 2 ? bullets(troubles) + table_of_markup(rows) : "";
}

std::string what_was_tested(const TrialResult& trial) {
  std::vector<std::string> ran;
  std::vector<std::string> left;
  if (const u64 rest = subtract_or_zero(trial.info.memory_bytes, trial.memory.tested_bytes))
    left.push_back(trial.plan.tests_memory ? "the other " + format_bytes(rest) : "the memory");
  for (const TestResult& test : trial.tests) {
    const bool finished = test.status == TestStatus::finished;
    (finished ? ran : left).push_back(finished ? test.totals.test : describe_test(test));
  }
  if (!trial.asked.seconds && trial.proved.seconds < kSecondsToWarm) left.emplace_back("faults that need heat or time");
  if (trial.info.kind == MemoryKind::discrete && !trial.telemetry.health.counters.contains(counters::kCorrected))
    left.emplace_back("errors that the card corrects, for which it has no counter");
  const std::string rounds = trial.rounds > 1 ? fmt::format(", in {} rounds", trial.rounds) : "";
  std::string tested = describe_coverage(trial);
  if (!ran.empty()) tested = (trial.plan.tests_memory ? tested + ", by " : "") + joined(ran);
  return fmt::format("<p><b>Tested:</b> {}{}.</p>\n<p><b>Not tested:</b> {}.</p>\n", escaped(tested), rounds,
                     left.empty() ? "nothing was left out" : escaped(joined(left, "; ")));
}

std::string finding_box(const Finding& finding, bool gives_advice) {
  const std::string place = describe_place(finding);
  const bool has_moment = finding.first_seen && !finding.is_by_design();
  std::string body =
      fmt::format("<p><b>{}{}</b><br/>{}{}.</p>\n", finding.heading(), place.empty() ? "" : ": " + escaped(place),
                  escaped(finding.message),
                  has_moment ? escaped(". First seen " + describe_moment(finding.first_seen.value_or(Moment{}))) : "");
  if (finding.is_by_design()) return box(finding.verdict, body);
  if (finding.errors && !finding.errors->samples.empty())
    body += element("p", describe_sample(finding.errors->samples.front()), "faint");
  if (gives_advice) body += element("p", finding.action);
  return box(finding.verdict, body + "<p>" + element("code", finding.rerun) + "</p>\n");
}

std::string finding_boxes(const TrialResult& trial) {
  const std::vector<Finding> shown = findings_to_show(trial.findings);
  std::string text;
  std::set<std::string> advised;
  for (const Finding& finding : shown) text += finding_box(finding, advised.insert(finding.action).second);
  if (shown.size() < trial.findings.size())
    text += element(
        "p", fmt::format("And {} more, in the map above and in result.json.", trial.findings.size() - shown.size()));
  for (const std::string& problem : trial.problems)
    text += box(Verdict::incomplete, element("p", "Incomplete: " + problem + "."));
  return text + explained_table(table_by_bit(trial)) + bullets(trial.clues) + bullets(trial.notes);
}

std::string facts_table(const TrialResult& trial) {
  Rows rows{{"The card", ""}};
  for (const Fact& fact : card_facts(trial)) rows.push_back({fact.label, fact.text});
  return "<div class=\"facts\">" + table_of_text(rows) + "</div>\n";
}

std::string tests_table(const TrialResult& trial) {
  Rows rows{{"Test", "Total time", "Data moved"}};
  for (const TestResult& test : trial.tests) {
    if (test.status == TestStatus::finished)
      rows.push_back({test.totals.test, format_seconds(test.totals.seconds), format_bytes(test.totals.moved_bytes)});
  }
  return table_of_text(rows);
}

std::string measurements(const TrialResult& trial) {
  Rows rows{{"Measured", ""}};
  if (trial.memory.typical_gbps)
    rows.push_back({"Typical read rate", describe_rate(*trial.memory.typical_gbps, trial.info)});
  if (!trial.memory.launch_shape.empty()) rows.push_back({"Launch shape", trial.memory.launch_shape});
  for (const Measurement& each : trial.measurements) rows.push_back({each.title(), each.formatted_value()});
  if (!trial.memory.sizes.empty()) rows.push_back({"Largest buffer", format_bytes(trial.memory.largest_buffer_bytes)});
  for (const HostLimit& limit : trial.memory.host_limits) rows.push_back({limit.name, describe_limit(limit)});
  std::string output;
  for (const std::string_view line : split(trial.driver_output, '\n')) output += escaped(line) + "\n";
  return table_of_text(rows) +
         (trial.driver_output.empty() ? "" : "<h3>The driver printed</h3>\n<pre>" + output + "</pre>\n");
}

std::string trial_section(const TrialResult& trial, std::ptrdiff_t number) {
  const DeviceInfo& info = trial.info;
  std::vector<std::string> facts{"Suite " + trial_name(trial), info.pci, info.target, info.driver, info.library};
  std::erase(facts, "");
  return fmt::format("<h2 id=\"trial{}\">{} {}: {}</h2>\n", number, badge(trial.verdict), escaped(info.id()),
                     escaped(info.name)) +
         element("p", joined(facts, " · "), "faint") + facts_table(trial) + what_was_tested(trial) +
         (trial.memory.arena || trial.plan.tests_memory ? memory_map(trial) : "") + unit_map(trial) +
         explained_table(table_by_clock(trial)) + finding_boxes(trial) + trial_charts(trial) + tests_table(trial) +
         measurements(trial);
}

std::string links(const Result& result) {
  const LinkMatrix matrix = link_matrix(result);
  const auto markup = [](const LinkCell& cell) {
    return cell.verdict == Verdict::pass ? escaped(cell.text)
                                         : element("span", cell.text, "badge " + name_of(cell.verdict));
  };
  if (matrix.rows.empty()) return "";
  return element("h3", kLinkMatrixTitle) +
         table_of_markup(transformed(matrix.rows, [&](const auto& row) { return transformed(row, markup); })) +
         element("p", matrix.legend, "faint");
}

std::string conclusions(const Result& result) {
  std::string text;
  if (result.conclusion && result.explanation) {
    std::string body = element("p", describe_conclusion(*result.conclusion)) + bullets(result.conclusion->differences);
    if (!result.conclusion->next_step.empty()) body += element("p", "Next: " + result.conclusion->next_step);
    body += element("p", "From the log alone: " + describe_likeliest(*result.explanation) + ".", "faint");
    for (const Evidence& evidence :
         result.explanation->causes.empty() ? std::vector<Evidence>() : result.explanation->causes.front().evidence) {
      body += element("pre", fmt::format("Line {}: {}", evidence.line, evidence.text));
    }
    text += box(result.verdict, body);
  }
  for (const SecondOpinion& opinion : result.second_opinions)
    text += box(Verdict::fail, element("p", "Second opinion on " + opinion.first + ": " + opinion.sentence));
  if (!result.gaps.list.empty()) text += element("p", describe_gaps(result.gaps));
  text += bullets(result.problems) + bullets(result.notes);
  for (const MissingBackend& missing :
       result.trials.empty() ? result.missing_backends : std::vector<MissingBackend>()) {
    text += element("p", fmt::format("{}: {}. {}", missing.backend, missing.reason, missing.remedy));
  }
  text += table_of_text(matrix_rows(result));
  for (const SafeOverrides& safe : result.safe_overrides) {
    if (!is_told_by_conclusion(safe)) text += element("p", describe_overrides(safe));
  }
  return text;
}

}  // namespace

std::string result_html(const Result& result) {
  std::string body = result.run.note.empty() ? "" : "<p><b>Tester's note:</b> " + escaped(result.run.note) + "</p>\n";
  if (const auto judge = describe_other_judge(result)) body += element("p", *judge);
  body += conclusions(result) + overview(result) + links(result);
  // The cards that need attention come first.
  std::vector<const TrialResult*> trials;
  for (const TrialResult& trial : result.trials) {
    if (!is_told_by_matrix(trial, result)) trials.push_back(&trial);
  }
  std::ranges::stable_sort(trials, is_worse, &TrialResult::verdict);
  for (const TrialResult* trial : trials) body += trial_section(*trial, trial - result.trials.data());
  body +=
      element("footer",
              "Offsets are positions in the memory that vramwalk allocated, not physical addresses. A pass covers what "
              "was tested, at the time of the test.");

  const RunStarted& run = result.run;
  return page(result.verdict, result.summary,
              fmt::format("vramwalk {} · suite {} · {}{} · {} · seed {}", run.version, run.suite_name, run.time,
                          run.host.empty() ? "" : " on " + run.host, format_seconds(result.seconds), run.seed),
              body);
}

}  // namespace vramwalk
