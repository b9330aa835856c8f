#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/enum.h"
#include "base/fields.h"
#include "base/range.h"
#include "kernels/constants.h"
#include "model/platform.h"

namespace vramwalk {

// Whose memory a device uses: its own, a share of the host's, or plain RAM with or without a software driver.
VRAMWALK_ENUM(MemoryKind, discrete, integrated, host, software)

// Drivers hand out larger allocations in pages of this size.
inline constexpr u64 kDriverPageBytes = 2 * kMiB;

// A cache as the driver or the system describes it.
struct ClaimedCache {
  u32 level = 0;
  u64 bytes = 0;  // of one such cache, where there are several
};
VRAMWALK_FIELDS(ClaimedCache, level, bytes)

inline bool names_mig_instance(std::string_view name) { return name.find(" MIG ") != std::string_view::npos; }

// One device as one back end sees it. A card has one of these for each back end that reaches it.
struct DeviceInfo {
  std::string backend;
  int ordinal = 0;
  std::string name{};
  std::string pci{};     // empty where there is none
  PrivateText uuid{};    // likewise
  std::string target{};  // sm_90, gfx906, or the host's instruction set
  std::string driver{};
  MemoryKind kind = MemoryKind::discrete;
  u64 memory_bytes = 0;
  u64 cache_bytes = 0;            // the last level
  u32 compute_units = 1;          // zero where only NVML was asked
  std::optional<bool> display{};  // whether it drives one; nothing where there is no way to tell
  std::optional<double> link_gbps{};
  std::string chip{};             // of an AMD card: the true target, which no override changes
  std::string vendor{};           // NVIDIA, AMD, Intel; empty for any other
  u64 launch_limit_bytes = kTiB;  // the most that one launch can reach

  std::optional<u64> allocation_limit_bytes{};  // where the back end refuses too much without asking the driver
  u32 core_khz = 0;  // the highest clocks and the width of the memory bus; zero where unknown
  u32 memory_khz = 0;
  u32 bus_bits = 0;
  std::optional<double> peak_gbps{};  // that its clock and bus allow

  bool ecc = false;                // is known to be on
  u64 carve_out_bytes = 0;         // of an integrated GPU: RAM that the firmware has set aside for it
  bool in_carve_out = false;       // this back end allocates there, and not in the host's RAM
  bool partitioned = false;        // it is one of several devices on one card's memory
  std::vector<u64> nodes{};        // the numbers of its card in ROCm's messages, one for each partition
  bool under_mps = false;          // so a fault of any other client of NVIDIA's MPS server is ours too
  bool under_wddm = false;         // Windows manages its memory, natively or for WSL, and may move it to the host
  bool holds_page_cache = false;   // Linux uses its memory as a NUMA node, as on a GH200
  std::optional<u64> numa_node{};  // that node, where the driver tells
  Platform platform = Platform::linux_;
  std::optional<u64> luid{};  // its number in Windows, which is no identity: it changes at a restart
  u32 shared_bytes = 0;       // the most shared memory that a block can be given
  std::string library{};      // the file of the HIP runtime, of which a machine may have several

  std::vector<ClaimedCache> caches{};  // only those that the driver tells of, from the first level on

  u32 block_threads = kernels::kBlockThreads;  // a Vulkan driver may allow fewer
  bool has_unit_ids = false;                   // its Vulkan driver tells a shader where it runs

  [[nodiscard]] bool is_cuda_or_hip() const { return backend == "cuda" || backend == "hip"; }

  // Whether a kernel can tell which multiprocessor it runs on. Only then is their number known, too.
  [[nodiscard]] bool names_units() const { return is_cuda_or_hip() || has_unit_ids; }

  // HIP serves an APU from the carve-out or from the host's RAM. Vulkan fills the one, and then takes the other.
  [[nodiscard]] bool misses_carve_out() const { return carve_out_bytes > 0 && backend == "hip" && !in_carve_out; }

  [[nodiscard]] bool is_mig_instance() const { return names_mig_instance(name); }

  // Other vendors' Vulkan drivers make the UUID from the slot, so two machines' cards can have the same.
  [[nodiscard]] bool has_own_uuid() const {
    return backend != "vulkan" || vendor == "NVIDIA" || name.starts_with("NVIDIA");
  }

  // Whether its memory is apart from what the host's programs use.
  [[nodiscard]] bool has_own_memory() const { return kind == MemoryKind::discrete || in_carve_out; }

  // Not through WSL, and not in NVIDIA's TCC mode.
  [[nodiscard]] bool is_on_windows_desktop() const { return platform == Platform::windows && under_wddm; }
  [[nodiscard]] bool obeys_overrides() const { return backend == "hip" && platform != Platform::windows; }

  // What --device calls it: cuda:0, hip:1, host.
  [[nodiscard]] std::string id() const;
  void set_id(std::string_view id);
};
VRAMWALK_FIELDS(DeviceInfo, backend, ordinal, name, pci, uuid, target, driver, kind, memory_bytes, cache_bytes,
                compute_units, display, link_gbps, chip, vendor, launch_limit_bytes, allocation_limit_bytes, core_khz,
                memory_khz, bus_bits, peak_gbps, ecc, carve_out_bytes, in_carve_out, partitioned, nodes, under_mps,
                under_wsl, holds_page_cache, numa_node, platform, luid, shared_bytes, library, caches, block_threads,
                has_unit_ids)

// Of a discrete card: the memory that a test leaves free.
u64 headroom_of_card(const DeviceInfo& device);

// In one spelling. nvidia-smi writes the domain with eight digits, and lspci leaves it out.
std::optional<std::string> as_pci_address(std::string_view name);

// A PCI address without its function digit, into which a partitioned MI300 puts the partition's number.
inline std::string slot_of(const std::string& pci) { return pci.substr(0, pci.find('.')); }

// By its PCI number. Empty for any but NVIDIA, AMD and Intel.
std::string vendor_name(u64 id);

std::string format_uuid(std::span<const unsigned char, 16> uuid);

// Its UUID as CUDA_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES takes it. Empty where it has none.
std::string driver_name_of(const DeviceInfo& device);

// Whether the devices of two drivers are one card.
bool is_twin(const DeviceInfo& one, const DeviceInfo& other);

// Takes over what Vulkan cannot tell, or tells less well, from another description of the same card.
void learn_from_twin(DeviceInfo& device, const DeviceInfo& twin);

// By what both know of the PCI address and the UUID.
bool is_same_card(const DeviceInfo& one, const DeviceInfo& other);

// A back end that offers no device.
struct MissingBackend {
  std::string backend;
  std::string cause;  // a fixed word for scripts
  std::string reason;
  std::string remedy;
  bool is_transient = false;  // it comes from other programs, or from a machine that is still starting
  bool is_hung = false;

  // Whether the machine simply has no such driver, or no such card.
  [[nodiscard]] bool is_plainly_absent() const { return cause == "no-library" || cause == "no-device"; }
};
VRAMWALK_EVENT(MissingBackend, "backend-missing", backend, cause, reason, remedy, is_transient, is_hung)

// The cause where the driver is there, and does not start.
inline constexpr const char* kDriverError = "driver-error";

// The cause where the driver crashed or hung, so that it may hide cards.
inline constexpr const char* kListingFailed = "listing-failed";

}  // namespace vramwalk
