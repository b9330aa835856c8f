#include "model/curve.h"

#include <cmath>
#include <limits>
#include <span>

#include "base/statistics.h"

namespace vramwalk {
namespace {

// Loads go to random places, so a cache of C bytes serves the share C / V of those from a buffer of V bytes. The
// latency is therefore flat up to C, and then nears that of the next level. This finds the sizes that fit a curve best.
class LevelFit {
 public:
  // A cache that ends at a point of the curve, and by how much the loads that miss it are slower.
  struct Edge {
    size_t point = 0;
    double added_ns = 0;
  };

  explicit LevelFit(const std::vector<CurvePoint>& curve) : curve_(curve) { extend_fit({}, 0, 0); }

  [[nodiscard]] double first_ns() const { return best_first_ns_; }
  [[nodiscard]] const std::vector<Edge>& edges() const { return best_edges_; }

 private:
  static constexpr size_t kMostLevels = 4;
  // A level is so many times as large as the one before, and so much slower.
  static constexpr u64 kLeastGrowth = 4;
  static constexpr double kLeastSlowdown = 1.2;
  // In squared logarithms of the latency: what a further level must explain.
  static constexpr double kCostOfLevel = 0.05;

  [[nodiscard]] double missed_share(const Edge& edge, size_t point) const {
    return 1 - ratio(curve_[edge.point].bytes, curve_[point].bytes);
  }

  // Fits the latency of the level after `edges` to the points from `begin` to `end`, and returns the error.
  double fit_level(std::vector<Edge>& edges, size_t begin, size_t end) {
    double& unknown = edges.empty() ? first_ns_ : edges.back().added_ns;
    const auto expected = [&](size_t point) {
      return first_ns_ + sum_of(edges, [&](const Edge& edge) { return edge.added_ns * missed_share(edge, point); });
    };
    unknown = 0;
    double products = 0;
    double squares = 0;
    for (size_t point = begin; point < end; ++point) {
      const double measured = curve_[point].latency_ns;
      const double weight = (edges.empty() ? 1 : missed_share(edges.back(), point)) / measured;
      products += weight * (1 - (expected(point) / measured));
      squares += weight * weight;
    }
    unknown = products / squares;
    const double total_ns = first_ns_ + sum_of(edges, &Edge::added_ns);
    if (!edges.empty() && !(total_ns >= kLeastSlowdown * (total_ns - unknown)))
      return std::numeric_limits<double>::infinity();
    double error = 0;
    for (size_t point = begin; point < end; ++point)
      error += std::pow(std::log(expected(point) / curve_[point].latency_ns), 2);
    return error;
  }

  // Tries every end for the level that begins at `begin`.
  void extend_fit(std::vector<Edge> edges, size_t begin, double cost) {  // NOLINT(misc-no-recursion): 5 deep at most
    if (const double whole = cost + fit_level(edges, begin, curve_.size()); whole < best_cost_) {
      best_cost_ = whole;
      best_edges_ = edges;
      best_first_ns_ = first_ns_;
    }
    for (size_t last = begin; edges.size() < kMostLevels && last + 2 < curve_.size(); ++last) {
      if (!edges.empty() && curve_[last].bytes / kLeastGrowth < curve_[edges.back().point].bytes) continue;
      const double so_far = cost + fit_level(edges, begin, last + 1) + kCostOfLevel;
      if (!(so_far < best_cost_)) continue;
      std::vector<Edge> more = edges;
      more.push_back({last});
      extend_fit(std::move(more), last + 1, so_far);
    }
  }

