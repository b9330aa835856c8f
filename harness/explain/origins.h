// Which host, rank and card of a job failed first.
#pragma once

#include <map>

#include "explain/facts.h"

namespace vramwalk {

// By the prefixes of syslog, pdsh, PyTorch and NCCL.
Origin origin_of_line(std::string_view line);

// In seconds, of which only the differences within one log mean anything.
std::optional<double> time_of_line(std::string_view line);

// What a job's launcher and NCCL say of its ranks.
class Ranks {
 public:
  // `captures` are of a rule of the kind places-rank, and `line` is where it matched.
  void add(const Captures& captures, std::string_view line);

  // `reporters` are the origins of the first lines that show the likeliest cause, unless those may be mere victims.
  [[nodiscard]] Origin first_failure(const std::vector<Origin>& reporters) const;
  [[nodiscard]] bool has_placed(u64 rank) const { return places_.contains(rank); }

 private:
  struct Place {
    Origin origin;
    u64 group_size = 0;
  };

  std::map<u64, Place> places_;
  std::optional<Origin> blamed_;
  std::string blamed_at_;
};

}  // namespace vramwalk
