#include "probes/chip/rig/load_experiment.h"

#include <cmath>

namespace vramwalk {
namespace {

constexpr u64 kTileBytes = u64{kernels::kBlockThreads} * kernels::kVectorBytes;
// Larger than any L1 cache.
constexpr u64 kLargestWindow = kMiB;

ChipArguments arguments_for(const PatternedData& memory, Range window, u64 bytes, ChipRunner& runner) {
  ChipArguments arguments{};
  arguments.offset = window.begin;
  arguments.pattern = memory.pattern;
  arguments.seed = runner.new_seed();
  arguments.rounds = static_cast<u32>(bytes / kernels::kVectorBytes / runner.threads());
  arguments.vectors = static_cast<u32>(window.size() / kernels::kVectorBytes);
  return arguments;
}

}  // namespace

double LoadExperiment::read(const PatternedData& memory, u64 focus, u64 bytes) {
  const u64 size = round_down(std::min({bytes, kLargestWindow, memory.range.size()}), kTileBytes);
  if (size == 0) return 0;
  const u64 skipped = std::min(round_down(focus - memory.range.begin, size), memory.range.size() - size);
  const Range window{memory.range.begin + skipped, memory.range.begin + skipped + size};
  const ChipArguments arguments = arguments_for(memory, window, bytes, runner_);
  const Place place{memory.data.place.handle, memory.data.place.offset + skipped};
  const ChipRun run = runner_.run(parts::kLoads, arguments, {place, memory.data.in_arena});
  add(run, arguments);
  return run.seconds;
}

void LoadExperiment::prove(const PatternedData& memory) {
  const ChipArguments arguments = arguments_for(memory, memory.range, kTileBytes, runner_);
  // Blocks read different words here, so their own errors would not compare.
  runner_.run_with_planted_error(parts::kLoads, arguments, memory.data,
                                 [](const ChipRun&, const Wave& wave) { return wave.result.sum > 0; });
}

void LoadExperiment::add(const ChipRun& run, const ChipArguments& arguments) {
  std::set<u32> ran;
  std::map<u32, u64> wrong;
  u64 bits = 0;
  for (const Wave& wave : run.waves) {
    if (wave.result.checked != u64{arguments.rounds} * kernels::kVectorWords * runner_.wave_lanes())
      throw Unproved("a launch of the loads test did not read all that it was asked to");
    bits |= wave.result.bits;
    if (!wave.unit) continue;
    ran.insert(*wave.unit);
    if (wave.result.bits != 0) wrong[*wave.unit] |= wave.result.bits;
  }
  if (bits == 0) return;
  Evidence& all = 2 * wrong.size() > ran.size() ? of_most_ : of_few_;
  all = {all.launches + 1, all.bits | bits};
  // A launch in which every one was wrong does not tell them apart.
  if (wrong.size() == ran.size()) return;
  ++telling_launches_;
  for (const auto& [id, its_bits] : wrong) {
    Evidence& unit = units_[id];
    unit = {unit.launches + 1, unit.bits | its_bits, unit.log_chance + std::log(ratio(wrong.size(), ran.size()))};
  }
}

// Bad memory could have picked any multiprocessor, in any so many of the launches.
bool LoadExperiment::is_bad(const Evidence& unit) const {
  constexpr double kMostChance = 1e-5;
  double log_ways = std::log(runner_.context().info().compute_units);
  for (u64 i = 0; i < unit.launches; ++i) log_ways += std::log(ratio(telling_launches_ - i, i + 1));
  return log_ways + unit.log_chance < std::log(kMostChance);
}

bool LoadExperiment::is_undecided() const {
  return std::ranges::any_of(units_, [&](const auto& unit) { return !is_bad(unit.second); });
}

void LoadExperiment::follow_up(const PatternedData& memory, u64 focus, u64 most_bytes) {
  constexpr int kMostLaunches = 48;
  constexpr int kMostInVain = 3;
  constexpr u64 kGrowth = 4;
  u64 bytes = 32 * kKiB;
  for (int launch = 0, in_vain = 0; launch < kMostLaunches && in_vain < kMostInVain; ++launch) {
    const auto before = std::pair(telling_launches_, of_most_.launches);
    read(memory, focus, bytes);
    if (telling_launches_ > before.first) {
      if (!is_undecided()) return;
      in_vain = 0;
    } else if (of_most_.launches == before.second && kGrowth * bytes * runner_.blocks() <= most_bytes) {
      bytes *= kGrowth;
    } else {
      ++in_vain;
    }
  }
}

std::vector<Finding> LoadExperiment::unit_findings() const {
  constexpr int kSeveral = 4;
  const bool are_several =
      std::ranges::count_if(units_, [&](const auto& unit) { return is_bad(unit.second); }) >= kSeveral;
  std::vector<Finding> findings;
  for (const auto& [id, unit] : units_) {
    if (!is_bad(unit)) continue;
    findings.push_back(
        {.kind = FindingKind::chip_corruption,
         .subject = {Component::multiprocessor, id, parts::kLoads},
         .message = are_several
                        ? "the loads test went wrong here and on several other multiprocessors, which points to a "
                          "cache that they share"
                        : "the loads test went wrong here, while other multiprocessors read the same words right",
         .count = unit.launches,
         .wrong_bits = unit.bits});
  }
  return findings;
}

std::vector<Finding> LoadExperiment::findings() const {
  std::vector<Finding> findings = unit_findings();
  const auto add = [&](const Evidence& evidence, Component component, const char* message) {
    if (evidence.launches == 0) return;
    findings.push_back({.kind = FindingKind::unlocated_corruption,
                        .subject = {component},
                        .message = message,
                        .count = evidence.launches,
                        .wrong_bits = evidence.bits});
  };
  const bool is_placed = !findings.empty();
  if (is_placed && telling_launches_ == of_few_.launches + of_most_.launches) return findings;
  if (!runner_.context().info().names_units()) {
    add(of_few_, Component::card,
        "the loads test went wrong, and the driver names no multiprocessor, so the part is unknown");
  } else if (!is_placed) {
    add(of_few_, Component::card,
        "the loads test went wrong, and the errors followed no multiprocessor, so the part is unknown");
  }
  if (runner_.context().info().compute_units == 1) {
    add(of_most_, Component::card, "the loads test went wrong, and with one multiprocessor the part is unknown");
  } else {
    add(of_most_, Component::memory,
        "the loads test went wrong on most multiprocessors, which points to the memory or the L2 cache");
  }
  return findings;
}

std::vector<Finding> find_bad_readers(ProbeContext context, const PatternedData& memory, u64 focus,
                                      u64 most_bytes) try {
  if (!context.info().names_units()) return {};
  ChipRunner runner(context);
  LoadExperiment experiment(runner);
  experiment.follow_up(memory, focus, most_bytes);
  return experiment.unit_findings();
} catch (const Unsupported&) {
  return {};
}

}  // namespace vramwalk
