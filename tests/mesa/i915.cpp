// Enough of Linux's i915 driver for ANV to open a card and compile for it. Nothing that is submitted runs.
// MOCK_I915_DEVICE is the card's PCI number in hexadecimal, and MOCK_I915_VRAM_MIB its memory, if it has any.
#include <fcntl.h>
#include <fmt/core.h>
#include <i915_drm.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/text.h"
#include "mesa/preload.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

// A handle is the number of its buffer's first page in the node.
constexpr u64 kHandleBytes = 64 * kKiB;
constexpr u64 kNodeBytes = 64 * kGiB;

u64 number_from(const char* variable, int base) {
  return whole_number(os::environment(variable).value_or(""), base).value_or(0);
}

class Card {
 public:
  Card() {
    // A sparse file plays the render node, so that mapping a buffer needs no help.
    const int node = ::memfd_create("i915", MFD_CLOEXEC);
    if (::ftruncate(node, kNodeBytes) != 0 || ::fstat(node, &node_status_) != 0) std::abort();
    path_ = fmt::format("/proc/self/fd/{}", node);
    nodes_.fill(path_.data());
  }

  [[nodiscard]] u32 id() const { return pci_.device_id; }
  [[nodiscard]] u64 vram_bytes() const { return vram_bytes_; }

  [[nodiscard]] bool owns(int descriptor) const {
    struct stat status{};
    return ::fstat(descriptor, &status) == 0 && status.st_ino == node_status_.st_ino &&
           status.st_dev == node_status_.st_dev;
  }

  // The caller frees it, as one block.
  drmDevice* describe() {
    auto* const device =
        static_cast<drmDevice*>(std::malloc(sizeof(drmDevice)));  // NOLINT(*-no-malloc,*-owning-memory)
    *device = {nodes_.data(), 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&bus_}, {&pci_}};
    return device;
  }

  u32 new_handle(u64 bytes) { return next_handle_.fetch_add(static_cast<u32>((bytes / kHandleBytes) + 1)); }

 private:
  drmPciBusInfo bus_{0, 3, 0, 0};
  drmPciDeviceInfo pci_{0x8086, static_cast<std::uint16_t>(number_from("MOCK_I915_DEVICE", 16)), 0, 0, 8};
  u64 vram_bytes_ = number_from("MOCK_I915_VRAM_MIB", 10) * kMiB;
  struct stat node_status_{};
  std::string path_;
  std::array<char*, DRM_NODE_MAX> nodes_{};
  std::atomic<u32> next_handle_ = 1;
};

Card& card() {
  static Card only;
  return only;
}

using Bytes = std::vector<std::byte>;

// The kernel's answers are a header and then rows.
template <class Header, class Rows>
Bytes table_of(const Header& header, const Rows& rows) {
  Bytes bytes(sizeof header + std::span(rows).size_bytes());
  std::memcpy(bytes.data(), &header, sizeof header);
  std::memcpy(&bytes[sizeof header], rows.data(), bytes.size() - sizeof header);
  return bytes;
}

// One slice of whole subslices, each with 16 execution units.
Bytes topology() {
  const std::uint16_t subslices = card().vram_bytes() > 0 ? 16 : 2;
  std::vector<std::uint8_t> masks(3 + (2U * subslices), 0xff);
  masks[0] = 1;
  std::memcpy(&masks[1], std::array{(1U << subslices) - 1}.data(), 2);
  return table_of(std::array<std::uint16_t, 8>{0, 1, subslices, 16, 1, 2, 3, 2}, masks);
}

// The host sees only 256 MiB of the card, as without a resizable BAR.
Bytes memory_regions() {
  std::vector<drm_i915_memory_region_info> regions(card().vram_bytes() > 0 ? 2 : 1);
  regions[0].probed_size = regions[0].unallocated_size = 16 * kGiB;
  if (card().vram_bytes() > 0) {
    regions[1].region.memory_class = I915_MEMORY_CLASS_DEVICE;
    regions[1].probed_size = regions[1].unallocated_size = card().vram_bytes();
    regions[1].probed_cpu_visible_size = regions[1].unallocated_cpu_visible_size = 256 * kMiB;
  }
  return table_of(std::array{static_cast<u32>(regions.size()), 0U, 0U, 0U}, regions);
}

