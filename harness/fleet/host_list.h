#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vramwalk {

// Names between blanks, commas or lines, as Slurm, kubectl and MPI's host files give them. Throws InputError.
std::vector<std::string> parse_host_list(std::string_view text);

// Each once, in their order. Case does not matter, and a name without a domain matches one with any,
// unless it could be several of `names`.
std::vector<std::string> hosts_not_in(const std::vector<std::string>& names, const std::vector<std::string>& others);

}  // namespace vramwalk
