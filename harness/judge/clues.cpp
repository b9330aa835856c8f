#include "judge/clues.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/units.h"
#include "judge/corruption.h"
#include "model/device_info.h"

namespace vramwalk {
namespace {

constexpr u64 kMostStripes = 32;

std::optional<Period> find_stripe(const std::vector<u64>& positions) {
  // Some 400 layouts are tried, so a fit must be far less likely than that by chance.
  constexpr double kLeastSurprise = 20;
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

// A driver maps pages in any order. Across them, only the part of a period that divides a page survives: 1024 bytes
// of 3072. Within a page all of it does.
Period allow_for_pages(Period found, const std::vector<u64>& positions) {
  constexpr double kLeastSurprise = 7;
  if (kDriverPageBytes % found.period != 0) return found;
  Period best = found;
  for (u64 factor = 3; factor * found.period <= kMostStripes * found.stripe.size(); factor += 2) {
    std::map<u64, std::set<u64>> periods_by_page;
    for (const u64 at : positions) periods_by_page[at / kDriverPageBytes].insert(at / found.period);
    const bool fits = std::ranges::all_of(periods_by_page, [&](const auto& page) {
      return std::ranges::all_of(page.second, [&](u64 each) { return (each - *page.second.begin()) % factor == 0; });
    });
    if (!fits) continue;
    const u64 pairs = sum_of(periods_by_page, [](const auto& page) { return page.second.size() - 1; });
    if (static_cast<double>(pairs) * std::log(factor) >= kLeastSurprise) {
      best = {factor * found.period, found.stripe, true};
    } else if (!best.by_page) {
      best.period = 0;
    }
  }
  return best;
}

std::optional<std::string> shared_bits_clue(const std::vector<BadRange>& errors, u64 tested_bytes) {
  const auto line = find_data_line(errors, tested_bytes);
  if (!line || !line->strays.empty()) return std::nullopt;
  return fmt::format(
      "All errors are in {}, at many addresses, which suggests a data line or lane more than single cells.",
      describe_bits(line->bits));
}

std::string stripe_count(const Period& found) {
  if (found.period == 0) return "";
  return fmt::format(" That is 1 of {} stripes.", found.period / found.stripe.size());
}

std::optional<std::string> period_clue(const std::vector<BadRange>& errors) {
  std::vector<u64> positions;
  for (const BadRange& bad : errors) extend(positions, bad.positions);
  const auto found = find_period(positions);
  if (!found) return std::nullopt;
  if (found->stripe.size() == sizeof(u32))
    return fmt::format("The sampled errors lie multiples of {} bytes apart.", found->period);
  if (found->period == 0 || found->by_page) {
    return fmt::format(
        "The sampled errors lie in stripes of {} bytes{}, as they would on one memory channel.{}", found->stripe.size(),
        found->by_page ? fmt::format(" that repeat every {} within a page", found->period) : "", stripe_count(*found));
  }
  return fmt::format(
      "The sampled errors repeat every {} bytes, in bytes {} to {} of each period, as they would on one memory "
      "channel.{}",
      found->period, found->stripe.begin, found->stripe.end - 1, stripe_count(*found));
}

}  // namespace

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

std::optional<DataLine> find_data_line(const std::vector<BadRange>& errors, u64 tested_bytes) {
  constexpr u64 kLeastPlaces = 6;
  constexpr size_t kMostBits = 8;
  constexpr size_t kMostStrayBits = 2;
  constexpr u64 kLeastShare = 32;
  // A wire cannot be wrong only after a wait.
  if (includes(errors, Signature::retention, &BadRange::signature)) return std::nullopt;
  std::map<u32, u64> places;
  for (const BadRange& bad : errors) {
    for (const u32 bit : bad.bits()) places[bit] += std::min<u64>(bad.samples.size(), bad.bit_errors[bit]);
  }
  std::vector<u32> bits;
  std::vector<u32> strays;
  for (const auto& [bit, count] : places) (count >= kLeastPlaces ? bits : strays).push_back(bit);
  if (bits.empty() || bits.size() > kMostBits || strays.size() > kMostStrayBits) return std::nullopt;
  const auto with_bit = filtered(errors, [&](const BadRange& bad) { return bad.bit_errors[bits.front()] > 0; });
  Range hull = with_bit.front().range;
  for (const BadRange& bad : with_bit) hull = hull.joined_with(bad.range);
  if (hull.size() < tested_bytes / kLeastShare) return std::nullopt;
  return DataLine{bits, strays};
}

std::optional<Period> find_period(std::vector<u64> positions) {
  std::ranges::sort(positions);
  const auto repeats = std::ranges::unique(positions);
  positions.erase(repeats.begin(), repeats.end());
  constexpr size_t kLeastPositions = 6;
  if (positions.size() < kLeastPositions) return std::nullopt;
  u64 spacing = 0;
  for (const u64 at : positions) spacing = std::gcd(spacing, at - positions.front());
  constexpr u64 kLeastSpacing = 128;
  if (spacing >= kLeastSpacing)
    return Period{spacing, {positions.front() % spacing, (positions.front() % spacing) + sizeof(u32)}};
  const auto stripe = find_stripe(positions);
  return stripe ? std::optional(allow_for_pages(*stripe, positions)) : std::nullopt;
}

std::optional<u64> real_capacity_of(const std::vector<BadRange>& errors, u64 memory_bytes) {
  RangeSet copies;
  for (const BadRange& bad : errors) {
    if (const auto source = alias_source_of(bad)) copies.add(source->begin > bad.range.begin ? *source : bad.range);
  }
  return copies.bytes() == 0 ? std::nullopt : std::optional(subtract_or_zero(memory_bytes, copies.bytes()));
}

std::vector<std::string> find_clues(const std::vector<BadRange>& errors, u64 memory_bytes, u64 tested_bytes) {
  std::vector<std::string> clues;
  const auto add = [&](const std::optional<std::string>& clue) {
    if (clue) clues.push_back(*clue);
    return clue.has_value();
  };
  if (const auto capacity = real_capacity_of(errors, memory_bytes)) {
    add(fmt::format("Ranges share their cells, so this device holds at most {}, not {}.", format_bytes(*capacity),
                    format_bytes(memory_bytes)));
  }
  add(shared_bits_clue(errors, tested_bytes));
  add(period_clue(errors));
  for (const BadRange& bad : errors) {
    if (add(driver_clue(bad))) break;
  }
  return clues;
}

}  // namespace vramwalk
