#include "os/host_memory.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "base/text.h"
#include "os/files.h"
#include "os/numa.h"
#include "os/posix/descriptor.h"

namespace vramwalk::os {
namespace {

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;
};

constexpr CgroupFiles kVersion1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                                "total_inactive_file"};
constexpr CgroupFiles kVersion2{"/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"};
constexpr CgroupFiles kVersion2Throttle{"/sys/fs/cgroup", "memory.high", "memory.current", "inactive_file"};

// A group is bound by its ancestors' limits too.
void tighten(HostLimit& tightest, const CgroupFiles& files, Path group) {
  constexpr u64 kNoLimit = u64{1} << 62U;  // version 1 has no word for it
  for (;; group = group.parent_path()) {
    const Path folder = system_path(files.mount) / group.relative_path();
    if (const auto limit = read_number(folder / files.limit); limit && *limit < kNoLimit) {
      const auto reclaimable = number_after(read_attribute(folder / "memory.stat").value_or(""), files.reclaimable);
      const u64 used = subtract_or_zero(read_number(folder / files.usage).value_or(0), reclaimable.value_or(0));
      const u64 room = subtract_or_zero(*limit, used);
      if (room < tightest.room_bytes.value_or(kNoLimit)) tightest = {tightest.name, limit, room};
    }
    if (!group.has_relative_path()) return;
  }
}

HostLimit cgroup_limit() {
  HostLimit tightest{"the cgroup", std::nullopt, std::nullopt};
  const std::string groups = read_attribute(system_path("/proc/self/cgroup")).value_or("");
  for (const std::string_view line : split(groups, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const Path group = line.substr(fields[0].size() + fields[1].size() + 2);
    if (fields[1].empty()) {
      tighten(tightest, kVersion2, group);
      tighten(tightest, kVersion2Throttle, group);
    }
    if (fields[1].find("memory") != std::string_view::npos) tighten(tightest, kVersion1, group);
  }
  return tightest;
}

// Only strict accounting enforces it.
HostLimit commit_limit() {
  const std::string memory = read_attribute(system_path("/proc/meminfo")).value_or("");
  const auto limit = number_after(memory, "CommitLimit:");
  HostLimit commit{kCommitLimit, std::nullopt, std::nullopt};
  if (!limit || read_number(system_path("/proc/sys/vm/overcommit_memory")) != 2) return commit;
  return {commit.name, *limit * kKiB,
          subtract_or_zero(*limit, number_after(memory, "Committed_AS:").value_or(0)) * kKiB};
}

HostLimit shared_memory_limit() {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(system_path("/dev/shm"), error);
  // A tmpfs without a size reports none.
  if (error || space.capacity == 0) return {"/dev/shm", std::nullopt, std::nullopt};
  return {"/dev/shm", space.capacity, space.available};
}

u64 from_meminfo(std::string_view key, int fallback_pages, u64 NumaMemory::* of_node) {
  const auto kibibytes = number_after(read_attribute(system_path("/proc/meminfo")).value_or(""), key);
  const u64 all = kibibytes ? *kibibytes * kKiB : static_cast<u64>(::sysconf(fallback_pages) * ::sysconf(_SC_PAGESIZE));
  const auto bytes_in = [&](u64 node) { return numa_memory(node).value_or(NumaMemory{}).*of_node; };
  return subtract_or_zero(all, sum_of(gpu_numa_nodes(), bytes_in));
}

u64 available_ram_bytes() { return from_meminfo("MemAvailable:", _SC_AVPHYS_PAGES, &NumaMemory::available_bytes); }

}  // namespace

void Unmapper::operator()(std::byte* pages) const { ::munmap(pages, bytes); }

HostPages map_host_pages(u64 bytes) {
  void* const pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  ::madvise(pages, bytes, MADV_HUGEPAGE);
  ::mlock2(pages, bytes, MLOCK_ONFAULT);
  return {static_cast<std::byte*>(pages), Unmapper{bytes}};
}

u64 host_total_bytes() { return from_meminfo("MemTotal:", _SC_PHYS_PAGES, &NumaMemory::total_bytes); }

u64 host_available_bytes() { return std::min(available_ram_bytes(), cgroup_limit().room_bytes.value_or(~u64{0})); }

std::vector<HostLimit> host_limits() {
  return {{"the host's memory", host_total_bytes(), available_ram_bytes()},
          commit_limit(),
          cgroup_limit(),
          shared_memory_limit()};
}

bool can_commit(u64 bytes) { return commit_limit().room_bytes.value_or(bytes) >= bytes; }

HostPages map_shared_pages(u64 bytes) {
  std::string name = system_path("/dev/shm/vramwalk-XXXXXX").string();
  const File file = file_from(::mkostemp(name.data(), O_CLOEXEC));
  if (!file.is_open()) return nullptr;
  ::unlink(name.c_str());
  // Without this, a full file system would show only later, as a bus error.
  if (::posix_fallocate(descriptor_of(file), 0, static_cast<off_t>(bytes)) != 0) return nullptr;
  void* const pages = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_of(file), 0);
  return pages == MAP_FAILED ? nullptr : HostPages(static_cast<std::byte*>(pages), Unmapper{bytes});
}

std::vector<ClaimedCache> host_caches() {
  // Level, then the processors that share one cache.
  std::map<std::pair<u64, std::string>, ClaimedCache> caches;
  for (const Path& processor : entries_of(system_path("/sys/devices/system/cpu"))) {
    for (const Path& cache : entries_of(processor / "cache")) {
      const u64 level = read_number(cache / "level").value_or(0);
      if (level == 0 || (level == 1 && read_attribute(cache / "type") == "Instruction")) continue;
      const std::string size = read_attribute(cache / "size").value_or("");
      const u64 kibibytes = whole_number(split(size, 'K').front()).value_or(0);
      caches[{level, read_attribute(cache / "shared_cpu_list").value_or("")}] = {static_cast<u32>(level),
                                                                                 kibibytes * kKiB};
    }
  }
  return transformed(caches, [](const auto& cache) { return cache.second; });
}

u32 usable_processors() {
  cpu_set_t allowed;
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return static_cast<u32>(std::max(1L, known ? CPU_COUNT(&allowed) : ::sysconf(_SC_NPROCESSORS_ONLN)));
}

std::string processor_name() {
  const std::string description = read_attribute(system_path("/proc/cpuinfo")).value_or("");
  for (const std::string_view line : split(description, '\n')) {
    if (line.starts_with("model name")) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "";
}

}  // namespace vramwalk::os
