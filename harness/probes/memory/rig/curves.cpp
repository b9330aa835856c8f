#include "probes/memory/rig/curves.h"

#include <numeric>

#include "kernels/memory/formulas.h"
#include "model/curve.h"
#include "probes/memory/rig/passes.h"

namespace vramwalk {
namespace {

// The cache line of a processor, and half of a GPU's.
constexpr u64 kPlaceBytes = 64;

// Places that are a power of two apart would crowd into a few sets of a cache.
u64 skewed(u64 stride_bytes) { return stride_bytes + kPlaceBytes; }

u64 expected_sum_of(const Step& chase, const Pattern& pattern) {
  const u64 stride_bytes = u64{chase.order.stride} * kernels::kWordBytes;
  u64 sum = 0;
  u32 word = chase.order.key;
  for (u32 hop = 0; hop < chase.order.accesses; ++hop) {
    word = word_at(pattern, chase.range.begin + (kernels::next_place(chase.order, word, hop) * stride_bytes));
    sum += word;
  }
  return sum;
}

// The range may be longer than a launch.
void locate_misread(MemoryContext& context, Range range, const Pattern& pattern) {
  sweep(context, {Action::check, range, pattern});
  report_wrong_checksum(context, range, pattern);
}

}  // namespace

Step chase_over(Range range, u64 stride_bytes, u32 hops, Random& random) {
  Step chase{Action::chase, range};
  chase.order.width = kernels::kWordBytes;
  chase.order.stride = static_cast<u32>(stride_bytes / kernels::kWordBytes);
  chase.order.rows = static_cast<u32>(range.size() / stride_bytes);
  chase.order.key = static_cast<u32>(random.next());
  chase.order.accesses = hops;
  return chase;
}

double run_chase(MemoryContext& context, const Step& chase, const Pattern& pattern) {
  const Outcome outcome = context.launcher().run(chase);
  if (outcome.checksum != expected_sum_of(chase, pattern)) locate_misread(context, chase.range, pattern);
  return outcome.seconds / chase.order.accesses;
}

Step reread_of(Range range, u32 trips) {
  Step reread{.action = Action::reread, .range = range, .from_dram = false};
  reread.order.width = kernels::kVectorBytes;
  reread.order.accesses = reread.vectors() * trips;
  return reread;
}

Curves::Curves(MemoryContext& context, Range allocation)
    : context_(context),
      range_(allocation.clipped_to({allocation.begin, allocation.begin + context.info().launch_limit_bytes})) {}

std::vector<u64> Curves::sizes() const {
  // Of the loads from a buffer so many times its size, a cache still serves 6%.
  constexpr u64 kCacheMultiples = 16;
  // One launch reads a whole buffer, and must stay short on a weak GPU too.
  constexpr u64 kMostLaunches = 16;
  const u64 largest =
      std::min({range_.size(), kernels::kMaxStreamingBytes, kMostLaunches * context_.launch_sizes().launch_bytes,
                std::max(64 * kMiB, kCacheMultiples * context_.info().cache_bytes)});
  std::vector<u64> sizes{kGranuleBytes};
  for (u64 power = 2 * kGranuleBytes; power <= largest; power *= 2) {
    sizes.push_back(power);
    if (power + (power / 2) <= largest) sizes.push_back(power + (power / 2));
  }
  return sizes;
}

std::vector<u64> Curves::strides() const {
  std::vector<u64> strides;
  for (u64 stride = 2 * kPlaceBytes; kStridedPlaces * skewed(stride) <= range_.size(); stride *= 2)
    strides.push_back(stride);
  return strides;
}

void Curves::fill() {
  pattern_ = fill_with_new_data(context_, range_);
  sweep(context_, {Action::check, range_, pattern_});
  plain_sums_.clear();
  prove_kernels();
}

// A wrong kernel gives the same wrong sum again. So does a misread word while it stays in the cache, so the second
// launch reads from DRAM.
void Curves::prove_kernels() {
  const Range range = first(kGranuleBytes);
  u32 words = 0;
  for (u64 at = range.begin; at < range.end; at += kernels::kWordBytes) words += word_at(pattern_, at);
  const u64 plain_sum = u64{words} << kernels::kWordBits;
  const Step chase = chase_over(range, kPlaceBytes, kGranuleBytes / kPlaceBytes, context_.random());
  for (auto [step, expected] :
       {std::pair(Step{Action::read, range}, plain_sum), std::pair(reread_of(range, 1), plain_sum),
        std::pair(chase, expected_sum_of(chase, pattern_))}) {
    step.from_dram = false;
    const u64 sum = context_.launcher().run(step).checksum;
    if (sum == expected || context_.emitter().has_errors_near(range)) continue;
    step.from_dram = true;
    if (context_.launcher().run(step).checksum != sum) {
      locate_misread(context_, range, pattern_);
    } else if (!context_.blame().examine_checksum(context_, range, pattern_)) {
      throw Unproved("the kernels for the curves do not compute what the host does");
    }
  }
}

// The blocks start evenly spread only if their number has no factor in common with this one. Otherwise several would
// read the same line at once, and all but one find it in the cache.
u32 Curves::trips_at(u64 bytes, u64 multiple) const {
  constexpr u64 kSmallPrimes = u64{2} * 3 * 5 * 7;
  // A launch counts its loads in 32 bits.
  constexpr u64 kMostBytes = 16 * kGiB;
  u64 trips = std::min(2 * multiple * context_.launch_sizes().launch_bytes, kMostBytes) / bytes;
  if (trips < 4) return 1;
  while (std::gcd(trips, kSmallPrimes * std::max(1U, context_.info().compute_units)) != 1) ++trips;
  return static_cast<u32>(trips);
}

// A cache is so fast that the launch itself would be much of its time, so that is made longer. A simulated or software
// device takes far longer than its clock says.
double Curves::time_reads(u64 bytes) {
  constexpr double kBriefSeconds = 0.0005;
  constexpr double kLongestWait = 0.003;
  constexpr u64 kLonger = 8;
  const Range range = first(bytes);
  const auto [sum, is_new] = plain_sums_.try_emplace(bytes);
  for (const Range& piece : is_new ? context_.pieces(range) : std::vector<Range>())
    sum->second += context_.launcher().run({.action = Action::read, .range = piece, .from_dram = false}).checksum;
  const u32 trips = trips_at(bytes, 1);
  const Stopwatch wait;
  const double seconds = reread(range, trips);
  if (seconds >= kBriefSeconds || wait.seconds() >= kLongestWait) return seconds;
  const u32 more = trips_at(bytes, kLonger);
  return reread(range, more) * ratio(trips, more);
}

double Curves::reread(Range range, u32 trips) {
  // The first of the two fills the caches.
  const std::vector steps(2, reread_of(range, trips));
  double seconds = 0;
  bool is_right = true;
  context_.launcher().run(steps, [&](const Step&, const Outcome& outcome) {
    seconds = outcome.seconds;
    is_right = is_right && outcome.checksum == trips * plain_sums_.at(range.size());
  });
  if (!is_right) locate_misread(context_, range, pattern_);
  return seconds;
}

// Reading at the full rate first fills the caches, and raises the memory's clock, which one thread does not.
double Curves::latency_at(u64 bytes) {
  time_reads(bytes);
  return time_chase(first(bytes), kPlaceBytes);
}

double Curves::latency_by(u64 stride_bytes) {
  time_reads(kGranuleBytes);
  return time_chase(first(kStridedPlaces * skewed(stride_bytes)), skewed(stride_bytes));
}

// A GPU empties its first cache at each launch, so the chase must be long enough to make up for that. The ones that
// find its length also bring its places into the other caches.
double Curves::time_chase(Range range, u64 stride_bytes) {
  constexpr double kWantedSeconds = 0.008;
  // A simulated or software device takes far longer than its clock says.
  constexpr double kLongestWait = 0.025;
  // Lavapipe ends a loop after 65535 rounds.
  const double most_hops = context_.info().kind == MemoryKind::software ? 60'000 : 500'000;
  double hops = 4096;
  for (bool is_last = false;;) {
    Step chase = chase_over(range, stride_bytes, static_cast<u32>(hops), context_.random());
    chase.from_dram = false;
    const Stopwatch wait;
    const double seconds = run_chase(context_, chase, pattern_);
    if (is_last) return 1e9 * seconds;
    const double wanted =
        std::min({kWantedSeconds / std::max(seconds, 1e-10), hops * kLongestWait / wait.seconds(), most_hops});
    is_last = wanted < 2 * hops;
    hops = std::clamp(wanted, hops, 16 * hops);
  }
}

}  // namespace vramwalk
