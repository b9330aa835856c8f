#include "benchmarks/registration.h"

#include <numeric>

#include "base/statistics.h"
#include "base/text.h"
#include "os/process.h"

namespace vramwalk {
namespace {

constexpr size_t kLeastSamples = 7;

// The seconds of so many passes, and of at least enough to give their noise. Where a launch is far shorter than the
// round trip to it, the wall clock ends them sooner.
std::vector<double> take_samples(const TimedPass& pass, size_t wanted) {
  constexpr double kMostWallTime = 5;
  std::vector<double> samples;
  double total = 0;
  const Stopwatch watch;
  while (samples.size() < kLeastSamples ||
         (samples.size() < wanted && watch.seconds() < kMostWallTime * total * ratio(wanted, samples.size()))) {
    if (const auto cause = os::stop_request()) throw std::runtime_error("it was stopped by " + *cause);
    const std::vector<double> launches = pass();
    total += samples.emplace_back(std::reduce(launches.begin(), launches.end()));
  }
  return samples;
}

}  // namespace

Registration::Registration(MemoryContext& context, std::vector<Benchmark> benchmarks)
    : context_(context), benchmarks_(std::move(benchmarks)) {
  for (const Benchmark& each : benchmarks_) {
    auto* const registered =
        benchmark::RegisterBenchmark(each.name.c_str(), [this, &each](benchmark::State& state) { run(each, state); });
    registered->UseManualTime();
    if (each.work.is_brief) registered->Iterations(kLeastSamples);
  }
}

void Registration::throw_if_cut_short() const {
  if (interruption_) std::rethrow_exception(interruption_);
}

void Registration::run(const Benchmark& benchmark, benchmark::State& state) {
  const ShapeChoice shapes = context_.launcher().shapes();
  try {
    if (!interruption_) measure(benchmark, state);
  } catch (const Unsupported& lack) {
    state.SkipWithError(printable(lack.what()).c_str());
  } catch (const DeviceFault&) {
    interruption_ = std::current_exception();  // it must not be provoked again
  } catch (const std::runtime_error& failure) {
    if (os::stop_request()) {
      interruption_ = std::current_exception();
    } else {
      has_failed_ = true;
      has_read_wrong_data_ = has_read_wrong_data_ || dynamic_cast<const WrongData*>(&failure) != nullptr;
      state.SkipWithError(printable(failure.what()).c_str());
    }
  }
  if (interruption_) state.SkipWithError("not measured, since the run was cut short");
  context_.launcher().set_shapes(shapes);
}

// The figures come from the median, which a held-up launch does not move.
void Registration::measure(const Benchmark& benchmark, benchmark::State& state) {
  const u64 errors_before = context_.emitter().error_reports();
  if (std::exchange(prepared_, nullptr) != &benchmark) pass_ = benchmark.prepare();
  std::vector<double> samples;
  while (state.KeepRunningBatch(state.max_iterations)) {
    samples = take_samples(pass_, static_cast<size_t>(state.max_iterations));
    state.SetIterationTime(std::reduce(samples.begin(), samples.end()) *
                           ratio(static_cast<u64>(state.max_iterations), samples.size()));
  }
  if (context_.emitter().error_reports() != errors_before) throw WrongData();
  const double seconds = median(samples);
  if (!(seconds > 0)) throw Unsupported("the device's timer gives no times");
  prepared_ = &benchmark;

  // The library divides by a counter's mean, and JSON has no word for the result if that is zero.
  constexpr double kLeastNoise = 1e-9;
  state.counters["noise"] = std::max(error_of_median(samples) / seconds, kLeastNoise);
  state.counters["samples"] = static_cast<double>(samples.size());
  const Work& work = benchmark.work;
  // All have these two, since the first benchmark decides the columns of the CSV.
  state.counters["per_second"] = static_cast<double>(work.operations) / seconds;
  state.counters["nanoseconds"] = 1e9 * seconds / static_cast<double>(work.operations);
  if (work.bytes == 0) return;
  state.SetBytesProcessed(state.iterations() * static_cast<i64>(work.bytes));
  const double gbps = measured_gbps_[benchmark.name] = gbps_of(work.bytes, seconds);
  state.counters["gbps"] = gbps;
  if (const auto peak = context_.info().peak_gbps) state.counters["of_peak"] = gbps / *peak;
  if (measured_gbps_.contains(work.baseline)) state.counters["of_baseline"] = gbps / measured_gbps_.at(work.baseline);
}

}  // namespace vramwalk
