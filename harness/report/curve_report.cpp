#include "report/curve_report.h"

#include <bit>
#include <cmath>

#include "base/text.h"
#include "base/units.h"

namespace vramwalk {
namespace {

// A run's name in the legend, and its curves.
using NamedCurves = std::vector<std::pair<std::string, const MemoryResult*>>;

double log_of(u64 bytes) { return std::log2(static_cast<double>(std::max<u64>(bytes, 1))); }

// Both are empty for a point that was not measured.
std::string format_latency(double nanoseconds) {
  return nanoseconds > 0 ? Measurement{"", nanoseconds, {}, "ns"}.formatted_value() : "";
}
std::string format_bandwidth(double gbps) { return gbps > 0 ? format_gbps(gbps) : ""; }

template <class Points, class X, class Y>
Series series_of(const std::string& name, const Points& points, X x, Y y, bool doubles_y) {
  Series series{name};
  for (const auto& point : points) {
    if (point.*y > 0) series.points.push_back({log_of(point.*x), doubles_y ? std::log2(point.*y) : point.*y});
  }
  return series;
}

Blocks charts_of_curves(const NamedCurves& runs) {
  const auto chart = [&](const char* title, const char* x_label, const char* y_label, bool doubles_y) {
    return Chart{.title = title,
                 .x_label = x_label,
                 .y_label = y_label,
                 .y_from_zero = !doubles_y,
                 .has_dots = runs.size() == 1,
                 .doubles_x = true,
                 .doubles_y = doubles_y};
  };
  Chart bandwidth = chart("Bandwidth against size", "Size of the buffer", "GB/s", false);
  Chart latency = chart("Latency against size", "Size of the buffer", "ns", true);
  Chart by_stride = chart("Latency against stride", "Stride", "ns", false);
  for (const auto& [name, memory] : runs) {
    bandwidth.series.push_back(series_of(name, memory->curve, &CurvePoint::bytes, &CurvePoint::gbps, false));
    latency.series.push_back(series_of(name, memory->curve, &CurvePoint::bytes, &CurvePoint::latency_ns, true));
    by_stride.series.push_back(
        series_of(name, memory->strides, &StridePoint::stride_bytes, &StridePoint::latency_ns, false));
  }
  if (runs.size() == 1) {
    for (const CurvePoint& level : runs.front().second->levels)
      latency.bands.push_back({log_of(level.bytes), log_of(level.bytes), format_bytes(level.bytes)});
    bandwidth.bands = latency.bands;
  }
  return {bandwidth, latency, by_stride};
}

// The charts and the JSON have the sizes between these too.
std::vector<CurvePoint> at_powers_of_two(const std::vector<CurvePoint>& curve) {
  return filtered(curve, [](const CurvePoint& point) { return std::has_single_bit(point.bytes); });
}

Cell bar_cell(double value, double highest) {
  Cell cell("");
  if (value > 0) cell.bar = std::min(value / highest, 1.0);
  return cell;
}

Table curve_table(const std::vector<CurvePoint>& curve) {
  Table table{"By size of buffer", {"Size", "Bandwidth", "", "Latency", ""}};
  const double fastest = std::ranges::max(curve, {}, &CurvePoint::gbps).gbps;
  const double longest = std::ranges::max(curve, {}, &CurvePoint::latency_ns).latency_ns;
  for (const CurvePoint& point : at_powers_of_two(curve)) {
    table.rows.push_back({format_bytes(point.bytes), format_bandwidth(point.gbps), bar_cell(point.gbps, fastest),
                          format_latency(point.latency_ns), bar_cell(point.latency_ns, longest)});
  }
  return table;
}

std::string describe_claim(const ClaimedCache& cache) {
  return fmt::format("L{}, {}", cache.level, format_bytes(cache.bytes));
}

Table level_table(const TrialResult& trial) {
  const MemoryResult& memory = trial.memory;
  const char* const source = trial.info.kind == MemoryKind::host ? "The system says" : "The driver says";
  Table table{"Caches that the curves show", {"Level", "Ends at", "Bandwidth", "Latency", source}};
  if (!is_whole(memory.curve)) return table;
  std::vector<u32> seen;
  const auto claims = match_claims(transformed(memory.levels, &CurvePoint::bytes), trial.info.caches);
  for (const CurvePoint& level : memory.levels) {
    const std::optional<ClaimedCache> claim = claims[table.rows.size()];
    if (claim) seen.push_back(claim->level);
    table.rows.push_back({std::to_string(table.rows.size() + 1), format_bytes(level.bytes), format_gbps(level.gbps),
                          format_latency(level.latency_ns), claim ? describe_claim(*claim) : ""});
  }
  for (const ClaimedCache& cache : trial.info.caches) {
    if (!includes(seen, cache.level)) table.rows.push_back({"Not seen", "", "", "", describe_claim(cache)});
  }
  const CurvePoint& last = memory.curve.back();
  if (last.bytes / 4 >= trial.info.cache_bytes)
    table.rows.push_back({"Memory", "", format_gbps(last.gbps), format_latency(last.latency_ns), ""});
  return table;
}

std::string describe_tlb(const std::vector<StridePoint>& strides) {
  if (strides.empty()) return "";
  const std::string widest = format_bytes(strides.back().span_bytes());
  const auto reach = tlb_reach_of(strides);
  if (!reach)
    return fmt::format("The TLB, which caches the translation of addresses, shows no limit up to {}.", widest);
  const auto edge = std::ranges::find(strides, *reach, &StridePoint::span_bytes);
  return fmt::format(
      "The TLB, which caches the translation of addresses, reaches about {}. A load takes {} within that, and {} "
      "across {}.",
      format_bytes(*reach), format_latency(edge->latency_ns), format_latency(strides.back().latency_ns), widest);
}

}  // namespace

Blocks curve_blocks(const TrialResult& trial) {
  const MemoryResult& memory = trial.memory;
  if (memory.curve.empty()) return {};
  Blocks blocks{level_table(trial), Sentence{describe_tlb(memory.strides)}};
  extend(blocks, charts_of_curves({{"", &memory}}));
  blocks.emplace_back(curve_table(memory.curve));
  return blocks;
}

Table stride_table(const TrialResult& trial) {
  Table table{fmt::format("Loads from {} places", with_separators(kStridedPlaces)), {"Stride", "Span", "Latency"}};
  for (const StridePoint& point : trial.memory.strides)
    table.rows.push_back(
        {format_bytes(point.stride_bytes), format_bytes(point.span_bytes()), format_latency(point.latency_ns)});
  return table;
}

Blocks overlaid_curves(const MemoryResult& base, const MemoryResult& next) {
  Blocks blocks = charts_of_curves({{"new", &next}, {"base", &base}});
  Table table{"By size of buffer", {"Size", "Bandwidth, base", "New", "Latency, base", "New"}};
  for (const CurvePoint& after : at_powers_of_two(next.curve)) {
    const auto before = std::ranges::find(base.curve, after.bytes, &CurvePoint::bytes);
    if (before == base.curve.end()) continue;
    table.rows.push_back({format_bytes(after.bytes), format_bandwidth(before->gbps), format_bandwidth(after.gbps),
                          format_latency(before->latency_ns), format_latency(after.latency_ns)});
  }
  const auto ends_of = [](const MemoryResult& memory) {
    const auto ends = transformed(memory.levels, [](const CurvePoint& level) { return format_bytes(level.bytes); });
    return ends.empty() ? "none" : listed(ends);
  };
  table.legend = fmt::format("Caches end at {} in the base, and at {} in the new run.", ends_of(base), ends_of(next));
  blocks.emplace_back(table);
  return blocks;
}

}  // namespace vramwalk
