#include "os/host_memory.h"

#include <array>
#include <bit>

#include "base/text.h"
#include "os/windows/api.h"

namespace vramwalk::os {
namespace {

// Its "page file" figures are those of the commit limit: RAM and the page file together.
MEMORYSTATUSEX memory_status() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  ::GlobalMemoryStatusEx(&status);
  return status;
}

HostPages commit_pages(u64 bytes) {
  return {static_cast<std::byte*>(::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE)),
          Unmapper{bytes}};
}

// A process can lock only as much as the least size of its working set.
void lock_pages(void* pages, u64 bytes) {
  if (::VirtualLock(pages, bytes) != FALSE) return;
  SIZE_T least = 0;
  SIZE_T most = 0;
  if (::GetProcessWorkingSetSize(::GetCurrentProcess(), &least, &most) != FALSE &&
      ::SetProcessWorkingSetSize(::GetCurrentProcess(), least + bytes, most + bytes) != FALSE)
    ::VirtualLock(pages, bytes);
}

}  // namespace

void Unmapper::operator()(std::byte* pages) const {
  MEMORY_BASIC_INFORMATION about{};
  ::VirtualQuery(pages, &about, sizeof about);
  static_cast<void>(about.Type == MEM_MAPPED ? ::UnmapViewOfFile(pages) : ::VirtualFree(pages, 0, MEM_RELEASE));
}

HostPages map_host_pages(u64 bytes) {
  HostPages pages = commit_pages(bytes);
  if (pages) lock_pages(pages.get(), bytes);
  return pages;
}

// The way in which PyTorch's loaders share tensors. A refusal is their error 1455.
HostPages map_shared_pages(u64 bytes) try {
  const File section =
      file_from(::CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, static_cast<DWORD>(bytes >> 32U),
                                     static_cast<DWORD>(bytes), nullptr));
  return {static_cast<std::byte*>(::MapViewOfFile(handle_of(section), FILE_MAP_WRITE, 0, 0, 0)), Unmapper{bytes}};
} catch (const std::system_error&) {
  return nullptr;
}

std::vector<HostLimit> host_limits() {
  const MEMORYSTATUSEX status = memory_status();
  return {{"the host's memory", status.ullTotalPhys, status.ullAvailPhys},
          {kCommitLimit, status.ullTotalPageFile, status.ullAvailPageFile},
          {"the page file", subtract_or_zero(status.ullTotalPageFile, status.ullTotalPhys), std::nullopt}};
}

// The pages are never touched, so they take no RAM.
bool can_commit(u64 bytes) { return memory_status().ullAvailPageFile >= bytes || commit_pages(bytes) != nullptr; }

u64 host_total_bytes() { return memory_status().ullTotalPhys; }

u64 host_available_bytes() {
  const MEMORYSTATUSEX status = memory_status();
  return std::min(status.ullAvailPhys, status.ullAvailPageFile);
}

std::vector<ClaimedCache> host_caches() {
  DWORD bytes = 0;
  ::GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (::GetLogicalProcessorInformation(parts.data(), &bytes) == FALSE) return {};
  std::vector<ClaimedCache> caches;
  for (const auto& part : parts) {
    if (part.Relationship == RelationCache && part.Cache.Type != CacheInstruction)
      caches.push_back({part.Cache.Level, part.Cache.Size});
  }
  return caches;
}

u32 usable_processors() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &all);
  // The mask is empty for a process that spans several groups of 64.
  return allowed != 0 ? static_cast<u32>(std::popcount(allowed)) : ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

std::string processor_name() {
  std::array<wchar_t, 256> name{};
  DWORD bytes = sizeof name;
  ::RegGetValueW(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", L"ProcessorNameString",
                 RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
  return std::string(trimmed(narrow(name.data())));
}

}  // namespace vramwalk::os
