#include "judge/pairs.h"

#include <set>
#include "judge/rerun.h"
#include "model/link.h"

namespace vramwalk {
namespace {

bool is_of_pair(const TrialResult& trial) { return !trial.plan.job.peers.empty(); }

// A failure of the card itself or of its link to the host, which can spoil any test of a pair.
const Finding* own_failure_of(const TrialResult& card) {
  const auto failure = std::ranges::find_if(card.findings, [](const Finding& finding) {
    return finding.verdict == Verdict::fail && (finding.subject.peer.empty() || finding.subject.peer == kHostPeer);
  });
  return failure == card.findings.end() ? nullptr : &*failure;
}

std::string describe_failure(const TrialResult& card, const Finding& failure) {
  if (failure.subject.peer == kHostPeer) return card.info.id() + " has a bad link to the host";
  if (failure.symptom() == Symptom::stopped) return fmt::format("{} had a {}", card.info.id(), name_of(failure.kind));
  return card.info.id() +
         (failure.symptom() == Symptom::wrong_data ? " returns wrong data" : " reports a hardware error");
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

// The trial of a pair, and those of its two cards.
struct Pair {
  const TrialResult* trial = nullptr;
  TrialResult* leader = nullptr;
  TrialResult* second = nullptr;

  [[nodiscard]] TrialResult& card(const std::string& id) const { return id == leader->info.id() ? *leader : *second; }
  [[nodiscard]] TrialResult& other_than(const TrialResult& one) const { return &one == leader ? *second : *leader; }
};

// Nothing for a finding about the link between the two, or about a part that is unknown. A probe names the end that its
// finding is not about as the peer, and a hang or a fault names the card that was idle.
TrialResult* owner_of(const Finding& finding, const Pair& pair) {
  if (!finding.found_on.empty()) return &pair.card(finding.found_on);
  const Subject& subject = finding.subject;
  const bool is_of_one_card = finding.symptom() == Symptom::stopped
                                  ? !subject.peer.empty()
                                  : subject.component == Component::memory || subject.unit;
  if (is_of_one_card) return subject.peer.empty() ? pair.leader : &pair.other_than(pair.card(subject.peer));
  return finding.verdict == Verdict::fail ? nullptr : pair.leader;
}

// Unless the card's own trial has found the same.
void add_finding(TrialResult& card, Finding finding, const Pair& pair) {
  const auto is_same = [&](const Finding& known) {
    return known.kind == finding.kind && known.subject == finding.subject &&
           (known.message == finding.message || finding.subject.component != Component::link);
  };
  if (std::ranges::any_of(card.findings, is_same)) return;
  finding.rerun = rerun_command(card, finding, {&pair.other_than(card)});
  if (finding.verdict == Verdict::fail && card.outcome == TrialOutcome::passed) card.outcome = pair.trial->outcome;
  card.findings.push_back(std::move(finding));
}

void add_problem(TrialResult& card, const std::string& problem, const Pair& pair) {
  add_once(card.problems, fmt::format("{} could not be tested in full: {}",
                                      describe_links_to({pair.other_than(card).info.id()}), problem));
  if (card.outcome == TrialOutcome::passed) card.outcome = TrialOutcome::unfinished;
}

void add_heat(TrialResult& card, const Sensors& peak) {
  Sensors heat;
  for (const auto reading :
       {&Sensors::core_celsius, &Sensors::hotspot_celsius, &Sensors::memory_celsius, &Sensors::watts})
    heat.*reading = peak.*reading;
  raise_to(card.telemetry.peak, heat);
}

// Of a pair that was timed twice, the better rates stand.
void share_work(const Pair& pair) {
  for (TrialResult* card : {pair.leader, pair.second}) {
    for (const Measurement& rate : filtered(pair.trial->measurements, is_of_link)) {
      if (rate.labels.at(kPeerLabel) != pair.other_than(*card).info.id()) continue;
      const auto known = std::ranges::find_if(card->measurements, [&](const Measurement& each) {
        return each.name == rate.name && each.labels == rate.labels;
      });
      if (known == card->measurements.end()) {
        card->measurements.push_back(rate);
      } else if (rate.value > known->value) {
        *known = rate;
      }
    }
    for (const std::string& problem : pair.trial->problems) add_problem(*card, problem, pair);
  }
  add_heat(*pair.leader, pair.trial->telemetry.peak);
  add_heat(*pair.second, pair.trial->telemetry.peer_peak);
  TrialResult& leader = *pair.leader;
  leader.moved_bytes += pair.trial->moved_bytes;
  if (leader.driver_output.empty()) leader.driver_output = pair.trial->driver_output;
  for (const std::string& note : pair.trial->notes) add_once(leader.notes, note);
}

// A card that is lost makes every call of the worker fail, also those for its partner. So what the cards report is
// shared out first, and a hang or a fault beside it is not the partner's.
void share_own_findings(const Pair& pair, bool are_reported) {
  for (Finding finding : pair.trial->findings) {
    TrialResult* const owner = owner_of(finding, pair);
    if (owner == nullptr || are_reported != (finding.symptom() == Symptom::reported)) continue;
    TrialResult& other = pair.other_than(*owner);
    const auto lost = std::ranges::find_if(
        other.findings, [](const Finding& each) { return is_reported_by_card(each) && each.first_seen; });
    if (finding.symptom() == Symptom::stopped && lost != other.findings.end()) {
      add_problem(*owner, describe_failure(other, *lost), pair);
      continue;
    }
    Subject& subject = finding.subject;
    if (subject.peer != kHostPeer) subject.peer = finding.kind == FindingKind::peer_link_errors ? other.info.id() : "";
    if (finding.verdict == Verdict::fail && !are_reported) add_problem(other, describe_failure(*owner, finding), pair);
    add_finding(*owner, finding, pair);
  }
}

std::vector<Finding> link_failures_of(const Pair& pair) {
  return filtered(pair.trial->findings, [&](const Finding& finding) { return owner_of(finding, pair) == nullptr; });
}

// Where a card fails with several partners, and this partner with no other, the fault is at that card's end.
TrialResult* common_end_of(const Pair& pair, const std::vector<Pair>& pairs) {
  const auto failing_partners = [&](const TrialResult* card) {
    std::set<const TrialResult*> partners;
    for (const Pair& each : pairs) {
      if ((each.leader == card || each.second == card) && !link_failures_of(each).empty())
        partners.insert(&each.other_than(*card));
    }
    return partners.size();
  };
  const bool is_leader_common = failing_partners(pair.leader) > 1;
  if (is_leader_common == (failing_partners(pair.second) > 1)) return nullptr;
  return is_leader_common ? pair.leader : pair.second;
}

bool goes_through_host(const TrialResult& pair) {
  return includes(filtered(pair.measurements, is_of_link), kThroughHost,
                  [](const Measurement& rate) { return rate.labels.at(kPathLabel); });
}

// Wrong data is the finding of the card that did the work, and a hang or a fault that of both. But a card is never
// failed for its partner's trouble, nor for a part that is unknown.
void share_link_failure(Finding finding, const Pair& pair, const std::vector<Pair>& pairs) {
  bool is_explained = false;
  for (TrialResult* card : {pair.leader, pair.second}) {
    const Finding* const failure = own_failure_of(*card);
    if (failure != nullptr) add_problem(pair.other_than(*card), describe_failure(*card, *failure), pair);
    is_explained = is_explained || failure != nullptr;
  }
  if (is_explained) return;
  std::vector<TrialResult*> blamed{pair.leader, pair.second};
  if (finding.symptom() == Symptom::stopped) {
    finding.subject.component = Component::link;
    finding.action =
        "Turn the IOMMU off in the firmware, or reseat both cards and any bridge between them. "
        "If one card's links all fail, reset that GPU and test it alone.";
  } else {
    blamed = {&pair.other_than(pair.card(finding.subject.peer))};
  }
  if (TrialResult* const common = common_end_of(pair, pairs)) {
    blamed = {common};
    add_problem(pair.other_than(*common), common->info.id() + " fails with other cards too", pair);
  } else if (finding.kind == FindingKind::unlocated_corruption ||
             (finding.symptom() == Symptom::wrong_data && goes_through_host(*pair.trial))) {
    blamed.clear();
    for (TrialResult* card : {pair.leader, pair.second})
      add_problem(*card,
                  "data arrived wrong, but too seldom to tell which card or link is at fault; run `links` for longer, "
                  "with --duration",
                  pair);
  }
  for (TrialResult* card : blamed) {
    finding.subject.peer = pair.other_than(*card).info.id();
    add_finding(*card, finding, pair);
  }
}

}  // namespace

void merge_pairs(std::vector<TrialResult>& trials) {
  std::vector<TrialResult> cards = filtered(trials, std::not_fn(is_of_pair));
  std::vector<TrialResult> unmatched;
  std::vector<Pair> pairs;
  for (const TrialResult& trial : trials) {
    if (!is_of_pair(trial)) continue;
    const auto trial_of = [&](const DeviceInfo& device) {
      const auto own = std::ranges::find_if(cards, [&](const TrialResult& card) {
        return card.plan.job.device.id() == device.id() && card.plan.suite_name == trial.plan.suite_name &&
               card.plan.job.environment == trial.plan.job.environment;
      });
      return own == cards.end() ? nullptr : &*own;
    };
    const Pair pair{&trial, trial_of(trial.plan.job.device), trial_of(trial.plan.job.peers.front())};
    if (pair.leader == nullptr || pair.second == nullptr) {
      unmatched.push_back(trial);
    } else {
      pairs.push_back(pair);
      for (TrialResult* card : {pair.leader, pair.second}) add_tests(*card, trial);
    }
  }
  for (const bool are_reported : {true, false}) {
    for (const Pair& pair : pairs) share_own_findings(pair, are_reported);
  }
  for (const Pair& pair : pairs) {
    for (const Finding& failure : link_failures_of(pair)) share_link_failure(failure, pair, pairs);
    share_work(pair);
  }
  extend(cards, unmatched);
  trials = std::move(cards);
}

}  // namespace vramwalk
