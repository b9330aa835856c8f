// The graphics kernel and the commit limit. Wine's gdi32.dll and kernel32.dll cannot be replaced, so on loading, this
// library redirects the program's imports from them.
#include <bit>
#include <span>

#include "os/files.h"
#include "os/windows/graphics_abi.h"
#include "stand_ins/windows/cards.h"

namespace vramwalk::sim {

const std::map<int, CardSpec>& windows_cards() {
  static const std::map<int, CardSpec> cards = [] {
    std::map<int, CardSpec> by_bus;
    for (auto [variable, bus] : {std::pair{"SIMULATED_CUDA", 0}, {"SIMULATED_HIP", kFirstAmdBus}}) {
      for (const CardSpec& card : parse_cards(os::environment(variable).value_or(""))) by_bus[++bus] = card;
    }
    return by_bus;
  }();
  return cards;
}

namespace {

namespace d3dkmt = os::d3dkmt;

constexpr d3dkmt::Status kInvalid = -1;
constexpr u64 kDriverBytes = 4 * kMiB;

u64 used_bytes() {
  for (const char* driver : {"nvcuda.dll", "amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"}) {
    if (HMODULE library = ::GetModuleHandleA(driver))
      return std::bit_cast<u64 (*)()>(::GetProcAddress(library, "simulated_used_bytes"))();
  }
  return 0;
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
  const u64 moved = card.suffers("moved") ? used_bytes() * 3 / 4 : 0;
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
