// libnvidia-ml.so.1 over the cards in SIMULATED_CUDA. It numbers them backwards, since NVML's order is its
// own. It is written to our declarations, which tests/abi holds against nvml.h.
#include <fmt/core.h>

#include <utility>

#include "model/device_info.h"
#include "os/files.h"
#include "stand_ins/runtime.h"
#include "stand_ins/system.h"
#include "telemetry/nvml_abi.h"

using namespace vramwalk;
using namespace vramwalk::sim;
using nvml::Handle;

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kDriverNotLoaded = 9;
constexpr int kTimeout = 10;
constexpr int kVersionMismatch = 25;
constexpr int kUnsignedValue = 1;

constexpr double kCrcErrorsPerSecond = 500;  // in each of NVLink's two fields

constexpr int kHighestWorkingCelsius = 90;
constexpr int kShutdownCelsius = 95;

std::vector<CardSpec> cards = parse_cards(os::environment("SIMULATED_CUDA").value_or(""));
const CardSpec* watched = nullptr;
bool xid_delivered = false;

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

u32 memory_mhz_of(const CardSpec& card) {
  constexpr double kLostInP2 = 125;
  return static_cast<u32>(card.default_memory_mhz() + card.overclock_mhz() - (card.has("consumer") ? kLostInP2 : 0));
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

// Only a card with peers has NVLink, unless that is its trouble.
std::optional<int> nvlink_errors_of(const CardSpec& card, u32 field) {
  if (card.peer_gbps == 0 && !card.trouble.starts_with("nvlink-")) return std::nullopt;
  if (field == nvml::kNvlinkRecoveriesField) return card.suffers("nvlink-recovery") ? 1 : 0;
  return static_cast<int>(card.seconds_of("nvlink-crc") * kCrcErrorsPerSecond);
}

std::optional<int> field_of(const CardSpec& card, u32 field) {
  if (field == nvml::kNvlinkFlitErrorsField || field == nvml::kNvlinkDataErrorsField ||
      field == nvml::kNvlinkRecoveriesField)
    return nvlink_errors_of(card, field);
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
  copy_text(version, static_cast<int>(length), "580.00");
  return nvml::kSuccess;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Handle* device) {
  for (size_t index = 0; index < cards.size(); ++index) {
    if (as_pci_address(address) != fmt::format("0000:{:02x}:00.0", index + 1)) continue;
    *device = &cards[index];
    return nvml::kSuccess;
  }
  return kNotFound;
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
    ANSWER(require(!card.has("consumer")); copy_text(serial, static_cast<int>(length), fmt::format("165000000{}", &card - cards.data())))
int nvmlDeviceGetPciInfo_v3(Handle device, nvml::PciInfo* pci)
    ANSWER_ALWAYS(pci->subsystem = card.has("consumer") ? 0x403b1458 : 0x16c110de;
                  copy_text(pci->address.data(), static_cast<int>(pci->address.size()), fmt::format("00000000:{:02X}:00.0", card.number + 1)))

// In a narrow slot, the highest figures too are the slot's.
int nvmlDeviceGetGpuMaxPcieLinkGeneration(Handle device, u32* generation) ANSWER(*generation = 5)
int nvmlDeviceGetMaxPcieLinkGeneration(Handle device, u32* generation) ANSWER(*generation = card.suffers("narrow-slot") ? 3 : 5)
int nvmlDeviceGetCurrPcieLinkGeneration(Handle device, u32* generation)
    ANSWER(*generation = card.suffers("narrow-slot") || card.suffers("generation") ? 1 : 5)
int nvmlDeviceGetMaxPcieLinkWidth(Handle device, u32* width) ANSWER(*width = card.suffers("narrow-slot") ? 4 : 16)
int nvmlDeviceGetCurrPcieLinkWidth(Handle device, u32* width)
    ANSWER(*width = card.suffers("narrow-slot") || card.suffers("lanes") ? 4 : 16)
int nvmlDeviceGetPcieReplayCounter(Handle device, u32* count) ANSWER(*count = card.suffers("replays") ? 5000 : 0)

int nvmlDeviceGetTemperature(Handle device, int /*sensor*/, u32* celsius) ANSWER_ALWAYS(*celsius = static_cast<u32>(card.celsius()))
int nvmlDeviceGetTemperatureThreshold(Handle device, int which, u32* celsius)
    ANSWER(require(!card.has("margins")); *celsius = which == nvml::kShutdown ? kShutdownCelsius : kHighestWorkingCelsius)
int nvmlDeviceGetMarginTemperature(Handle device, nvml::TemperatureMargin* margin)
    ANSWER(require(margin->version == 0x01000008, kVersionMismatch);
           margin->celsius = kHighestWorkingCelsius - static_cast<int>(card.celsius()))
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
int nvmlDeviceGetPerformanceState(Handle device, u32* state) ANSWER(*state = card.has("consumer") ? 2 : 0)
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
int nvmlDeviceGetFieldValues(Handle device, int /*count*/, nvml::FieldValue* field)
    ANSWER_ALWAYS(const auto value = field_of(card, field->field);
                  field->status = value ? nvml::kSuccess : kNotSupported;
                  field->type = kUnsignedValue;
                  field->value = static_cast<u32>(value.value_or(0)))

int nvmlDeviceGetMemoryInfo_v2(Handle device, nvml::MemoryInfo* memory)
    ANSWER(require(memory->version == 0x02000028, kVersionMismatch); require(!card.integrated);
           memory->total = card.memory; memory->used = card.busy)

// Under MPS, the first list has only the server.
int nvmlDeviceGetComputeRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, card.has("unlisted") ? 0 : (card.has("mps") ? 1 : flag(has_loaded_cuda()) + card.others), 100))
int nvmlDeviceGetMPSComputeRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, card.has("mps") ? 1 + card.others : 0, 200))
int nvmlDeviceGetGraphicsRunningProcesses_v2(Handle device, u32* count, nvml::ProcessInfo* processes)
    ANSWER(list(count, processes, flag(card.has("drawing")), 300))

int nvmlEventSetCreate(Handle* set) {
  *set = static_cast<void*>(&watched);
  return nvml::kSuccess;
}

int nvmlDeviceRegisterEvents(Handle device, u64 types, Handle /*set*/) ANSWER(watched = types == nvml::kXidEvents ? &card : nullptr)

int nvmlEventSetWait_v2(Handle /*set*/, nvml::EventData* data, u32 /*milliseconds*/) {
  const bool is_due = watched != nullptr && watched->trouble.starts_with("xid-") && watched->suffers(watched->trouble);
  if (!is_due || std::exchange(xid_delivered, true)) return kTimeout;
  data->type = nvml::kXidEvents;
  data->xid = std::stoull(watched->trouble.substr(4));
  return nvml::kSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
// clang-format on
