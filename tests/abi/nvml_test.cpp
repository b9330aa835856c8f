// With the older entry points declared, and none marked as deprecated.
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <gtest/gtest.h>
#include <nvml.h>
#include "abi/same_abi.h"
#include "telemetry/nvml_abi.h"

namespace vramwalk::nvml {
namespace {

TEST(NvmlHeader, DeclaresOurSignatures) {
  const Api api;
#define CHECK_NVML(name, symbol, parameters) \
  EXPECT_TRUE(test::same_abi(api.name, static_cast<decltype(&(symbol))>(nullptr))) << #symbol;
  VRAMWALK_NVML_ENTRY_POINTS(CHECK_NVML)
}

TEST(NvmlHeader, HasOurConstantsAndLayouts) {
#define CHECK_CONSTANT(name, number, symbol) EXPECT_EQ(name, static_cast<int>(symbol));
  VRAMWALK_NVML_CONSTANTS(CHECK_CONSTANT)
  EXPECT_EQ(sizeof(FieldValue), sizeof(nvmlFieldValue_t));
  EXPECT_EQ(offsetof(FieldValue, type), offsetof(nvmlFieldValue_t, valueType));
  EXPECT_EQ(offsetof(FieldValue, status), offsetof(nvmlFieldValue_t, nvmlReturn));
  EXPECT_EQ(offsetof(FieldValue, value), offsetof(nvmlFieldValue_t, value));
  EXPECT_EQ(sizeof(PciInfo), sizeof(nvmlPciInfo_t));
  EXPECT_EQ(offsetof(PciInfo, subsystem), offsetof(nvmlPciInfo_t, pciSubSystemId));
  EXPECT_EQ(offsetof(PciInfo, address), offsetof(nvmlPciInfo_t, busId));
  EXPECT_EQ(sizeof(EventData), sizeof(nvmlEventData_t));
  EXPECT_EQ(offsetof(EventData, xid), offsetof(nvmlEventData_t, eventData));
  EXPECT_EQ(sizeof(ProcessInfo), sizeof(nvmlProcessInfo_v2_t));
  EXPECT_EQ(offsetof(ProcessInfo, id), offsetof(nvmlProcessInfo_v2_t, pid));
  EXPECT_EQ(kSecondVersion<MemoryInfo>, nvmlMemory_v2);
  EXPECT_EQ(offsetof(MemoryInfo, total), offsetof(nvmlMemory_v2_t, total));
  EXPECT_EQ(offsetof(MemoryInfo, reserved), offsetof(nvmlMemory_v2_t, reserved));
  EXPECT_EQ(offsetof(MemoryInfo, used), offsetof(nvmlMemory_v2_t, used));
  EXPECT_EQ(kFirstVersion<SramErrors>, nvmlEccSramErrorStatus_v1);
  EXPECT_EQ(offsetof(SramErrors, threshold_exceeded), offsetof(nvmlEccSramErrorStatus_v1_t, bThresholdExceeded));
  EXPECT_EQ(kFirstVersion<TemperatureMargin>, nvmlMarginTemperature_v1);
  EXPECT_EQ(offsetof(TemperatureMargin, celsius), offsetof(nvmlMarginTemperature_v1_t, marginTemperature));
  EXPECT_EQ(sizeof(u32), sizeof(nvmlUnrepairableMemoryStatus_v1_t));
  EXPECT_EQ(kFirstVersion<RepairStatus>, nvmlRepairStatus_v1);
  EXPECT_EQ(offsetof(RepairStatus, channel_pending), offsetof(nvmlRepairStatus_v1_t, bChannelRepairPending));
  EXPECT_EQ(offsetof(RepairStatus, tpc_pending), offsetof(nvmlRepairStatus_v1_t, bTpcRepairPending));
  EXPECT_EQ(sizeof(u32), sizeof(nvmlC2cModeInfo_v1_t));
  EXPECT_EQ(kFabricInfo2, nvmlGpuFabricInfo_v2);
  EXPECT_EQ(kFabricInfo3, nvmlGpuFabricInfo_v3);
  EXPECT_EQ(offsetof(FabricInfo, status), offsetof(nvmlGpuFabricInfo_v3_t, status));
  EXPECT_EQ(offsetof(FabricInfo, state), offsetof(nvmlGpuFabricInfo_v3_t, state));
  EXPECT_EQ(offsetof(FabricInfo, health), offsetof(nvmlGpuFabricInfo_v3_t, healthMask));
  EXPECT_EQ(offsetof(FabricInfo, summary), offsetof(nvmlGpuFabricInfo_v3_t, healthSummary));
  EXPECT_EQ(sizeof(ProcessLoad), sizeof(nvmlProcessUtilizationSample_t));
  EXPECT_EQ(offsetof(ProcessLoad, core_percent), offsetof(nvmlProcessUtilizationSample_t, smUtil));
  EXPECT_EQ(offsetof(ProcessInfo, memory_bytes), offsetof(nvmlProcessInfo_v2_t, usedGpuMemory));
  EXPECT_EQ(offsetof(FieldValue, scope), offsetof(nvmlFieldValue_t, scopeId));
}

}  // namespace
}  // namespace vramwalk::nvml
