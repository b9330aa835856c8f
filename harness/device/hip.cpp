#include <cctype>
#include <cmath>
#include <thread>

#include "base/text.h"
#include "device/absence.h"
#include "device/backends.h"
#include "device/driver.h"
#include "device/kfd.h"
#include "device/sysfs.h"
#include "device/wddm.h"
#include "model/peak_rate.h"

namespace vramwalk {
namespace {

// Of the APUs, only Strix Halo has an Infinity Cache.
bool lacks_infinity_cache(std::string_view chip) {
  return chip.starts_with("gfx8") || chip.starts_with("gfx90") || chip.starts_with("gfx101") ||
         (is_apu(chip) && chip != "gfx1151");
}

os::DriverFiles files_for(const std::string& library) {
  if (library.empty()) return os::hip_files();
  return {library, {library}, "Name another HIP runtime with --hip-library."};
}

class Hip final : public Driver {
 public:
  explicit Hip(const std::string& library) : Driver("hip", files_for(library)) {
#define VRAMWALK_BIND(name, symbol, parameters, required) bind(own_.name, #symbol, required);
    VRAMWALK_HIP_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
    if (own_.properties_5.call == nullptr && own_.properties_6.call == nullptr)
      refuse_old_library(own_.properties_6.symbol);
    if (const abi::Status status = start(); status != abi::kSuccess)
      throw BackendUnavailable(explain_hip_absence(status, own_.properties_6.call != nullptr));
    constexpr int kVersion6Point3 = 60'300'000;
    polls_ = !on_windows_ && own_.query_event.call != nullptr && version() < kVersion6Point3;
  }

