#include "explain/weighing.h"

#include <set>
#include <span>

#include "model/device_info.h"
#include "model/gfx_targets.h"

namespace vramwalk {
namespace {

// The kernel names a GPU by its address, and a framework by a number. If each names only one, it is the same one.
void join_names(std::vector<RuleMatch>& matches) {
  std::map<int, std::set<std::string>> names_by_kind;
  for (const RuleMatch& matched : matches) {
    const int kind = whole_number(matched.gpu) ? 2 : 1;
    if (!matched.gpu.empty()) names_by_kind[as_pci_address(matched.gpu) ? 0 : kind].insert(matched.gpu);
  }
  if (names_by_kind.empty() ||
      std::ranges::any_of(names_by_kind, [](const auto& kind) { return kind.second.size() > 1; }))
    return;
  for (RuleMatch& matched : matches) matched.gpu = *names_by_kind.begin()->second.begin();
}

// An override is trouble where it hides the GPU, or names another family than the log's chip.
bool weigh_override(RuleMatch& matched, const Facts& facts) {
  for (const std::string& value : values_of(facts, "override")) {
    if (const auto why = why_override_hides_gpus({kOverrideVariable, value})) {
      matched.first.meaning = *why;
      return true;
    }
    const std::string target = target_named_by(value).value_or("");
    std::vector<std::string> chips = values_of(facts, "target");
    std::erase_if(chips, [&](const std::string& chip) { return chip == target || !chip.starts_with("gfx"); });
    const auto is_related = [&](const std::string& chip) { return can_run(chip, target); };
    if (chips.empty() || override_value_for(target).empty() || std::ranges::any_of(chips, is_related)) continue;
    matched.first.meaning =
        "The override runs code for " + target + " on a " + chips.front() + ", which has another instruction set";
    return true;
  }
  return false;
}

bool is_of_link(const RuleMatch& matched) { return matched.rule->only_if == "gpu-link"; }

// A card's audio has the same slot.
std::optional<std::string> gpu_at(const std::string& address, const Facts& facts) {
  for (const std::string& gpu : values_of(facts, "pci")) {
    if (!address.empty() && slot_of(gpu) == slot_of(address)) return gpu;
  }
  return std::nullopt;
}

// A PCIe error belongs to the device that it names. A port's belongs to whichever device reports errors with it, and
// else may be the GPU's. Returns why it does not count, if it does not.
std::optional<std::string> weigh_link(RuleMatch& matched, const std::vector<RuleMatch>& all, const Facts& facts) {
  constexpr u32 kDiscountForDoubt = 17;
  if (const auto gpu = gpu_at(matched.gpu, facts)) {
    matched.gpu = *gpu;
    return std::nullopt;
  }
  const auto others =
      filtered(values_of(facts, "other_device"), [&](const auto& each) { return !gpu_at(each, facts); });
  const bool has_gpu_errors =
      std::ranges::any_of(all, [&](const RuleMatch& each) { return is_of_link(each) && gpu_at(each.gpu, facts); });
  if (includes(others, matched.gpu) || (!others.empty() && !has_gpu_errors)) {
    return fmt::format("This PCIe error is of the device at {}, which the log does not show to be a GPU",
                       includes(others, matched.gpu) ? matched.gpu : others.front());
  }
  const bool has_other_trouble =
      std::ranges::any_of(all, [](const RuleMatch& each) { return !is_of_link(each) && !each.rule->supporting; });
  if (!has_gpu_errors && !has_other_trouble && (matched.rule->supporting || !facts.contains("vendor")))
    return "This PCIe error names no GPU. `lspci -tv` shows what is behind that port";
  matched.gpu.clear();
  matched.discount = kDiscountForDoubt;
  matched.first.meaning += ", but the line does not show that it is the GPU's";
  return std::nullopt;
}

bool comes_soon_before(const RuleMatch& earlier, const RuleMatch& later) {
  constexpr u64 kNearLines = 200;
  constexpr double kNearSeconds = 600;
  const Occurrence& first = later.occurrences.front();
  const auto is_near = [&](const Occurrence& each) {
    if (each.seconds && first.seconds)
      return *each.seconds <= *first.seconds && *each.seconds + kNearSeconds >= *first.seconds;
    return each.line <= first.line && each.line + kNearLines >= first.line;
  };
  return std::ranges::any_of(earlier.occurrences, is_near) ||
         (earlier.line_count > kKeptLines && is_near({earlier.last_line, {}, {}}));
}

// The logs of several hosts are often put one after another, so time stamps count before places.
void put_in_order(std::vector<RuleMatch>& matches) {
  std::ranges::stable_sort(matches, {}, &RuleMatch::position);
  const auto is_timed = [](const Occurrence& each) { return each.seconds && !each.origin.host.empty(); };
  if (!std::ranges::all_of(matches,
                           [&](const RuleMatch& each) { return std::ranges::all_of(each.occurrences, is_timed); }))
    return;
  for (RuleMatch& matched : matches) std::ranges::stable_sort(matched.occurrences, {}, &Occurrence::seconds);
  std::ranges::stable_sort(matches, {}, [](const RuleMatch& each) { return each.occurrences.front().seconds; });
}

// An event outranks the resets and timeouts that follow it, and a card's grave failure those of other cards after it.
void discount_consequences(std::vector<RuleMatch>& matches) {
  constexpr u32 kTelling = 55;
  constexpr u32 kGrave = 80;
  for (auto later = matches.begin(); later != matches.end(); ++later) {
    for (const RuleMatch& earlier : std::span(matches.begin(), later)) {
      const u32 weight = earlier.greatest_weight();
      const bool is_other_gpu = !earlier.gpu.empty() && !later->gpu.empty() && earlier.gpu != later->gpu;
      const bool leads = is_other_gpu ? weight >= kGrave : weight >= kTelling && later->rule->follows;
      if (!leads || earlier.is_consequence || earlier.rule->survivable || !comes_soon_before(earlier, *later)) continue;
      later->is_consequence = true;
      if (later->greatest_weight() >= weight) later->discount = later->rule->greatest_weight() - weight + 1;
    }
  }
}

}  // namespace

std::vector<RuleMatch> weigh(std::vector<RuleMatch> matches, const Facts& facts, std::vector<Evidence>& dismissed) {
  put_in_order(matches);
  std::vector<RuleMatch> standing;
  for (RuleMatch& matched : matches) {
    if (matched.is_survived) {
      dismissed.push_back({matched.first.line, matched.first.text, "The program went on working after this"});
    } else if (matched.rule->only_if != "bad-override" || weigh_override(matched, facts)) {
      standing.push_back(std::move(matched));
    }
  }
  std::vector<RuleMatch> counted;
  for (RuleMatch matched : standing) {
    if (const auto why = is_of_link(matched) ? weigh_link(matched, standing, facts) : std::nullopt) {
      dismissed.push_back({matched.first.line, matched.first.text, *why});
    } else {
      counted.push_back(std::move(matched));
    }
  }
  if (!facts.contains("vendor") && !facts.contains("pci") && !facts.contains("use") &&
      std::ranges::all_of(counted, [](const RuleMatch& each) { return each.rule->supporting; }))
    return {};
  join_names(counted);
  discount_consequences(counted);
  return counted;
}

}  // namespace vramwalk
