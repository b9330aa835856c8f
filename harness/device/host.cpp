#include <cstring>
#include <utility>

#include "base/stopwatch.h"
#include "base/thread_pool.h"
#include "device/backends.h"
#include "device/sysfs.h"
#include "kernels/memory/dispatch.h"
#include "os/host_memory.h"

namespace vramwalk {
namespace {

template <class Pointee = std::byte>
Pointee* pointer_to(Place place) {
  return reinterpret_cast<Pointee*>(place.handle + place.offset);  // NOLINT(performance-no-int-to-ptr)
}

VRAMWALK_INLINE void walk_share(const Walk& walk, u32 thread) {
  kernels::HostBlock block(thread);
  const kernels::Memory memory{pointer_to<kernels::Vector>(walk.data), pointer_to<kernels::Vector>(walk.source),
                               pointer_to<kernels::Totals>(walk.totals),
                               pointer_to<kernels::ErrorBucket>(walk.buckets)};
  kernels::run(walk.action, block, memory, walk.arguments);
}

struct HostCode {
  const char* name;
  void (*walk)(const Walk&, u32);
};

void walk_anywhere(const Walk& walk, u32 thread) { walk_share(walk, thread); }

#ifdef __x86_64__
__attribute__((target("avx2"))) void walk_avx2(const Walk& walk, u32 thread) { walk_share(walk, thread); }

HostCode best_code() {
  return __builtin_cpu_supports("avx2") ? HostCode{"avx2", walk_avx2} : HostCode{"sse2", walk_anywhere};
}
#elif defined(__ARM_NEON)
HostCode best_code() { return {"neon", walk_anywhere}; }
#else
HostCode best_code() { return {"generic", walk_anywhere}; }
#endif

class HostDevice final : public Device {
 public:
  explicit HostDevice(DeviceInfo info) : info_(std::move(info)), pool_(info_.compute_units) {}

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::string image() const override { return code_.name; }
  u64 free_bytes() override { return os::host_available_bytes(); }

  Buffer allocate(u64 bytes) override {
    std::shared_ptr<std::byte> pages = os::map_host_pages(bytes);
    if (!pages) return {};
    const auto handle = reinterpret_cast<u64>(pages.get());
    // Unwritten pages all map to one, so reading them would empty no cache.
    execute(DriverSet{{handle, 0}, 0, bytes});
    return {handle, [pages]() mutable { pages.reset(); }};
  }

  PinnedMemory allocate_pinned(u64 bytes) override { return os::map_host_pages(bytes); }

  void write(Place to, std::span<const std::byte> bytes) override {
    std::memcpy(pointer_to(to), bytes.data(), bytes.size());
  }

  void read(Place from, std::span<std::byte> bytes) override {
    std::memcpy(bytes.data(), pointer_to(from), bytes.size());
  }

  // The caller's thread is one of those that do the work, so it is done while the caller waits.
  Completion submit(std::span<const Command> commands) override {
    return [this, queued = std::vector(commands.begin(), commands.end())] {
      std::vector<double> seconds;
      for (const Command& command : queued) {
        const Stopwatch watch;
        std::visit([this](const auto& work) { this->execute(work); }, command);
        seconds.push_back(watch.seconds());
      }
      return seconds;
    };
  }

 private:
  [[nodiscard]] Range share_of(u64 count, u32 thread) const {
    return {count * thread / pool_.size(), count * (thread + 1) / pool_.size()};
  }

  void execute(Walk walk) {
    walk.arguments.blocks = pool_.size();
    pool_.run([&](u32 thread) { code_.walk(walk, thread); });
  }

  void execute(const Launch& launch) { load(launch.family); }  // which throws

  void execute(const DriverCopy& copy) {
    pool_.run([&](u32 thread) {
      const Range bytes = share_of(copy.bytes, thread);
      std::memcpy(pointer_to(copy.to) + bytes.begin, pointer_to(copy.from) + bytes.begin, bytes.size());
    });
  }

  void execute(const DriverSet& set) {
    pool_.run([&](u32 thread) {
      const Range words = share_of(set.bytes / sizeof set.word, thread);
      std::fill_n(pointer_to<u32>(set.to) + words.begin, words.size(), set.word);
    });
  }

  void execute(const Upload& upload) { write(upload.to, {upload.from, upload.bytes}); }
  void execute(const Download& download) { read(download.from, {download.to, download.bytes}); }

  DeviceInfo info_;
  HostCode code_ = best_code();
  ThreadPool pool_;
};

// One cache of each level.
std::vector<ClaimedCache> caches_of_first_processor() {
  std::vector<ClaimedCache> caches;
  for (const ClaimedCache& cache : os::host_caches()) {
    if (cache.bytes > 0 && !includes(caches, cache.level, &ClaimedCache::level)) caches.push_back(cache);
  }
  std::ranges::sort(caches, {}, &ClaimedCache::level);
  return caches;
}

}  // namespace

DeviceInfo describe_host() {
  const std::string processor = os::processor_name();
  return {.backend = "host",
          .name = processor.empty() ? "Host memory" : "Host memory, " + processor,
          .target = best_code().name,
          .kind = MemoryKind::host,
          .memory_bytes = os::host_total_bytes(),
          .cache_bytes = os::host_cache_bytes().value_or(kAssumedCacheBytes),
          .compute_units = os::usable_processors(),
          .display = false,
          .platform = os::platform(),
          .caches = caches_of_first_processor()};
}

std::unique_ptr<Device> open_host(const DeviceInfo& info) { return std::make_unique<HostDevice>(info); }

}  // namespace vramwalk