  [[nodiscard]] DeviceInfo describe(int ordinal) const override {
    DeviceInfo info = describe_shared(ordinal);
    // On Windows the UUID is only the PCI address, and so the same on many machines.
    if (!on_windows_) info.uuid = uuid_of(ordinal);
    read_properties(info);
    if (info.name.empty()) info.name = "AMD " + info.target;
    info.driver = fmt::format("HIP {}.{}", version() / 10'000'000, version() / 100'000 % 100);
    info.library = library_path();
    info.core_khz = optional_attribute(ordinal, abi::hip::kCoreKhz);
    info.memory_khz = optional_attribute(ordinal, abi::hip::kMemoryKhz);
    info.bus_bits = optional_attribute(ordinal, abi::hip::kBusBits);
    info.compute_units = static_cast<u32>(std::max(1, attribute(ordinal, abi::hip::kMultiprocessors)));
    info.shared_bytes = optional_attribute(ordinal, abi::hip::kSharedBytes);
    info.display = has_connected_display(info.pci);

    // The runtime's target follows HSA_OVERRIDE_GFX_VERSION; the kernel's does not.
    const KfdNode node = find_kfd_node(info.pci).value_or(KfdNode{});
    info.chip = node.target;
    const std::string chip = node.target.empty() ? info.target : node.target;
    // HIP's attribute is dependable only from 6.2.
    const bool integrated = attribute(ordinal, abi::hip::kIntegrated) != 0 || is_apu(chip) || node.is_mi300a;
    info.kind = integrated ? MemoryKind::integrated : MemoryKind::discrete;
    const auto l2_bytes = static_cast<u64>(std::max(0, attribute(ordinal, abi::hip::kL2Bytes)));
    const bool l2_is_last = lacks_infinity_cache(chip) && l2_bytes > 0;
    info.cache_bytes = node.level_3_bytes.value_or(l2_is_last ? l2_bytes : kAssumedCacheBytes);
    if (l2_bytes > 0) info.caches.push_back({2, l2_bytes});
    if (node.level_3_bytes) info.caches.push_back({3, *node.level_3_bytes});
    info.nodes = node.card_numbers;
    info.partitioned = node.is_partition;
    info.ecc = node.has_ecc;
    info.peak_gbps = amd_peak_gbps(info, chip);
    // Depending on the kernel, HIP serves an APU from the carve-out or from the host's RAM. Its total tells which.
    info.carve_out_bytes = integrated && !node.is_mi300a ? amdgpu_total_bytes(info.pci).value_or(0) : 0;
    info.in_carve_out = std::abs(ratio(info.memory_bytes, info.carve_out_bytes) - 1) < 0.01;
    return info;
  }

  void open_context(int /*ordinal*/) override {}  // the first use makes one
  void close_context(int /*ordinal*/) override { call(own_.reset_device); }
  void make_current(int ordinal) const override { call(own_.set_device, ordinal); }

  [[nodiscard]] abi::Status enable_peer_access(int peer) override { return own_.enable_peer.call(peer, 0); }

  void copy_to_peer(abi::Address to, int peer, abi::Address from, int ordinal, u64 bytes) override {
    call(own_.copy_to_peer, to, peer, from, ordinal, bytes, nullptr);
  }

  // On Windows a recorded event gets the time at which the runtime's thread learns of it, and so does a launch's event
  // for its start.
  [[nodiscard]] bool stamps_kernels() const override { return on_windows_ && own_.launch_timed.call != nullptr; }

  void launch(abi::Handle kernel, const Launch& shape, void** parameters, abi::Handle end) const override {
    if (end == nullptr) {
      Driver::launch(kernel, shape, parameters, end);
      return;
    }
    call(own_.launch_timed, kernel, shape.blocks * shape.threads, 1U, 1U, shape.threads, 1U, 1U,
         size_t{shape.shared_bytes}, nullptr, parameters, nullptr, nullptr, end, 0U);
  }

  // Before 6.3, a wait in the runtime can make its other thread spin, which then never hears of a page fault.
  void await(abi::Handle event) const override {
    constexpr auto kLongestPause = std::chrono::microseconds(500);
    if (!polls_) {
      Driver::await(event);
      return;
    }
    const Stopwatch watch;
    double next_waking = 0.25;
    abi::Status status = abi::kNotReady;
    for (auto pause = std::chrono::microseconds(10); (status = own_.query_event.call(event)) == abi::kNotReady;
         pause = std::min(2 * pause, kLongestPause)) {
      std::this_thread::sleep_for(pause);
      if (watch.seconds() < next_waking) continue;
      // Even a query waits for a moment. A new marker ends the spin, if no query comes before that thread has woken.
      call(api().record_event, event, nullptr);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      next_waking = 2 * watch.seconds();
    }
    check(status, own_.query_event.symbol, watch.seconds());
  }

  [[nodiscard]] std::vector<Image> images_for(std::string_view family, const DeviceInfo& device,
                                              ImageChoice /*choice*/) const override {
    for (const Image& image : images_of(family)) {
      if (image.target() == device.target) return {image};
    }
    throw KernelsRefused(fmt::format(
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

  void read_properties(DeviceInfo& info) const {
    const bool is_new = own_.properties_6.call != nullptr;
    const abi::hip::PropertiesLayout layout = is_new ? abi::hip::kProperties6 : abi::hip::kProperties5;
    std::vector<char> properties(4 * layout.bytes);  // room for a layout that has grown
    call(is_new ? own_.properties_6 : own_.properties_5, properties.data(), info.ordinal);
    if (is_new && on_windows_) info.luid = as_luid(&properties[abi::hip::kLuidOffset6]);
    const std::string_view field(&properties[layout.target_offset], abi::hip::kTargetBytes);
    // The images are built without feature suffixes such as ":xnack-", and load in either mode.
    info.target = split(split(field, '\0').front(), ':').front();
  }

  abi::HipApi own_;
  bool on_windows_ = os::platform() == Platform::windows;  // where HIP does not run on ROCm's runtime
  bool polls_ = false;
};

}  // namespace

std::unique_ptr<Driver> load_hip(const std::string& library) { return std::make_unique<Hip>(library); }

}  // namespace vramwalk
