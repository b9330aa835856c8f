// What there is: `list`, `suites` and `--version`.
#include "base/text.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "device/backends.h"
#include "device/images.h"
#include "probes/test_plan.h"
#include "report/formats.h"
#include "supervisor/discovery.h"

namespace vramwalk {

int list_command(bool json) {
  const Inventory inventory = discover(backend_names(), {}, {.health = true});
  show(json ? inventory_json(inventory) : inventory_text(inventory, output_palette()));
  return exit_code_of(inventory.gpus.empty() ? Verdict::incomplete : Verdict::pass);
}

int suites_command(const std::optional<std::string>& suite, bool json) {
  if (!suite) {
    show(json ? suites_json(built_in_suites()) : suites_text(built_in_suites(), output_palette()));
    return 0;
  }
  const SuiteSource source = find_suite(*suite);
  plan_tests(parse_suite(source));  // which makes this the way to check a file without running it
  show(json ? suites_json({source}) : with_controls_escaped(source.text));
  return 0;
}

std::string version_text() {
  std::vector<std::string> nvidia;
  std::vector<std::string> amd;
  for (const Image& image : images_of(kMemoryFamily)) {
    if (!image.target().starts_with("spirv"))
      (image.target().starts_with("gfx") ? amd : nvidia).emplace_back(image.target());
  }
  const auto list = [](const std::vector<std::string>& targets) {
    return targets.empty() ? "none" : joined(targets, " ");
  };
  return fmt::format(
      "vramwalk {} (commit {})\nNVIDIA kernels: {}\nAMD kernels: {}\nVulkan kernels: SPIR-V for Vulkan 1.1", kVersion,
      built_from_commit(), list(nvidia), list(amd));
}

}  // namespace vramwalk
