// Each card over many runs, and whether it has become worse than its own past.
#pragma once

#include "history/card_record.h"

namespace vramwalk {

// What a card's records show.
VRAMWALK_ENUM(ChangeKind, step, drift, dips, link, counter, finding)

// One such thing.
struct CardChange {
  ChangeKind kind = ChangeKind::step;
  bool is_worse = false;
  std::string text;  // a clause, such as "its memory rate fell by 10% ..."
};

// A rate, a temperature or a counter, over the records that can be held against each other.
struct Figure {
  std::string name;
  std::string unit;          // empty for a counter
  std::string suite{};       // likewise
  std::string conditions{};  // only where the suite has several figures of this name
  std::vector<double> values{};
  std::vector<i64> times{};
  double best = 0;  // of its levels; of a counter, its first value
  double now = 0;
  std::vector<size_t> steps{};  // the first value of each later level
  bool has_changed = false;
  bool is_worse = false;

  [[nodiscard]] std::string formatted(double value) const;
};

// One card, with all that its records show.
struct CardHistory {
  CardRecord latest;  // the worst of its latest run, with the serial number and the UUID that any record has
  u64 runs = 0;
  i64 first_time = 0;
  std::vector<Figure> figures{};
  std::vector<CardChange> changes{};  // the worst first
  bool is_replaced = false;           // another card has since taken its slot

  [[nodiscard]] bool is_worse() const { return !is_replaced && includes(changes, true, &CardChange::is_worse); }
};

// The result of `history`.
struct History {
  Verdict verdict = Verdict::pass;
  std::string summary{};
  double threshold = 0;
  std::vector<CardHistory> cards{};     // those that are worse first
  std::vector<std::string> problems{};  // runs that could not be read, and latest runs that fell short
  std::vector<std::string> notes{};
  std::string source{};  // of the records
  bool has_several_hosts = false;
};

// The records may come in any order, and more than once. A rate must fall by `threshold` and by more than its noise.
History judge_history(std::vector<CardRecord> records, double threshold, std::vector<std::string> problems);

// "NVIDIA H100 (0000:01:00.0)", with the host where the cards are on several.
std::string title_of(const CardHistory& card, const History& history);

// "2026-01-31 12:00".
std::string format_minute(i64 time);

}  // namespace vramwalk
