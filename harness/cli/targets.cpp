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

Inventory cards_here() {
  Inventory inventory = discover({"cuda", "hip"}, {}, {});
  // A framework may bring the only ROCm that the machine has.
  if (!variable_that_hides("AMD")) add_kfd_gpus(inventory);
  std::erase_if(inventory.missing_backends, std::mem_fn(&MissingBackend::is_plainly_absent));
  return inventory;
}

}  // namespace

int targets_command(const TargetsArguments& arguments, bool json) {
  std::vector<DeviceInfo> cards = transformed(arguments.targets, [](const std::string& text) {
    return DeviceInfo{.backend = "", .target = parse_card_target(text)};
  });
  Framework framework = read_framework(arguments.paths);
  const Inventory here = cards.empty() ? cards_here() : Inventory{};
  extend(cards, here.gpus);
  std::vector<std::string> problems;
  for (const MissingBackend& missing : here.missing_backends)
    (cards.empty() ? problems : framework.notes)
        .push_back(fmt::format("{} shows no card: {}", missing.backend,
                               missing.reason + (cards.empty() ? ". " + missing.remedy : "")));
  const auto answers = support_for_all(framework, cards, os::environment(kOverrideVariable));
  show(json ? targets_json(framework, answers, problems)
            : targets_text(framework, answers, problems, output_palette()));
  if (!problems.empty()) return exit_code_of(Verdict::incomplete);
  return std::ranges::all_of(answers, &CardSupport::runs) ? 0 : 1;
}

}  // namespace vramwalk
