// The text of `list` and `suites`.
#include "base/text.h"
#include "base/units.h"
#include "report/formats.h"
#include "report/health_text.h"

namespace vramwalk {
namespace {

std::string identity_line(const DeviceInfo& info, const Palette& palette) {
  return fmt::format("{}  {} ({})", palette.bold(info.id()), printable(info.name), printable(describe_device(info)));
}

std::string library_line(const DeviceInfo& info) {
  return info.library.empty() ? "" : "  HIP runtime: " + printable(info.library) + "\n";
}

std::string gpu_lines(const DeviceInfo& gpu, const Inventory& inventory, const Palette& palette) {
  std::vector<std::string> facts{format_bytes(gpu.memory_bytes), format_bytes(gpu.cache_bytes) + " cache"};
  if (gpu.kind == MemoryKind::integrated) facts.emplace_back("shared with the host");
  if (gpu.display.value_or(true))
    facts.emplace_back(gpu.display.has_value() ? "drives a display" : "may drive a display");
  if (!gpu.uuid.empty()) facts.push_back(gpu.uuid);
  for (const std::string& id : inventory.twins_of(gpu)) facts.push_back("also " + id);
  std::string text = identity_line(gpu, palette) + "\n" + palette.wrap(printable(joined(facts)), 2);
  const Health health = inventory.health_of(gpu);
  if (const std::string set_up = describe_set_up(health); !set_up.empty()) text += palette.wrap(printable(set_up), 2);
  if (const std::string history = describe_history(gpu, health); !history.empty()) text += palette.wrap(history, 2);
  if (!gpu.chip.empty())
    text += printable(fmt::format("  true target {}, reported target {}", gpu.chip, gpu.target)) + "\n";
  return text + library_line(gpu);
}

std::string missing_lines(const MissingBackend& missing, const Palette& palette) {
  return palette.wrap(printable(missing.backend + ": " + missing.reason + "."), 0, 2) +
         palette.wrap(printable(missing.remedy), 2);
}

}  // namespace

std::string inventory_text(const Inventory& inventory, const Palette& palette) {
  std::string text = inventory.gpus.empty() ? "No GPU was found.\n" : "";
  for (const DeviceInfo& gpu : inventory.gpus) text += gpu_lines(gpu, inventory, palette);
  for (const DeviceInfo& device : inventory.named_only) {
    text += fmt::format("\n{}\n  {}{}; tested only with --device {}\n", identity_line(device, palette),
                        device.kind == MemoryKind::software ? "a software device, " : "",
                        format_bytes(device.memory_bytes), device.id());
  }
  if (inventory.host) {
    text += fmt::format("\n{}\n  {}; tested only with --device host\n", identity_line(*inventory.host, palette),
                        format_bytes(inventory.host->memory_bytes));
  }
  const std::vector<std::string> notes = inventory.all_notes();
  if (!notes.empty()) text += "\n";
  for (const std::string& note : notes) text += palette.wrap("Note: " + printable(note) + ".", 0, 2);
  if (!inventory.missing_backends.empty()) text += "\n";
  for (const MissingBackend& missing : inventory.missing_backends) text += missing_lines(missing, palette);
  return text;
}

std::string suites_text(const std::vector<SuiteSource>& suites, const Palette& palette) {
  constexpr size_t kNameColumns = 14;
  std::string text;
  for (const SuiteSource& source : suites) {
    const Suite suite = parse_suite(source);
    text += palette.bold(fmt::format("{:<{}}", suite.name, kNameColumns)) +
            palette.wrap(suite.description, kNameColumns).substr(kNameColumns);
  }
  return text;
}

}  // namespace vramwalk
