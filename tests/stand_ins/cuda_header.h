// The real cuda.h where there is one. Without a toolkit, just enough to build the stand-in for the demo and the tests.
#pragma once

#ifdef VRAMWALK_HAS_CUDA_H
#include <cuda.h>
// Newer headers rename these, and drivers still export the old names.
#undef cuEventElapsedTime
#undef cuDeviceGetUuid
#undef cuDevicePrimaryCtxRelease
#else
#include <array>

#include "device/driver_abi.h"

using CUresult = int;
using CUdevice = int;
using CUdevice_attribute = int;
using CUfunction_attribute = int;
using CUdeviceptr = vramwalk::abi::Address;
using CUcontext = struct CUctx_st*;
using CUmodule = struct CUmod_st*;
using CUfunction = struct CUfunc_st*;
using CUstream = struct CUstream_st*;
using CUevent = struct CUevent_st*;
using CUuuid = vramwalk::abi::Uuid;

constexpr int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = vramwalk::abi::cuda::kMultiprocessors;
constexpr int CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT = vramwalk::abi::cuda::kWatchdog;
constexpr int CU_DEVICE_ATTRIBUTE_INTEGRATED = vramwalk::abi::cuda::kIntegrated;
constexpr int CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = vramwalk::abi::cuda::kMemoryKhz;
constexpr int CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = vramwalk::abi::cuda::kBusBits;
constexpr int CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = vramwalk::abi::cuda::kL2Bytes;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = vramwalk::abi::cuda::kCapabilityMajor;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = vramwalk::abi::cuda::kCapabilityMinor;
constexpr int CU_DEVICE_ATTRIBUTE_ECC_ENABLED = vramwalk::abi::cuda::kEcc;
constexpr int CU_DEVICE_ATTRIBUTE_NUMA_CONFIG = vramwalk::abi::cuda::kNumaConfig;
constexpr int CU_DEVICE_ATTRIBUTE_NUMA_ID = vramwalk::abi::cuda::kNumaNode;
constexpr int CU_DEVICE_ATTRIBUTE_MPS_ENABLED = vramwalk::abi::cuda::kMps;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = vramwalk::abi::cuda::kSharedBytes;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = vramwalk::abi::cuda::kMostSharedBytes;
constexpr int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = vramwalk::abi::cuda::kKernelSharedBytes;
constexpr unsigned CU_EVENT_BLOCKING_SYNC = vramwalk::abi::kBlockingEvent;
#endif
