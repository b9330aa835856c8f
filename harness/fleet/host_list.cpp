#include "fleet/host_list.h"

#include <map>
#include <set>

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {
namespace {

std::string without_domain(const std::string& host) { return host.substr(0, host.find('.')); }

void add_hosts_of_line(std::string line, size_t number, std::vector<std::string>& hosts) {
  const auto is_separator = [](char letter) {
    return std::string_view(",;\t\"").find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(line, is_separator, ' ');
  for (std::string_view word : split(line, ' ')) {
    if (word.empty() || word.find('=') != std::string_view::npos) continue;
    if (word.find('[') != std::string_view::npos)
      throw InputError(fmt::format("line {} has a range of names; expand it with `scontrol show hostnames`", number));
    if (printable(word) != word) throw InputError(fmt::format("line {} is not text", number));
    if (word.starts_with("node/")) word.remove_prefix(5);
    // MPICH writes the number of processes after a name.
    if (const auto parts = split(word, ':'); parts.size() == 2 && whole_number(parts[1])) word = parts[0];
    hosts.emplace_back(word);
  }
}

}  // namespace

std::vector<std::string> parse_host_list(std::string_view text) {
  std::vector<std::string> hosts;
  // Lists that were joined into one keep their byte order marks.
  const std::string lines = replaced(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"), "\ufeff", " ");
  for (size_t number = 0; const std::string_view line : split(lines, '\n'))
    add_hosts_of_line(replaced(line.substr(0, line.find('#')), "\u00a0", " "), ++number, hosts);
  if (hosts.empty()) throw InputError("it names no host");
  return hosts;
}

std::vector<std::string> hosts_not_in(const std::vector<std::string>& names, const std::vector<std::string>& others) {
  std::set<std::string> whole;
  std::set<std::string> shortened;
  for (const std::string& other : others) shortened.insert(without_domain(*whole.insert(lower_case(other)).first));
  std::map<std::string, std::set<std::string>> namesakes;
  for (const std::string& host : names) {
    if (host.find('.') != std::string::npos) namesakes[without_domain(lower_case(host))].insert(lower_case(host));
  }
  std::set<std::string> seen;
  std::vector<std::string> absent;
  for (const std::string& host : names) {
    const std::string name = lower_case(host);
    const bool is_there_by_short_name =
        whole.contains(without_domain(name)) && namesakes[without_domain(name)].size() == 1;
    const bool is_there = whole.contains(name) || is_there_by_short_name || shortened.contains(name);
    if (!is_there && seen.insert(name).second) absent.push_back(host);
  }
  return absent;
}

}  // namespace vramwalk
