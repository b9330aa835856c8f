#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "analysis/statistics.h"
#include "benchmarks/benchmarks.h"
#include "probes/rig/baselines.h"
#include "probes/rig/halves.h"
#include "probes/rig/orders.h"
#include "probes/rig/transfers.h"

namespace vramwalk {
namespace {

// One timed repetition, which returns the device's seconds; and what makes one, once the memory is ready for it.
using Iteration = std::function<double()>;
using Preparation = std::function<Iteration()>;

struct Work {
  u64 bytes = 0;  // read plus written in one iteration; zero where it is operations that count
  std::string baseline{};
  u64 operations = 1;
};

std::map<std::string, double> measured_gbps;
bool failed = false;

double sum_of(const std::vector<double>& seconds) { return std::reduce(seconds.begin(), seconds.end()); }

std::string size_name(u64 bytes) {
  return bytes % kMiB == 0 ? fmt::format("{}MiB", bytes / kMiB) : fmt::format("{}KiB", bytes / kKiB);
}

// Google Benchmark gives the mean. The median, which a held-up launch does not move, is what `compare` reads.
void report(benchmark::State& state, const std::string& name, const Work& work, const std::vector<double>& times,
            const DeviceInfo& device) {
  const double seconds = median(times);
  state.counters["noise"] = 1.25 * robust_deviation(times) / seconds / std::sqrt(times.size());
  if (work.bytes == 0) {
    state.counters["per_second"] = static_cast<double>(work.operations) / seconds;
    state.counters["nanoseconds"] = 1e9 * seconds / static_cast<double>(work.operations);
    return;
  }
  state.SetBytesProcessed(state.iterations() * static_cast<i64>(work.bytes));
  const double gbps = measured_gbps[name] = gbps_of(work.bytes, seconds);
  state.counters["gbps"] = gbps;
  if (const auto peak = peak_gbps_of(device)) state.counters["of_peak"] = gbps / *peak;
  if (measured_gbps.contains(work.baseline)) state.counters["of_baseline"] = gbps / measured_gbps.at(work.baseline);
}

void add(Bench& bench, const std::string& name, const Work& work, const Preparation& prepare) {
  const auto run = [&bench, name, work, prepare](benchmark::State& state) {
    constexpr size_t kLeastSamples = 7;
    try {
      const Iteration iteration = prepare();
      iteration();
      std::vector<double> times;
      while (state.KeepRunning()) state.SetIterationTime(times.emplace_back(iteration()));
      while (times.size() < kLeastSamples) times.push_back(iteration());
      report(state, name, work, times, bench.info());
    } catch (const Unsupported& lack) {
      bench.reporter().withdraw();
      state.SkipWithError(lack.what());
    } catch (const std::runtime_error& error) {
      failed = true;
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

// As a program that passes over the same buffer again and again: the cache is not emptied in between.
double time_steps(Bench& bench, std::vector<Step> steps, bool expects_errors = false) {
  for (Step& step : steps) step.from_dram = false;
  double seconds = 0;
  bench.launcher().run(steps, [&](const Step&, const Outcome& outcome) {
    if (outcome.clean == expects_errors)
      throw std::runtime_error("the data was wrong; test the card with vramwalk run");
    seconds += outcome.seconds;
  });
  return seconds;
}

double time_pass(Bench& bench, const Step& pass, bool expects_errors = false) {
  std::vector<Step> steps;
  for (const Range& piece : bench.arena().pieces(pass.range, bench.strides().launch_bytes))
    steps.emplace_back(pass).range = piece;
  return time_steps(bench, steps, expects_errors);
}

Pattern filled(Bench& bench, Range range) {
  const Pattern pattern = random_pattern(bench.random());
  time_pass(bench, {Action::fill, range, pattern});
  return pattern;
}

Iteration streaming(Bench& bench, Action action, Range range) {
  return
      [&bench, pass = Step{action, range, filled(bench, range), action == Action::rewrite ? kAllBits : 0}]() mutable {
        const double seconds = time_pass(bench, pass);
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

void add_streaming(Bench& bench, Range range) {
  const std::string size = "/" + size_name(range.size());
  add(bench, "driver-memset" + size, {range.size()},
      [&bench, range] { return [&bench, range] { return sum_of(driver_memset(bench, range)); }; });
  add(bench, "driver-copy" + size, {range.size()}, [&bench, range] {
    filled(bench, range);
    return [&bench, range] { return sum_of(driver_copy(bench, range)); };
  });
  add(bench, "read" + size, {range.size()}, [&bench, range] { return streaming(bench, Action::read, range); });
  for (const Streamer& kernel : kStreamers) {
    add(bench, kernel.name + size, work_of(kernel, range),
        [&bench, range, kernel] { return streaming(bench, kernel.action, range); });
  }
  add(bench, "copy" + size, {range.size(), "driver-copy" + size}, [&bench, range] {
    filled(bench, range);
    std::vector<Step> steps;
    for (const Move& move : moves_between_halves(bench, range))
      steps.push_back({.action = Action::copy, .range = move.to, .source = move.from.begin});
    return [&bench, steps] { return time_steps(bench, steps); };
  });
}

void add_accesses(Bench& bench) {
  const Range piece = bench.pieces().front();
  const auto add_order = [&](const std::string& name, u32 width, u64 stride) {
    for (const auto& [verb, action] : {std::pair{"write", Action::scatter}, {"read", Action::gather}}) {
      const Step step{.action = action, .range = piece, .order = order_over(piece.size(), width, stride, 1)};
      add(bench, fmt::format("{}-by/{}", verb, name), {piece.size()},
          [&bench, step] { return [&bench, step] { return take_turns(bench, step).seconds; }; });
    }
  };
  for (u32 width = 1; width <= kernels::kVectorBytes; width *= 2)
    add_order(fmt::format("width:{}", width), width, width);
  for (const u64 stride : {u64{64}, u64{256}, 4 * kKiB, 64 * kKiB})
    add_order(fmt::format("stride:{}", stride), kernels::kVectorBytes, stride);
  add_order("random", kernels::kVectorBytes, 0);

  constexpr u32 kHops = 4096;
  add(bench, "latency", {.operations = kHops}, [&bench, piece] {
    return [&bench, chase = Step{Action::chase, piece, filled(bench, piece)}]() mutable {
      chase.order = {.width = kernels::kWordBytes,
                     .stride = 0,
                     .rows = 0,
                     .bits = 0,
                     .key = static_cast<u32>(bench.random().next()),
                     .first_turn = 0,
                     .turns = kHops};
      return bench.launcher().run(chase).seconds;
    };
  });
}

void add_transfers(Bench& bench) {
  const Range block = choose_block(bench, 64 * kMiB);
  for (const bool pinned : {false, true}) {
    for (const bool up : {true, false}) {
      add(bench, fmt::format("{}/{}", up ? "upload" : "download", pinned ? "pinned" : "pageable"), {block.size()},
          [&bench, block, pinned, up] {
            const auto pageable = std::make_shared<std::vector<std::byte>>(pinned ? 0 : block.size());
            const std::shared_ptr<std::byte> host = pinned ? bench.device().allocate_pinned(block.size())
                                                           : std::shared_ptr<std::byte>(pageable, pageable->data());
            if (!host) throw Unsupported("the driver refuses pinned memory");
            const Place place = bench.arena().place_of(block.begin);
            const Command command =
                up ? Command(Upload{place, host.get(), block.size()}) : Download{host.get(), place, block.size()};
            return [&bench, host, command] { return bench.device().run({&command, 1}).front(); };
          });
    }
  }
}

// These two are the host's time.
void add_overheads(Bench& bench) {
  const auto timed = [](const std::function<void()>& work) {
    return [work] {
      return [work] {
        const Stopwatch watch;
        work();
        return watch.seconds();
      };
    };
  };
  add(bench, "allocate/2MiB", {}, timed([&bench] {
        if (!bench.device().allocate(2 * kMiB)) throw Unsupported("no memory is free beside --size");
      }));
  add(bench, "launch", {}, timed([&bench] { time_pass(bench, {Action::read, {0, kGranuleBytes}}); }));
}

void add_sweep(Bench& bench) {
  for (const u32 threads : {128U, 256U, 512U}) {
    for (const u32 loads : {2U, 4U, 8U}) {
      for (const u32 grid : {0U, 2U, 8U, 32U}) {
        for (const Streamer& kernel : std::span(kStreamers).first(3)) {
          const std::string name =
              fmt::format("sweep/{}/threads:{}/loads:{}/grid:{}", kernel.name, threads, loads, grid);
          add(bench, name, work_of(kernel, bench.range()),
              [&bench, kernel, shape = LaunchShape{threads, loads, grid, shape_images()}] {
                bench.device().set_shape(shape);
                const std::shared_ptr<Device> restore(&bench.device(), [](Device* device) { device->set_shape({}); });
                return [restore, iteration = streaming(bench, kernel.action, bench.range())] { return iteration(); };
              });
        }
      }
    }
  }
}

}  // namespace

// Two transfers a clock. AMD's runtime reports GDDR by a slower clock than that, so only its HBM gets a figure.
std::optional<double> peak_gbps_of(const DeviceInfo& device) {
  constexpr u32 kNarrowestHbm = 1024;
  const double gbps = 2.0 * device.memory_khz * device.bus_bits / 8 / 1e6;
  return gbps > 0 && (device.vendor != "AMD" || device.bus_bits >= kNarrowestHbm) ? std::optional(gbps) : std::nullopt;
}

void register_benchmarks(Bench& bench, bool with_sweep) {
  const Range all = bench.range();
  for (u64 bytes = kMiB; 2 * bytes <= all.size(); bytes *= 16) add_streaming(bench, {0, bytes});
  add_streaming(bench, all);
  const std::string size = "/" + size_name(all.size());
  add(bench, "check-all-wrong" + size, {all.size(), "check" + size}, [&bench, all] {
    return [&bench, wrong = Step{Action::check, all, flipped(filled(bench, all))}] {
      return time_pass(bench, wrong, true);
    };
  });
  add_accesses(bench);
  add_transfers(bench);
  add_overheads(bench);
  if (with_sweep) add_sweep(bench);
}

bool any_benchmark_failed() { return failed; }

}  // namespace vramwalk
