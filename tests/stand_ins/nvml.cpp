// libnvidia-ml.so.1 over the cards in SIMULATED_CUDA. It has no call that takes a number, since NVML's order is its
// own.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <fmt/core.h>
#include <nvml.h>
#include <unistd.h>

#include <utility>

#include "core/device_info.h"
#include "os/files.h"
#include "stand_ins/runtime.h"

using namespace vramwalk;
using namespace vramwalk::sim;

namespace {

std::vector<CardSpec> cards = parse_cards(os::environment("SIMULATED_CUDA").value_or(""));
const CardSpec* watched = nullptr;
bool xid_delivered = false;

const CardSpec& card_of(nvmlDevice_t device) { return *reinterpret_cast<const CardSpec*>(device); }

nvmlReturn_t answer(nvmlDevice_t device, bool on_geforce, const std::function<void(const CardSpec&)>& body) {
  const CardSpec& card = card_of(device);
  while (card.suffers("stuck-nvml")) ::pause();
  if (card.suffers("xid-79")) return NVML_ERROR_GPU_IS_LOST;
  if (card.geforce && !on_geforce) return NVML_ERROR_NOT_SUPPORTED;
  body(card);
  return NVML_SUCCESS;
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
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

nvmlReturn_t nvmlInit_v2() { return cards.empty() ? NVML_ERROR_DRIVER_NOT_LOADED : NVML_SUCCESS; }

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  copy_text(version, static_cast<int>(length), "580.00");
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* address, nvmlDevice_t* device) {
  for (size_t index = 0; index < cards.size(); ++index) {
    if (as_pci_address(address) != fmt::format("0000:{:02x}:00.0", index + 1)) continue;
    *device = reinterpret_cast<nvmlDevice_t>(&cards[index]);
    return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t device, char* version, unsigned length)
    ANSWER_ALWAYS(copy_text(version, static_cast<int>(length), card.vbios))
nvmlReturn_t nvmlDeviceGetSerial(nvmlDevice_t device, char* serial, unsigned length)
    ANSWER(copy_text(serial, static_cast<int>(length), fmt::format("165000000{}", &card - cards.data())))
nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned* generation) ANSWER(*generation = 5)
nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned* width) ANSWER(*width = 16)
nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* width) ANSWER(*width = 16)
nvmlReturn_t nvmlDeviceGetPcieReplayCounter(nvmlDevice_t device, unsigned* count) ANSWER(*count = 0)
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t /*sensor*/, unsigned* celsius)
    ANSWER_ALWAYS(*celsius = static_cast<unsigned>(card.celsius()))
nvmlReturn_t nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device, nvmlTemperatureThresholds_t which, unsigned* celsius)
    ANSWER(*celsius = which == NVML_TEMPERATURE_THRESHOLD_SHUTDOWN ? 95 : 87)
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned* milliwatts) ANSWER(*milliwatts = 270'000)
nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) ANSWER(*milliwatts = 300'000)
nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* mhz)
    ANSWER(*mhz = type == NVML_CLOCK_MEM ? 2600 : 1900; *mhz -= card.suffers("throttle") ? 400 : 0)
// Like an older driver, it has only the former name.
nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device, unsigned long long* reasons)
    ANSWER(*reasons = card.suffers("throttle") ? nvmlClocksEventReasonSwThermalSlowdown : nvmlClocksEventReasonSwPowerCap)
nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type, nvmlEccCounterType_t /*counter*/,
                                         unsigned long long* count)
    ANSWER(*count = card.suffers(type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? "corrected" : "uncorrected") ? 5 : 2)
nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned* corrected, unsigned* uncorrected, unsigned* pending,
                                       unsigned* failed)
    ANSWER(*corrected = 0; *uncorrected = 1; *pending = card.suffers("remap-pending") ? 1 : 0;
           *failed = card.suffers("remap-failed") ? 1 : 0)
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int /*count*/, nvmlFieldValue_t* field)
    ANSWER_ALWAYS(field->nvmlReturn = field->fieldId == NVML_FI_DEV_MEMORY_TEMP ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
                  field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
                  field->value.uiVal = card.geforce ? 0 : static_cast<unsigned>(card.celsius()) + 6)
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count, nvmlProcessInfo_v2_t* processes)
    ANSWER(*count = 1 + static_cast<unsigned>(card.others); std::fill_n(processes, *count, nvmlProcessInfo_v2_t{}))

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t* set) {
  *set = reinterpret_cast<nvmlEventSet_t>(&watched);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types, nvmlEventSet_t /*set*/)
    ANSWER(watched = types == nvmlEventTypeXidCriticalError ? &card : nullptr)

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t /*set*/, nvmlEventData_t* data, unsigned /*milliseconds*/) {
  const bool is_due = watched != nullptr && watched->trouble.starts_with("xid-") && watched->suffers(watched->trouble);
  if (!is_due || std::exchange(xid_delivered, true)) return NVML_ERROR_TIMEOUT;
  data->eventType = nvmlEventTypeXidCriticalError;
  data->eventData = std::stoull(watched->trouble.substr(4));
  return NVML_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// clang-format on
