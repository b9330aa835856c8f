#pragma once

#include "model/bad_range.h"
#include "model/cause.h"
#include "model/finding_kinds.h"

namespace vramwalk {

// The parts of a multiprocessor, beside those that are named after a type of number.
namespace parts {
inline constexpr const char* kMatrix = "matrix";
inline constexpr const char* kSharedMemory = "shared-memory";
inline constexpr const char* kRegisters = "registers";
inline constexpr const char* kLoads = "loads";
}  // namespace parts

inline constexpr const char* kHostPeer = "host";

// The part that a finding blames.
struct Subject {
  Component component = Component::card;
  std::optional<u32> unit{};  // the number of a multiprocessor
  std::string part{};         // of that multiprocessor
  std::string peer{};         // the other end of a link: a device's id, or "host"

  bool operator==(const Subject&) const = default;
};
VRAMWALK_FIELDS(Subject, component, unit, part, peer)

// The rate of a slow range, beside that of the rest.
struct Slowness {
  double gbps = 0;
  double typical_gbps = 0;
  double share = 0;
  bool expected = false;  // part of the card's design
};
VRAMWALK_FIELDS(Slowness, gbps, typical_gbps, share, expected)

// One thing that is wrong with a device, with its evidence and what to do about it.
struct Finding {
  FindingKind kind = FindingKind::corruption;
  Subject subject{row_of(kind).subject};
  Verdict verdict = row_of(kind).verdict;
  Range range{};  // of the arena, where it has a place there
  std::string test{};
  std::string message{};
  std::optional<u64> count{};  // of the kernel runs that went wrong; the message then follows "3 runs of"
  std::optional<BadRange> errors{};
  std::optional<Slowness> slowness{};
  std::optional<bool> intermittent{};  // of a fault: whether it failed to come back
  u64 round = 1;
  std::string rerun{};  // a command line
  std::optional<Moment> first_seen{};
  std::string action{};          // what to do; judge/ gives it that of its kind where it is empty
  std::optional<Cause> cause{};  // of a hardware event
  u64 wrong_bits = 0;            // where they are known, and `errors` does not hold them
  std::string found_on{};        // in the trial of a pair: the id of the one card that it is about, where that is known

  [[nodiscard]] bool is_by_design() const { return slowness && slowness->expected; }
  [[nodiscard]] std::string_view heading() const { return is_by_design() ? "Slow by design" : row_of(kind).heading; }
  [[nodiscard]] Symptom symptom() const { return row_of(kind).symptom; }
};
VRAMWALK_FIELDS(Finding, kind, subject, verdict, range, test, message, count, errors, slowness, intermittent, round,
                rerun, first_seen, action, cause, wrong_bits, found_on)

// Whether it is there whenever one looks, and owes nothing to heat, time or luck.
inline bool is_lasting(const Finding& finding) {
  if (finding.errors)
    return finding.errors->signature == Signature::stuck || finding.errors->signature == Signature::alias;
  return finding.intermittent ? !*finding.intermittent : row_of(finding.kind).always_recurs || !finding.first_seen;
}

// A failure by the card's own counters or its driver's word.
inline bool is_reported_by_card(const Finding& finding) {
  return finding.symptom() == Symptom::reported && finding.verdict == Verdict::fail;
}

// A finding that repeats one in the list only adds its count and its bits, so the list does not grow with time.
inline void add_finding(std::vector<Finding>& findings, const Finding& finding) {
  const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.kind == finding.kind && other.subject == finding.subject && other.message == finding.message &&
           other.found_on == finding.found_on;
  });
  if (same == findings.end()) {
    findings.push_back(finding);
  } else if (same->count) {
    *same->count += finding.count.value_or(0);
    same->wrong_bits |= finding.wrong_bits;
  }
}

}  // namespace vramwalk
