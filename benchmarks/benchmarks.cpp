#include "benchmarks/benchmarks.h"

#include <fmt/core.h>

#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/curves.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

using List = std::vector<Benchmark>;

void add(List& list, const std::string& name, const Work& work, const std::function<TimedPass()>& prepare) {
  list.push_back({name, work, prepare});
}

// "/16MiB".
std::string size_suffix(Range range) {
  const u64 bytes = range.size();
  return bytes % kMiB == 0 ? fmt::format("/{}MiB", bytes / kMiB) : fmt::format("/{}KiB", bytes / kKiB);
}

// For launches that are no test of the memory, so that nothing is diagnosed, and the cache is not emptied.
TimedPass bare_launches(MemoryContext& context, std::vector<Step> steps, bool expects_errors = false) {
  for (Step& step : steps) step.from_dram = false;
  return [&context, steps, expects_errors] {
    std::vector<double> seconds;
    context.launcher().run(steps, [&](const Step&, const Outcome& outcome) {
      if (outcome.clean == expects_errors) throw WrongData();
      seconds.push_back(outcome.seconds);
    });
    return seconds;
  };
}

bool is_baseline(const StreamingRate& rate) { return rate.name == rate.baseline; }

void add_streaming(List& list, MemoryContext& context, Range range) {
  const std::string size = size_suffix(range);
  std::vector<StreamingRate> rates = streaming_rates(context, range, false);
  std::ranges::stable_partition(rates, is_baseline);
  for (const StreamingRate& rate : rates) add(list, rate.name + size, {rate.bytes, rate.baseline + size}, rate.prepare);
  add(list, "copy" + size, {range.size(), "driver-copy" + size}, [&context, range] {
    fill_with_new_data(context, range);
    return bare_launches(context, transformed(moves_between_halves(context, range), [](const Move& move) {
                           return Step{.action = Action::copy, .range = move.to, .source = move.from.begin};
                         }));
  });
}

void add_all_wrong(List& list, MemoryContext& context) {
  const Range all = context.range();
  add(list, "check-all-wrong" + size_suffix(all), {all.size(), "check" + size_suffix(all)}, [&context, all] {
    const Pattern wrong = flipped(fill_with_new_data(context, all));
    const auto check = [&](Range piece) { return Step{Action::check, piece, wrong}; };
    return bare_launches(context, transformed(context.pieces(), check), true);
  });
}

void add_accesses(List& list, MemoryContext& context) {
  const Range piece = context.scattered_pieces(context.range()).front();
  const auto add_order = [&](const std::string& name, u32 width, u64 stride) {
    for (const auto& [verb, action] : {std::pair{"write", Action::scatter}, {"read", Action::gather}}) {
      const Step step{.action = action, .range = piece, .order = order_over(piece.size(), width, stride, 1)};
      add(list, fmt::format("{}-by/{}", verb, name), {piece.size()},
          [&context, step] { return [&context, step] { return std::vector{run_scattered(context, step).seconds}; }; });
    }
  };
  for (u32 width = 1; width <= kernels::kVectorBytes; width *= 2)
    add_order(fmt::format("width:{}", width), width, width);
  for (const u64 stride : {u64{64}, u64{256}, 4 * kKiB, 64 * kKiB})
    add_order(fmt::format("stride:{}", stride), kernels::kVectorBytes, stride);
  add_order("random", kernels::kVectorBytes, 0);

  constexpr u32 kHops = 4096;
  add(list, "latency", {.operations = kHops}, [&context, piece] {
    return [&context, piece, pattern = fill_with_new_data(context, piece)] {
      const Step chase = chase_over(piece, kernels::kVectorBytes, kHops, context.random());
      return std::vector{kHops * run_chase(context, chase, pattern)};
    };
  });
}

void add_curves(List& list, MemoryContext& context) {
  const auto curves = std::make_shared<Curves>(context, context.arena().stretches(context.range()).front());
  const auto add_point = [&](const char* family, u64 bytes, u64 bytes_read, const std::function<double()>& seconds) {
    add(list, fmt::format("{}/{}", family, bytes), {.bytes = bytes_read, .is_brief = true}, [curves, seconds] {
      curves->fill();
      return [seconds] { return std::vector{seconds()}; };
    });
  };
  for (const u64 bytes : curves->sizes())
    add_point(kBandwidthFamily, bytes, curves->bytes_read_at(bytes), [=] { return curves->time_reads(bytes); });
  for (const u64 bytes : curves->sizes())
    add_point(kLatencyFamily, bytes, 0, [=] { return curves->latency_at(bytes) / 1e9; });
  for (const u64 stride : curves->strides())
    add_point(kStrideFamily, stride, 0, [=] { return curves->latency_by(stride) / 1e9; });
}

void add_transfers(List& list, MemoryContext& context) {
  const Range block = choose_block(context, 64 * kMiB);
  for (const bool pinned : {false, true}) {
    for (const bool up : {true, false}) {
      add(list, fmt::format("{}/{}", up ? "upload" : "download", pinned ? "pinned" : "pageable"), {block.size()},
          [&context, block, pinned, up] {
            const auto pageable = std::make_shared<std::vector<std::byte>>(pinned ? 0 : block.size());
            const std::shared_ptr<std::byte> host = pinned ? context.device().allocate_pinned(block.size())
                                                           : std::shared_ptr<std::byte>(pageable, pageable->data());
            if (!host) throw Unsupported("the driver refuses pinned memory");
            const Place place = context.arena().place_of(block.begin);
            const Command command =
                up ? Command(Upload{place, host.get(), block.size()}) : Download{host.get(), place, block.size()};
            return [&context, host, command] { return context.device().run({&command, 1}); };
          });
    }
  }
}

// These two are the host's time.
void add_overheads(List& list, MemoryContext& context) {
  const auto timed = [](const std::function<void()>& work) {
    return [work] {
      return [work] {
        const Stopwatch watch;
        work();
        return std::vector{watch.seconds()};
      };
    };
  };
  add(list, "allocate/2MiB", {}, timed([&context] {
        if (!context.device().allocate(2 * kMiB)) throw Unsupported("no memory is free beside --size");
      }));
  add(list, "launch", {}, timed(bare_launches(context, {{Action::read, {0, kGranuleBytes}}})));
}

void add_sweep(List& list, MemoryContext& context) {
  if (context.info().kind == MemoryKind::host) return;
  for (const LaunchShape& shape : kLaunchShapes) {
    for (const StreamingRate& rate : streaming_rates(context, context.range(), false)) {
      if (is_baseline(rate)) continue;
      add(list, fmt::format("sweep/{}/{}", rate.name, shape.name),
          {rate.bytes, rate.baseline + size_suffix(context.range())},
          [&context, rate, shape] { return in_shapes(context, {shape, shape}, rate.prepare()); });
    }
  }
}

}  // namespace

std::vector<Benchmark> list_benchmarks(MemoryContext& context, bool with_sweep) {
  List list;
  const Range all = context.range();
  for (u64 bytes = kMiB; 2 * bytes <= all.size(); bytes *= 16) add_streaming(list, context, {0, bytes});
  add_streaming(list, context, all);
  add_all_wrong(list, context);
  add_accesses(list, context);
  add_curves(list, context);
  add_transfers(list, context);
  add_overheads(list, context);
  if (with_sweep) add_sweep(list, context);
  return list;
}

}  // namespace vramwalk