  const std::vector<CurvePoint>& curve_;
  double first_ns_ = 0;
  double best_cost_ = std::numeric_limits<double>::infinity();
  double best_first_ns_ = 0;
  std::vector<Edge> best_edges_;
};

double factor_between(u64 one, u64 other) { return std::max(ratio(one, other), ratio(other, one)); }

}  // namespace

bool is_whole(const std::vector<CurvePoint>& curve) {
  return !curve.empty() &&
         std::ranges::all_of(curve, [](const CurvePoint& point) { return point.latency_ns > 0 && point.gbps > 0; });
}

std::vector<CurvePoint> find_levels(const std::vector<CurvePoint>& curve, const std::vector<ClaimedCache>& claimed) {
  // A real curve has under 50 points, and the search grows with the fourth power of their number.
  constexpr size_t kMostPoints = 64;
  // Beyond a cache the bandwidth falls too, but not beyond the reach of a TLB.
  constexpr double kLeastFall = 1.15;
  if (!is_whole(curve) || curve.size() > kMostPoints) return {};
  const LevelFit fit(curve);
  const std::vector<LevelFit::Edge>& edges = fit.edges();
  const auto gbps_between = [&](size_t from, size_t to) {
    return median(transformed(std::span(curve).subspan(from, to - from), &CurvePoint::gbps));
  };
  const std::vector<u64> ends = transformed(edges, [&](const LevelFit::Edge& edge) { return curve[edge.point].bytes; });
  const auto claims = match_claims(ends, claimed);
  std::vector<CurvePoint> levels;
  size_t begin = 0;
  double latency_ns = fit.first_ns();
  double next_ns = latency_ns;
  std::pair<double, size_t> steepest{};  // of this level's edges: the factor in latency, and the point after it
  for (size_t index = 0; index < edges.size(); ++index) {
    const size_t end = edges[index].point + 1;
    const size_t next_end = index + 1 < edges.size() ? edges[index + 1].point + 1 : curve.size();
    const double factor = 1 + (edges[index].added_ns / next_ns);
    next_ns += edges[index].added_ns;
    // Between two caches that the driver knows there is no third. A cache that others use too ends in several steps.
    const bool is_between_claims =
        !claimed.empty() && claimed.front().bytes < ends[index] && ends[index] < claimed.back().bytes;
    if (!claims[index] && !is_between_claims && gbps_between(begin, end) < kLeastFall * gbps_between(end, next_end))
      continue;
    steepest = std::max(steepest, {factor, end});
    if (!claims[index] && is_between_claims) continue;
    levels.push_back({curve[steepest.second - 1].bytes, gbps_between(begin, steepest.second), latency_ns});
    latency_ns = next_ns;
    begin = end;
    steepest = {};
  }
  return levels;
}

std::vector<std::optional<ClaimedCache>> match_claims(const std::vector<u64>& ends,
                                                      const std::vector<ClaimedCache>& claimed) {
  // A thread may reach only half of a cache. Of one that lies behind another, other programs may hold nearly all.
  constexpr double kFarthest = 3;
  std::vector<std::optional<ClaimedCache>> claims(ends.size());
  std::optional<u64> before;
  for (const ClaimedCache& cache : claimed) {
    const auto nearest = std::ranges::min_element(ends, {}, [&](u64 end) { return factor_between(end, cache.bytes); });
    if (nearest == ends.end()) break;
    auto& claim = claims[static_cast<size_t>(nearest - ends.begin())];
    const bool is_part = before && *before < *nearest && *nearest < cache.bytes;
    if (!claim && (is_part || factor_between(*nearest, cache.bytes) <= kFarthest)) claim = cache;
    before = cache.bytes;
  }
  return claims;
}

std::optional<u64> tlb_reach_of(const std::vector<StridePoint>& strides) {
  constexpr double kLeastRise = 1.15;
  // The narrowest strides share cache lines, and so are faster for another reason.
  constexpr u64 kLeastStride = 256;
  const auto points = filtered(strides, [](const StridePoint& point) { return point.stride_bytes >= kLeastStride; });
  if (points.empty()) return std::nullopt;
  // From the widest down, so that one slow moment is not taken for the edge.
  size_t fast = points.size();
  while (fast > 0 && points[fast - 1].latency_ns > kLeastRise * points.front().latency_ns) --fast;
  if (fast == 0 || fast == points.size()) return std::nullopt;
  return points[fast - 1].span_bytes();
}

}  // namespace vramwalk
