// The ways in which programs take and return memory. What stays allocated must keep its data throughout.

#include "probes/catalogue.h"
#include "probes/memory/rig/one_buffer.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/reallocation.h"

namespace vramwalk {
namespace {

constexpr u64 kLiveBuffers = 96;

// Memory that holds one pattern while allocations come and go.
class LiveData {
 public:
  explicit LiveData(MemoryContext& context) : context_(context), pattern_(random_pattern(context.random())) {}

  void fill(Range range) { sweep(context_, {Action::fill, range.clipped_to(context_.range()), pattern_}); }

  // A buffer that the driver has laid over another shows as an alias.
  void check() {
    context_.emitter().begin_step("check");
    sweep(context_, {Action::check, context_.range(), pattern_});
  }

  // Returns the buffers.
  std::vector<Range> take_many() {
    context_.emitter().begin_step("allocating");
    if (hold_buffers(context_, mixed_sizes(context_.arena_bytes(), kLiveBuffers, context_.random())) == 0)
      throw std::runtime_error(kMemoryTaken);
    fill(context_.range());
    return context_.arena().allocations();
  }

  void retake(Range gap) {
    if (!context_.arena().retake(gap))
      throw std::runtime_error(format_bytes(gap.size()) + " was refused just after it had been freed");
    fill(gap);
  }

 private:
  MemoryContext& context_;
  Pattern pattern_;
};

void take_all_at_once(MemoryContext& context) {
  if (const u64 limit = context.info().allocation_limit_bytes.value_or(kMaxSize); limit < context.arena_bytes())
    throw Unsupported("an allocation here has at most " + format_bytes(limit));
  context.emitter().begin_step("allocating");
  const u64 largest = find_largest_buffer(context);
  context.emitter().begin_step("one buffer of " + format_bytes(largest));
  if (!hold_one_buffer(context, largest)) throw std::runtime_error(kMemoryTaken);
  fill_and_check(context, {0, largest});
}

// Each step doubles, as a framework's pool does, and falls back when it is refused.
void grow_on_demand(MemoryContext& context, u64 first_step) {
  LiveData data(context);
  Arena& arena = context.arena();
  context.emitter().begin_step("growing");
  arena.clear();
  for (u64 step = first_step; step >= kDriverPageBytes && arena.size() < context.held_bytes();) {
    const Range next{arena.size(), std::min(arena.size() + step, context.held_bytes())};
    const bool granted = arena.append(next.size());
    if (granted) data.fill(next);
    step = granted ? 2 * step : round_down(next.size() / 2, kDriverPageBytes);
  }
  data.check();
}

// Of every three buffers two are freed, and one of their joint size is taken, in another order.
void fragment(MemoryContext& context) {
  LiveData data(context);
  const std::vector<Range> buffers = data.take_many();
  std::vector<std::pair<Range, Range>> gaps;
  context.emitter().begin_step("fragmenting");
  for (size_t i = 0; i + 2 < buffers.size(); i += 3) {
    gaps.emplace_back(buffers[i], buffers[i + 1]);
    context.arena().release(buffers[i].joined_with(buffers[i + 1]));
  }
  context.random().shuffle(gaps);
  for (const auto& [low, high] : gaps) {
    if (context.arena().retake(low.joined_with(high))) {
      data.fill(low.joined_with(high));
      continue;
    }
    context.emitter().emit(
        Note{"This driver's free memory fragments: it refused a buffer as large as two that it had just got back"});
    data.retake(low);
    data.retake(high);
  }
  data.check();
}

void churn_buffers(MemoryContext& context) {
  LiveData data(context);
  std::vector<Range> buffers = data.take_many();
  constexpr int kRounds = 4;
  for (int round = 0; round < kRounds; ++round) {
    context.emitter().begin_step("churning");
    context.random().shuffle(buffers);
    std::vector<Range> freed(buffers.begin(), buffers.begin() + static_cast<std::ptrdiff_t>((buffers.size() + 1) / 2));
    for (const Range& buffer : freed) context.arena().release(buffer);
    context.random().shuffle(freed);
    for (const Range& buffer : freed) data.retake(buffer);
    data.check();
  }
}

void churn_contexts(MemoryContext& context) {
  constexpr int kContexts = 4;
  for (int round = 0; round < kContexts; ++round) {
    context.emitter().begin_step("new context");
    renew_context(context);
    LiveData data(context);
    data.fill(context.range());
    data.check();
  }
}

void run_out_of_memory(MemoryContext& context) {
  if (context.info().allocation_limit_bytes) throw Unsupported("this back end never asks its driver for too much");
  if (context.device().paging()) throw Unsupported("under Windows, vramwalk never asks for more than its budget");
  if (context.info().kind == MemoryKind::integrated)
    throw Unsupported("asking an integrated GPU for too much could freeze the machine");
  LiveData data(context);
  const std::vector<Range> buffers = data.take_many();
  context.emitter().begin_step("asking for too much");
  // The host would grant as much as it has, and then die of it.
  const u64 too_much = context.info().kind == MemoryKind::discrete ? context.info().memory_bytes : kMaxSize;
  context.emitter().heartbeat();
  if (context.device().allocate(too_much)) {
    context.emitter().emit(
        Note{"This driver grants more than the card has, so a full card spills to the host and slows down"});
  }
  context.emitter().begin_step("recovering");
  context.arena().release(buffers.front());
  data.retake(buffers.front());
  data.check();
}

}  // namespace

Probe make_allocation(const Settings& settings) {
  const std::string style = settings.choice("style", {"all", "grow", "fragment", "churn", "contexts", "exhaust"});
  const u64 step = round_up(settings.get("step", "2MiB", parse_bytes), kDriverPageBytes);
  settings.require(step > 0, "step", "it must be above 0");
  return {4, [style, step](MemoryContext& context) {
            if (style == "all") take_all_at_once(context);
            if (style == "grow") grow_on_demand(context, step);
            if (style == "fragment") fragment(context);
            if (style == "churn") churn_buffers(context);
            if (style == "contexts") churn_contexts(context);
            if (style == "exhaust") run_out_of_memory(context);
          }};
}

}  // namespace vramwalk
