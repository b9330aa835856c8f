// vramwalk-bench. Unlike vramwalk, it loads the driver into its own process.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <bit>

#include "benchmarks/benchmarks.h"
#include "core/input_error.h"
#include "core/text.h"
#include "core/version.h"
#include "device/backends.h"
#include "os/console.h"
#include "supervisor/selection.h"
#include "supervisor/twins.h"
#include "telemetry/source.h"

namespace vramwalk {
namespace {

constexpr const char* kUsage = R"(Measures vramwalk's kernels beside the driver's own copy and memset.
Usage: vramwalk-bench [--device DEVICE] [--size SIZE] [--sweep] [--json] [--benchmark_...]
  --device DEVICE  cuda:0, hip:1, vulkan:0, host, a PCI address or a UUID (default: the first GPU)
  --size SIZE      The largest buffer (default: half of what is free, up to 8GiB)
  --sweep          Also try other block sizes, grids and numbers of loads in flight
Example: vramwalk-bench --benchmark_out=before.json

)";

struct Arguments {
  std::vector<std::string> devices;
  std::optional<Size> size;
  bool sweep = false;
};

Arguments read_arguments(std::span<char*> words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string word = words[i];
    const std::string name = word.substr(0, word.find('='));
    const auto value = [&]() -> std::string {
      if (name != word) return word.substr(name.size() + 1);
      if (++i == words.size()) throw InputError(name + " needs a value");
      return words[i];
    };
    if (name == "--device") {
      arguments.devices = {value()};
    } else if (name == "--size") {
      arguments.size = parse_size(value());
    } else if (word == "--sweep") {
      arguments.sweep = true;
    } else {
      throw InputError(fmt::format("unknown option '{}'; see --help", word));
    }
  }
  return arguments;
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
  sort_out_vulkan(inventory);
  const Selection selection = select_devices(names, inventory);
  if (!selection.devices.empty()) return selection.devices.front();
  throw std::runtime_error(selection.problems.empty()
                               ? "there is no GPU; `vramwalk list` says why, and --device host measures RAM"
                               : selection.problems.front());
}

void describe_context(const Device& device) {
  const DeviceInfo& info = device.info();
  const auto source = open_telemetry(info);
  const Health health = source ? source->health() : Health{};
  const auto known = [](double value) { return value > 0 ? fmt::format("{:.0f}", value) : ""; };
  for (const auto& [key, value] :
       std::map<std::string, std::string>{{"vramwalk", kVersion},
                                          {"device", info.id()},
                                          {"card", info.name},
                                          {"target", info.target},
                                          {"driver", info.driver},
                                          {"kernel_driver", health.driver},
                                          {"vbios", health.vbios},
                                          {"kernels", device.image()},
                                          {"core_mhz", known(info.core_khz / 1e3)},
                                          {"memory_mhz", known(info.memory_khz / 1e3)},
                                          {"bus_bits", known(info.bus_bits)},
                                          {"peak_gbps", known(peak_gbps_of(info).value_or(0))}}) {
    if (!value.empty()) benchmark::AddCustomContext(key, printable(value));
  }
}

int run_benchmarks(const Arguments& arguments) {
  Job job{choose_device(arguments.devices)};
  const auto device = open_device(job.device, ImageChoice::automatic, [](const DeviceInfo&) {});
  // A power of two, so that two runs have the same sizes whatever else is resident.
  job.options.size =
      arguments.size.value_or(Size{.bytes = std::bit_floor(std::min(8 * kGiB, device->free_bytes() / 2))});
  if (job.options.size->bytes > job.device.memory_bytes)
    throw InputError("--size is above the " + format_bytes(job.device.memory_bytes) + " that the device has");
  Reporter reporter(
      [](const Event& event) {
        if (const auto* problem = std::get_if<Problem>(&event)) throw std::runtime_error(problem->message);
      },
      [] { return std::nullopt; });
  Bench bench(*device, job, reporter);
  describe_context(*device);
  register_benchmarks(bench, arguments.sweep);
  benchmark::RunSpecifiedBenchmarks();
  return any_benchmark_failed() ? 1 : 0;
}

}  // namespace
}  // namespace vramwalk

int main(int count, char** words) {
  try {
    std::string as_json = "--benchmark_format=json";
    std::replace_if(words, words + count, [](std::string_view word) { return word == "--json"; }, as_json.data());
    if (std::any_of(words, words + count, [](std::string_view word) { return word == "--help"; }))
      fmt::print("{}", vramwalk::kUsage);
    benchmark::Initialize(&count, words);
    return vramwalk::run_benchmarks(vramwalk::read_arguments(std::span(words, static_cast<size_t>(count)).subspan(1)));
  } catch (const std::exception& error) {
    vramwalk::os::print(vramwalk::os::Stream::errors, "vramwalk-bench: " + vramwalk::printable(error.what()) + "\n");
    return dynamic_cast<const vramwalk::InputError*>(&error) != nullptr
               ? vramwalk::kExitBadInput
               : vramwalk::exit_code_of(vramwalk::Verdict::incomplete);
  }
}
