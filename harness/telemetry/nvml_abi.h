// The few declarations of NVML that are needed. tests/abi holds them against nvml.h.
#pragma once

#include <array>
#include <cstddef>

#include "base/range.h"

namespace vramwalk::nvml {

using Handle = void*;

struct FieldValue {
  u32 field;
  u32 scope;
  i64 timestamp;
  i64 latency;
  int type;
  int status;
  u64 value;  // a union; the 32-bit kinds lie in its low half
};

struct EventData {
  Handle device;
  u64 type;
  u64 xid;
  std::array<u32, 2> instances;
};

struct ProcessInfo {
  u32 id;
  u64 memory_bytes;
  std::array<u32, 2> instances;
};

struct PciInfo {
  std::array<char, 16> short_address;
  std::array<u32, 4> place_and_id;
  u32 subsystem;
  std::array<char, 32> address;
};

// A structure that may grow begins with its size and its version.
template <class Structure>
inline constexpr u32 kFirstVersion = sizeof(Structure) | (1U << 24U);
template <class Structure>
inline constexpr u32 kSecondVersion = sizeof(Structure) | (2U << 24U);

struct MemoryInfo {
  u32 version;
  u64 total;
  u64 reserved;  // by the driver
  u64 free;
  u64 used;
};

struct SramErrors {
  u32 version;
  std::array<u64, 11> counts;
  u32 threshold_exceeded;
};

struct RepairStatus {
  u32 version;
  u32 channel_pending;
  u32 tpc_pending;
};

// The second version ends before the summary.
struct FabricInfo {
  u32 version;
  std::array<u32, 4> cluster;
  int status;
  u32 clique;
  std::uint8_t state;
  u32 health;
  std::uint8_t summary;
};
inline constexpr u32 kFabricInfo2 = offsetof(FabricInfo, summary) | (2U << 24U);
inline constexpr u32 kFabricInfo3 = sizeof(FabricInfo) | (3U << 24U);

struct ProcessLoad {
  u32 id;
  u64 timestamp;
  u32 core_percent;
  std::array<u32, 3> other_percents;
};

struct TemperatureMargin {
  u32 version;
  int celsius;
};

// Our name, the symbol, and the parameters. Any of them may be missing from a driver.
#define VRAMWALK_NVML_ENTRY_POINTS(X)                                                    \
  X(init, nvmlInit_v2, ())                                                               \
  X(driver_version, nvmlSystemGetDriverVersion, (char*, u32))                            \
  X(cuda_version, nvmlSystemGetCudaDriverVersion, (int*))                                \
  X(count, nvmlDeviceGetCount_v2, (u32*))                                                \
  X(by_index, nvmlDeviceGetHandleByIndex_v2, (u32, Handle*))                             \
  X(name, nvmlDeviceGetName, (Handle, char*, u32))                                       \
  X(uuid, nvmlDeviceGetUUID, (Handle, char*, u32))                                       \
  X(capability, nvmlDeviceGetCudaComputeCapability, (Handle, int*, int*))                \
  X(mig_mode, nvmlDeviceGetMigMode, (Handle, u32*, u32*))                                \
  X(by_address, nvmlDeviceGetHandleByPciBusId_v2, (const char*, Handle*))                \
  X(by_uuid, nvmlDeviceGetHandleByUUID, (const char*, Handle*))                          \
  X(vbios, nvmlDeviceGetVbiosVersion, (Handle, char*, u32))                              \
  X(serial, nvmlDeviceGetSerial, (Handle, char*, u32))                                   \
  X(link_generation, nvmlDeviceGetMaxPcieLinkGeneration, (Handle, u32*))                 \
  X(link_width, nvmlDeviceGetCurrPcieLinkWidth, (Handle, u32*))                          \
  X(slot_link_width, nvmlDeviceGetMaxPcieLinkWidth, (Handle, u32*))                      \
  X(full_link_generation, nvmlDeviceGetGpuMaxPcieLinkGeneration, (Handle, u32*))         \
  X(current_link_generation, nvmlDeviceGetCurrPcieLinkGeneration, (Handle, u32*))        \
  X(margin, nvmlDeviceGetMarginTemperature, (Handle, void*))                             \
  X(ecc_mode, nvmlDeviceGetEccMode, (Handle, u32*, u32*))                                \
  X(sram_errors, nvmlDeviceGetSramEccErrorStatus, (Handle, void*))                       \
  X(unrepairable, nvmlDeviceGetUnrepairableMemoryFlag_v1, (Handle, void*))               \
  X(replays, nvmlDeviceGetPcieReplayCounter, (Handle, u32*))                             \
  X(temperature, nvmlDeviceGetTemperature, (Handle, int, u32*))                          \
  X(threshold, nvmlDeviceGetTemperatureThreshold, (Handle, int, u32*))                   \
  X(power, nvmlDeviceGetPowerUsage, (Handle, u32*))                                      \
  X(power_limit, nvmlDeviceGetEnforcedPowerLimit, (Handle, u32*))                        \
  X(clock, nvmlDeviceGetClockInfo, (Handle, int, u32*))                                  \
  X(max_clock, nvmlDeviceGetMaxClockInfo, (Handle, int, u32*))                           \
  X(core_offset, nvmlDeviceGetGpcClkVfOffset, (Handle, int*))                            \
  X(memory_offset, nvmlDeviceGetMemClkVfOffset, (Handle, int*))                          \
  X(performance_state, nvmlDeviceGetPerformanceState, (Handle, u32*))                    \
  X(pci_info, nvmlDeviceGetPciInfo_v3, (Handle, void*))                                  \
  X(reasons, nvmlDeviceGetCurrentClocksEventReasons, (Handle, u64*))                     \
  X(old_reasons, nvmlDeviceGetCurrentClocksThrottleReasons, (Handle, u64*))              \
  X(ecc_errors, nvmlDeviceGetTotalEccErrors, (Handle, int, int, u64*))                   \
  X(remapped_rows, nvmlDeviceGetRemappedRows, (Handle, u32*, u32*, u32*, u32*))          \
  X(retired_pages, nvmlDeviceGetRetiredPages, (Handle, int, u32*, u64*))                 \
  X(pages_pending, nvmlDeviceGetRetiredPagesPendingStatus, (Handle, u32*))               \
  X(fields, nvmlDeviceGetFieldValues, (Handle, int, void*))                              \
  X(memory, nvmlDeviceGetMemoryInfo_v2, (Handle, void*))                                 \
  X(processes, nvmlDeviceGetComputeRunningProcesses_v2, (Handle, u32*, void*))           \
  X(graphics_processes, nvmlDeviceGetGraphicsRunningProcesses_v2, (Handle, u32*, void*)) \
  X(mps_clients, nvmlDeviceGetMPSComputeRunningProcesses_v2, (Handle, u32*, void*))      \
  X(process_loads, nvmlDeviceGetProcessUtilization, (Handle, void*, u32*, u64))          \
  X(process_name, nvmlSystemGetProcessName, (u32, char*, u32))                           \
  X(repairs, nvmlDeviceGetRepairStatus, (Handle, void*))                                 \
  X(nvlink_state, nvmlDeviceGetNvLinkState, (Handle, u32, u32*))                         \
  X(nvlink_end_type, nvmlDeviceGetNvLinkRemoteDeviceType, (Handle, u32, u32*))           \
  X(nvlink_end, nvmlDeviceGetNvLinkRemotePciInfo_v2, (Handle, u32, void*))               \
  X(fabric, nvmlDeviceGetGpuFabricInfoV, (Handle, void*))                                \
  X(c2c_mode, nvmlDeviceGetC2cModeInfoV, (Handle, void*))                                \
  X(create_events, nvmlEventSetCreate, (Handle*))                                        \
  X(free_events, nvmlEventSetFree, (Handle))                                             \
  X(register_events, nvmlDeviceRegisterEvents, (Handle, u64, Handle))                    \
  X(await_event, nvmlEventSetWait_v2, (Handle, void*, u32))

struct Api {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it expands to a declaration
#define VRAMWALK_NVML_MEMBER(name, symbol, parameters) int(*name) parameters = nullptr;
  VRAMWALK_NVML_ENTRY_POINTS(VRAMWALK_NVML_MEMBER)
#undef VRAMWALK_NVML_MEMBER
};

// Our name, the number, and the header's name.
#define VRAMWALK_NVML_CONSTANTS(X)                                                       \
  X(kSuccess, 0, NVML_SUCCESS)                                                           \
  X(kNotSupported, 3, NVML_ERROR_NOT_SUPPORTED)                                          \
  X(kNotFound, 6, NVML_ERROR_NOT_FOUND)                                                  \
  X(kInsufficientSize, 7, NVML_ERROR_INSUFFICIENT_SIZE)                                  \
  X(kGpuIsLost, 15, NVML_ERROR_GPU_IS_LOST)                                              \
  X(kCoreSensor, 0, NVML_TEMPERATURE_GPU)                                                \
  X(kShutdown, 0, NVML_TEMPERATURE_THRESHOLD_SHUTDOWN)                                   \
  X(kCoreClock, 1, NVML_CLOCK_SM)                                                        \
  X(kMemoryClock, 2, NVML_CLOCK_MEM)                                                     \
  X(kUnknownState, 32, NVML_PSTATE_UNKNOWN)                                              \
  X(kCorrected, 0, NVML_MEMORY_ERROR_TYPE_CORRECTED)                                     \
  X(kUncorrected, 1, NVML_MEMORY_ERROR_TYPE_UNCORRECTED)                                 \
  X(kVolatile, 0, NVML_VOLATILE_ECC)                                                     \
  X(kAggregate, 1, NVML_AGGREGATE_ECC)                                                   \
  X(kRetiredForSingleBits, 0, NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS) \
  X(kRetiredForDoubleBit, 1, NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR)            \
  X(kNvlinkFlitErrorsField, 38, NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL)           \
  X(kNvlinkDataErrorsField, 45, NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL)           \
  X(kNvlinkRecoveriesField, 59, NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL)           \
  X(kLinkRecoveriesField, 162, NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY)                     \
  X(kLinkCrcErrorsField, 163, NVML_FI_DEV_NVLINK_ERROR_DL_CRC)                           \
  X(kLink5RecoveriesField, 215, NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS)           \
  X(kLink5SymbolErrorsField, 221, NVML_FI_DEV_NVLINK_COUNT_SYMBOL_ERRORS)                \
  X(kSwitchEnd, 2, NVML_NVLINK_DEVICE_TYPE_SWITCH)                                       \
  X(kC2cLinksField, 170, NVML_FI_DEV_C2C_LINK_COUNT)                                     \
  X(kC2cActiveField, 171, NVML_FI_DEV_C2C_LINK_GET_STATUS)                               \
  X(kC2cErrorsField, 231, NVML_FI_DEV_C2C_LINK_ERROR_INTR)                               \
  X(kC2cReplaysField, 232, NVML_FI_DEV_C2C_LINK_ERROR_REPLAY)                            \
  X(kC2cRepeatedReplaysField, 233, NVML_FI_DEV_C2C_LINK_ERROR_REPLAY_B2B)                \
  X(kFabricNotStarted, 1, NVML_GPU_FABRIC_STATE_NOT_STARTED)                             \
  X(kFabricInProgress, 2, NVML_GPU_FABRIC_STATE_IN_PROGRESS)                             \
  X(kFabricCompleted, 3, NVML_GPU_FABRIC_STATE_COMPLETED)                                \
  X(kFabricUnhealthy, 2, NVML_GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY)                       \
  X(kFabricLimited, 3, NVML_GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY)                  \
  X(kFabricBandwidthBit, 0, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW)               \
  X(kFabricRouteBit, 4, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY)               \
  X(kFabricSetUpBit, 8, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION)       \
  X(kMemoryTemperatureField, 82, NVML_FI_DEV_MEMORY_TEMP)                                \
  X(kShutdownMarginField, 193, NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT)                  \
  X(kRecoveryActionField, 230, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION)                      \
  X(kResetAction, 1, NVML_GPU_RECOVERY_ACTION_GPU_RESET)                                 \
  X(kRebootAction, 2, NVML_GPU_RECOVERY_ACTION_NODE_REBOOT)                              \
  X(kDrainPeersAction, 3, NVML_GPU_RECOVERY_ACTION_DRAIN_P2P)                            \
  X(kDrainAndResetAction, 4, NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET)                   \
  X(kDoubleValue, 0, NVML_VALUE_TYPE_DOUBLE)                                             \
  X(kXidEvents, 0x8, nvmlEventTypeXidCriticalError)                                      \
  X(kPowerCapReason, 0x4, nvmlClocksEventReasonSwPowerCap)                               \
  X(kSlowdownReason, 0x8, nvmlClocksThrottleReasonHwSlowdown)                            \
  X(kSoftThermalReason, 0x20, nvmlClocksEventReasonSwThermalSlowdown)                    \
  X(kHardThermalReason, 0x40, nvmlClocksThrottleReasonHwThermalSlowdown)                 \
  X(kPowerBrakeReason, 0x80, nvmlClocksThrottleReasonHwPowerBrakeSlowdown)

#define VRAMWALK_NVML_CONSTANT(name, number, symbol) inline constexpr int name = number;
VRAMWALK_NVML_CONSTANTS(VRAMWALK_NVML_CONSTANT)
#undef VRAMWALK_NVML_CONSTANT

}  // namespace vramwalk::nvml
