// On purpose, this shares nothing with the product's own knowledge of chips.
#include "stand_ins/rocm.h"

#include <fmt/core.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <cstdio>

#include "os/files.h"

namespace vramwalk::sim {
namespace {

constexpr u64 kRocm6 = 60'000'000;
constexpr u64 kRocm7 = 70'000'000;
constexpr u64 kRocm8 = 80'000'000;

bool is_in_isa_table(const std::string& target, u64 version) {
  std::string table =
      " 801 802 803 805 810 900 902 904 906 908 909 90a 90c 1010 1011 1012 1013 1030 1031 1032 1033 1034 1035 ";
  if (version >= kRocm6) table += "942 1036 1100 1101 1102 1103 1150 1151 1152 1200 1201 ";
  if (version >= kRocm6) table += version >= kRocm7 ? "950 1153 " : "940 941 ";
  if (version >= kRocm8) table += "1390 ";  // a chip that no compiler knows yet
  return table.find(" " + target.substr(3) + " ") != std::string::npos;
}

std::optional<std::string> scan_override(const std::string& value) {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned stepping = 0;
  char more = 0;
  // NOLINTNEXTLINE(cert-err34-c): its leniency is what is being imitated
  if (std::sscanf(value.c_str(), "%u.%u.%u%c", &major, &minor, &stepping, &more) != 3 || major > 63 || minor > 255 ||
      stepping > 255)
    return std::nullopt;
  return fmt::format("gfx{}{:x}{:x}", major, minor, stepping);
}

// ROCm 7 returns error 700 instead, unless a core dump is wanted.
bool aborts_on_fault(u64 version) {
#ifndef _WIN32
  if (rlimit core{}; ::getrlimit(RLIMIT_CORE, &core) == 0 && core.rlim_cur != 0) return true;
#endif
  return version < kRocm7 || os::environment("HIP_SKIP_ABORT_ON_GPU_ERROR") == "0";
}

// Nothing checks the chip, so foreign code runs and faults.
void disguise(CardSpec& card, const std::string& target) {
  const auto family = [](const std::string& name) {
    return name == "gfx908" || name == "gfx90a" ? name : name.substr(0, name.size() - 1);
  };
  const std::string outcome =
      card.overridden.empty() && family(target) != family(card.target) ? "fault" : card.overridden;
  if (target != card.target && !outcome.empty()) {
    card.defects.push_back({outcome == "hang" ? Flaw::hang : Flaw::fault, {0, card.memory + kMiB}});
  }
  card.target = target;
}

}  // namespace

std::vector<CardSpec> as_rocm_sees(std::vector<CardSpec> cards, u64 version) {
  if (!cards.empty() && cards.front().driver != 0) version = cards.front().driver;
  bool malformed = false;
  int node = 0;  // the processor's
  for (CardSpec& card : cards) {
    if (card.target.empty()) card.target = "gfx906";
    auto value = os::environment(fmt::format("HSA_OVERRIDE_GFX_VERSION_{}", ++node).c_str());
    if (!value || version < kRocm6) value = os::environment("HSA_OVERRIDE_GFX_VERSION");
    const auto target = value ? scan_override(*value) : card.target;
    malformed = malformed || !target;
    if (target && (target != "gfx000" || version < kRocm6)) disguise(card, *target);
    card.dropped = !is_in_isa_table(card.target, version);
    for (Defect& defect : card.defects) {
      if (defect.flaw == Flaw::fault) defect.flaw = aborts_on_fault(version) ? Flaw::abort : Flaw::trap;
    }
  }
  return malformed ? std::vector<CardSpec>() : cards;
}

}  // namespace vramwalk::sim
