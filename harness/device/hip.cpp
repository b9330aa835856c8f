#include "device/hip.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.h"
#include "device/absence.h"
#include "device/backends.h"
#include "device/sysfs.h"
#include "os/files.h"

namespace vramwalk {
namespace {

// ROCm's own folder is often not on the loader's path.
std::vector<std::string> library_names() {
  std::vector<std::string> folders{""};
  if (const auto rocm = os::environment("ROCM_PATH"); rocm && rocm->starts_with('/'))
    folders.push_back(*rocm + "/lib/");
  folders.emplace_back("/opt/rocm/lib/");
  std::vector<std::string> names;
  for (const std::string& folder : folders) {
    for (const char* version : {".7", ".6", ".5", ""}) names.push_back(folder + "libamdhip64.so" + version);
  }
  return names;
}

// HIP's attribute is dependable only from 6.2.
bool is_apu(std::string_view chip) {
  constexpr auto kApus = std::to_array<std::string_view>(
      {"gfx801", "gfx810", "gfx902", "gfx909", "gfx90c", "gfx1013", "gfx1033", "gfx1035", "gfx1036", "gfx1103"});
  return std::ranges::find(kApus, chip) != kApus.end() || chip.starts_with("gfx115");
}

bool predates_infinity_cache(std::string_view chip) {
  return chip.starts_with("gfx8") || chip.starts_with("gfx90") || chip.starts_with("gfx101");
}

class Hip final : public Driver {
 public:
  Hip()
      : Driver(
            "hip", library_names(),
            "For an AMD card, install ROCm, or the package libamdhip64-5; set ROCM_PATH if it is not in /opt/rocm.") {
#define VRAMWALK_BIND(name, symbol, parameters, required) bind(own_.name, #symbol, required);
    VRAMWALK_HIP_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
    if (own_.properties_5.call == nullptr && own_.properties_6.call == nullptr)
      refuse_old_library(own_.properties_6.symbol);
    if (const abi::Status status = start(); status != abi::kSuccess)
      throw BackendUnavailable(explain_hip_absence(status));
  }

  [[nodiscard]] DeviceInfo describe(int ordinal) const override {
    DeviceInfo info = describe_shared(ordinal);
    info.uuid = uuid_of(ordinal);
    info.target = target_of(ordinal);
    if (info.name.empty()) info.name = "AMD " + info.target;
    info.driver = fmt::format("HIP {}.{}", version() / 10'000'000, version() / 100'000 % 100);
    info.core_khz = optional_attribute(ordinal, abi::hip::kCoreKhz);
    info.memory_khz = optional_attribute(ordinal, abi::hip::kMemoryKhz);
    info.bus_bits = optional_attribute(ordinal, abi::hip::kBusBits);
    info.compute_units = static_cast<u32>(std::max(1, attribute(ordinal, abi::hip::kMultiprocessors)));
    info.display = has_connected_display(info.pci);

    // The runtime's target follows HSA_OVERRIDE_GFX_VERSION; the kernel's does not.
    const KfdNode node = find_kfd_node(info.pci).value_or(KfdNode{});
    info.chip = node.target;
    const std::string chip = node.target.empty() ? info.target : node.target;
    const bool integrated = attribute(ordinal, abi::hip::kIntegrated) != 0 || is_apu(chip);
    info.kind = integrated ? MemoryKind::integrated : MemoryKind::discrete;
    const auto l2_bytes = static_cast<u64>(std::max(0, attribute(ordinal, abi::hip::kL2Bytes)));
    const bool l2_is_last = predates_infinity_cache(chip) && l2_bytes > 0;
    info.cache_bytes = node.level_3_bytes.value_or(l2_is_last ? l2_bytes : kAssumedCacheBytes);
    return info;
  }

  void select(int ordinal) override { call(own_.set_device, ordinal); }

  void leave(int /*ordinal*/) override { call(own_.reset_device); }

  [[nodiscard]] std::vector<Image> images_for(const DeviceInfo& device, ImageChoice /*choice*/) const override {
    const auto image = std::ranges::find(built_in_images(), device.target, &Image::target);
    if (image != built_in_images().end()) return {*image};
    throw std::runtime_error(fmt::format(
        "this build has no kernels for {}; build vramwalk with a clang or ROCm that knows it", device.target));
  }

 private:
  // HIP's UUID is already text: 16 hexadecimal digits, or "XX" where the card has none.
  [[nodiscard]] std::string uuid_of(int ordinal) const {
    abi::Uuid uuid{};
    if (own_.device_uuid.call == nullptr || own_.device_uuid.call(&uuid, handle_of(ordinal)) != abi::kSuccess)
      return "";
    const bool valid = std::ranges::all_of(uuid, [](unsigned char digit) { return std::isxdigit(digit) != 0; });
    return valid ? "GPU-" + std::string(uuid.begin(), uuid.end()) : "";
  }

  [[nodiscard]] std::string target_of(int ordinal) const {
    const bool is_new = own_.properties_6.call != nullptr;
    const abi::hip::PropertiesLayout layout = is_new ? abi::hip::kProperties6 : abi::hip::kProperties5;
    std::vector<char> properties(4 * layout.bytes);  // room for a layout that has grown
    call(is_new ? own_.properties_6 : own_.properties_5, properties.data(), ordinal);
    const std::string_view field(&properties[layout.target_offset], abi::hip::kTargetBytes);
    // The images are built without feature suffixes such as ":xnack-", and load in either mode.
    return std::string(split(split(field, '\0').front(), ':').front());
  }

  abi::HipApi own_;
};

}  // namespace

std::unique_ptr<Driver> load_hip() { return std::make_unique<Hip>(); }

}  // namespace vramwalk
