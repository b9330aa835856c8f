#include "cli/commands.h"
#include "cli/common.h"
#include "framework/card_support.h"
#include "framework/framework_reader.h"
#include "model/code_targets.h"
#include "os/files.h"
#include "report/targets_report.h"
#include "supervisor/discovery.h"
#include "supervisor/overrides.h"
#include "supervisor/visibility.h"

namespace vramwalk {
namespace {

std::vector<DeviceInfo> cards_here(std::vector<std::string>& notes) {
  Inventory inventory = discover({"cuda", "hip"}, {}, {});
  // A framework may bring the only ROCm that the machine has.
  if (!variable_that_hides("AMD")) add_kfd_gpus(inventory);
  for (const MissingBackend& missing : inventory.missing_backends) {
    if (missing.cause != "no-library" && missing.cause != "no-device")
      notes.push_back(fmt::format("{} shows no card: {}", missing.backend, missing.reason));
  }
  return inventory.gpus;
}

}  // namespace

int targets_command(const TargetsArguments& arguments, bool json) {
  std::vector<DeviceInfo> cards = transformed(arguments.targets, [](const std::string& text) {
    return DeviceInfo{.backend = "", .target = parse_card_target(text)};
  });
  Framework framework = read_framework(arguments.paths);
  if (cards.empty()) cards = cards_here(framework.notes);
  const auto answers = support_for_all(framework, cards, os::environment(kOverrideVariable));
  show(json ? targets_json(framework, answers) : targets_text(framework, answers, output_palette()));
  return std::ranges::all_of(answers, &CardSupport::runs) ? 0 : 1;
}

}  // namespace vramwalk
