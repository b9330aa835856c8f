#include <array>

#include "base/input_error.h"
#include "base/text.h"
#include "probes/memory/march.h"

namespace vramwalk {
namespace {

bool is_descending(std::string_view direction) {
  constexpr auto kUp = std::to_array<std::string_view>({"up", "⇑", "↑", "any", "⇕", "↕"});
  constexpr auto kDown = std::to_array<std::string_view>({"down", "⇓", "↓"});
  if (includes(kDown, direction)) return true;
  if (includes(kUp, direction)) return false;
  throw InputError(fmt::format("'{}' is not a direction; use up, down or any", direction));
}

void add_element(std::string_view element, std::vector<MarchPass>& passes) {
  const size_t open = element.find('(');
  if (open == std::string_view::npos || element.find(')') != element.size() - 1)
    throw InputError(fmt::format("'{}' is not an element; write each like up(r0,w1), with ';' between them", element));
  const bool descending = is_descending(trimmed(element.substr(0, open)));
  bool after_read = false;
  for (const std::string_view part : split(element.substr(open + 1, element.size() - open - 2), ',')) {
    const std::string_view operation = trimmed(part);
    if (operation != "r0" && operation != "r1" && operation != "w0" && operation != "w1")
      throw InputError(fmt::format("'{}' is not an operation; use r0, r1, w0 or w1", operation));
    const bool reads = operation[0] == 'r';
    if (reads || !after_read) passes.emplace_back().descending = descending;
    (reads ? passes.back().read : passes.back().write) = operation[1] == '1';
    after_read = reads;
  }
}

// A march that reads what it did not write would fail every card, and one that never reads would pass them all.
void check_sense(const std::vector<MarchPass>& passes) {
  std::optional<bool> held;
  for (const MarchPass& pass : passes) {
    if (pass.read && !held) throw InputError(fmt::format("{} reads before anything was written", pass.name()));
    if (pass.read && pass.read != held)
      throw InputError(fmt::format("{} reads a value that is not the last one written", pass.name()));
    if (pass.write) held = pass.write;
  }
  if (std::ranges::none_of(passes, [](const MarchPass& pass) { return pass.read.has_value(); }))
    throw InputError("this march never reads, so it checks nothing");
}

}  // namespace

std::string MarchPass::name() const {
  std::vector<std::string> operations;
  if (read) operations.emplace_back(*read ? "r1" : "r0");
  if (write) operations.emplace_back(*write ? "w1" : "w0");
  return fmt::format("{}({})", descending ? "down" : "up", joined(operations, ","));
}

std::vector<MarchPass> parse_march(std::string_view notation) {
  const std::string lower = lower_case(trimmed(notation));
  std::string_view elements = lower;
  if (elements.starts_with('{') && elements.ends_with('}')) elements = elements.substr(1, elements.size() - 2);
  std::vector<MarchPass> passes;
  for (const std::string_view element : split(elements, ';')) {
    if (!trimmed(element).empty()) add_element(trimmed(element), passes);
  }
  check_sense(passes);
  return passes;
}

}  // namespace vramwalk
