#include "model/code_targets.h"

#include <array>

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {
namespace {

bool loads_on_nvidia(std::string_view target, u64 built_for, u64 card) {
  if (built_for == card) return true;
  if (built_for > card || target.ends_with('a')) return false;
  if (target.starts_with("compute_") && !target.ends_with('f')) return true;
  return built_for / 10 == card / 10 && !is_tegra(built_for) && !is_tegra(card);
}

bool is_in_generic_target(std::string_view generic, std::string_view chip) {
  constexpr auto kChipsOf = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
       {"gfx9-4-generic", "gfx942 gfx950"},
       {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
       {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
       {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
       {"gfx12-generic", "gfx1200 gfx1201"}});
  return std::ranges::any_of(
      kChipsOf, [&](const auto& row) { return row.first == generic && includes(split(row.second, ' '), chip); });
}

// XNACK is off unless the user turns it on. Whether SRAM ECC is on depends on the board, so it must be given to count.
bool features_fit(std::string_view target, std::string_view card) {
  const auto has = [](std::string_view name, std::string_view feature) { return includes(split(name, ':'), feature); };
  return !has(target, has(card, "xnack+") ? "xnack-" : "xnack+") &&
         !(has(target, "sramecc+") && has(card, "sramecc-")) && !(has(target, "sramecc-") && has(card, "sramecc+"));
}

bool is_amd_card(std::string_view name) {
  constexpr auto kFeatures = std::to_array<std::string_view>({"xnack+", "xnack-", "sramecc+", "sramecc-"});
  const std::vector<std::string_view> parts = split(name, ':');
  const std::string_view chip = parts.front();
  return chip.starts_with("gfx") && (chip.size() == 6 || chip.size() == 7) && whole_number(chip.substr(3), 16) &&
         std::all_of(parts.begin() + 1, parts.end(), [&](std::string_view part) { return includes(kFeatures, part); });
}

}  // namespace

std::optional<u64> capability_of(std::string_view target) {
  if (!target.starts_with("sm_") && !target.starts_with("compute_")) return std::nullopt;
  target.remove_prefix(target.find('_') + 1);
  if (target.ends_with('a') || target.ends_with('f')) target.remove_suffix(1);
  return whole_number(target);
}

bool is_tegra(u64 capability) { return includes(std::to_array<u64>({32, 53, 62, 72, 87, 88, 101, 110}), capability); }

std::string bare_target(std::string_view target) { return std::string(target.substr(0, target.find(':'))); }

std::vector<std::string> targets_of(const CodeFile& file) {
  std::vector<std::string> targets;
  for (const Modules& modules : file.modules) extend(targets, transformed(modules.targets, bare_target));
  std::ranges::sort(targets, {}, [](const std::string& target) {
    return std::tuple(!target.starts_with("sm_"), capability_of(target).value_or(target.size()), target);
  });
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  return targets;
}

std::string parse_card_target(const std::string& text) {
  std::string name = lower_case(trimmed(text));
  if (is_amd_card(name)) return name;
  if (name.size() > 2 && name[name.size() - 2] == '.') name = "sm_" + name.erase(name.size() - 2, 1);
  const u64 capability = name.starts_with("sm_") ? capability_of(name).value_or(0) : 0;
  if (capability >= 10 && capability < 1000) return fmt::format("sm_{}", capability);
  throw InputError(fmt::format("--target: '{}' is not a card's target; write it like sm_86 or gfx1031", text));
}

bool loads_on(std::string_view target, std::string_view card) {
  const auto built_for = capability_of(target);
  const auto capability = capability_of(card);
  if (built_for || capability) return built_for && capability && loads_on_nvidia(target, *built_for, *capability);
  const std::string code = bare_target(target);
  const std::string chip = bare_target(card);
  const bool is_before_vega = chip.size() == 6 && !chip.starts_with("gfx9");
  return (code == chip || (code == "amdgcnspirv" && !is_before_vega) || is_in_generic_target(code, chip)) &&
         features_fit(target, card);
}

u32 cuda_version_for_ptx(u32 ptx_version) {
  // Both count in step from PTX 7.0 and CUDA 11.0 on, except that CUDA 12.6 brought no new PTX.
  if (ptx_version < 70) return 0;
  return ptx_version + (ptx_version >= 86 && ptx_version < 90 ? 41 : 40);
}

u32 toolkit_version_of(const CodeFile& file) {
  return std::max(cuda_version_for_ptx(file.ptx_version), file.runtime_version);
}

}  // namespace vramwalk
