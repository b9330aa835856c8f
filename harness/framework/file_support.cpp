#include "framework/file_support.h"

#include <map>

#include "model/code_targets.h"

namespace vramwalk {
namespace {

// The driver takes machine code before PTX, and the newest of either. Machine code needs a driver of the same major
// version as the toolkit that made it, and PTX one that is as new.
std::optional<std::string> code_for(const Modules& modules, const std::string& card, u64 toolkit, u64 driver) {
  const auto loads = [&](const std::string& target) {
    return loads_on(target, card) && (target.starts_with("compute_") ? driver >= toolkit : driver / 10 >= toolkit / 10);
  };
  const std::vector<std::string> usable = filtered(modules.targets, loads);
  if (usable.empty()) return std::nullopt;
  return bare_target(std::ranges::max(usable, {}, [&](const std::string& target) {
    return std::tuple(bare_target(target) == bare_target(card), !target.starts_with("compute_"), capability_of(target));
  }));
}

// The most targets that over a tenth of the modules have.
size_t usual_target_count(std::vector<Modules> kinds) {
  std::ranges::sort(kinds, std::greater{}, [](const Modules& each) { return each.targets.size(); });
  const u64 all = sum_of(kinds, &Modules::count);
  u64 count = 0;
  for (const Modules& kind : kinds) {
    count += kind.count;
    if (10 * count > all) return kind.targets.size();
  }
  return 0;
}

}  // namespace

// Libraries have stray modules for a GPU that they do not support, and special ones for a few GPUs. So the modules that
// count are those built for many targets, and a card must run over half as many of them as the best-served target.
FileSupport support_in(const CodeFile& file, const std::string& card, std::optional<u64> cuda_version) {
  std::vector<Modules> kinds = filtered(file.modules, std::not_fn(&Modules::is_stub));
  if (kinds.empty()) kinds = file.modules;
  const size_t usual = usual_target_count(kinds);
  const u64 toolkit = toolkit_version_of(file);
  FileSupport support{&file};
  std::map<std::string, u64> general_by_target;
  std::map<std::string, u64> chosen;
  u64 best_served = 0;
  for (const Modules& modules : kinds) {
    const auto code = code_for(modules, card, toolkit, cuda_version.value_or(toolkit));
    support.modules += modules.count;
    support.runnable += code ? modules.count : 0;
    if (2 * modules.targets.size() < usual) continue;
    (code ? chosen[*code] : support.lacking) += modules.count;
    for (const std::string& target : modules.targets)
      best_served = std::max(best_served, general_by_target[target] += modules.count);
  }
  const auto count_of = [](const auto& each) { return each.second; };
  constexpr u64 kTooManyToBeStray = 50;
  support.runs = 2 * sum_of(chosen, count_of) > best_served ||
                 (file.is_nvidias && support.runnable >= std::max(kTooManyToBeStray, support.modules / 20)) ||
                 (file.hides_code && capability_of(targets_of(file).front()) <= capability_of(card));
  if (!chosen.empty()) support.code = std::ranges::max_element(chosen, {}, count_of)->first;
  return support;
}

}  // namespace vramwalk
