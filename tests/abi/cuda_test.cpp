#include <cuda.h>
#include <cudaTypedefs.h>
#include <gtest/gtest.h>

#include <string_view>

#include "abi/same_abi.h"
#include "device/driver_abi.h"

namespace vramwalk::abi {
namespace {

TEST(CudaHeader, DeclaresOurSignatures) {
  const SharedApi shared;
  const CudaApi own;
#define CHECK_SHARED(name, cuda, hip, parameters) EXPECT_SAME_ABI(shared.name, cuda)
#define CHECK_OWN(name, symbol, parameters, required) EXPECT_SAME_ABI(own.name, symbol)
  VRAMWALK_SHARED_ENTRY_POINTS(CHECK_SHARED)
  VRAMWALK_CUDA_ENTRY_POINTS(CHECK_OWN)
}

// A name that the header maps to a _v2 is an older entry point, usually with 32-bit sizes.
TEST(CudaHeader, RenamesOnlyEntryPointsWhoseOldSignatureWeKnow) {
  const auto check = [](std::string_view loaded, std::string_view current) {
    EXPECT_TRUE(loaded == current || loaded == "cuEventElapsedTime" || loaded == "cuDeviceGetUuid" ||
                loaded == "cuDevicePrimaryCtxRelease" || loaded == "cuDevicePrimaryCtxSetFlags")
        << loaded;
  };
#define EXPANDED(symbol) #symbol
#define CHECK_SHARED_NAME(name, cuda, hip, parameters) check(#cuda, EXPANDED(cuda));
#define CHECK_OWN_NAME(name, symbol, parameters, required) check(#symbol, EXPANDED(symbol));
  VRAMWALK_SHARED_ENTRY_POINTS(CHECK_SHARED_NAME)
  VRAMWALK_CUDA_ENTRY_POINTS(CHECK_OWN_NAME)
  EXPECT_TRUE(test::same_abi(SharedApi().elapsed_time.call, PFN_cuEventElapsedTime_v2000{}));
  EXPECT_TRUE(test::same_abi(CudaApi().release_context.call, PFN_cuDevicePrimaryCtxRelease_v11000{}));
  EXPECT_TRUE(test::same_abi(CudaApi().set_context_flags.call, PFN_cuDevicePrimaryCtxSetFlags_v11000{}));
  EXPECT_TRUE(test::same_abi(CudaApi().device_uuid.call, PFN_cuDeviceGetUuid_v9020{}));
}

TEST(CudaHeader, HasOurConstants) {
#if CUDA_VERSION < 12080
  constexpr Status CUDA_ERROR_CONTAINED = kContained;  // NOLINT(readability-identifier-naming)
#endif
#define CHECK_ERROR(name, number, symbol, kind) EXPECT_EQ(name, CUDA_ERROR_##symbol);
  VRAMWALK_ERRORS(CHECK_ERROR)
  EXPECT_EQ(kSuccess, CUDA_SUCCESS);
  EXPECT_EQ(0, CU_EVENT_DEFAULT);
  EXPECT_EQ(kBlockingEvent, CU_EVENT_BLOCKING_SYNC);
  EXPECT_EQ(cuda::kBlockingContext, CU_CTX_SCHED_BLOCKING_SYNC);
  EXPECT_EQ(cuda::kSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  EXPECT_EQ(cuda::kMostSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  EXPECT_EQ(cuda::kKernelSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  EXPECT_EQ(cuda::kEcc, CU_DEVICE_ATTRIBUTE_ECC_ENABLED);
  EXPECT_EQ(cuda::kNumaNode, CU_DEVICE_ATTRIBUTE_NUMA_ID);
  EXPECT_EQ(cuda::kNumaConfig, CU_DEVICE_ATTRIBUTE_NUMA_CONFIG);
  EXPECT_EQ(cuda::kMps, CU_DEVICE_ATTRIBUTE_MPS_ENABLED);
  EXPECT_EQ(cuda::kMultiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  EXPECT_EQ(cuda::kCoreKhz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  EXPECT_EQ(cuda::kMemoryKhz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  EXPECT_EQ(cuda::kBusBits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  EXPECT_EQ(cuda::kWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
  EXPECT_EQ(cuda::kIntegrated, CU_DEVICE_ATTRIBUTE_INTEGRATED);
  EXPECT_EQ(cuda::kL2Bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  EXPECT_EQ(cuda::kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  EXPECT_EQ(cuda::kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace
}  // namespace vramwalk::abi
