#include "base/text.h"
#include "compare/finding_growth.h"
#include "judge/summary.h"
#include "report/formats.h"
#include "report/layout.h"

namespace vramwalk {
namespace {

class JunitSuite {
 public:
  explicit JunitSuite(std::string name) : name_(std::move(name)) {}

  // `tag` is failure, error, skipped, or empty for a pass.
  void add(const std::string& test, double seconds, const std::string& tag, const std::vector<std::string>& lines) {
    ++counts_[tag];
    ++total_;
    seconds_ += seconds;
    cases_ +=
        fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", escaped(name_), escaped(test), seconds);
    if (!tag.empty()) {
      std::string text;
      for (const std::string& line : lines) text += escaped(line) + "\n";
      cases_ += fmt::format(R"(<{0} message="{1}">{2}</{0}>)", tag, escaped(lines.front()), text);
    }
    cases_ += "</testcase>\n";
  }

  // `time` may be empty.
  std::string xml(const std::string& host, const std::string& time = "") {
    const std::string timestamp =
        time.empty() ? "" : fmt::format(R"(timestamp="{}" )", escaped(time.substr(0, time.find('Z'))));
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3f}\" "
        "{}hostname=\"{}\">\n{}  </testsuite>\n",
        escaped(name_), total_, counts_["failure"], counts_["error"], counts_["skipped"], seconds_, timestamp,
        escaped(host), cases_);
  }

 private:
  std::string name_;
  std::string cases_;
  std::map<std::string, u64> counts_;
  u64 total_ = 0;
  double seconds_ = 0;
};

const char* tag_for(Verdict verdict) {
  if (verdict == Verdict::pass) return "";
  return verdict == Verdict::incomplete ? "error" : "failure";
}

JunitSuite suite_of(const TrialResult& trial) {
  JunitSuite suite(
      std::string(trimmed(fmt::format("{} {} {} {}", trial.info.id(), trial.info.name, trial.plan.suite_name,
                                      describe_environment(trial.plan.job.environment)))));
  std::map<std::string, std::vector<std::string>> lines_by_test;
  for (const Finding& finding : trial.findings) {
    if (finding.verdict == Verdict::pass) continue;
    const bool has_test = includes(trial.tests, finding.test, [](const auto& test) { return test.totals.test; });
    std::vector<std::string>& lines = lines_by_test[has_test ? finding.test : ""];
    lines.push_back(fmt::format("{}: {}",
                                trimmed(fmt::format("{} {}", row_of(finding.kind).heading, describe_place(finding))),
                                finding.message));
    lines.push_back(finding.rerun);
  }
  for (const TestResult& test : trial.tests) {
    const std::vector<std::string>& lines = lines_by_test[test.totals.test];
    if (!lines.empty()) {
      suite.add(test.totals.test, test.totals.seconds, "failure", lines);
    } else {
      suite.add(test.totals.test, test.totals.seconds, test.status == TestStatus::finished ? "" : "skipped",
                {test.reason.empty() ? name_of(test.status) : test.reason});
    }
  }
  // What belongs to no one test: the counters, the coverage, a worker that died.
  std::vector<std::string> lines = lines_by_test[""];
  lines.insert(lines.begin(), trial.summary);
  extend(lines, trial.problems);
  suite.add("verdict", 0, trial.counts ? tag_for(trial.verdict) : "skipped", lines);
  return suite;
}

JunitSuite suite_of(const TrialComparison& trial) {
  JunitSuite suite(trial.id + " " + trial.name);
  for (const RateChange& rate : trial.rates) {
    const auto formatted = [&](double value) { return Measurement{"", value, {}, rate.unit}.formatted_value(); };
    suite.add(
        rate.title, 0, rate.judgement == Judgement::loss ? "failure" : "",
        {fmt::format("{:+.1f}%, from {} to {}", 100 * rate.change, formatted(rate.before), formatted(rate.after))});
  }
  const auto is_trouble = [](const Finding& finding) { return finding.verdict != Verdict::pass; };
  std::vector<std::string> worse = transformed(filtered(trial.new_findings, is_trouble), describe_finding);
  extend(worse, trial.grown_findings);
  suite.add("findings", 0, worse.empty() ? "" : "failure", worse);
  return suite;
}

