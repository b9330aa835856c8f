#include "analysis/rerun.h"

#include <fmt/core.h>

namespace vramwalk {
namespace {

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

std::string exact_size(u64 bytes) {
  return bytes % kMiB == 0 ? fmt::format("{}MiB", bytes / kMiB) : fmt::format("{}B", bytes);
}

}  // namespace

std::string rerun_command(const RunStarted& run, const DeviceInfo& device, const Finding& finding) {
  const RunOptions& options = run.options;
  std::string command = "vramwalk run " + shell_word(run.suite.origin);
  if (std::ranges::find(run.tests, finding.test) != run.tests.end()) command += " --test " + shell_word(finding.test);
  command += fmt::format(" --device {} --seed {}", device.id(), options.seed + finding.round - 1);
  if (const auto& size = options.size) {
    command += " --size " + (size->bytes != 0 ? exact_size(size->bytes) : fmt::format("{:g}%", size->share * 100));
  }
  if (const auto& range = options.range)
    command += fmt::format(" --range {}-{}", exact_size(range->begin), exact_size(range->end));
  if (options.image != ImageChoice::automatic)
    command += options.image == ImageChoice::ptx ? " --image ptx" : " --image machine-code";
  return command;
}

}  // namespace vramwalk
