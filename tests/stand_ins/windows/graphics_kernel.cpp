// The graphics kernel and the commit limit. Wine's gdi32.dll and kernel32.dll cannot be replaced, so on loading, this
// library redirects the program's imports from them.
#include <bit>
#include <cstring>
#include <span>

#include "base/lists.h"
#include "os/files.h"
#include "os/windows/graphics_abi.h"
#include "stand_ins/system.h"
#include "stand_ins/windows/cards.h"

namespace vramwalk::sim {

const std::map<int, CardSpec>& windows_cards() {
  static const std::map<int, CardSpec> cards = [] {
    std::map<int, CardSpec> by_bus;
    for (auto [variable, bus] : {std::pair{"SIMULATED_CUDA", 0}, {"SIMULATED_HIP", kFirstAmdBus}}) {
      for (const CardSpec& card : parse_cards(os::environment(variable).value_or(""))) by_bus[++bus] = card;
    }
    for (const CardSpec& card : parse_cards(os::environment("SIMULATED_VULKAN").value_or("")))
      by_bus.try_emplace(card.vulkan_bus(), card);
    return by_bus;
  }();
  return cards;
}

namespace {

namespace d3dkmt = os::d3dkmt;

constexpr d3dkmt::Status kInvalid = -1;
constexpr u64 kDriverBytes = 4 * kMiB;

u64 used_bytes() { return sum_of(ask_drivers("simulated_used_bytes"), std::identity{}); }

bool is_evicted(const CardSpec& card) {
  const auto is_idle = [&](u64 milliseconds) {
    return card.evict_seconds && ratio(milliseconds, 1000) > *card.evict_seconds;
  };
  return std::ranges::all_of(ask_drivers("simulated_idle_milliseconds"), is_idle);
}

// What of this process's memory Windows has put in the host's RAM.
u64 moved_bytes(const CardSpec& card) {
  if (is_evicted(card)) return used_bytes();
  if (card.suffers("moved")) return used_bytes() * 3 / 4;
  return subtract_or_zero(used_bytes(), std::min(card.budget, card.memory - card.desktop));
}

// An adapter's handle is its bus.
const CardSpec& card_at(d3dkmt::AdapterHandle adapter) { return windows_cards().at(static_cast<int>(adapter)); }

d3dkmt::Status list_adapters(d3dkmt::ListAdapters* list) {
  list->count = 0;
  for (const auto& [bus, card] : windows_cards()) {
    if (card.budget == 0) continue;
    if (list->adapters != nullptr)
      list->adapters[list->count] = {static_cast<u32>(bus), std::bit_cast<LUID>(luid_on_bus(bus))};
    ++list->count;
  }
  return 0;
}

d3dkmt::Status open(d3dkmt::OpenAdapter* request) {
  request->adapter = static_cast<u32>(std::bit_cast<u64>(request->luid) - luid_on_bus(0));
  return windows_cards().contains(static_cast<int>(request->adapter)) ? 0 : kInvalid;
}

d3dkmt::Status close(const d3dkmt::AdapterHandle* /*adapter*/) { return 0; }

d3dkmt::Status video_memory(d3dkmt::VideoMemoryQuery* query) {
  const CardSpec& card = card_at(query->adapter);
  const u64 moved = moved_bytes(card);
  const bool is_local = query->segments == d3dkmt::Segments::local;
  query->budget = card.suffers("budget-falls") ? kDriverBytes + (used_bytes() / 2) : card.budget;
  query->usage = kDriverBytes + (is_local ? used_bytes() - moved : moved);
  return card.budget != 0 ? 0 : kInvalid;
}

template <class Answer>
bool give(const d3dkmt::InfoQuery& query, const Answer& answer) {
  const bool is_asked = query.type == Answer::kType && query.bytes == sizeof answer;
  if (is_asked) *static_cast<Answer*>(query.answer) = answer;
  return is_asked;
}

d3dkmt::Status info(d3dkmt::InfoQuery* query) {
  const auto tenths = static_cast<u32>(10 * card_at(query->adapter).celsius());
  const bool is_known =
      give(*query, d3dkmt::Address{query->adapter, 0, 0}) || give(*query, d3dkmt::DriverVersion{{4, 3, 0, 32}}) ||
      give(*query, d3dkmt::GpuVersion{.bios = {L"113-SIMULATED"}}) ||
      give(*query, d3dkmt::EnginePerformance{.clock = 2'100'000'000}) ||
      give(*query, d3dkmt::Performance{.memory_clock = 2'000'000'000, .power_permille = 500, .temperature = tenths}) ||
      give(*query, d3dkmt::PerformanceLimits{.damage_temperature = 1050, .throttling_temperature = 900});
  return is_known ? 0 : kInvalid;
}

// A card has its own memory, an aperture and the host's RAM as segments, and two engines, of which a game uses one.
d3dkmt::Status statistics(d3dkmt::StatisticsQuery* query) {
  const CardSpec& card = card_at(static_cast<u32>(std::bit_cast<u64>(query->luid) - luid_on_bus(0)));
  const auto give = [&]<class Answer>(const Answer& answer) {
    if (query->type == Answer::kType) std::memcpy(query->answer.data(), &answer, sizeof answer);
  };
  const u64 on_card = card.desktop + used_bytes() - moved_bytes(card);
  give(d3dkmt::AdapterStatistics{3, 2});
  give(d3dkmt::SegmentStatistics{.resident = query->index == 0 ? on_card : kGiB,
                                 .is_aperture = query->index == 1 ? 1U : 0U,
                                 .properties = query->index == 2 ? d3dkmt::SegmentStatistics::kInSystemMemory : 0});
  // In steps of 100 ns for each millisecond.
  give(d3dkmt::EngineStatistics{::GetTickCount64() * (card.has("gaming") && query->index == 1 ? 9000 : 300)});
  return card.budget != 0 ? 0 : kInvalid;
}

FARPROC WINAPI find_symbol(HMODULE library, const char* wanted) {
#define VRAMWALK_OFFER(name, symbol, Parameter) \
  if (std::string_view(wanted) == #symbol) return std::bit_cast<FARPROC>(&(name));
  VRAMWALK_D3DKMT_ENTRY_POINTS(VRAMWALK_OFFER)
#undef VRAMWALK_OFFER
  return ::GetProcAddress(library, wanted);
}

u64 commit_left() {
  return windows_cards().empty() ? kTiB : subtract_or_zero(windows_cards().begin()->second.commit, used_bytes());
}

BOOL WINAPI memory_status(MEMORYSTATUSEX* status) {
  const BOOL succeeded = ::GlobalMemoryStatusEx(status);
  status->ullAvailPageFile = std::min(status->ullAvailPageFile, commit_left());
  return succeeded;
}

void* WINAPI allocate(void* address, SIZE_T bytes, DWORD kind, DWORD access) {
  return bytes > commit_left() ? nullptr : ::VirtualAlloc(address, bytes, kind, access);
}

template <class Function>
void redirect(const char* name, Function* replacement) {
  auto* const program = reinterpret_cast<std::byte*>(::GetModuleHandleW(nullptr));
  const auto& headers =
      *reinterpret_cast<IMAGE_NT_HEADERS*>(program + reinterpret_cast<IMAGE_DOS_HEADER*>(program)->e_lfanew);
  const IMAGE_DATA_DIRECTORY table = headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
  const std::span imports(reinterpret_cast<FARPROC*>(program + table.VirtualAddress), table.Size / sizeof(FARPROC));
  DWORD before = 0;
  ::VirtualProtect(static_cast<void*>(imports.data()), table.Size, PAGE_READWRITE, &before);
  std::ranges::replace(imports, ::GetProcAddress(::GetModuleHandleW(L"kernel32.dll"), name),
                       std::bit_cast<FARPROC>(replacement));
}

[[gnu::constructor]] void take_over() {
  redirect("GetProcAddress", find_symbol);
  redirect("GlobalMemoryStatusEx", memory_status);
  redirect("VirtualAlloc", allocate);
}

}  // namespace
}  // namespace vramwalk::sim
