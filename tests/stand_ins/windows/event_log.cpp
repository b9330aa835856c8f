// wevtapi.dll, with a System log that has one old event, and gains one for each card whose trouble has begun.
#include <fmt/core.h>

#include <cwchar>

#include "os/windows/api.h"
#include "stand_ins/windows/cards.h"
// It needs <windows.h> first.
#include <winevt.h>

using namespace vramwalk;
using namespace vramwalk::sim;

namespace {

struct Entry {
  std::wstring source;
  UINT16 id = 0;
  std::wstring data;
  u64 number = 0;
};

// A query has its entries, an event has one, and a context says which part to render.
struct Object {
  std::vector<Entry> entries{};
  DWORD part = 0;
};

std::vector<Entry> system_log() {
  std::vector<Entry> entries{{L"nvlddmkm", 14, L"Error occurred on GPUID: 100", 7}};
  for (const auto& [bus, card] : windows_cards()) {
    const u64 number = entries.back().number + 1;
    if (card.suffers("reset")) entries.push_back({L"Display", 4101, L"nvlddmkm", number});
    if (card.suffers("driver-event"))
      entries.push_back({L"nvlddmkm", 153, os::widen(fmt::format("Error occurred on GPUID: {:x}00", bus)), number});
  }
  return entries;
}

Object& object_of(EVT_HANDLE handle) { return *static_cast<Object*>(handle); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EVT_HANDLE WINAPI EvtQuery(EVT_HANDLE /*session*/, LPCWSTR /*channel*/, LPCWSTR filter, DWORD flags) {
  const wchar_t* const bound = std::wcsstr(filter, L">=");
  const u64 first = bound == nullptr ? 0 : std::stoull(bound + 2);
  auto entries = filtered(system_log(), [&](const Entry& entry) { return entry.number >= first; });
  if ((flags & EvtQueryReverseDirection) == 0) std::ranges::reverse(entries);
  return new Object{entries};
}

WINBOOL WINAPI EvtNext(EVT_HANDLE query, DWORD /*room*/, EVT_HANDLE* events, DWORD /*timeout*/, DWORD /*flags*/,
                       PDWORD count) {
  std::vector<Entry>& left = object_of(query).entries;
  if (left.empty()) return FALSE;
  *events = new Object{{left.back()}};
  *count = 1;
  left.pop_back();
  return TRUE;
}

EVT_HANDLE WINAPI EvtCreateRenderContext(DWORD /*count*/, LPCWSTR* /*paths*/, DWORD part) {
  return new Object{.part = part};
}

// The strings go behind the values, since the event may be closed before they are read.
WINBOOL WINAPI EvtRender(EVT_HANDLE context, EVT_HANDLE event, DWORD /*flags*/, DWORD room, PVOID buffer, PDWORD bytes,
                         PDWORD count) {
  const Entry& entry = object_of(event).entries.front();
  const bool is_system = object_of(context).part == EvtRenderContextSystem;
  const std::wstring& text = is_system ? entry.source : entry.data;
  *count = is_system ? EvtSystemPropertyIdEND : 1;
  *bytes = static_cast<DWORD>((*count * sizeof(EVT_VARIANT)) + ((text.size() + 1) * sizeof(wchar_t)));
  if (room < *bytes) return FALSE;
  auto* const values = static_cast<EVT_VARIANT*>(buffer);
  values[0].Type = EvtVarTypeString;
  values[0].StringVal = std::wcscpy(reinterpret_cast<wchar_t*>(values + *count), text.c_str());
  if (!is_system) return TRUE;
  values[EvtSystemEventID].UInt16Val = entry.id;
  values[EvtSystemEventRecordId].UInt64Val = entry.number;
  return TRUE;
}

WINBOOL WINAPI EvtClose(EVT_HANDLE handle) {
  delete &object_of(handle);
  return TRUE;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
