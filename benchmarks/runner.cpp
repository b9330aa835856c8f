#include "benchmarks/runner.h"

#include <ctime>
#include <numeric>

#include "base/statistics.h"

namespace vramwalk {
namespace {

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double standard_deviation(const std::vector<double>& values) {
  const double middle = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - middle) * (value - middle);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

// Where a launch is far shorter than the round trip to it, the wall clock ends the repeats.
std::vector<double> repeat(const Iteration& iteration, double seconds, size_t least_count) {
  constexpr double kMostWallTime = 5;
  std::vector<double> times;
  const Stopwatch watch;
  for (double total = 0; times.size() < least_count || (total < seconds && watch.seconds() < kMostWallTime * seconds);)
    total += times.emplace_back(iteration());
  return times;
}

BenchmarkResult aggregate(const std::vector<BenchmarkResult>& repetitions, const char* name,
                          const std::function<double(const std::vector<double>&)>& statistic) {
  const auto over_all = [&](const auto& value_of) {
    std::vector<double> values(repetitions.size());
    std::ranges::transform(repetitions, values.begin(), value_of);
    return statistic(values);
  };
  BenchmarkResult all{repetitions.front().name,
                      0,
                      name,
                      "",
                      repetitions.size(),
                      over_all(&BenchmarkResult::mean_seconds),
                      over_all(&BenchmarkResult::host_seconds)};
  for (const auto& figure : repetitions.front().figures)
    all.figures[figure.first] = over_all([&](const BenchmarkResult& each) { return each.figures.at(figure.first); });
  return all;
}

}  // namespace

// The figures come from the median, which a held-up launch does not move.
BenchmarkResult Runner::measure(const Benchmark& benchmark) {
  constexpr size_t kLeastSamples = 7;
  const Iteration iteration = benchmark.prepare();
  repeat(iteration, timing_.warm_up_seconds, 1);
  const std::clock_t start = std::clock();
  const std::vector<double> times = repeat(iteration, timing_.least_seconds, kLeastSamples);
  const double host_seconds =
      static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / static_cast<double>(times.size());
  const double seconds = median(times);
  BenchmarkResult measured{.name = benchmark.full_name(),
                           .iterations = times.size(),
                           .mean_seconds = mean(times),
                           .host_seconds = host_seconds};
  std::map<std::string, double>& figures = measured.figures;
  figures["noise"] = error_of_median(times) / seconds;
  const Work& work = benchmark.work;
  if (work.bytes == 0) {
    figures["per_second"] = static_cast<double>(work.operations) / seconds;
    figures["nanoseconds"] = 1e9 * seconds / static_cast<double>(work.operations);
    return measured;
  }
  const double gbps = figures["gbps"] = measured_gbps_[benchmark.name] = gbps_of(work.bytes, seconds);
  figures["bytes_per_second"] = static_cast<double>(work.bytes) / measured.mean_seconds;
  if (const auto peak = context_.info().peak_gbps) figures["of_peak"] = gbps / *peak;
  if (measured_gbps_.contains(work.baseline)) figures["of_baseline"] = gbps / measured_gbps_.at(work.baseline);
  return measured;
}

std::vector<BenchmarkResult> Runner::run(const Benchmark& benchmark) {
  const LaunchShape shape = context_.launcher().shape();
  std::vector<BenchmarkResult> repetitions;
  std::string error;
  try {
    for (u32 index = 0; index < timing_.repetitions; ++index)
      repetitions.emplace_back(measure(benchmark)).repetition = index;
  } catch (const Unsupported& lack) {
    error = lack.what();
  } catch (const DeviceFault&) {
    throw;  // it must not be provoked again
  } catch (const WrongData& wrong) {
    error = wrong.what();
    has_failed_ = has_read_wrong_data_ = true;
  } catch (const std::runtime_error& failure) {
    error = failure.what();
    has_failed_ = true;
  }
  context_.launcher().set_shape(shape);
  if (!error.empty()) return {{.name = benchmark.full_name(), .error = error}};
  std::vector<BenchmarkResult> all = repetitions;
  if (repetitions.size() > 1) {
    all.insert(all.end(), {aggregate(repetitions, "mean", mean), aggregate(repetitions, "median", median),
                           aggregate(repetitions, "stddev", standard_deviation)});
  }
  return all;
}

}  // namespace vramwalk
