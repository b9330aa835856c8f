#include <bit>
#include <cstring>
#include <list>
#include <thread>

#include "base/stopwatch.h"
#include "device/backends.h"
#include "device/images.h"
#include "device/sysfs.h"
#include "device/vulkan/chip_shaders.h"
#include "device/vulkan/memory_shaders.h"
#include "device/vulkan/queue.h"
#include "os/host_memory.h"

namespace vramwalk {
namespace {

using vulkan::Allocation;
using vulkan::allocation_of;

constexpr u64 kStagingBytes = 8 * kMiB;
// So that even a slow integrated GPU is soon done.
constexpr u64 kLongestFillBytes = 256 * kMiB;

std::vector<vulkan::Physical> physicals_of(const vulkan::Api& api) {
  std::vector<vulkan::Physical> physicals;
  for (VkPhysicalDevice device : api.physical_devices())
    physicals.emplace_back(api, device, static_cast<int>(physicals.size()));
  return physicals;
}

Place start_of(const Allocation& allocation) { return {reinterpret_cast<u64>(&allocation), 0}; }

// All that goes with one logical device.
struct VulkanSession {
  VulkanSession(const vulkan::Api& api, const vulkan::Physical& physical) : context(api, physical) {
    if (!staging) throw std::runtime_error("the driver gives no host memory");
  }

  vulkan::Context context;
  vulkan::Allocator allocator{context};
  vulkan::Queue queue{context, allocator};
  vulkan::Pipelines pipelines{context, vulkan::Queue::kSlots};
  vulkan::MemoryShaders memory_shaders{pipelines};
  std::optional<vulkan::ChipShaders> chip_shaders;
  Allocation staging = allocator.on_host(kStagingBytes);
  std::list<Allocation> allocations;
};

class VulkanDevice final : public Device {
 public:
  VulkanDevice(vulkan::Api api, vulkan::Physical physical)
      : api_(std::move(api)),
        physical_(std::move(physical)),
        session_(std::make_unique<VulkanSession>(api_, physical_)) {}

  [[nodiscard]] const DeviceInfo& info() const override { return physical_.info; }
  [[nodiscard]] std::string image() const override { return "spirv"; }

  void load(const std::string& family) override {
    if (family == kChipFamily) {
      chip_shaders();
    } else {
      Device::load(family);
    }
  }

  // The host's figure is asked only here: it leaves out freed pages that the kernel keeps in a pool for the GPU.
  u64 free_bytes() override {
    const u64 budget = session_->allocator.free_bytes();
    if (info().kind == MemoryKind::discrete) return budget;
    const u64 carved_out = info().carve_out_bytes > 0 ? session_->allocator.free_local_bytes() : 0;
    return std::min(budget, amdgpu_free_bytes(info().pci).value_or(carved_out) + os::host_available_bytes());
  }

  Buffer allocate(u64 bytes) override {
    // Past the budget, a driver would rather spill to the host than refuse.
    if (!await_budget(bytes)) return {};
    Allocation allocation = session_->allocator.on_device(bytes);
    if (!allocation) return {};
    const auto kept = keep(std::move(allocation));
    Buffer buffer(start_of(*kept).handle, [this, kept] { release(kept); });
    // Unwritten pages of the host all map to one, so reading them would empty no cache.
    const u64 to_write = info().kind == MemoryKind::discrete ? 0 : round_down(bytes, sizeof(u32));
    for (u64 done = 0; done < to_write; done += kLongestFillBytes)
      run_one(DriverSet{buffer.at(done), 0, std::min(kLongestFillBytes, to_write - done)});
    return buffer;
  }

  PinnedMemory allocate_pinned(u64 bytes) override {
    Allocation allocation = session_->allocator.on_host(bytes);
    if (!allocation) return {};
    const auto kept = keep(std::move(allocation));
    return {kept->mapped, [this, kept](std::byte*) { release(kept); }};
  }

  void close_context() override { session_.reset(); }
  void open_context() override { session_ = std::make_unique<VulkanSession>(api_, physical_); }

  void write(Place to, std::span<const std::byte> bytes) override {
    for (u64 done = 0; done < bytes.size(); done += kStagingBytes) {
      const u64 part = std::min(kStagingBytes, bytes.size() - done);
      std::memcpy(session_->staging.mapped, &bytes[done], part);
      run_one(DriverCopy{{to.handle, to.offset + done}, start_of(session_->staging), part});
    }
  }

  void read(Place from, std::span<std::byte> bytes) override {
    for (u64 done = 0; done < bytes.size(); done += kStagingBytes) {
      const u64 part = std::min(kStagingBytes, bytes.size() - done);
      run_one(DriverCopy{start_of(session_->staging), {from.handle, from.offset + done}, part});
      std::memcpy(&bytes[done], session_->staging.mapped, part);
    }
  }

  Completion submit(std::span<const Command> commands) override {
    for (const Command& command : commands) {
      if (const auto* walk = std::get_if<Walk>(&command)) session_->memory_shaders.require(*walk);
      if (const auto* launch = std::get_if<Launch>(&command)) {
        load(launch->family);
        chip_shaders().require(*launch);
      }
    }
    const auto times = std::make_shared<std::vector<double>>();
    std::vector<Command> batch;
    for (const Command& command : commands) {
      if (const auto queued = for_queue(command)) {
        batch.push_back(*queued);
        if (batch.size() == session_->queue.batch_size()) enqueue(std::exchange(batch, {}), times);
      } else {
        enqueue(std::exchange(batch, {}), times);
        session_->queue.wait(times);
        times->push_back(transfer_by_staging(command));
      }
    }
    enqueue(batch, times);
    return [this, times] {
      session_->queue.wait(times);
      return *times;
    };
  }

