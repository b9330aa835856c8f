#include "mock_kfd/driver/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "os/posix/descriptor.h"

namespace vramwalk::mock_kfd {
namespace {

// Offsets are never used twice, and only what is touched takes the host's memory.
constexpr u64 kFileBytes = kTiB;

u8* map_whole(const os::File& file) {
  os::checked(::ftruncate(os::descriptor_of(file), kFileBytes));
  void* const contents =
      ::mmap(nullptr, kFileBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, os::descriptor_of(file), 0);
  if (contents == MAP_FAILED) die("there is no address space for the cards' memory");
  // The runtime aborts on a fault, and a core dump would read it all.
  ::madvise(contents, kFileBytes, MADV_DONTDUMP);
  return static_cast<u8*>(contents);
}

}  // namespace

Memory::Memory(const Settings& settings)
    : file_(os::file_from(os::checked(::memfd_create("mock-kfd", MFD_CLOEXEC)))),
      contents_(map_whole(file_)),
      vram_bytes_(settings.vram_bytes),
      next_offset_(doorbell_offset(settings.chips.size())) {}

int Memory::allocate(kfd_ioctl_alloc_memory_of_gpu_args& arguments) {
  const std::scoped_lock lock(mutex_);
  Allocation allocation{arguments.va_addr, arguments.size, contents_ + next_offset_, arguments.flags, arguments.gpu_id};
  if (allocations_.contains(allocation.address)) return EINVAL;
  if (allocation.is_vram() && allocation.bytes > vram_bytes_ - used_vram_[allocation.gpu_id]) return ENOMEM;
  if (allocation.is_user_memory()) {
    allocation.contents = reinterpret_cast<u8*>(arguments.mmap_offset);
  } else {
    if (allocation.bytes > kFileBytes - next_offset_) return ENOMEM;
    arguments.mmap_offset = next_offset_;
    next_offset_ += round_up(allocation.bytes, kPageBytes);
  }
  if (allocation.is_vram()) used_vram_[allocation.gpu_id] += allocation.bytes;
  arguments.handle = allocation.address;
  allocations_[allocation.address] = allocation;
  return 0;
}

int Memory::release(u64 handle) {
  const std::scoped_lock lock(mutex_);
  const auto entry = allocations_.extract(handle);
  if (!entry) return EINVAL;
  const Allocation& allocation = entry.mapped();
  if (allocation.is_vram()) used_vram_[allocation.gpu_id] -= allocation.bytes;
  if (!allocation.is_user_memory()) ::madvise(allocation.contents, allocation.bytes, MADV_REMOVE);
  return 0;
}

int Memory::set_mapped(u64 handle, bool is_mapped) {
  const std::scoped_lock lock(mutex_);
  if (!allocations_.contains(handle)) return EINVAL;
  allocations_[handle].is_mapped = is_mapped;
  return 0;
}

u64 Memory::free_vram(u32 gpu_id) {
  const std::scoped_lock lock(mutex_);
  return vram_bytes_ - used_vram_[gpu_id];
}

std::optional<Allocation> Memory::translate(u64 address, u64 bytes) {
  const std::scoped_lock lock(mutex_);
  const auto next = allocations_.upper_bound(address);
  if (next == allocations_.begin()) return std::nullopt;
  const Allocation& allocation = std::prev(next)->second;
  return allocation.is_mapped && allocation.holds(address, bytes) ? std::optional(allocation) : std::nullopt;
}

}  // namespace vramwalk::mock_kfd
