// What `fleet` and `compare` need of a stored result.
#pragma once

#include "core/result.h"

namespace vramwalk {

// Higher is better.
struct StoredRate {
  std::string name;
  double value = 0;
  std::optional<double> noise;  // as a share of it
  bool is_gbps = true;          // else operations a second
  bool is_of_host = false;      // the host's load decides it, and not the card
};

// One measure of how bad a finding is. A rise of up to `tolerance` is no news.
struct Severity {
  double value = 0;
  double tolerance = 0;
};

// So many more errors can be chance.
inline constexpr double kFewErrors = 10;

inline constexpr const char* kErrorsSeverity = "errors";
inline constexpr const char* kBytesSeverity = "bytes";
inline constexpr const char* kSlowdownSeverity = "slowdown";

struct StoredFinding {
  std::string identity;  // its kind and bits: offsets move from run to run
  std::string text;
  Verdict verdict = Verdict::pass;
  std::map<std::string, Severity> severities{};  // by what they count; they add up over findings of one identity
};

struct StoredTrial {
  std::string id;
  std::string card;
  std::string name;
  std::string pci;
  std::string uuid;
  Verdict verdict = Verdict::incomplete;
  bool counts = true;
  std::string summary;
  std::string action;  // for its first finding that is as bad as its verdict
  std::optional<double> typical_gbps;
  std::optional<double> peak_celsius;
  std::map<std::string, std::string> set_up;  // driver, VBIOS, link and so on, where known
  bool is_discrete = true;
  // Only `compare` reads these.
  Range tested{};  // from the first offset to the last
  u64 tested_bytes = 0;
  u64 moved_bytes = 0;
  u64 rounds = 0;
  double seconds = 0;  // of the whole run
  std::string plan{};  // its tests and its environment
  std::map<std::string, std::string> circumstances{};
  std::vector<StoredRate> rates{};
  std::vector<StoredFinding> findings{};
};

struct StoredRun {
  std::string folder;
  std::string damage{};  // why it cannot be read, if so
  std::string host{};
  std::string suite{};
  Verdict verdict = Verdict::incomplete;
  std::string summary{};
  std::vector<std::string> problems{};
  std::vector<StoredTrial> trials{};
  std::string fingerprint{};  // the same in every copy of a result, a redacted one too
};

}  // namespace vramwalk
