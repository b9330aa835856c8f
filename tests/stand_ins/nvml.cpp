// libnvidia-ml.so.1 over the cards in SIMULATED_CUDA. It numbers them backwards, since NVML's order is its
// own. It is written to our declarations, which tests/abi holds against nvml.h.
#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "model/device_info.h"
#include "os/files.h"
#include "stand_ins/runtime.h"
#include "stand_ins/system.h"
#include "telemetry/nvml_abi.h"

using namespace vramwalk;
using namespace vramwalk::sim;
using nvml::Handle;

namespace {

using nvml::kNotSupported;

constexpr int kDriverNotLoaded = 9;
constexpr int kTimeout = 10;
constexpr int kVersionMismatch = 25;
constexpr int kUnsignedValue = 1;

constexpr double kCrcErrorsPerSecond = 1000;
constexpr u64 kSwitchedLinks = 18;

constexpr int kHighestWorkingCelsius = 90;
constexpr int kShutdownCelsius = 95;

std::vector<CardSpec> cards = parse_cards(os::environment("SIMULATED_CUDA").value_or(""));
// The handles of MIG instances point here, and those of their cards into `cards`.
std::vector<CardSpec> instances = cards;

// The card whose Xid is still to be delivered.
struct EventSet {
  const CardSpec* watched = nullptr;
};

int answer(Handle device, bool on_geforce, const std::function<void(const CardSpec&)>& body) {
  const auto& card = *static_cast<const CardSpec*>(device);
  if (card.suffers("stuck-nvml")) never_return();
  if (card.suffers("xid-79")) return nvml::kGpuIsLost;
  if (card.geforce && !on_geforce) return kNotSupported;
  try {
    body(card);
  } catch (const Refusal& refusal) {
    return refusal.status;
  }
  return nvml::kSuccess;
}

void require(bool condition, int status = kNotSupported) {
  if (!condition) throw Refusal{status};
}

u32 flag(bool is_set) { return is_set ? 1 : 0; }

bool is_in_p2(const CardSpec& card) { return card.has("consumer") && (card.has("capped") || !is_at_full_clock()); }

u32 memory_mhz_of(const CardSpec& card) {
  constexpr double kLostInP2 = 125;
  if (card.integrated) return 0;
  return static_cast<u32>(card.default_memory_mhz() + card.overclock_mhz() - (is_in_p2(card) ? kLostInP2 : 0));
}

u64 reasons_of(const CardSpec& card) {
  if (card.suffers("power-brake")) return nvml::kPowerBrakeReason | nvml::kSlowdownReason;
  if (card.suffers("thermal-slowdown")) return nvml::kHardThermalReason | nvml::kSlowdownReason;
  if (card.suffers("slowdown")) return nvml::kSlowdownReason;
  return card.suffers("throttle") ? nvml::kSoftThermalReason : nvml::kPowerCapReason;
}

// Each card has had two errors of either kind in its life. Under MIG it gives no other counts.
u64 ecc_errors_of(const CardSpec& card, int kind, int span) {
  require(!card.has("consumer") && !card.has("ecc-off") && (span == nvml::kAggregate || !card.has("mig")));
  return (span == nvml::kAggregate ? 2U : 0U) +
         (card.suffers(kind == nvml::kCorrected ? "corrected" : "uncorrected") ? 3U : 0U);
}

// Without a word on it, a card has all its links and leads them to a switch if it is faster than PCIe, or if it or a
// peer has trouble with them.
u64 active_links_of(const CardSpec& card) {
  if (!card.bridges.empty()) return card.bridges.size();
  const auto has_trouble = [](const CardSpec& each) { return each.trouble.starts_with("nvlink-"); };
  const bool is_joined =
      card.peer_gbps >= 100 || has_trouble(card) || (card.peer_gbps > 0 && std::ranges::any_of(cards, has_trouble));
  return card.nvlinks.value_or(is_joined ? kSwitchedLinks : 0);
}

// Every card of a machine has as many as the one with most.
u64 links_of_machine() {
  return std::ranges::max(
      transformed(cards, [](const CardSpec& card) { return card.nvlinks ? kSwitchedLinks : active_links_of(card); }));
}

bool is_link_active(const CardSpec& card, u32 link) {
  require(link < links_of_machine());
  return link + flag(card.suffers("nvlink-down")) < active_links_of(card);
}

// The errors are on the second link. Hopper and Blackwell answer the totals of earlier cards with zero.
std::optional<int> nvlink_errors_of(const CardSpec& card, const nvml::FieldValue& asked) {
  constexpr u64 kHopper = 90;
  constexpr u64 kBlackwell = 100;
  const auto field = static_cast<int>(asked.field);
  if (active_links_of(card) == 0 || asked.scope >= links_of_machine()) return std::nullopt;
  std::pair fields{nvml::kNvlinkDataErrorsField, nvml::kNvlinkRecoveriesField};
  const bool is_total = field == fields.first || field == fields.second || field == nvml::kNvlinkFlitErrorsField;
  if (card.capability() >= kHopper) fields = {nvml::kLinkCrcErrorsField, nvml::kLinkRecoveriesField};
  if (card.capability() >= kBlackwell) fields = {nvml::kLink5SymbolErrorsField, nvml::kLink5RecoveriesField};
  if (field != fields.first && field != fields.second) return is_total ? std::optional(0) : std::nullopt;
  if (!is_total && asked.scope != 1) return 0;
  return static_cast<int>(field == fields.first ? card.seconds_of("nvlink-crc") * kCrcErrorsPerSecond
                                                : flag(card.suffers("nvlink-recovery")));
}

// As on a real card, it falls faster than the core's temperature rises.
int margin_of(const CardSpec& card) {
  const double rise = card.has("margins") ? card.celsius() - card.first_celsius : 0;
  return kHighestWorkingCelsius - static_cast<int>(card.celsius() + (rise / 4));
}

void describe_address(nvml::PciInfo* pci, u64 card) {
  copy_text(pci->address.data(), static_cast<int>(pci->address.size()), fmt::format("00000000:{:02X}:00.0", card + 1));
}

// A partitioned card holds some memory itself, and counts what its instances hold.
u64 used_bytes_of(const CardSpec& card) {
  const bool is_whole = card.name.find(" MIG ") != std::string::npos && &card == &cards[card.number];
  return card.busy + card.page_cache + (is_whole ? card.memory / 8 : 0);
}

// The errors are on the second of ten links.
std::optional<int> c2c_field_of(const CardSpec& card, const nvml::FieldValue& asked) {
  constexpr int kC2cLinks = 10;
  if (!card.has("c2c") || asked.scope >= kC2cLinks) return std::nullopt;
  const double errors = (card.seconds_of("c2c-crc") * kCrcErrorsPerSecond) + flag(card.suffers("c2c-replay"));
  switch (asked.field) {
    case nvml::kC2cLinksField: return kC2cLinks;
    case nvml::kC2cActiveField: return 1;
    case nvml::kC2cErrorsField:
    case nvml::kC2cReplaysField: return asked.scope == 1 ? static_cast<int>(errors) : 0;
    case nvml::kC2cRepeatedReplaysField: return 0;
    default: return std::nullopt;
  }
}

// The numbers are written out as nvml.h has them. A sound card says of each trouble in the mask that it has not got it.
void describe_fabric(const CardSpec& card, nvml::FabricInfo* fabric) {
  const bool has_summary = fabric->version == 0x03000028 && !card.has("old-fabric");
  require(has_summary || fabric->version == 0x02000024, kVersionMismatch);
  if (!card.has("fabric") && !card.has("old-fabric")) return;
  fabric->state = card.suffers("fabric-waiting") ? 2 : 3;
  fabric->status = card.suffers("fabric-failed") ? kTimeout : nvml::kSuccess;
  fabric->health = 0x1aa;
  if (card.suffers("fabric-bandwidth")) fabric->health = 0x1a9;
  if (card.suffers("fabric-route")) fabric->health = 0x19a;
  if (card.suffers("fabric-set-up")) fabric->health = 0x4aa;
  if (has_summary) fabric->summary = fabric->health == 0x1aa ? 1 : 2;
}

std::optional<int> field_of(const CardSpec& card, const nvml::FieldValue& asked) {
  const u32 field = asked.field;
  if (const auto errors = nvlink_errors_of(card, asked)) return errors;
  if (const auto of_c2c = c2c_field_of(card, asked)) return of_c2c;
  if (field == nvml::kMemoryTemperatureField)
    return card.geforce || card.has("consumer") ? 0 : static_cast<int>(card.celsius()) + 6;
  if (field == nvml::kShutdownMarginField && card.has("margins")) return kHighestWorkingCelsius - kShutdownCelsius;
  if (field != nvml::kRecoveryActionField || card.geforce) return std::nullopt;
  return card.trouble.starts_with("recovery-") && card.suffers(card.trouble) ? std::stoi(card.trouble.substr(9)) : 0;
}

void list(u32* count, nvml::ProcessInfo* processes, u64 length, u32 first_id) {
  *count = static_cast<u32>(length);
  for (u32 index = 0; index < length; ++index) processes[index] = {first_id + index, 0, {}};
}

}  // namespace

