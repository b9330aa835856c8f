#include "history/history.h"

#include <cmath>
#include <ranges>

#include "base/text.h"
#include "base/units.h"
#include "history/figures.h"
#include "history/troubles.h"

namespace vramwalk {
namespace {

// The records of one card, and what they say that it is.
struct CardRecords {
  std::string uuid;
  std::string serial;
  std::vector<CardRecord> records{};
};

std::string slot_of_record(const CardRecord& record) { return record.host + " " + record.address(); }

// The instances of a card under MIG, and the GPUs of one board, share a serial number. An update of the driver can put
// the vendor's name in front of the model's.
bool is_of_card(const CardRecord& record, const CardRecords& card) {
  const auto conflict = [](const std::string& one, const std::string& other) {
    return !one.empty() && !other.empty() && one != other;
  };
  if (conflict(record.uuid, card.uuid) || conflict(record.serial, card.serial)) return false;
  const std::string& name = card.records.back().name;
  return (!record.serial.empty() && record.serial == card.serial) || name.ends_with(record.name) ||
         record.name.ends_with(name);
}

// A card is followed by its UUID or its serial number. Only one that has neither is known by its slot. The records
// are in order of time.
std::vector<CardRecords> sort_by_card(std::vector<CardRecord> records) {
  std::vector<CardRecords> cards;
  std::map<std::string, std::vector<size_t>> by_key;
  for (CardRecord& record : records) {
    std::vector<std::string> keys{record.uuid, record.serial};
    std::erase(keys, "");
    if (keys.empty()) keys.push_back(slot_of_record(record));
    size_t index = cards.size();
    for (const std::string& key : keys) {
      for (const size_t known : by_key[key]) index = std::min(index, is_of_card(record, cards[known]) ? known : index);
    }
    if (index == cards.size()) cards.emplace_back();
    for (const std::string& key : keys) add_once(by_key[key], index);
    CardRecords& card = cards[index];
    if (!record.uuid.empty()) card.uuid = record.uuid;
    if (!record.serial.empty()) card.serial = record.serial;
    const auto same_second = std::ranges::equal_range(card.records, record.time, {}, &CardRecord::time);
    if (!includes(same_second, record)) card.records.push_back(std::move(record));
  }
  return cards;
}

CardHistory judge_card(const CardRecords& known, double threshold) {
  const std::vector<CardRecord>& records = known.records;
  CardHistory card{records.back(), static_cast<u64>(std::ranges::count(records, 0U, &CardRecord::trial)),
                   records.front().time};
  for (const CardRecord& record : records) {
    if (record.is_of_run_of(card.latest) && is_worse(record.verdict, card.latest.verdict)) card.latest = record;
  }
  card.latest.uuid = known.uuid;
  card.latest.serial = known.serial;
  judge_findings(records, card);
  judge_figures(records, threshold, card);
  judge_counters(records, card);
  note_link_change(records, card);
  std::ranges::stable_partition(card.changes, &CardChange::is_worse);
  return card;
}

// One card can have several histories in its slot: one for each instance under MIG, and one through Vulkan.
bool may_be_one_card(const CardRecord& one, const CardRecord& other) {
  if (!one.serial.empty() && !other.serial.empty()) return one.serial == other.serial;
  const auto is_instance = [](const CardRecord& record) { return names_mig_instance(record.name); };
  const auto is_through_vulkan = [](const CardRecord& record) { return record.id.starts_with("vulkan"); };
  return (is_instance(one) && is_instance(other)) ||
         (is_through_vulkan(one) != is_through_vulkan(other) && (one.uuid.empty() || other.uuid.empty()));
}

void mark_replaced_cards(std::vector<CardHistory>& cards) {
  std::map<std::string, std::vector<const CardHistory*>> by_slot;  // the latest to arrive first
  for (const CardHistory& card : std::views::reverse(cards)) by_slot[slot_of_record(card.latest)].push_back(&card);
  for (CardHistory& card : cards) {
    const auto took_its_slot = [&](const CardHistory* other) {
      return other->first_time > card.latest.time && !may_be_one_card(card.latest, other->latest);
    };
    card.is_replaced =
        !card.latest.host.empty() && std::ranges::any_of(by_slot.at(slot_of_record(card.latest)), took_its_slot);
  }
}

// A gate must not stay open on old records while a card is gone, or is no longer tested. Says whether GPUs are missing.
bool add_shortfalls(const std::map<std::string, CardRecord>& latest_by_host, History& history) {
  std::vector<std::string> problems;
  bool lacks_gpus = false;
  for (const auto& [host, record] : latest_by_host) {
    if (!record.id.empty()) continue;
    problems.insert(
        record.verdict == Verdict::fail ? problems.begin() : problems.end(),
        fmt::format("the latest run{}, on {}, fell short: {}", latest_by_host.size() > 1 ? " of " + host : "",
                    format_minute(record.time), record.problem));
    lacks_gpus = lacks_gpus || record.verdict == Verdict::fail;
  }
  for (const CardHistory& card : history.cards) {
    const CardRecord& latest = card.latest;
    const CardRecord& of_host = latest_by_host.at(latest.host);
    if (card.is_replaced || latest.verdict != Verdict::incomplete ||
        (of_host.id.empty() && of_host.is_of_run_of(latest)))
      continue;
    problems.push_back(fmt::format("{} was not fully tested in its latest run, on {}: {}", title_of(card, history),
                                   format_minute(latest.time), latest.problem));
  }
  history.problems.insert(history.problems.begin(), problems.begin(), problems.end());
  return lacks_gpus;
}

void sum_up(History& history, bool lacks_gpus) {
  const std::vector<CardHistory>& cards = history.cards;
  const auto worse = static_cast<u64>(std::ranges::count_if(cards, &CardHistory::is_worse));
  if (worse > 0) {
    history.verdict = Verdict::fail;
    history.summary = worse == 1 ? fmt::format("{} has become worse: {}.", title_of(cards.front(), history),
                                               cards.front().changes.front().text)
                                 : fmt::format("{} of the {} cards have become worse.", worse, cards.size());
    return;
  }
  if (cards.empty() || !history.problems.empty()) {
    history.verdict = lacks_gpus ? Verdict::fail : Verdict::incomplete;
    history.summary = history.problems.empty() ? "there is no record of any card." : history.problems.front() + ".";
    return;
  }
  const u64 runs = std::ranges::max(transformed(cards, &CardHistory::runs));
  const std::string latest =
      format_minute(std::ranges::max(transformed(cards, [](const CardHistory& card) { return card.latest.time; })));
  if (runs == 1) {
    history.summary = "there is only one run of each card so far, and nothing to hold it against.";
  } else if (cards.size() == 1) {
    history.summary = fmt::format("{} has not become worse in {} runs, the latest on {}.",
                                  title_of(cards.front(), history), runs, latest);
  } else {
    history.summary =
        fmt::format("none of the {} cards has become worse; the latest run was on {}.", cards.size(), latest);
  }
}

}  // namespace

std::string Figure::formatted(double value) const {
  if (unit.empty()) return with_separators(static_cast<u64>(std::clamp(value, 0.0, 1e18)));
  return unit == "°C" ? format_celsius(value) : Measurement{"", value, {}, unit}.formatted_value();
}

std::string format_minute(i64 time) {
  const std::string text = format_time(time);
  return replaced(text.substr(0, text.rfind(':')), "T", " ");
}

std::string title_of(const CardHistory& card, const History& history) {
  const CardRecord& record = card.latest;
  const bool has_hosts = history.has_several_hosts && !record.host.empty();
  return fmt::format("{} ({}{})", record.name, has_hosts ? record.host + " " : "", record.address());
}

History judge_history(std::vector<CardRecord> records, double threshold, std::vector<std::string> problems) {
  History history{.threshold = threshold, .problems = std::move(problems)};
  std::ranges::stable_sort(records, {}, &CardRecord::time);
  std::map<std::string, CardRecord> latest_by_host;
  for (const CardRecord& record : std::views::reverse(records)) latest_by_host.try_emplace(record.host, record);
  std::erase_if(records, [](const CardRecord& record) { return record.id.empty(); });
  history.cards = transformed(sort_by_card(std::move(records)),
                              [&](const CardRecords& card) { return judge_card(card, threshold); });
  mark_replaced_cards(history.cards);
  std::ranges::stable_sort(history.cards, {}, [](const CardHistory& card) {
    return std::tuple<bool, bool, const std::string&, const std::string&>(!card.is_worse(), card.is_replaced,
                                                                          card.latest.host, card.latest.pci);
  });
  history.has_several_hosts = std::ranges::any_of(
      history.cards, [&](const CardHistory& card) { return card.latest.host != history.cards.front().latest.host; });
  sum_up(history, add_shortfalls(latest_by_host, history));
  return history;
}

}  // namespace vramwalk
