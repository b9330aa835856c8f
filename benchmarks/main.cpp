// vramwalk-bench. Unlike vramwalk, it loads the driver into its own process.
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <bit>
#include <iostream>

#include "base/input_error.h"
#include "base/text.h"
#include "base/version.h"
#include "benchmarks/output_file.h"
#include "benchmarks/registration.h"
#include "device/backends.h"
#include "model/verdict.h"
#include "os/console.h"
#include "os/files.h"
#include "os/numa.h"
#include "os/process.h"
#include "probes/memory/rig/tuning.h"
#include "supervisor/selection.h"
#include "supervisor/visibility.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

struct Arguments {
  std::vector<std::string> devices;
  std::string size;
  std::string shape = kAutoShape;
  bool sweep = false;
  bool as_json = false;
  std::string out;
  int repetitions = 1;
};

void add_options(CLI::App& app, Arguments& arguments) {
  app.add_option("--device", arguments.devices,
                 "cuda:0, hip:1, vulkan:0, host, a PCI address or a UUID (default: the first GPU)");
  app.add_option("--size", arguments.size, "The largest buffer (default: half of what is free, up to 8GiB)");
  app.add_option("--shape", arguments.shape,
                 "How kernels are launched: " + joined(shape_choices()) + " (default: auto)");
  app.add_flag("--sweep", arguments.sweep, "Also measure the main kernels in every launch shape");
  app.add_flag("--json", arguments.as_json, "The same as --benchmark_format=json");
  app.add_option("--benchmark_out", arguments.out, "A file for the results")->envname("BENCHMARK_OUT");
  // The library would take zero, and measure nothing.
  app.add_option("--benchmark_repetitions", arguments.repetitions, "How often each is measured (default: 1)")
      ->envname("BENCHMARK_REPETITIONS")
      ->check(CLI::PositiveNumber);
}

// The library takes a value only after an equals sign.
void give_options_to_library(const std::vector<std::string>& words) {
  // It keeps a pointer to the first.
  static std::vector<std::string> options{"vramwalk-bench"};
  for (const std::string& word : words) {
    if (word.starts_with("--") || !options.back().starts_with("--") || options.back().find('=') != std::string::npos) {
      options.push_back(word);
    } else {
      options.back() += "=" + word;
    }
  }
  std::vector<char*> pointers;
  for (std::string& option : options) pointers.push_back(option.data());
  int count = static_cast<int>(pointers.size());
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  // After a value that it does not know, it would print its help and exit with 0.
  benchmark::Initialize(&count, pointers.data(), [] {
    throw InputError("a --benchmark_ option has a value that it does not take; see --help");
  });
  if (count > 1) throw InputError(fmt::format("'{}' is not understood; see --help", pointers[1]));
}

DeviceInfo choose_device(const std::vector<std::string>& names) {
  Inventory inventory;
  for (const std::string& backend : backends_for(names, false)) {
    try {
      const std::vector<DeviceInfo> devices = list_devices(backend);
      if (backend == "host") inventory.host = devices.front();
      if (backend != "host") inventory.gpus.insert(inventory.gpus.end(), devices.begin(), devices.end());
    } catch (const BackendUnavailable& error) {
      inventory.missing_backends.push_back(error.missing());
    }
  }
  merge_vulkan_twins(inventory);
  const Selection selection = select_devices(names, inventory);
  if (!selection.devices.empty()) return selection.devices.front();
  throw std::runtime_error(selection.problems.empty()
                               ? "there is no GPU; `vramwalk list` says why, and --device host measures RAM"
                               : selection.problems.front());
}

