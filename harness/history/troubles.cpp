#include "history/troubles.h"

#include <span>
#include <utility>

#include "base/text.h"
#include "compare/measurements.h"

namespace vramwalk {
namespace {

// When a rise makes a card worse. A sound card corrects an error now and then, and a sound link resends packets; each
// run judges those of its own time.
enum class Tolerance : std::uint8_t { none, some, any };

// A counter that history follows.
struct FollowedCounter {
  const char* name;
  const char* words;
  Tolerance tolerance;
};

// Of two that count the same, the one that is never reset comes first, and stands for both.
constexpr auto kFollowedCounters = std::to_array<FollowedCounter>({
    {counters::kLifetimeUncorrected, "uncorrected errors", Tolerance::none},
    {counters::kUncorrected, "uncorrected errors", Tolerance::none},
    {counters::kFailedRemaps, "failed remaps", Tolerance::none},
    {counters::kRetired, "retired rows or pages", Tolerance::none},
    {counters::kPendingRemaps, "pending remaps", Tolerance::none},
    {counters::kPeerLinkFailures, "failures of links to other cards", Tolerance::none},
    {counters::kLifetimeCorrected, "corrected errors", Tolerance::some},
    {counters::kCorrected, "corrected errors", Tolerance::some},
    {counters::kLinkReplays, "packets resent to the host", Tolerance::any},
    {counters::kC2cErrors, "damaged packets of the C2C link", Tolerance::any},
    {counters::kPeerLinkErrors, "packets resent to other cards", Tolerance::any},
});

// A fall is a reset of the counter.
void judge_counter(const std::vector<CardRecord>& records, const FollowedCounter& counter, CardHistory& card) {
  constexpr u64 kFewRises = 2;
  constexpr double kFewErrors = 10;
  Figure figure{counter.words, ""};
  const std::string name = counter.name;
  u64 rises = 0;
  double total = 0;
  i64 last_rise = 0;
  for (const CardRecord& record : records) {
    const auto count = count_in(record.counters, name);
    if (!count) continue;
    const auto value = static_cast<double>(*count);
    if (!figure.values.empty() && value > figure.values.back()) {
      ++rises;
      total += value - figure.values.back();
      last_rise = record.time;
    }
    figure.values.push_back(value);
    figure.times.push_back(record.time);
  }
  if (rises == 0) return;
  figure.best = figure.values.front();
  figure.now = figure.values.back();
  figure.has_changed = true;
  figure.is_worse = counter.tolerance == Tolerance::none ||
                    (counter.tolerance == Tolerance::some && (rises > kFewRises || total > kFewErrors));
  card.changes.push_back(
      {ChangeKind::counter, figure.is_worse,
       fmt::format("its count of {} rose by {}{} on {}", counter.words, figure.formatted(total),
                   rises == 1 ? "" : fmt::format(", in {} steps, the last", rises), format_minute(last_rise))});
  card.figures.push_back(std::move(figure));
}

// `seen` are the records that have it. A finding that comes now and then is gone only after twice its longest pause,
// counted in runs that could have shown it.
CardChange judge_finding(const std::vector<CardRecord>& records, const RecordedFinding& finding,
                         const std::vector<size_t>& seen) {
  const CardRecord& last = records[seen.back()];
  const auto could_show = [&](const CardRecord& record) {
    return record.suite == last.suite && record.conditions == last.conditions &&
           record.verdict != Verdict::incomplete &&
           (record.tested_bytes >= last.tested_bytes || !are_unlike_sizes(record.tested_bytes, last.tested_bytes));
  };
  const auto runs_between = [&](size_t begin, size_t end) {
    return static_cast<u64>(std::ranges::count_if(std::span(records).subspan(begin, end - begin), could_show));
  };
  u64 longest_pause = 0;
  for (size_t next = 1; next < seen.size(); ++next)
    longest_pause = std::max(longest_pause, runs_between(seen[next - 1] + 1, seen[next]));
  const u64 since = runs_between(seen.back() + 1, records.size());
  const bool is_gone = since > 2 * longest_pause;
  // A card that has been degraded from its first run on is no worse than it was. One that fails must not pass a gate.
  const bool is_old = finding.verdict != Verdict::fail && runs_between(0, seen.front()) == 0;

  const std::string what(trimmed(fmt::format("\"{}\" {}", row_of(finding.kind).heading, finding.place)));
  std::string text = seen.size() == 1
                         ? fmt::format("it had the finding {} on {}", what, format_minute(last.time))
                         : fmt::format("it had the finding {} in {} runs, from {} to {}", what, seen.size(),
                                       format_minute(records[seen.front()].time), format_minute(last.time));
  if (since > 0) text += fmt::format(", and not in the {} since", since == 1 ? "run" : counted(since, "run"));
  return {ChangeKind::finding, !is_gone && !is_old, text};
}

}  // namespace

void judge_counters(const std::vector<CardRecord>& records, CardHistory& card) {
  for (const FollowedCounter& counter : kFollowedCounters) {
    if (!includes(card.figures, counter.words, &Figure::name)) judge_counter(records, counter, card);
  }
}

void note_link_change(const std::vector<CardRecord>& records, CardHistory& card) {
  std::string first;
  std::string latest;
  i64 changed = 0;
  for (const CardRecord& record : records) {
    const auto link = record.set_up.find("link");
    if (link == record.set_up.end()) continue;
    if (first.empty()) first = link->second;
    if (std::exchange(latest, link->second) != link->second) changed = record.time;
  }
  if (latest != first)
    card.changes.push_back(
        {ChangeKind::link, false,
         fmt::format("its link has been {} since {}, and at first was {}", latest, format_minute(changed), first)});
}

void judge_findings(const std::vector<CardRecord>& records, CardHistory& card) {
  std::map<std::pair<std::string, std::string>, std::pair<RecordedFinding, std::vector<size_t>>> sightings;
  for (size_t index = 0; index < records.size(); ++index) {
    for (const RecordedFinding& finding : records[index].findings) {
      auto& [latest, seen] = sightings[{name_of(finding.kind), finding.place}];
      latest = finding;
      if (!seen.empty() && records[seen.back()].is_of_run_of(records[index]) && records[index].trial > 0)
        seen.pop_back();
      if (seen.empty() || seen.back() != index) seen.push_back(index);
    }
  }
  auto all = transformed(sightings, [](const auto& entry) { return &entry.second; });
  std::ranges::stable_sort(all, std::greater(), [](const auto* each) {
    return std::pair(each->first.verdict == Verdict::fail, each->second.size());
  });
  for (const auto* each : all) card.changes.push_back(judge_finding(records, each->first, each->second));
}

}  // namespace vramwalk
