#include "device/wddm.h"

#include <cstring>
#include <thread>

#include "base/stopwatch.h"
#include "device/sysfs.h"
#include "os/drivers.h"

namespace vramwalk {
namespace {

// With no commit left, other programs crash.
constexpr u64 kCommitHeadroomBytes = kGiB;
constexpr u64 kDriversOwnMovesBytes = 32 * kMiB;
constexpr double kWatchSeconds = 0.05;

class WddmDevice final : public Device {
 public:
  WddmDevice(std::unique_ptr<Device> device, std::unique_ptr<os::Adapter> adapter, std::function<bool(u64)> can_commit)
      : device_(std::move(device)), adapter_(std::move(adapter)), can_commit_(std::move(can_commit)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return device_->info(); }
  [[nodiscard]] int ordinal() const override { return device_->ordinal(); }
  [[nodiscard]] std::string image() const override { return device_->image(); }
  void load(const std::string& family) override { device_->load(family); }
  bool enable_peer_access(int peer) override { return device_->enable_peer_access(peer); }
  void open_context() override { device_->open_context(); }
  void write(Place to, std::span<const std::byte> bytes) override { device_->write(to, bytes); }
  void read(Place from, std::span<std::byte> bytes) override { device_->read(from, bytes); }

  // Windows goes on counting what the context held for a moment, and another API may take the card next.
  void close_context() override {
    constexpr int kMostWaits = 10;
    device_->close_context();
    const auto usage = [this] {
      const os::VideoMemory now = video_memory().value_or(os::VideoMemory{});
      return now.card_bytes + now.host_bytes;
    };
    for (int waits = 0; waits < kMostWaits; ++waits) {
      const u64 before = usage();
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      if (usage() >= before) return;
    }
  }

  // A driver's own figure can be above the budget, and neither leaves out what the desktop holds.
  u64 free_bytes() override {
    u64 free = device_->free_bytes();
    if (const auto resident =
            adapter_ && info().kind == MemoryKind::discrete ? adapter_->resident_bytes() : std::nullopt)
      free = std::min(free, subtract_or_zero(info().memory_bytes, *resident));
    const auto now = video_memory();
    if (!now) return free;
    drivers_own_ = {0, subtract_or_zero(now->card_bytes, held_bytes_),
                    subtract_or_zero(now->host_bytes, pinned_bytes_)};
    return std::min(free, subtract_or_zero(now->budget_bytes, wanted_bytes()));
  }

  Buffer allocate(u64 bytes) override {
    const auto now = video_memory();
    const bool is_in_budget = !now || wanted_bytes() + bytes <= now->budget_bytes;
    // What the test's counters need is not worth refusing, and a run that has them can say what it lacks.
    const bool lacks_commit = is_in_budget && bytes >= kMiB && !can_commit_(bytes + kCommitHeadroomBytes);
    auto buffer = std::make_shared<Buffer>(is_in_budget && !lacks_commit ? device_->allocate(bytes) : Buffer{});
    if (!*buffer) {
      lacks_commit_ = lacks_commit;
      return {};
    }
    held_bytes_ += bytes;
    was_all_on_card_ = false;
    return {buffer->at(0).handle, [this, buffer, bytes] {
              *buffer = {};
              held_bytes_ -= bytes;
            }};
  }

  PinnedMemory allocate_pinned(u64 bytes) override {
    std::shared_ptr<std::byte> memory = device_->allocate_pinned(bytes);
    if (!memory) return {};
    pinned_bytes_ += bytes;
    return {memory.get(), [this, memory, bytes](std::byte* /*same*/) mutable {
              memory.reset();
              pinned_bytes_ -= bytes;
            }};
  }

  // A budget can fall and rise again within one test, and new work brings back what was moved during a wait.
  Completion submit(std::span<const Command> commands) override {
    if (since_watched_.seconds() >= kWatchSeconds) watch();
    return device_->submit(commands);
  }

  std::optional<Paging> paging() override {
    const bool has_budget = watch();
    return Paging{has_budget, spilled_bytes_, lacks_commit_};
  }

 private:
  [[nodiscard]] std::optional<os::VideoMemory> video_memory() const {
    const auto now = adapter_ ? adapter_->video_memory() : std::nullopt;
    return now && now->budget_bytes > 0 ? now : std::nullopt;
  }

