#include <map>

#include "base/text.h"
#include "base/version.h"
#include "device/absence.h"
#include "device/backends.h"
#include "device/driver.h"
#include "device/sysfs.h"
#include "device/wddm.h"
#include "model/peak_rate.h"

namespace vramwalk {
namespace {

// 90 for sm_90 and compute_90; 0 for the PTX that suits every card.
u64 capability_of(std::string_view target) { return whole_number(split(target, '_').back()).value_or(0); }

bool is_machine_code(const Image& image) { return image.target().starts_with("sm_"); }
bool is_ptx(const Image& image) { return image.target() == "ptx" || image.target().starts_with("compute_"); }

// This PTX adds only FP8 to the one before it. kernels/chip/nvidia.h says why these cards go without.
bool emulates_fp8(const Image& image, u64 card) { return image.target() == "compute_89" && card >= 90 && card < 120; }

class Cuda final : public Driver {
 public:
  Cuda() : Driver("cuda", os::cuda_files()) {
#define VRAMWALK_BIND(name, symbol, parameters, required) bind(own_.name, #symbol, required);
    VRAMWALK_CUDA_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
    if (const abi::Status status = start(); status != abi::kSuccess)
      throw BackendUnavailable(explain_cuda_absence(status, library_path()));
  }

  [[nodiscard]] DeviceInfo describe(int ordinal) const override {
    DeviceInfo info = describe_shared(ordinal);
    abi::Uuid uuid{};
    const auto& get_uuid = own_.instance_uuid.call != nullptr ? own_.instance_uuid : own_.device_uuid;
    if (get_uuid.call != nullptr && get_uuid.call(&uuid, handle_of(ordinal)) == abi::kSuccess)
      info.uuid = format_uuid(uuid);
    // It fails on Linux, and for a card that Windows does not manage (NVIDIA's TCC mode).
    abi::Luid luid{};
    unsigned nodes = 0;
    if (own_.device_luid.call != nullptr &&
        own_.device_luid.call(luid.data(), &nodes, handle_of(ordinal)) == abi::kSuccess)
      info.luid = as_luid(luid.data());
    info.target = fmt::format("sm_{}{}", attribute(ordinal, abi::cuda::kCapabilityMajor),
                              attribute(ordinal, abi::cuda::kCapabilityMinor));
    info.driver = describe_cuda_version(version());
    info.kind = attribute(ordinal, abi::cuda::kIntegrated) != 0 ? MemoryKind::integrated : MemoryKind::discrete;
    // The GPU of a Jetson Orin is on no bus, and this address is that of a bridge.
    if (info.kind == MemoryKind::integrated && info.pci == "0000:00:00.0") info.pci.clear();
    const int cache_bytes = attribute(ordinal, abi::cuda::kL2Bytes);
    info.cache_bytes = cache_bytes > 0 ? static_cast<u64>(cache_bytes) : kAssumedCacheBytes;
    if (cache_bytes > 0) info.caches = {{2, info.cache_bytes}};
    info.core_khz = optional_attribute(ordinal, abi::cuda::kCoreKhz);
    info.memory_khz = optional_attribute(ordinal, abi::cuda::kMemoryKhz);
    info.bus_bits = optional_attribute(ordinal, abi::cuda::kBusBits);
    info.compute_units = static_cast<u32>(std::max(1, attribute(ordinal, abi::cuda::kMultiprocessors)));
    info.shared_bytes = optional_attribute(ordinal, abi::cuda::kSharedBytes);
    if (own_.set_kernel_attribute.call != nullptr)
      info.shared_bytes = std::max(info.shared_bytes, optional_attribute(ordinal, abi::cuda::kMostSharedBytes));
    info.display = attribute(ordinal, abi::cuda::kWatchdog) != 0 || has_connected_display(info.pci).value_or(false);
    // A MIG instance has only a part of the card, and the clocks of an integrated GPU say little of its RAM.
    if (info.kind == MemoryKind::discrete && !info.is_mig_instance()) info.peak_gbps = bus_gbps(info, 2);
    info.ecc = optional_attribute(ordinal, abi::cuda::kEcc) != 0;
    info.under_mps = optional_attribute(ordinal, abi::cuda::kMps) != 0;
    info.holds_page_cache = optional_attribute(ordinal, abi::cuda::kNumaConfig) != 0;
    // Node 0 is a processor's.
    if (const u32 node = optional_attribute(ordinal, abi::cuda::kNumaNode); info.holds_page_cache && node != 0)
      info.numa_node = node;
    return info;
  }

  void open_context(int ordinal) override {
    // If this is refused, only the short waits for the host's copies spin.
    if (own_.set_context_flags.call != nullptr)
      own_.set_context_flags.call(handle_of(ordinal), abi::cuda::kBlockingContext);
    call(own_.retain_context, &context_, handle_of(ordinal));
  }
  void close_context(int ordinal) override { call(own_.release_context, handle_of(ordinal)); }
  void make_current(int /*ordinal*/) const override { call(own_.set_context, context_); }

  [[nodiscard]] abi::Status enable_peer_access(int peer) override { return own_.enable_peer.call(context_of(peer), 0); }

  void copy_to_peer(abi::Address to, int peer, abi::Address from, int /*ordinal*/, u64 bytes) override {
    call(own_.copy_to_peer, to, context_of(peer), from, context_, bytes, nullptr);
  }

  void allow_shared_bytes(abi::Handle kernel, u32 bytes) const override {
    if (bytes > 48 * kKiB)
      call(own_.set_kernel_attribute, kernel, abi::cuda::kKernelSharedBytes, static_cast<int>(bytes));
  }

  // An error is still there when the work is waited for.
  void flush() const override {
    if (own_.query_stream.call != nullptr) own_.query_stream.call(nullptr);
  }

  [[nodiscard]] std::vector<Image> images_for(std::string_view family, const DeviceInfo& device,
                                              ImageChoice choice) const override {
    const u64 card = capability_of(device.target);
    std::vector<Image> images;
    for (const Image& image : images_of(family)) {
      // PTX runs on every later card, and machine code on those of the same major version.
      const u64 built_for = capability_of(image.target());
      const bool fits = is_machine_code(image) ? built_for / 10 == card / 10 && choice != ImageChoice::ptx
                                               : is_ptx(image) && choice != ImageChoice::machine_code;
      if (fits && built_for <= card && !emulates_fp8(image, card)) images.push_back(image);
    }
    // A driver that is older than the compiler is not meant to load its machine code.
    const bool prefers_machine_code = version() / 1000 >= kNvccMajorVersion;
    std::ranges::sort(images, std::greater{}, [&](const Image& image) {
      return std::pair(is_machine_code(image) == prefers_machine_code, capability_of(image.target()));
    });
    if (images.empty()) {
      throw KernelsRefused(fmt::format("this build has no {} for {}; `vramwalk --version` lists what it has",
                                       choice == ImageChoice::machine_code ? "machine code" : "PTX", device.target));
    }
    return images;
  }

 private:
  // A device has one primary context, so this is the one that holds the peer's memory.
  abi::Handle context_of(int peer) {
    abi::Handle& context = peer_contexts_[peer];
    if (context == nullptr) call(own_.retain_context, &context, handle_of(peer));
    return context;
  }

  abi::CudaApi own_;
  std::map<int, abi::Handle> peer_contexts_;
  abi::Handle context_ = nullptr;
};

}  // namespace

std::string describe_cuda_version(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

std::unique_ptr<Driver> load_cuda() { return std::make_unique<Cuda>(); }

}  // namespace vramwalk
