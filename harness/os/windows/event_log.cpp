#include "os/event_log.h"

#include <span>

#include "base/text.h"
#include "os/shared_library.h"
#include "os/windows/api.h"
// It needs <windows.h> first.
#include <winevt.h>

namespace vramwalk::os {
namespace {

// Linking to the library would have Windows look for it in the program's folder first.
struct EventApi {
  decltype(&::EvtQuery) query = nullptr;
  decltype(&::EvtNext) next = nullptr;
  decltype(&::EvtCreateRenderContext) create_context = nullptr;
  decltype(&::EvtRender) render = nullptr;
  decltype(&::EvtClose) close = nullptr;
};

std::string text_of(const EVT_VARIANT& value) {
  if (value.Type == EvtVarTypeString && value.StringVal != nullptr) return narrow(value.StringVal);
  if (value.Type != (EvtVarTypeString | EVT_VARIANT_TYPE_ARRAY)) return "";
  return joined(transformed(std::span(value.StringArr, value.Count), [](const wchar_t* each) { return narrow(each); }),
                " ");
}

class SystemLog final : public EventLog {
 public:
  explicit SystemLog(const EventApi& api) : api_(api) {}

  [[nodiscard]] std::optional<u64> next_number() const override {
    const std::vector<SystemEvent> newest = find("*", EvtQueryReverseDirection, 1);
    return newest.empty() ? std::nullopt : std::optional(newest.front().number + 1);
  }

  [[nodiscard]] std::vector<SystemEvent> events_from(u64 number) const override {
    constexpr size_t kMostAtOnce = 256;
    return find(fmt::format("*[System[(Level=1 or Level=2 or Level=3) and EventRecordID>={}]]", number),
                EvtQueryForwardDirection, kMostAtOnce);
  }

 private:
  using Owned = std::unique_ptr<void, decltype(&::EvtClose)>;

  [[nodiscard]] std::vector<SystemEvent> find(const std::string& filter, DWORD direction, size_t most) const {
    const Owned query(api_.query(nullptr, L"System", widen(filter).c_str(), EvtQueryChannelPath | direction),
                      api_.close);
    std::vector<SystemEvent> events;
    EVT_HANDLE handle = nullptr;
    DWORD count = 0;
    while (query && events.size() < most && api_.next(query.get(), 1, &handle, INFINITE, 0, &count) != FALSE) {
      const Owned event(handle, api_.close);
      std::vector<EVT_VARIANT> storage;
      const auto system = values_of(handle, EvtRenderContextSystem, storage);
      if (system.size() <= EvtSystemEventRecordId) break;
      events.push_back({system[EvtSystemEventRecordId].UInt64Val, text_of(system[EvtSystemProviderName]),
                        system[EvtSystemEventID].UInt16Val, ""});
      // Drivers' events have no message, only these strings.
      events.back().data = trimmed(joined(transformed(values_of(handle, EvtRenderContextUser, storage), text_of), " "));
    }
    return events;
  }

  // The values lie at the start of `storage`, and what they point to behind them.
  std::span<const EVT_VARIANT> values_of(EVT_HANDLE event, DWORD part, std::vector<EVT_VARIANT>& storage) const {
    const Owned context(api_.create_context(0, nullptr, part), api_.close);
    DWORD bytes = 0;
    DWORD count = 0;
    api_.render(context.get(), event, EvtRenderEventValues, 0, nullptr, &bytes, &count);
    storage.assign((bytes / sizeof(EVT_VARIANT)) + 1, {});
    const BOOL rendered =
        api_.render(context.get(), event, EvtRenderEventValues, bytes, storage.data(), &bytes, &count);
    return std::span(storage).first(rendered != FALSE ? count : 0);
  }

  EventApi api_;
};

}  // namespace

std::unique_ptr<EventLog> open_event_log() {
  std::string error;
  const auto library = SharedLibrary::open("wevtapi.dll", error);
  EventApi api;
  const bool is_whole = library && library->bind(api.query, "EvtQuery") && library->bind(api.next, "EvtNext") &&
                        library->bind(api.create_context, "EvtCreateRenderContext") &&
                        library->bind(api.render, "EvtRender") && library->bind(api.close, "EvtClose");
  return is_whole ? std::make_unique<SystemLog>(api) : nullptr;
}

}  // namespace vramwalk::os
