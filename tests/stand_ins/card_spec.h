// What a simulated card is like. README.md, beside this file, lists the keys.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/range.h"
#include "stand_ins/units.h"

namespace vramwalk::sim {

enum class Flaw : std::uint8_t {
  stuck,
  norise,
  couple,
  flaky,
  channel,
  decay,
  alias,
  slow,
  trap,
  abort,
  fault,
  hang,
  kill
};

// Addresses are physical.
struct Defect {
  Flaw flaw = Flaw::stuck;
  Range where;
  u32 mask = 0;
  double amount = 0;  // a stuck value, a probability, seconds, a share of the rate, or 1 where only reads trap
  u64 other = 0;      // a victim, where an alias leads, or the number of channels
};

// In place of a card's number.
inline constexpr u64 kToHost = ~u64{0};

struct LinkDefect {
  u64 to = kToHost;
  double share = 1;  // of the rate
  u32 mask = 0;
  double chance = 0;  // for each 128 bytes
};

// A block gets more shared memory only if its kernel has asked for it.
inline constexpr u64 kUsualSharedBytes = 48 * kKiB;

// That really fit on a compute unit at once.
inline constexpr u64 kBlocksPerUnit = 4;

// The buses of NVIDIA cards count from 1, and those of AMD cards from one above this.
inline constexpr int kFirstAmdBus = 0x40;
// Of an NVIDIA card, as text: 16 times the same byte.
std::string uuid_on_bus(int bus);
constexpr u64 luid_on_bus(int bus) { return 0x1000U + static_cast<u64>(bus); }

struct CardSpec {
  u64 number = 0;  // its place in the description
  std::string name = "Simulated card";
  std::string target;
  u64 memory = 64 * kMiB;
  u64 cache = 2 * kMiB;
  std::optional<u64> first_cache;  // of each multiprocessor
  u64 tlb_reach = kTiB;
  u64 busy = 0;
  u64 page_cache = 0;
  u64 phantom = 0;
  u64 shrinks = 0;  // by so much, when a process first frees all its pages
  u64 largest = kTiB;
  u64 budget = 0;   // that Windows gives a process; without one an NVIDIA card is in TCC mode
  u64 desktop = 0;  // that other programs keep on the card under Windows, which no driver's figure shows
  std::optional<double> evict_seconds;  // of idleness, after which Windows empties the card
  u64 commit = kTiB;                    // that Windows has left when a process starts
  u64 driver = 0;
  std::string once;  // a file: the first process to trap makes it, and later ones have no traps
  u64 seed = 1;
  double gbps = 200;
  double peak_gbps = 0;            // that its clock and bus claim; `gbps` where zero
  double latency_seconds = 0;      // of an access, so that too few in flight hold a kernel back
  double atomic_seconds = 0;       // for each block to add to a checksum
  u64 occupancy = kBlocksPerUnit;  // as the driver reports it
  std::optional<u64> function;     // of its PCI address, as a partition of the first card
  int cubin_status = 0;            // with which the driver refuses machine code
  int trap_status = 700;
  double trap_seconds = 0;  // until a trap is reported
  double lag_seconds = 0;   // Vulkan: until freed memory is back in the budget
  std::set<std::string, std::less<>> traits;
  double noise = 0;
  double spikes = 0;
  double late_seconds = 0;  // the mean time by which an event is stamped too late
  double ramp_seconds = 0;
  u64 throttle_after = 0;
  double throttle = 1;
  bool display = false;
  bool integrated = false;
  bool shuffle = false;
  bool dropped = false;  // by the runtime, so that it has no number
  u64 narrow = kTiB;     // within an allocation, accesses of one or two bytes trap from here on
  u64 misread = kTiB;    // and from here on they read the start of their word
  u64 crowded = kTiB;    // with so many allocations alive, a new one gets the pages of the first
  // Over the life of a process: the temperature rises, and at `trouble_seconds` the planned trouble begins.
  double first_celsius = 40;
  double last_celsius = 40;
  double warming_seconds = 1;
  double hot_celsius = 0;  // below this, flaky reads are right
  // The file holds the MHz by which the user has raised the memory clock. From so many more the bus retries, and from
  // so many flaky reads go wrong.
  std::string overclock_file;
  double retries_above_mhz = 0;
  double errors_from_mhz = 0;
  std::string trouble;
  double trouble_seconds = 0;
  std::string trouble_file;  // if it is named, the trouble waits until this file exists
  u64 others = 0;
  u64 watts = 300;                 // its power limit
  bool geforce = false;            // its NVML knows only the temperature
  std::string release = "580.00";  // of the driver, as NVML gives it for the first card
  std::string vbios = "96.00.00.01";
  u64 lost = kTiB;                // Vulkan: after so many submissions, work is dropped and waits succeed
  bool basic = false;             // Vulkan: no 8-bit storage, fp64, budget or timestamps
  std::string vendor = "nvidia";  // Vulkan
  u64 window = 0;                 // Vulkan: the part of its memory that is a small local heap
  bool brittle = false;           // it crashes where it should refuse memory
  std::string overridden;         // what any override leads to, in place of what ROCm would do
  std::string kernels = "right";
  std::map<std::string, std::string, std::less<>> calls;  // entry point to an error code, "hang" or "crash"
  std::vector<Defect> defects;
  double host_gbps = 12;
  double peer_gbps = 0;
  std::optional<u64> nvlinks;  // that lead to a switch
  std::vector<u64> bridges;    // the card at the other end of each NVLink
  std::optional<u64> parent;   // the card of which it is a further MIG instance
  std::vector<LinkDefect> link_defects;
  std::set<u64> drops;   // the ends that its writes do not reach
  std::set<u64> stalls;  // those with which a direct access never ends
  std::optional<u64> units;
  u64 shared = 16 * kKiB;
  double clock = 1;
  std::map<u32, Unit> odd_units;  // by number

  [[nodiscard]] bool has(std::string_view trait) const { return traits.contains(trait); }
  // Of an NVIDIA card: 90 for sm_90.
  [[nodiscard]] u64 capability() const { return target.empty() ? 90 : std::stoull(target.substr(3)); }
  // Vulkan: that of its vendor's first card.
  [[nodiscard]] int vulkan_bus() const;
  [[nodiscard]] u64 compute_units() const;
  [[nodiscard]] std::vector<Unit> working_units() const;
  [[nodiscard]] u64 usual_shared() const { return std::min(shared, kUsualSharedBytes); }
  [[nodiscard]] double celsius() const;
  [[nodiscard]] double default_memory_mhz() const { return std::max(gbps, peak_gbps) * 1e3 / 64; }
  [[nodiscard]] double overclock_mhz() const;
  // The factor by which an overclock raises the rate.
  [[nodiscard]] double speed_up() const;
  // Flaky reads are right while this holds.
  [[nodiscard]] bool is_at_ease() const;
  [[nodiscard]] bool suffers(std::string_view what) const;
  [[nodiscard]] double seconds_of(std::string_view what) const;  // for which it has suffered that
};

// Cards are separated by ';' and their keys by ','. Throws on anything it does not know.
std::vector<CardSpec> parse_cards(std::string_view text);

}  // namespace vramwalk::sim
