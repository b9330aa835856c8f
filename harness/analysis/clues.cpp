#include "analysis/clues.h"

#include <cmath>
#include <numeric>
#include <set>

#include "analysis/corruption.h"
#include "base/units.h"

namespace vramwalk {
namespace {

std::optional<Period> find_stripe(const std::vector<u64>& positions) {
  // Some 400 layouts are tried, so a fit must be far less likely than that by chance.
  constexpr double kLeastSurprise = 20;
  constexpr u64 kMostStripes = 32;
  std::optional<Period> best;
  for (u64 width = 32; width <= 64 * kKiB; width *= 2) {
    for (u64 stripes = 2; stripes <= kMostStripes; ++stripes) {
      const u64 index = positions.front() / width % stripes;
      if (!std::ranges::all_of(positions, [&](u64 at) { return at / width % stripes == index; })) continue;
      // Errors that crowd into one stripe are one piece of evidence.
      std::set<u64> periods;
      for (const u64 at : positions) periods.insert(at / width / stripes);
      const bool telling = static_cast<double>(periods.size() - 1) * std::log(stripes) >= kLeastSurprise;
      if (telling && (!best || stripes > best->period / best->stripe.size()))
        best = {width * stripes, {index * width, (index + 1) * width}};
    }
  }
  return best;
}

std::optional<std::string> shared_bits_clue(const std::vector<BadRange>& errors) {
  BadRange all;
  for (const BadRange& bad : errors) {
    for (const u32 bit : bad.bits()) all.bit_errors[bit] += bad.positions.size();
  }
  // A few cells share a bit by chance. One wire can show as two bits, and one byte lane as eight.
  constexpr u64 kLeastPlaces = 4;
  const std::vector<u32> bits = all.bits();
  const auto is_rare = [&](u32 bit) { return all.bit_errors[bit] < kLeastPlaces; };
  if (bits.empty() || bits.size() > 8 || std::ranges::any_of(bits, is_rare)) return std::nullopt;
  return fmt::format(
      "All errors are in {}, at many addresses, which suggests a data line or lane more than single cells.",
      describe_bits(all.bits()));
}

std::optional<std::string> period_clue(const std::vector<BadRange>& errors) {
  std::vector<u64> positions;
  for (const BadRange& bad : errors) extend(positions, bad.positions);
  const auto found = find_period(positions);
  if (!found) return std::nullopt;
  if (found->stripe.size() == sizeof(u32))
    return fmt::format("The sampled errors lie multiples of {} bytes apart.", found->period);
  return fmt::format(
      "The sampled errors repeat every {} bytes, in bytes {} to {} of each period, as they would on one memory "
      "channel.",
      found->period, found->stripe.begin, found->stripe.end - 1);
}

std::optional<std::string> driver_clue(const BadRange& bad) {
  const bool solid =
      bad.range.size() >= kMiB && bad.errors >= bad.range.size() / sizeof(u32) / 2 && bad.bits().size() == 32;
  if (!solid) return std::nullopt;
  constexpr std::string_view kAdvice =
      "which points to the driver's mapping more than to the memory. Try another driver.";
  if (!bad.samples.empty() && std::ranges::all_of(bad.samples, [](const Sample& sample) { return sample.read == 0; }))
    return fmt::format("All samples of {} read as zero, {}", format_range(bad.range), kAdvice);
  if (bad.range.begin == 2 * kGiB || bad.range.begin == 4 * kGiB) {
    return fmt::format("Errors begin exactly at {} GiB, where a 32-bit number wraps, {}", bad.range.begin / kGiB,
                       kAdvice);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Period> find_period(std::vector<u64> positions) {
  std::ranges::sort(positions);
  const auto repeats = std::ranges::unique(positions);
  positions.erase(repeats.begin(), repeats.end());
  constexpr size_t kLeastPositions = 6;
  if (positions.size() < kLeastPositions) return std::nullopt;
  u64 spacing = 0;
  for (const u64 at : positions) spacing = std::gcd(spacing, at - positions.front());
  constexpr u64 kLeastSpacing = 128;
  if (spacing < kLeastSpacing) return find_stripe(positions);
  return Period{spacing, {positions.front() % spacing, (positions.front() % spacing) + sizeof(u32)}};
}

std::optional<u64> real_capacity_of(const std::vector<BadRange>& errors, u64 memory_bytes) {
  RangeSet copies;
  for (const BadRange& bad : errors) {
    if (const auto source = alias_source_of(bad)) copies.add(source->begin > bad.range.begin ? *source : bad.range);
  }
  return copies.bytes() == 0 ? std::nullopt : std::optional(subtract_or_zero(memory_bytes, copies.bytes()));
}

std::vector<std::string> find_clues(const std::vector<BadRange>& errors, u64 memory_bytes) {
  std::vector<std::string> clues;
  const auto add = [&](const std::optional<std::string>& clue) {
    if (clue) clues.push_back(*clue);
    return clue.has_value();
  };
  if (const auto capacity = real_capacity_of(errors, memory_bytes)) {
    add(fmt::format("Ranges share their cells, so this device holds at most {}, not {}.", format_bytes(*capacity),
                    format_bytes(memory_bytes)));
  }
  add(shared_bits_clue(errors));
  add(period_clue(errors));
  for (const BadRange& bad : errors) {
    if (add(driver_clue(bad))) break;
  }
  return clues;
}

}  // namespace vramwalk
