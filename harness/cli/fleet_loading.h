#pragma once

#include <set>

#include "cli/stored_runs.h"
#include "fleet/fleet.h"

namespace vramwalk {

// The names of nodes. A redacted or damaged run belongs to "".
using Hosts = std::set<std::string>;

// A few nodes at a time, so that a large fleet's runs need not all be in memory. "" comes last, since a redacted run
// may be a copy of another.
std::vector<Hosts> in_batches(const Hosts& hosts);

// The runs at or beneath some names, as the input of `fleet` or one side of `compare`. Of the copies of a result, only
// one is loaded.
class StoredFleet {
 public:
  explicit StoredFleet(const std::vector<std::string>& names);

  [[nodiscard]] Hosts hosts() const { return {hosts_.begin(), hosts_.end()}; }
  // Their runs, condensed.
  std::vector<Result> load(const Hosts& hosts);
  // After loading. Throws InputError where there was no run at all.
  [[nodiscard]] std::vector<DamagedRun> damaged() const;

 private:
  std::string name_;
  std::vector<FoundRun> found_;
  std::vector<std::string> hosts_;  // of each found run
  // The hosts of the runs that were loaded, by their fingerprint.
  std::map<std::string, Hosts> loaded_;
};

}  // namespace vramwalk
