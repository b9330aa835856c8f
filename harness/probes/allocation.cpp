// The ways in which programs take and return memory. What stays allocated must keep its data throughout.
#include <fmt/core.h>

#include "probes/catalogue.h"
#include "probes/rig/mixed_sizes.h"
#include "probes/rig/one_buffer.h"

namespace vramwalk {
namespace {

constexpr u64 kLiveBuffers = 96;

// Memory that holds one pattern while allocations come and go.
class LiveData {
 public:
  explicit LiveData(Bench& bench) : bench_(bench), pattern_(random_pattern(bench.random())) {}

  void fill(Range range) { bench_.sweep({Action::fill, range.clipped_to(bench_.range()), pattern_}); }

  // A buffer that the driver has laid over another shows as an alias.
  void check() {
    bench_.reporter().begin_step("check");
    bench_.sweep({Action::check, bench_.range(), pattern_});
  }

  // Returns the buffers.
  std::vector<Range> take_many() {
    bench_.reporter().begin_step("allocating");
    if (bench_.hold_buffers(mixed_sizes(bench_.arena_bytes(), kLiveBuffers, bench_.random())) == 0)
      throw std::runtime_error("another program took memory that was being tested");
    fill(bench_.range());
    return bench_.arena().allocations();
  }

  void retake(Range gap) {
    if (!bench_.arena().retake(gap))
      throw std::runtime_error(format_bytes(gap.size()) + " was refused just after it had been freed");
    fill(gap);
  }

 private:
  Bench& bench_;
  Pattern pattern_;
};

void take_all_at_once(Bench& bench) {
  if (const u64 limit = bench.info().allocation_limit_bytes.value_or(kMaxSize); limit < bench.arena_bytes())
    throw Unsupported("an allocation here has at most " + format_bytes(limit));
  bench.reporter().begin_step("allocating");
  const u64 largest = find_largest_buffer(bench);
  bench.reporter().begin_step("one buffer of " + format_bytes(largest));
  if (!bench.hold_one_buffer(largest)) throw std::runtime_error("another program took memory that was being tested");
  bench.check_afresh({0, largest});
}

// Each step doubles, as a framework's pool does, and falls back when it is refused.
void grow_on_demand(Bench& bench, u64 first_step) {
  LiveData data(bench);
  Arena& arena = bench.arena();
  bench.reporter().begin_step("growing");
  arena.clear();
  for (u64 step = first_step; step >= kDriverPageBytes && arena.size() < bench.held_bytes();) {
    const Range next{arena.size(), std::min(arena.size() + step, bench.held_bytes())};
    const bool granted = arena.append(next.size());
    if (granted) data.fill(next);
    step = granted ? 2 * step : round_down(next.size() / 2, kDriverPageBytes);
  }
  data.check();
}

// Of every three buffers two are freed, and one of their joint size is taken, in another order.
void fragment(Bench& bench) {
  LiveData data(bench);
  const std::vector<Range> buffers = data.take_many();
  std::vector<std::pair<Range, Range>> gaps;
  bench.reporter().begin_step("fragmenting");
  for (size_t i = 0; i + 2 < buffers.size(); i += 3) {
    gaps.emplace_back(buffers[i], buffers[i + 1]);
    bench.arena().release(buffers[i].joined_with(buffers[i + 1]));
  }
  bench.random().shuffle(gaps);
  for (const auto& [low, high] : gaps) {
    if (bench.arena().retake(low.joined_with(high))) {
      data.fill(low.joined_with(high));
      continue;
    }
    bench.reporter().emit(
        Note{"This driver's free memory fragments: it refused a buffer as large as two that it had just got back"});
    data.retake(low);
    data.retake(high);
  }
  data.check();
}

void churn_buffers(Bench& bench) {
  LiveData data(bench);
  std::vector<Range> buffers = data.take_many();
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds; ++round) {
    bench.reporter().begin_step("churning");
    bench.random().shuffle(buffers);
    std::vector<Range> freed(buffers.begin(), buffers.begin() + static_cast<std::ptrdiff_t>((buffers.size() + 1) / 2));
    for (const Range& buffer : freed) bench.arena().release(buffer);
    bench.random().shuffle(freed);
    for (const Range& buffer : freed) data.retake(buffer);
    data.check();
  }
}

void churn_contexts(Bench& bench) {
  constexpr int kContexts = 4;
  for (int context = 0; context < kContexts; ++context) {
    bench.reporter().begin_step("new context");
    bench.renew_context();
    LiveData data(bench);
    data.fill(bench.range());
    data.check();
  }
}

void run_out_of_memory(Bench& bench) {
  if (bench.info().allocation_limit_bytes) throw Unsupported("this back end never asks its driver for too much");
  LiveData data(bench);
  const std::vector<Range> buffers = data.take_many();
  bench.reporter().begin_step("asking for too much");
  // The host would grant as much as it has, and then die of it.
  const u64 too_much = bench.info().kind == MemoryKind::discrete ? bench.info().memory_bytes : kMaxSize;
  bench.reporter().show_life();
  if (bench.device().allocate(too_much)) {
    bench.reporter().emit(
        Note{"This driver grants more than the card has, so a full card spills to the host and slows down"});
  }
  bench.reporter().begin_step("recovering");
  bench.arena().release(buffers.front());
  data.retake(buffers.front());
  data.check();
}

}  // namespace

Probe make_allocation(const Settings& settings) {
  const std::string style = settings.choice("style", {"all", "grow", "fragment", "churn", "contexts", "exhaust"});
  const u64 step = round_up(settings.get("step", "2MiB", parse_bytes), kDriverPageBytes);
  settings.require(step > 0, "step", "it must be above 0");
  return {4, [style, step](Bench& bench) {
            bench.ensure_checked();
            if (style == "all") take_all_at_once(bench);
            if (style == "grow") grow_on_demand(bench, step);
            if (style == "fragment") fragment(bench);
            if (style == "churn") churn_buffers(bench);
            if (style == "contexts") churn_contexts(bench);
            if (style == "exhaust") run_out_of_memory(bench);
            bench.hold_arena();
          }};
}

}  // namespace vramwalk
