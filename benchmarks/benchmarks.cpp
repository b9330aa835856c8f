#include "benchmarks/benchmarks.h"

#include <fmt/core.h>

#include <numeric>

#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/transfers.h"
#include "probes/memory/rig/tuning.h"

namespace vramwalk {
namespace {

using List = std::vector<Benchmark>;

double sum_of(const std::vector<double>& seconds) { return std::reduce(seconds.begin(), seconds.end()); }

std::string size_name(u64 bytes) {
  return bytes % kMiB == 0 ? fmt::format("{}MiB", bytes / kMiB) : fmt::format("{}KiB", bytes / kKiB);
}

void add(List& list, const std::string& name, const Work& work, const Preparation& prepare) {
  list.push_back({name, work, prepare});
}

// As a program that passes over the same buffer again and again: the cache is not emptied in between.
double time_steps(MemoryContext& context, std::vector<Step> steps, bool expects_errors = false) {
  for (Step& step : steps) step.from_dram = false;
  double seconds = 0;
  context.launcher().run(steps, [&](const Step&, const Outcome& outcome) {
    if (outcome.clean == expects_errors) throw WrongData();
    seconds += outcome.seconds;
  });
  return seconds;
}

double time_pass(MemoryContext& context, const Step& pass, bool expects_errors = false) {
  std::vector<Step> steps;
  for (const Range& piece : context.pieces(pass.range)) steps.emplace_back(pass).range = piece;
  return time_steps(context, steps, expects_errors);
}

Pattern filled(MemoryContext& context, Range range) {
  const Pattern pattern = random_pattern(context.random());
  time_pass(context, {Action::fill, range, pattern});
  return pattern;
}

Iteration streaming(MemoryContext& context, Action action, Range range) {
  return [&context,
          pass = Step{action, range, filled(context, range), action == Action::rewrite ? kAllBits : 0}]() mutable {
    const double seconds = time_pass(context, pass);
    pass.pattern = flipped(pass.pattern, pass.flip);
    return seconds;
  };
}

struct Streamer {
  const char* name;
  Action action;
  const char* baseline;
};

constexpr auto kStreamers = std::to_array<Streamer>({{"fill", Action::fill, "driver-memset"},
                                                     {"check", Action::check, "read"},
                                                     {"check-and-rewrite", Action::rewrite, "driver-copy"},
                                                     {"checksum", Action::checksum, "read"}});

Work work_of(const Streamer& kernel, Range range) {
  return {Step{kernel.action, range}.moved_bytes(), fmt::format("{}/{}", kernel.baseline, size_name(range.size()))};
}

void add_streaming(List& list, MemoryContext& context, Range range) {
  const std::string size = "/" + size_name(range.size());
  add(list, "driver-memset" + size, {range.size()},
      [&context, range] { return [&context, range] { return sum_of(driver_memset(context, range)); }; });
  add(list, "driver-copy" + size, {range.size()}, [&context, range] {
    filled(context, range);
    return [&context, range] { return sum_of(driver_copy(context, range)); };
  });
  add(list, "read" + size, {range.size()}, [&context, range] {
    // As a baseline, the plain read is the best that any shape reaches.
    context.launcher().set_shape(find_fastest_shape(context, std::array{Action::read}));
    return streaming(context, Action::read, range);
  });
  for (const Streamer& kernel : kStreamers) {
    add(list, kernel.name + size, work_of(kernel, range),
        [&context, range, kernel] { return streaming(context, kernel.action, range); });
  }
  add(list, "copy" + size, {range.size(), "driver-copy" + size}, [&context, range] {
    filled(context, range);
    std::vector<Step> steps;
    for (const Move& move : moves_between_halves(context, range))
      steps.push_back({.action = Action::copy, .range = move.to, .source = move.from.begin});
    return [&context, steps] { return time_steps(context, steps); };
  });
}

void add_accesses(List& list, MemoryContext& context) {
  const Range piece = context.pieces().front();
  const auto add_order = [&](const std::string& name, u32 width, u64 stride) {
    for (const auto& [verb, action] : {std::pair{"write", Action::scatter}, {"read", Action::gather}}) {
      const Step step{.action = action, .range = piece, .order = order_over(piece.size(), width, stride, 1)};
      add(list, fmt::format("{}-by/{}", verb, name), {piece.size()},
          [&context, step] { return [&context, step] { return run_scattered(context, step).seconds; }; });
    }
  };
  for (u32 width = 1; width <= kernels::kVectorBytes; width *= 2)
    add_order(fmt::format("width:{}", width), width, width);
  for (const u64 stride : {u64{64}, u64{256}, 4 * kKiB, 64 * kKiB})
    add_order(fmt::format("stride:{}", stride), kernels::kVectorBytes, stride);
  add_order("random", kernels::kVectorBytes, 0);

  constexpr u32 kHops = 4096;
  add(list, "latency", {.operations = kHops}, [&context, piece] {
    return [&context, chase = Step{Action::chase, piece, filled(context, piece)}]() mutable {
      chase.order = {.width = kernels::kWordBytes,
                     .stride = 0,
                     .rows = 0,
                     .bits = 0,
                     .key = static_cast<u32>(context.random().next()),
                     .first_access = 0,
                     .accesses = kHops};
      return context.launcher().run(chase).seconds;
    };
  });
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
            return [&context, host, command] { return context.device().run({&command, 1}).front(); };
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
        return watch.seconds();
      };
    };
  };
  add(list, "allocate/2MiB", {}, timed([&context] {
        if (!context.device().allocate(2 * kMiB)) throw Unsupported("no memory is free beside --size");
      }));
  add(list, "launch", {}, timed([&context] { time_pass(context, {Action::read, {0, kGranuleBytes}}); }));
}

void add_sweep(List& list, MemoryContext& context) {
  if (context.info().kind == MemoryKind::host) return;
  for (const LaunchShape& shape : kLaunchShapes) {
    for (const Streamer& kernel : kStreamers) {
      add(list, fmt::format("sweep/{}/{}", kernel.name, shape.name), work_of(kernel, context.range()),
          [&context, kernel, shape] {
            context.launcher().set_shape(shape);
            return streaming(context, kernel.action, context.range());
          });
    }
  }
}

}  // namespace

std::vector<Benchmark> list_benchmarks(MemoryContext& context, bool with_sweep) {
  List list;
  const Range all = context.range();
  for (u64 bytes = kMiB; 2 * bytes <= all.size(); bytes *= 16) add_streaming(list, context, {0, bytes});
  add_streaming(list, context, all);
  const std::string size = "/" + size_name(all.size());
  add(list, "check-all-wrong" + size, {all.size(), "check" + size}, [&context, all] {
    return [&context, wrong = Step{Action::check, all, flipped(filled(context, all))}] {
      return time_pass(context, wrong, true);
    };
  });
  add_accesses(list, context);
  add_transfers(list, context);
  add_overheads(list, context);
  if (with_sweep) add_sweep(list, context);
  return list;
}

}  // namespace vramwalk
