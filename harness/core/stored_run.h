// What `fleet` and `compare` need of a stored result.
#pragma once

#include "core/result.h"

namespace vramwalk {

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
};

}  // namespace vramwalk