void answer_query(drm_i915_query_item& item) {
  Bytes answer;
  if (item.query_id == DRM_I915_QUERY_TOPOLOGY_INFO || item.query_id == DRM_I915_QUERY_GEOMETRY_SUBSLICES)
    answer = topology();
  if (item.query_id == DRM_I915_QUERY_MEMORY_REGIONS) answer = memory_regions();
  // One render engine.
  if (item.query_id == DRM_I915_QUERY_ENGINE_INFO)
    answer = table_of(std::array{1U, 0U, 0U, 0U}, std::array<drm_i915_engine_info, 1>{});
  if (item.length > 0) std::ranges::copy(answer, reinterpret_cast<std::byte*>(item.data_ptr));
  item.length = answer.empty() ? -EINVAL : static_cast<int>(answer.size());
}

int parameter(int which) {
  switch (which) {
    case I915_PARAM_CHIPSET_ID: return static_cast<int>(card().id());
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return 19'200'000;
    case I915_PARAM_MMAP_GTT_VERSION: return 4;
    case I915_PARAM_PERF_REVISION: return 0;
    default: return 1;
  }
}

void create_buffer(drm_i915_gem_create_ext& buffer) {
  buffer.handle = card().new_handle(buffer.size);
  for (u64 next = buffer.extensions; next != 0; next = reinterpret_cast<i915_user_extension*>(next)->next_extension) {
    if (reinterpret_cast<i915_user_extension*>(next)->name != I915_GEM_CREATE_EXT_MEMORY_REGIONS) continue;
    const auto& list = *reinterpret_cast<drm_i915_gem_create_ext_memory_regions*>(next);
    const bool is_on_card =
        reinterpret_cast<drm_i915_gem_memory_class_instance*>(list.regions)->memory_class == I915_MEMORY_CLASS_DEVICE;
    log_buffer(buffer.size, is_on_card, list.num_regions > 1);
  }
}

}  // namespace

std::optional<int> intercept_ioctl(int descriptor, unsigned long request, void* argument) {
  if (!card().owns(descriptor)) return std::nullopt;
  if (request == DRM_IOCTL_VERSION) {
    auto& version = *static_cast<drm_version*>(argument);
    for (char* const text : {version.name, version.date, version.desc}) {
      if (text != nullptr) std::string_view("i915").copy(text, 4);
    }
    version.name_len = version.date_len = version.desc_len = 4;
  } else if (request == DRM_IOCTL_I915_GETPARAM) {
    const auto& asked = *static_cast<drm_i915_getparam*>(argument);
    *asked.value = parameter(asked.param);
  } else if (request == DRM_IOCTL_I915_QUERY) {
    const auto& query = *static_cast<drm_i915_query*>(argument);
    std::ranges::for_each(std::span(reinterpret_cast<drm_i915_query_item*>(query.items_ptr), query.num_items),
                          answer_query);
  } else if (request == DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM) {
    auto& asked = *static_cast<drm_i915_gem_context_param*>(argument);
    if (asked.param != I915_CONTEXT_PARAM_GTT_SIZE) return EINVAL;
    asked.value = 256 * kTiB;
  } else if (request == DRM_IOCTL_I915_GEM_CREATE_EXT) {
    create_buffer(*static_cast<drm_i915_gem_create_ext*>(argument));
  } else if (request == DRM_IOCTL_I915_GEM_MMAP_OFFSET) {
    auto& mapping = *static_cast<drm_i915_gem_mmap_offset*>(argument);
    mapping.offset = mapping.handle * kHandleBytes;
  } else if (request == DRM_IOCTL_SYNCOBJ_CREATE) {
    static_cast<drm_syncobj_create*>(argument)->handle = 1;
  }
  return 0;
}

}  // namespace vramwalk::test

#pragma GCC visibility push(default)
extern "C" {

int drmGetDevices2(std::uint32_t /*flags*/, drmDevicePtr* devices, int most) {
  if (devices != nullptr && most > 0) *devices = vramwalk::test::card().describe();
  return 1;
}

int drmGetDevice2(int /*descriptor*/, std::uint32_t /*flags*/, drmDevicePtr* device) {
  *device = vramwalk::test::card().describe();
  return 0;
}

}  // extern "C"
#pragma GCC visibility pop