  // By our own count, since Windows may go on counting a freed buffer for a moment.
  [[nodiscard]] u64 wanted_bytes() const { return drivers_own_.card_bytes + held_bytes_; }

  // Says whether the figures could be read.
  bool watch() {
    since_watched_ = {};
    const auto now = video_memory();
    if (!now || !info().has_own_memory()) return now.has_value();
    const u64 above_budget = subtract_or_zero(wanted_bytes(), now->budget_bytes);
    // Either sign alone is harmless: a new buffer may not be on the card yet, and a driver takes host memory for
    // copies.
    const u64 moved = std::min(subtract_or_zero(wanted_bytes(), now->card_bytes),
                               subtract_or_zero(now->host_bytes, drivers_own_.host_bytes + pinned_bytes_));
    // A little of both can be the driver's own memory, which it moves as it likes.
    const bool has_moved = moved >= std::min(held_bytes_ / 2, kDriversOwnMovesBytes);
    // What an idle process loses may go where neither figure counts it.
    const u64 evicted = was_all_on_card_ ? subtract_or_zero(held_bytes_, now->card_bytes) : 0;
    // A figure far too high still has a freed buffer in it.
    if (now->card_bytes >= held_bytes_ && now->card_bytes < wanted_bytes() + (held_bytes_ / 2)) was_all_on_card_ = true;
    spilled_bytes_ =
        std::max(spilled_bytes_, std::min(held_bytes_, std::max({above_budget, evicted, has_moved ? moved : 0})));
    return true;
  }

  std::unique_ptr<Device> device_;
  std::unique_ptr<os::Adapter> adapter_;
  std::function<bool(u64)> can_commit_;
  os::VideoMemory drivers_own_;  // what the process used beside our buffers, when the free memory was asked for
  u64 held_bytes_ = 0;
  u64 pinned_bytes_ = 0;
  u64 spilled_bytes_ = 0;
  bool was_all_on_card_ = false;  // since the latest allocation
  bool lacks_commit_ = false;
  Stopwatch since_watched_;
};

std::string address_of_adapter(u64 luid) {
  const auto adapter = os::open_adapter(luid);
  return adapter ? adapter->pci() : "";
}

}  // namespace

std::optional<u64> as_luid(const void* bytes) {
  u64 luid = 0;
  std::memcpy(&luid, bytes, sizeof luid);
  return luid == 0 ? std::nullopt : std::optional(luid);
}

void place_in_system(DeviceInfo& gpu) {
  gpu.platform = os::platform();
  if (gpu.kind == MemoryKind::software) return;
  if (gpu.luid && gpu.pci.empty()) gpu.pci = address_of_adapter(*gpu.luid);
  if (!gpu.luid && !gpu.pci.empty()) {
    const std::vector<u64> luids = os::adapter_luids();
    const auto same = std::ranges::find(luids, gpu.pci, address_of_adapter);
    if (same != luids.end()) gpu.luid = *same;
  }
  if (!gpu.holds_page_cache) gpu.link_gbps = link_gbps_of(gpu.pci);
  // Only CUDA can reach a card on Windows in another way.
  gpu.under_wddm = gpu.platform == Platform::windows ? gpu.luid || gpu.backend != "cuda" : is_wsl();
}

std::optional<double> await_recovery(const DeviceInfo& gpu) {
  // Windows gives a driver five seconds to come back.
  std::this_thread::sleep_for(std::chrono::seconds(5));
  const auto adapter = os::open_adapter(gpu.luid);
  if (!adapter) return std::nullopt;
  const Stopwatch watch;
  const std::vector<double> before = adapter->engine_seconds();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  const std::vector<double> after = adapter->engine_seconds();
  if (before.empty() || after.size() != before.size()) return std::nullopt;
  double busiest = 0;
  for (size_t engine = 0; engine < after.size(); ++engine) busiest = std::max(busiest, after[engine] - before[engine]);
  return busiest / watch.seconds();
}

std::unique_ptr<Device> within_wddm_limits(std::unique_ptr<Device> device, std::unique_ptr<os::Adapter> adapter,
                                           std::function<bool(u64)> can_commit) {
  return std::make_unique<WddmDevice>(std::move(device), std::move(adapter), std::move(can_commit));
}

}  // namespace vramwalk
