// The little that is kept of every run of a card, so that it can be held against its own past.
#pragma once

#include "model/result.h"

namespace vramwalk {

// A finding without its evidence. Offsets move from run to run, so its place is a bit, a multiprocessor or a link.
struct RecordedFinding {
  FindingKind kind = FindingKind::corruption;
  Verdict verdict = Verdict::fail;
  std::string place{};  // "in bit 5"; empty where it has none

  bool operator==(const RecordedFinding&) const = default;
};
VRAMWALK_FIELDS(RecordedFinding, kind, verdict, place)

// The suite of a record of `check --passive`, and of a check on a card that was busy.
inline constexpr const char* kPassiveSuite = "check-passive";

// The name of the typical rate of a speed map or of a health check.
inline constexpr const char* kMemoryRate = "memory";

// One trial of one card; or, without an id, a run that fell short for a reason that is no one card's.
struct CardRecord {
  i64 time = 0;        // of the run's start, in seconds since 1970
  double seconds = 0;  // of the run
  u64 trial = 0;       // how many of the card's came before it in that run
  std::string host{};
  std::string id{};
  std::string name{};
  std::string pci{};
  std::string uuid{};
  std::string serial{};
  std::string suite{};
  // Rates are held against each other only within one suite, under the same conditions, and over as much memory.
  // Temperatures also need the same load.
  std::string conditions{};  // the back end and the environment
  u64 tested_bytes = 0;
  std::string load{};  // the number of tests, and their duration
  Verdict verdict = Verdict::incomplete;
  std::map<std::string, std::string> set_up{};                   // the driver, the VBIOS and the settings
  std::map<std::string, std::map<std::string, double>> rates{};  // by unit, and then by name
  std::map<std::string, double> noise{};  // of the rates that scattered within the run, as a share
  std::optional<double> celsius{};        // the highest
  Counters counters{};
  std::vector<RecordedFinding> findings{};
  std::string problem{};  // why it is incomplete, or why the run fell short

  [[nodiscard]] const std::string& address() const { return pci.empty() ? id : pci; }
  [[nodiscard]] bool is_of_run_of(const CardRecord& other) const {
    return time == other.time && seconds == other.seconds;
  }
  bool operator==(const CardRecord&) const = default;
};
VRAMWALK_FIELDS(CardRecord, time, seconds, trial, host, id, name, pci, uuid, serial, suite, conditions, tested_bytes,
                load, verdict, set_up, rates, noise, celsius, counters, findings, problem)

// One for each trial that counts, and one for a shortfall such as a missing GPU. Throws InputError where the run has no
// time.
std::vector<CardRecord> records_of(const Result& result);

}  // namespace vramwalk