#define ANSWER(...)                                                                            \
  {                                                                                            \
    return answer(device, false, [&]([[maybe_unused]] const CardSpec& card) { __VA_ARGS__; }); \
  }
#define ANSWER_ALWAYS(...)                                                                    \
  {                                                                                           \
    return answer(device, true, [&]([[maybe_unused]] const CardSpec& card) { __VA_ARGS__; }); \
  }

// clang-format off
// NOLINTBEGIN(readability-identifier-naming): the names are NVML's
extern "C" {

int nvmlInit_v2() { return cards.empty() || cards[0].calls.contains("nvmlInit_v2") ? kDriverNotLoaded : nvml::kSuccess; }

int nvmlSystemGetDriverVersion(char* version, u32 length) {
  copy_text(version, static_cast<int>(length), cards.at(0).release);
  return nvml::kSuccess;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* device) {
  for (size_t index = 0; index < cards.size(); ++index) {
    if (as_pci_address(address) != fmt::format("0000:{:02x}:00.0", index + 1)) continue;
    *device = &cards[index];
    return nvml::kSuccess;
  }
  return nvml::kNotFound;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Handle* device) {
  for (CardSpec& instance : instances) {
    if (uuid != replaced(uuid_on_bus(static_cast<int>(instance.number) + 1), "GPU", "MIG")) continue;
    *device = &instance;
    return nvml::kSuccess;
  }
  return nvml::kNotFound;
}

int nvmlSystemGetProcessName(u32 id, char* name, u32 length) {
  const bool is_ours = id == 100 && has_loaded_driver();
  const char* const other = id == 300 ? "/usr/lib/xorg/Xorg" : "/usr/bin/python3";
  copy_text(name, static_cast<int>(length), is_ours ? "vramwalk" : other);
  return nvml::kSuccess;
}

int nvmlSystemGetCudaDriverVersion(int* version) {
  *version = cards[0].driver == 0 ? 13000 : static_cast<int>(cards[0].driver);
  return nvml::kSuccess;
}

int nvmlDeviceGetCount_v2(u32* count) {
  *count = static_cast<u32>(cards.size());
  return nvml::kSuccess;
}

int nvmlDeviceGetHandleByIndex_v2(u32 index, Handle* device) {
  *device = &cards.at(cards.size() - 1 - index);
  return nvml::kSuccess;
}

int nvmlDeviceGetName(Handle device, char* name, u32 length) ANSWER_ALWAYS(copy_text(name, static_cast<int>(length), card.name))
int nvmlDeviceGetUUID(Handle device, char* uuid, u32 length)
    ANSWER_ALWAYS(copy_text(uuid, static_cast<int>(length), uuid_on_bus(static_cast<int>(card.number) + 1)))
int nvmlDeviceGetCudaComputeCapability(Handle device, int* major, int* minor)
    ANSWER_ALWAYS(*major = static_cast<int>(card.capability() / 10); *minor = static_cast<int>(card.capability() % 10))
int nvmlDeviceGetMigMode(Handle device, u32* current, u32* pending) ANSWER(*current = *pending = flag(card.has("mig")))
int nvmlDeviceGetVbiosVersion(Handle device, char* version, u32 length)
    ANSWER_ALWAYS(copy_text(version, static_cast<int>(length), card.vbios))
int nvmlDeviceGetSerial(Handle device, char* serial, u32 length)
    ANSWER(require(!card.has("consumer")); copy_text(serial, static_cast<int>(length), fmt::format("165000000{}", card.number)))
int nvmlDeviceGetPciInfo_v3(Handle device, nvml::PciInfo* pci)
    ANSWER_ALWAYS(pci->subsystem = card.has("consumer") ? 0x403b1458 : 0x16c110de;
                  describe_address(pci, card.number))

// In a narrow slot, the highest figures too are the slot's.
int nvmlDeviceGetGpuMaxPcieLinkGeneration(Handle device, u32* generation) ANSWER(*generation = 5)
int nvmlDeviceGetMaxPcieLinkGeneration(Handle device, u32* generation) ANSWER(*generation = card.suffers("narrow-slot") ? 3 : 5)
int nvmlDeviceGetCurrPcieLinkGeneration(Handle device, u32* generation)
    ANSWER(*generation = card.suffers("narrow-slot") || card.suffers("generation") ? 1 : 5)
int nvmlDeviceGetMaxPcieLinkWidth(Handle device, u32* width) ANSWER(*width = card.suffers("narrow-slot") ? 4 : 16)
int nvmlDeviceGetCurrPcieLinkWidth(Handle device, u32* width)
    ANSWER(*width = card.suffers("narrow-slot") || card.suffers("lanes") ? 4 : 16 / (card.suffers("x8") ? 2 : 1))
int nvmlDeviceGetPcieReplayCounter(Handle device, u32* count) ANSWER(*count = card.suffers("replays") ? 5000 : 0)

int nvmlDeviceGetTemperature(Handle device, int /*sensor*/, u32* celsius) ANSWER_ALWAYS(*celsius = static_cast<u32>(card.celsius()))
int nvmlDeviceGetTemperatureThreshold(Handle device, int which, u32* celsius)
    ANSWER(require(!card.has("margins")); *celsius = which == nvml::kShutdown ? kShutdownCelsius : kHighestWorkingCelsius)
int nvmlDeviceGetMarginTemperature(Handle device, nvml::TemperatureMargin* margin)
    ANSWER(require(margin->version == 0x01000008, kVersionMismatch);
           margin->celsius = margin_of(card))
int nvmlDeviceGetPowerUsage(Handle device, u32* milliwatts) ANSWER(*milliwatts = 270'000)
int nvmlDeviceGetEnforcedPowerLimit(Handle device, u32* milliwatts) ANSWER(*milliwatts = static_cast<u32>(card.watts * 1000))
int nvmlDeviceGetClockInfo(Handle device, int type, u32* mhz)
    ANSWER(*mhz = type == nvml::kMemoryClock ? memory_mhz_of(card) : 1900;
           *mhz -= type != nvml::kMemoryClock && card.suffers("throttle") ? 400U : 0U;
           *mhz /= card.suffers("battery") ? 4U : 1U)
int nvmlDeviceGetMaxClockInfo(Handle device, int type, u32* mhz)
    ANSWER(*mhz = type == nvml::kMemoryClock ? static_cast<u32>(card.default_memory_mhz()) : 2100)
int nvmlDeviceGetGpcClkVfOffset(Handle device, int* offset) ANSWER(require(card.has("consumer")); *offset = 0)
int nvmlDeviceGetMemClkVfOffset(Handle device, int* offset)
    ANSWER(require(card.has("consumer")); *offset = 2 * static_cast<int>(card.overclock_mhz()))
int nvmlDeviceGetPerformanceState(Handle device, u32* state) ANSWER(*state = is_in_p2(card) ? 2 : 0)
// Like an older driver, it has only the former name.
int nvmlDeviceGetCurrentClocksThrottleReasons(Handle device, u64* reasons) ANSWER(*reasons = reasons_of(card))

int nvmlDeviceGetEccMode(Handle device, u32* current, u32* pending) ANSWER(require(!card.has("consumer")); *current = *pending = flag(!card.has("ecc-off")))
int nvmlDeviceGetTotalEccErrors(Handle device, int kind, int span, u64* count) ANSWER(*count = ecc_errors_of(card, kind, span))
int nvmlDeviceGetRemappedRows(Handle device, u32* corrected, u32* uncorrected, u32* pending, u32* failed)
    ANSWER(require(!card.has("mig") && !card.has("consumer") && !card.suffers("retired-pages"));
           *corrected = 0; *uncorrected = card.suffers("remapped-rows") ? 512 : 1;
           *pending = flag(card.suffers("remap-pending")); *failed = flag(card.suffers("remap-failed")))
int nvmlDeviceGetRetiredPages(Handle device, int /*cause*/, u32* count, u64* /*addresses*/)
    ANSWER(require(card.suffers("retired-pages")); *count = 32; throw Refusal{nvml::kInsufficientSize})
int nvmlDeviceGetUnrepairableMemoryFlag_v1(Handle device, u32* is_set) ANSWER(*is_set = flag(card.suffers("unrepairable")))
int nvmlDeviceGetSramEccErrorStatus(Handle device, nvml::SramErrors* errors)
    ANSWER(require(errors->version == 0x01000068, kVersionMismatch); errors->threshold_exceeded = flag(card.suffers("sram")))
int nvmlDeviceGetRepairStatus(Handle device, nvml::RepairStatus* repairs)
    ANSWER(require(repairs->version == 0x0100000c, kVersionMismatch);
           repairs->channel_pending = flag(card.suffers("channel-repair")); repairs->tpc_pending = flag(card.suffers("tpc-repair")))
int nvmlDeviceGetNvLinkState(Handle device, u32 link, u32* is_active) ANSWER(*is_active = flag(is_link_active(card, link)))
int nvmlDeviceGetNvLinkRemoteDeviceType(Handle device, u32 /*link*/, u32* type) ANSWER(*type = card.bridges.empty() ? nvml::kSwitchEnd : 0)
int nvmlDeviceGetNvLinkRemotePciInfo_v2(Handle device, u32 link, nvml::PciInfo* pci)
    ANSWER(require(link < card.bridges.size()); describe_address(pci, card.bridges[link]))
int nvmlDeviceGetGpuFabricInfoV(Handle device, nvml::FabricInfo* fabric) ANSWER(describe_fabric(card, fabric))
int nvmlDeviceGetC2cModeInfoV(Handle device, u32* is_enabled) ANSWER(*is_enabled = flag(card.has("c2c")))
int nvmlDeviceGetFieldValues(Handle device, int /*count*/, nvml::FieldValue* field)
    ANSWER_ALWAYS(const auto value = field_of(card, *field);
                  field->status = value ? nvml::kSuccess : kNotSupported;
                  field->type = kUnsignedValue;
                  field->value = static_cast<u32>(value.value_or(0)))

int nvmlDeviceGetMemoryInfo_v2(Handle device, nvml::MemoryInfo* memory)
    ANSWER(require(memory->version == 0x02000028, kVersionMismatch); require(!card.integrated);
           memory->total = card.memory; memory->used = used_bytes_of(card))

// Under MPS, the first list has only the server.
int nvmlDeviceGetComputeRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, card.has("unlisted") ? 0 : (card.has("mps") ? 1 : flag(has_loaded_driver()) + card.others), 100))
int nvmlDeviceGetMPSComputeRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, card.has("mps") ? 1 + card.others : 0, 200))
int nvmlDeviceGetGraphicsRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, flag(card.has("drawing") || card.has("gaming")), 300))
int nvmlDeviceGetProcessUtilization(Handle device, nvml::ProcessLoad* loads, u32* count, u64 /*since*/)
    ANSWER(require(card.has("gaming"), nvml::kNotFound); *count = 1; loads[0] = {300, 0, 80, {}})

int nvmlEventSetCreate(Handle* set) {
  *set = new EventSet;
  return nvml::kSuccess;
}

int nvmlEventSetFree(Handle set) {
  delete static_cast<EventSet*>(set);
  return nvml::kSuccess;
}

int nvmlDeviceRegisterEvents(Handle device, u64 types, Handle set)
    ANSWER(static_cast<EventSet*>(set)->watched = types == nvml::kXidEvents ? &card : nullptr)

int nvmlEventSetWait_v2(Handle set, nvml::EventData* data, u32 /*milliseconds*/) {
  const CardSpec*& watched = static_cast<EventSet*>(set)->watched;
  if (watched == nullptr || !watched->trouble.starts_with("xid-") || !watched->suffers(watched->trouble)) return kTimeout;
  data->type = nvml::kXidEvents;
  data->xid = std::stoull(std::exchange(watched, nullptr)->trouble.substr(4));
  return nvml::kSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
// clang-format on