 private:
  // They are compiled when they are first asked for.
  const vulkan::ChipShaders& chip_shaders() {
    std::optional<vulkan::ChipShaders>& shaders = session_->chip_shaders;
    return shaders ? *shaders : shaders.emplace(session_->pipelines);
  }

  // amdgpu wipes a freed buffer before it counts it as free, so what was free before is worth waiting for.
  bool await_budget(u64 bytes) {
    constexpr double kPatienceSeconds = 3;
    const vulkan::Allocator& allocator = session_->allocator;
    const auto reachable = [&] { return allocator.held_bytes() + allocator.free_bytes(); };
    most_reachable_bytes_ = std::max(most_reachable_bytes_, reachable());
    for (const Stopwatch watch; !allocator.has_room(bytes);
         std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (watch.seconds() > kPatienceSeconds) most_reachable_bytes_ = 0;  // another program has it
      const bool is_all_back = reachable() + kDriverPageBytes > most_reachable_bytes_;
      if (is_all_back || allocator.held_bytes() + bytes > most_reachable_bytes_) return allocator.has_room(bytes);
    }
    return true;
  }

  // Only a failure frees memory while the queue is busy. It then stays until the process ends.
  void release(std::list<Allocation>::iterator allocation) {
    if (!session_->queue.is_busy()) session_->allocations.erase(allocation);
  }

  std::list<Allocation>::iterator keep(Allocation allocation) {
    return session_->allocations.insert(session_->allocations.end(), std::move(allocation));
  }

  [[nodiscard]] std::optional<Place> pinned_place(const std::byte* pointer) const {
    for (const Allocation& allocation : session_->allocations) {
      const u64 offset = reinterpret_cast<u64>(pointer) - reinterpret_cast<u64>(allocation.mapped);
      if (allocation.mapped != nullptr && offset < allocation.bytes) return Place{start_of(allocation).handle, offset};
    }
    return std::nullopt;
  }

  // A transfer is a copy where its host memory is pinned. Pageable memory the device cannot reach.
  [[nodiscard]] std::optional<Command> for_queue(const Command& command) const {
    if (const auto* upload = std::get_if<Upload>(&command)) {
      const auto from = pinned_place(upload->from);
      return from ? std::optional<Command>(DriverCopy{upload->to, *from, upload->bytes}) : std::nullopt;
    }
    if (const auto* download = std::get_if<Download>(&command)) {
      const auto to = pinned_place(download->to);
      return to ? std::optional<Command>(DriverCopy{*to, download->from, download->bytes}) : std::nullopt;
    }
    if (const auto* given = std::get_if<Launch>(&command)) {
      Launch launch = *given;
      for (Place& place : launch.buffers) place = pinned_place(std::bit_cast<std::byte*>(place.handle)).value_or(place);
      return launch;
    }
    return command;
  }

  double transfer_by_staging(const Command& command) {
    const Stopwatch watch;
    if (const auto* upload = std::get_if<Upload>(&command)) write(upload->to, {upload->from, upload->bytes});
    if (const auto* download = std::get_if<Download>(&command)) read(download->from, {download->to, download->bytes});
    return watch.seconds();
  }

  void run_one(const Command& command) {
    const auto times = std::make_shared<std::vector<double>>();
    enqueue({command}, times);
    session_->queue.wait(times);
  }

  void enqueue(const std::vector<Command>& batch, const vulkan::Queue::Times& times) {
    const auto record = [&](VkCommandBuffer commands, u32 index, u32 slot) {
      if (const auto* walk = std::get_if<Walk>(&batch[index])) session_->memory_shaders.record(commands, *walk, slot);
      if (const auto* launch = std::get_if<Launch>(&batch[index])) chip_shaders().record(commands, *launch, slot);
      if (const auto* set = std::get_if<DriverSet>(&batch[index]))
        api_.vkCmdFillBuffer(commands, allocation_of(set->to).buffer.get(), set->to.offset, set->bytes, set->word);
      if (const auto* copy = std::get_if<DriverCopy>(&batch[index])) {
        const VkBufferCopy region{copy->from.offset, copy->to.offset, copy->bytes};
        api_.vkCmdCopyBuffer(commands, allocation_of(copy->from).buffer.get(), allocation_of(copy->to).buffer.get(), 1,
                             &region);
      }
    };
    if (!batch.empty()) session_->queue.submit(static_cast<u32>(batch.size()), record, times);
  }

  vulkan::Api api_;
  vulkan::Physical physical_;
  std::unique_ptr<VulkanSession> session_;
  u64 most_reachable_bytes_ = 0;  // held and free together
};

}  // namespace

std::vector<DeviceInfo> list_vulkan() { return transformed(physicals_of(vulkan::Api()), &vulkan::Physical::info); }

std::unique_ptr<Device> open_vulkan(const std::function<DeviceInfo(std::vector<DeviceInfo>)>& choose) {
  vulkan::Api api;
  const std::vector<vulkan::Physical> physicals = physicals_of(api);
  const DeviceInfo chosen = choose(transformed(physicals, &vulkan::Physical::info));
  vulkan::Physical physical = physicals.at(static_cast<size_t>(chosen.ordinal));
  physical.info = chosen;
  return std::make_unique<VulkanDevice>(std::move(api), std::move(physical));
}

}  // namespace vramwalk