void describe_run(MemoryContext& context) {
  const DeviceInfo& info = context.info();
  const auto source = open_telemetry(info);
  const Health health = source ? source->health() : Health{};
  const auto known = [](double value) { return value > 0 ? fmt::format("{:.0f}", value) : ""; };
  std::map<std::string, std::string> facts{{"data", context.emitter().error_reports() > 0 ? "wrong" : ""},
                                           {"vramwalk", kVersion},
                                           {"device", info.id()},
                                           {"card", info.name},
                                           {"pci", info.pci},
                                           {"uuid", info.uuid},
                                           {"cache_bytes", std::to_string(info.cache_bytes)},
                                           {"target", info.target},
                                           {"driver", info.driver},
                                           {"kernel_driver", health.driver},
                                           {"vbios", health.vbios},
                                           {"kernels", context.device().image()},
                                           {"launch_shape", context.launcher().shapes().name()},
                                           {"core_mhz", known(info.core_khz / 1e3)},
                                           {"memory_mhz", known(info.memory_khz / 1e3)},
                                           {"bus_bits", known(info.bus_bits)},
                                           {"peak_gbps", known(info.peak_gbps.value_or(0))}};
  for (const ClaimedCache& cache : info.caches) facts[cache_key(cache.level)] = std::to_string(cache.bytes);
  for (const auto& [key, value] : facts) {
    if (!value.empty()) benchmark::AddCustomContext(key, printable(value));
  }
}

int run_benchmarks(const Arguments& arguments, const OutputFile& file) {
  os::avoid_gpu_numa_nodes();
  const auto pinned = find_shapes(parse_shape(arguments.shape));
  Job job;
  if (!arguments.size.empty()) job.options.size = parse_size(arguments.size);
  job.device = choose_device(arguments.devices);
  const auto device = open_device(job.device, {}, [](const DeviceInfo&) {});
  // A power of two, so that two runs have the same sizes whatever else is resident.
  const Size size =
      job.options.size.value_or(Size{.bytes = std::bit_floor(std::min(8 * kGiB, device->free_bytes() / 2))});
  if (size.bytes > job.device.memory_bytes)
    throw InputError("--size is above the " + format_bytes(job.device.memory_bytes) + " that the device has");
  job.options.size = size;
  ProgressEmitter emitter(
      [](const Event& event) {
        if (const auto* problem = std::get_if<Problem>(&event)) throw std::runtime_error(problem->message);
      },
      [] { return std::nullopt; });
  Random random(0);
  MemoryContext context({*device, emitter, random}, job);
  context.launcher().set_shapes(pinned ? *pinned : find_fastest_shapes(context));
  describe_run(context);

  // NOLINTNEXTLINE(misc-const-correctness): the library calls back into it
  Registration registration(context, list_benchmarks(context, arguments.sweep));
  os::catch_signals();
  if (benchmark::RunSpecifiedBenchmarks() == 0)
    throw InputError("--benchmark_filter matches none; --benchmark_list_tests shows them all");
  const bool was_data_wrong = emitter.error_reports() > 0 || registration.has_read_wrong_data();
  file.keep(was_data_wrong);
  if (was_data_wrong) {
    os::print(os::Stream::errors, fmt::format("vramwalk-bench: {}\n", kWrongBenchmarkData));
    return 1;
  }
  registration.throw_if_cut_short();
  return registration.has_failed() ? 1 : 0;
}

int run_program(int count, char** words) {
  CLI::App app("Measures vramwalk's kernels beside the driver's own copy and memset.", "vramwalk-bench");
  app.footer("Example: vramwalk-bench --benchmark_out=before.json\n\nIt also takes the options of Google Benchmark:");
  app.allow_extras();
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  Arguments arguments;
  add_options(app, arguments);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    benchmark::PrintDefaultHelp();
    return 0;
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  const OutputFile file(arguments.out);
  std::vector<std::string> words_left = app.remaining();
  words_left.push_back(file.option());
  words_left.push_back(fmt::format("--benchmark_repetitions={}", arguments.repetitions));
  if (arguments.as_json) words_left.emplace_back("--benchmark_format=json");
  give_options_to_library(words_left);
  return run_benchmarks(arguments, file);
}

}  // namespace
}  // namespace vramwalk

int main(int count, char** words) {
  vramwalk::os::start_program(count, words);
  try {
    const int status = vramwalk::run_program(count, words);
    if (status == 0 && !std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    vramwalk::os::print(vramwalk::os::Stream::errors, "vramwalk-bench: " + vramwalk::printable(error.what()) + "\n");
    if (dynamic_cast<const vramwalk::DeviceFault*>(&error) != nullptr)
      return vramwalk::exit_code_of(vramwalk::Verdict::fail);
    return dynamic_cast<const vramwalk::InputError*>(&error) != nullptr
               ? vramwalk::kExitBadInput
               : vramwalk::exit_code_of(vramwalk::Verdict::incomplete);
  }
}
