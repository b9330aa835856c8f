// What a trial was asked for and what it proved, and what a pass leaves open.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/range.h"

namespace vramwalk {

// What a test can find, beside bits that are stuck. These names are in the journal.
namespace checks {
inline constexpr const char* kCoupling = "coupling";
inline constexpr const char* kRetention = "retention";
inline constexpr const char* kAccess = "access";
inline constexpr const char* kArithmetic = "arithmetic";
inline constexpr const char* kChip = "chip";
inline constexpr const char* kLinks = "links";  // between cards
inline constexpr const char* kHostLink = "host-link";
inline constexpr const char* kSpeed = "speed";
}  // namespace checks

// A shorter wait does not count as a check of retention.
inline constexpr double kRetentionSeconds = 10;

// A driver and a desktop leave at least this share of a card free. With less, other programs are using it.
inline constexpr double kLeastFreeShare = 0.75;
// A card under load is close to its final temperature after this long.
inline constexpr double kSecondsToWarm = 240;

// In a read this brief, launch cost and the timer's steps outweigh all but a gross difference in speed.
inline constexpr double kBriefReadSeconds = 12e-6;

// An amount of testing. A trial passes only if what it proved reaches what was asked.
struct Coverage {
  std::vector<std::string> tests;
  u64 bytes = 0;  // written, read back from DRAM and compared
  // Those in which every bit was checked as both 0 and 1, with data that differs from place to place.
  u64 bytes_in_both_polarities = 0;
  std::optional<double> seconds;  // under test; nothing where none were asked for
};
VRAMWALK_FIELDS(Coverage, tests, bytes, bytes_in_both_polarities, seconds)

// A kind of defect, or a part of the card, that a run did not test for.
struct Gap {
  std::string kind;  // a fixed word for scripts
  std::string text;
};
VRAMWALK_FIELDS(Gap, kind, text)

// All that a run left untested.
struct Gaps {
  std::vector<Gap> list;
  std::string next;  // the command that closes the most of them

  [[nodiscard]] bool has(std::string_view kind) const { return includes(list, kind, &Gap::kind); }
};
VRAMWALK_FIELDS(Gaps, list, next)

}  // namespace vramwalk
