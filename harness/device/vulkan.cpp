#include "device/vulkan.h"

#include <cstring>
#include <list>

#include "core/stopwatch.h"
#include "device/vulkan/queue.h"
#include "device/vulkan/shaders.h"

namespace vramwalk {
namespace {

using vulkan::Allocation;
using vulkan::allocation_of;

constexpr u64 kStagingBytes = 8 * kMiB;

std::vector<vulkan::Physical> physicals_of(const vulkan::Api& api) {
  std::vector<vulkan::Physical> physicals;
  for (VkPhysicalDevice device : api.physical_devices())
    physicals.emplace_back(api, device, static_cast<int>(physicals.size()));
  return physicals;
}

std::vector<DeviceInfo> infos_of(const std::vector<vulkan::Physical>& physicals) {
  std::vector<DeviceInfo> infos;
  for (const vulkan::Physical& physical : physicals) infos.push_back(physical.info);
  return infos;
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
  std::unique_ptr<vulkan::Shaders> shaders =
      std::make_unique<vulkan::Shaders>(context, vulkan::Queue::kMostCommands, LaunchShape{});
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
  u64 free_bytes() override { return session_->allocator.free_bytes(); }

  Buffer allocate(u64 bytes) override {
    Allocation allocation = session_->allocator.on_device(bytes);
    if (!allocation) return {};
    const auto kept = keep(std::move(allocation));
    Buffer buffer(start_of(*kept).handle, [this, kept] { session_->allocations.erase(kept); });
    // Unwritten pages of the host all map to one, so reading them would empty no cache.
    if (info().kind != MemoryKind::discrete) submit({DriverSet{buffer.at(0), 0, round_down(bytes, sizeof(u32))}});
    return buffer;
  }

  PinnedMemory allocate_pinned(u64 bytes) override {
    Allocation allocation = session_->allocator.on_host(bytes);
    if (!allocation) return {};
    const auto kept = keep(std::move(allocation));
    return {kept->mapped, [this, kept](std::byte*) { session_->allocations.erase(kept); }};
  }

  void renew_context() override {
    session_.reset();
    session_ = std::make_unique<VulkanSession>(api_, physical_);
  }

  void set_shape(const LaunchShape& shape) override {
    session_->shaders = std::make_unique<vulkan::Shaders>(session_->context, vulkan::Queue::kMostCommands, shape);
  }

  void write(Place to, std::span<const std::byte> bytes) override {
    for (u64 done = 0; done < bytes.size(); done += kStagingBytes) {
      const u64 part = std::min(kStagingBytes, bytes.size() - done);
      std::memcpy(session_->staging.mapped, &bytes[done], part);
      submit({DriverCopy{{to.handle, to.offset + done}, start_of(session_->staging), part}});
    }
  }

  void read(Place from, std::span<std::byte> bytes) override {
    for (u64 done = 0; done < bytes.size(); done += kStagingBytes) {
      const u64 part = std::min(kStagingBytes, bytes.size() - done);
      submit({DriverCopy{start_of(session_->staging), {from.handle, from.offset + done}, part}});
      std::memcpy(&bytes[done], session_->staging.mapped, part);
    }
  }

  std::vector<double> run(std::span<const Command> commands) override {
    std::vector<double> seconds;
    std::vector<Command> batch;
    const auto flush = [&] {
      if (!batch.empty()) std::ranges::copy(submit(std::exchange(batch, {})), std::back_inserter(seconds));
    };
    for (const Command& command : commands) {
      if (const auto* walk = std::get_if<Walk>(&command)) session_->shaders->require(*walk);
      if (const auto queued = for_queue(command)) {
        batch.push_back(*queued);
        if (batch.size() == session_->queue.batch_size()) flush();
      } else {
        flush();
        seconds.push_back(transfer_by_staging(command));
      }
    }
    flush();
    return seconds;
  }

 private:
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
    return command;
  }

  double transfer_by_staging(const Command& command) {
    const Stopwatch watch;
    if (const auto* upload = std::get_if<Upload>(&command)) write(upload->to, {upload->from, upload->bytes});
    if (const auto* download = std::get_if<Download>(&command)) read(download->from, {download->to, download->bytes});
    return watch.seconds();
  }

  std::vector<double> submit(const std::vector<Command>& batch) {
    return session_->queue.run(static_cast<u32>(batch.size()), [&](VkCommandBuffer commands, u32 index) {
      if (const auto* walk = std::get_if<Walk>(&batch[index])) session_->shaders->record(commands, *walk, index);
      if (const auto* set = std::get_if<DriverSet>(&batch[index])) {
        api_.vkCmdFillBuffer(commands, allocation_of(set->to).buffer.get(), set->to.offset, set->bytes, set->word);
      }
      if (const auto* copy = std::get_if<DriverCopy>(&batch[index])) {
        const VkBufferCopy region{copy->from.offset, copy->to.offset, copy->bytes};
        api_.vkCmdCopyBuffer(commands, allocation_of(copy->from).buffer.get(), allocation_of(copy->to).buffer.get(), 1,
                             &region);
      }
    });
  }

  vulkan::Api api_;
  vulkan::Physical physical_;
  std::unique_ptr<VulkanSession> session_;
};

}  // namespace

std::vector<DeviceInfo> list_vulkan() { return infos_of(physicals_of(vulkan::Api())); }

std::unique_ptr<Device> open_vulkan(const std::function<DeviceInfo(std::vector<DeviceInfo>)>& choose) {
  vulkan::Api api;
  const std::vector<vulkan::Physical> physicals = physicals_of(api);
  const DeviceInfo chosen = choose(infos_of(physicals));
  vulkan::Physical physical = physicals.at(static_cast<size_t>(chosen.ordinal));
  physical.info = chosen;
  return std::make_unique<VulkanDevice>(std::move(api), std::move(physical));
}

}  // namespace vramwalk