std::string document_of(const std::string& suites) {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vramwalk\">\n" + suites + "</testsuites>\n";
}

}  // namespace

std::string fleet_junit(const Fleet& fleet) {
  std::map<std::string, JunitSuite> nodes;
  const auto suite = [&](const std::string& host) -> JunitSuite& {
    return nodes.try_emplace(host, host.empty() ? "fleet" : host).first->second;
  };
  for (const FleetCard& card : fleet.cards) {
    const TrialResult& trial = card.trial;
    suite(card.host).add(
        fmt::format("{} {}", trial.info.id(), trial.plan.suite_name), trial.proved.seconds.value_or(0),
        tag_for(card.verdict),
        {card.summary, trial.info.name + " " + describe_identity(card), card.action(), "See " + card.folder});
  }
  for (const NodeProblem& missing : fleet.missing) suite(missing.host).add("present", 0, "failure", {missing.text});
  for (const NodeProblem& run : fleet.unfinished) suite(run.host).add(run.folder, 0, "error", {run.text});
  for (const DamagedRun& run : fleet.damaged) suite("").add(run.folder, 0, "error", {run.reason});
  std::string xml;
  for (auto& [host, node] : nodes) xml += node.xml(host);
  return document_of(xml);
}

std::string comparison_junit(const Comparison& comparison) {
  std::string xml;
  JunitSuite whole("comparison");
  for (const NodeComparison& node : comparison.nodes)
    whole.add(node.host + " " + node.suite, 0, tag_for(node.verdict), {node.summary});
  for (const TrialComparison& trial : comparison.trials) {
    if (comparison.nodes.empty()) xml += suite_of(trial).xml("");
  }
  whole.add("verdict", 0, tag_for(comparison.verdict), {comparison.summary});
  return document_of(xml + whole.xml(""));
}

std::string history_junit(const History& history) {
  std::map<std::string, JunitSuite> nodes;
  for (const CardHistory& card : history.cards) {
    const std::string& host = card.latest.host;
    JunitSuite& suite = nodes.try_emplace(host, host.empty() ? "history" : host).first->second;
    if (card.is_replaced) {
      suite.add(title_of(card, history) + ", until " + format_minute(card.latest.time), 0, "skipped",
                {"it was replaced"});
    } else {
      suite.add(title_of(card, history), 0, card.is_worse() ? "failure" : "",
                transformed(card.changes, &CardChange::text));
    }
  }
  std::string xml;
  for (auto& [host, node] : nodes) xml += node.xml(host);
  if (history.cards.empty() || !history.problems.empty()) {
    JunitSuite whole("history");
    const bool has_worse = std::ranges::any_of(history.cards, &CardHistory::is_worse);
    whole.add("records", 0, has_worse ? "error" : tag_for(history.verdict),
              history.problems.empty() ? std::vector{history.summary} : history.problems);
    xml += whole.xml("");
  }
  return document_of(xml);
}

std::string result_junit(const Result& result) {
  std::string xml;
  for (const TrialResult& trial : result.trials) xml += suite_of(trial).xml(result.run.host, result.run.time);
  if (result.trials.empty() || !result.problems.empty() || result.lacks_gpus()) {
    JunitSuite whole("run");
    const bool is_told_by_summary = result.problems.empty() || result.lacks_gpus();
    whole.add("verdict", 0, result.lacks_gpus() ? "failure" : "error",
              is_told_by_summary ? std::vector{result.summary} : result.problems);
    xml += whole.xml(result.run.host, result.run.time);
  }
  return document_of(xml);
}

}  // namespace vramwalk
