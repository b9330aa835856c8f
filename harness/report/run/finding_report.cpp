#include "report/run/finding_report.h"

#include <ranges>

#include "base/text.h"
#include "judge/corruption.h"
#include "judge/summary.h"
#include "report/health_text.h"
#include "report/run/error_report.h"

namespace vramwalk {
namespace {

// As many as anyone reads. The result has the rest.
constexpr size_t kMostFindings = 20;
constexpr size_t kSamplesOfEach = 2;

std::string message_of(const Finding& finding) {
  if (finding.kind != FindingKind::corruption || !finding.errors || finding.errors->bit_mask() == 0)
    return finding.message;
  return fmt::format("{} in {}; {}", describe_wrong_reads(finding.errors->errors),
                     describe_bits(finding.errors->bits()), describe_signature(*finding.errors));
}

// The advice for the findings that gave the trial its verdict stands at the top of the report.
FindingBlock block_of(const Finding& finding, Verdict of_trial, std::vector<std::string>& told_advice) {
  const std::string place = describe_place(finding);
  std::string message = message_of(finding) + ".";
  // What is there whenever one looks has no moment.
  if (finding.first_seen && !is_lasting(finding))
    message += " First seen " + describe_moment(*finding.first_seen) + ".";
  FindingBlock block{finding.verdict, std::string(finding.heading()), place.empty() ? message : place};
  if (!place.empty()) block.remarks.push_back(message);
  if (finding.verdict != of_trial && !finding.is_by_design() && !includes(told_advice, finding.action)) {
    block.remarks.push_back(finding.action);
    told_advice.push_back(finding.action);
  }
  return block;
}

Table samples_of(const std::vector<Finding>& findings) {
  Table table{"Some of the wrong words", {"Offset", "Expected", "Read", "Read again", "Core"}};
  const auto word = [](u32 value) { return fmt::format("{:08x}", value); };
  for (const Finding& finding : findings) {
    if (!finding.errors) continue;
    for (const Sample& sample : finding.errors->samples | std::views::take(kSamplesOfEach)) {
      table.rows.push_back({fmt::format("{:#x}", sample.offset), word(sample.expected), word(sample.read),
                            sample.reread ? word(*sample.reread) : "-",
                            sample.unit ? std::to_string(*sample.unit) : "-"});
    }
  }
  return table;
}

// The worst first. Within a verdict, the many ranges of wrong data must not push out a fault.
std::vector<Finding> in_order_of_interest(std::vector<Finding> findings) {
  std::vector<FindingKind> seen;
  std::vector<Finding> firsts;
  std::vector<Finding> rest;
  for (Finding& finding : findings) {
    const bool is_first = !includes(seen, finding.kind);
    add_once(seen, finding.kind);
    (is_first ? firsts : rest).push_back(std::move(finding));
  }
  std::ranges::stable_sort(firsts, is_worse, &Finding::verdict);
  extend(firsts, rest);
  return firsts;
}

}  // namespace

FindingsReport report_on_findings(const TrialResult& trial, size_t most_leading,
                                  std::vector<std::string>& told_advice) {
  std::vector<Finding> findings = in_order_of_interest(trial.findings);
  findings.resize(std::min(findings.size(), kMostFindings));
  FindingsReport report;
  std::vector<Subject> blamed;
  std::vector<std::string> commands;
  Blocks other_commands;
  for (const Finding& finding : findings) {
    const bool repeats_part = finding.count && includes(blamed, finding.subject);
    const bool leads = blamed.size() < most_leading && !repeats_part;
    if (leads) blamed.push_back(finding.subject);
    (leads ? report.leading : report.others).emplace_back(block_of(finding, trial.verdict, told_advice));
    if (finding.is_by_design() || finding.rerun.empty() || includes(commands, finding.rerun)) continue;
    commands.push_back(finding.rerun);
    if (leads && report.rerun.empty()) {
      report.rerun.emplace_back(CommandLine{"To see it again", finding.rerun});
    } else {
      (leads ? other_commands : report.others)
          .emplace_back(
              CommandLine{leads ? fmt::format("{}, again", finding.heading()) : "To see it again", finding.rerun});
    }
  }
  if (const size_t more = trial.findings.size() - blamed.size(); more > 0 && most_leading > 0)
    report.leading.emplace_back(
        Sentence{fmt::format("The details have {}.", counted(more, "more finding")), "", Sentence::Style::faint});
  if (findings.size() < trial.findings.size())
    report.others.emplace_back(
        Sentence{fmt::format("And {} more, in result.json.", trial.findings.size() - findings.size())});
  extend(report.others, other_commands);
  report.others.emplace_back(samples_of(findings));
  return report;
}

}  // namespace vramwalk
