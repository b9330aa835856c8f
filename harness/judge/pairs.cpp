#include "judge/pairs.h"

#include "judge/rerun.h"
#include "model/link.h"

namespace vramwalk {
namespace {

bool is_of_pair(const TrialResult& trial) { return !trial.plan.job.peers.empty(); }

bool has_bad_host_link(const TrialResult& card) {
  return std::ranges::any_of(card.findings, [](const Finding& finding) {
    return finding.kind == FindingKind::link_corruption && finding.subject.peer == kHostPeer;
  });
}

void add_tests(TrialResult& card, const TrialResult& pair) {
  for (const TestResult& test : pair.tests) {
    const std::string& name = test.totals.test;
    const auto known = std::ranges::find(card.tests, name, [](const TestResult& each) { return each.totals.test; });
    if (known == card.tests.end()) {
      card.tests.push_back(test);
      card.plan.tests.push_back(name);
      card.asked.tests.push_back(name);
      if (test.status == TestStatus::finished) card.proved.tests.push_back(name);
      continue;
    }
    known->totals.add(test.totals);
    if (test.status == TestStatus::finished) continue;
    known->status = test.status;
    std::erase(card.proved.tests, name);
  }
}

// A hang or a fault while data crossed the link is both cards'. Of the rest, a card gets what names the other as its
// peer, and the pair's leader gets what its own counters said.
std::optional<Finding> share_of(Finding finding, const TrialResult& card, const TrialResult& other, bool leads) {
  const std::string peer = other.info.id();
  Subject& subject = finding.subject;
  const bool is_of_one_card = finding.symptom() == Symptom::stopped && !subject.peer.empty();
  if (finding.symptom() == Symptom::stopped && !is_of_one_card) {
    subject = {Component::link, {}, "", peer};
    finding.action =
        "Turn the IOMMU off in the firmware, or reseat both cards and any bridge between them. "
        "If one card's links all fail, reset that GPU and test it alone.";
  } else if (subject.peer == card.info.id() || (subject.peer != peer && !leads)) {
    return std::nullopt;
  }
  if (subject.component == Component::link && subject.peer.empty()) subject.peer = peer;
  if (subject.component == Component::memory || subject.unit || is_of_one_card) subject.peer.clear();
  finding.rerun = rerun_command(card, finding, {peer});
  return finding;
}

// The card's own trial may have found the same.
void add_unless_known(TrialResult& card, const Finding& finding) {
  const auto is_same = [&](const Finding& known) {
    return known.kind == finding.kind && known.subject == finding.subject &&
           (known.message == finding.message || finding.subject.component != Component::link);
  };
  if (std::ranges::none_of(card.findings, is_same)) card.findings.push_back(finding);
}

void add_pair(TrialResult& card, const TrialResult& other, const TrialResult& pair, bool leads) {
  const std::string peer = other.info.id();
  add_tests(card, pair);
  bool is_through_host = false;
  for (const Measurement& rate : filtered(pair.measurements, is_of_link)) {
    if (rate.labels.at(kPeerLabel) == peer) card.measurements.push_back(rate);
    is_through_host = rate.labels.at(kPathLabel) == kThroughHost;
  }

  std::vector<std::string> problems = pair.problems;
  for (const Finding& finding : pair.findings) {
    const auto own = share_of(finding, card, other, leads);
    if (finding.symptom() == Symptom::wrong_data && is_through_host &&
        (has_bad_host_link(card) || has_bad_host_link(other))) {
      problems.emplace_back("it leads through a link to the host that is bad");
    } else if (own) {
      add_unless_known(card, *own);
      if (own->verdict == Verdict::fail && card.outcome == TrialOutcome::passed) card.outcome = pair.outcome;
    } else if (finding.symptom() == Symptom::wrong_data && finding.subject.component != Component::link) {
      problems.push_back(peer + " returns wrong data");
    } else if (finding.symptom() == Symptom::stopped) {
      problems.push_back(fmt::format("{} had a {}", peer, name_of(finding.kind)));
    }
  }
  for (const std::string& problem : problems) {
    add_once(card.problems, fmt::format("{} could not be tested in full: {}", describe_links_to({peer}), problem));
    if (card.outcome == TrialOutcome::passed) card.outcome = TrialOutcome::unfinished;
  }
  if (!leads) return;
  card.moved_bytes += pair.moved_bytes;
  if (card.driver_output.empty()) card.driver_output = pair.driver_output;
  for (const std::string& note : pair.notes) add_once(card.notes, note);
}

}  // namespace

void merge_pairs(std::vector<TrialResult>& trials) {
  std::vector<TrialResult> cards = filtered(trials, std::not_fn(is_of_pair));
  for (const TrialResult& pair : filtered(trials, is_of_pair)) {
    const auto trial_of = [&](const DeviceInfo& device) {
      return std::ranges::find_if(cards, [&](const TrialResult& card) {
        return card.plan.job.device.id() == device.id() && card.plan.suite_name == pair.plan.suite_name &&
               card.plan.job.environment == pair.plan.job.environment;
      });
    };
    const auto leader = trial_of(pair.plan.job.device);
    const auto other = trial_of(pair.plan.job.peers.front());
    if (leader == cards.end() || other == cards.end()) {
      cards.push_back(pair);
      continue;
    }
    add_pair(*leader, *other, pair, true);
    add_pair(*other, *leader, pair, false);
  }
  trials = std::move(cards);
}

}  // namespace vramwalk
