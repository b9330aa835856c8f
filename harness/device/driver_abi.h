// The few declarations of CUDA's driver API and of HIP that are needed, so that building takes no vendor header.
// tests/abi holds every one of them against the real headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace vramwalk::abi {

using Status = int;
using Handle = void*;
using Address = std::uint64_t;  // a pointer in HIP, which 64-bit platforms pass in the same way
using Uuid = std::array<unsigned char, 16>;
using Luid = std::array<char, 8>;

// Entry points that the two share: our name, CUDA's, HIP's, the parameters. CUDA's unsuffixed memory calls are 32-bit.
#define VRAMWALK_SHARED_ENTRY_POINTS(X)                                                                         \
  X(init, cuInit, hipInit, (unsigned))                                                                          \
  X(version, cuDriverGetVersion, hipRuntimeGetVersion, (int*))                                                  \
  X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int*))                                                  \
  X(device, cuDeviceGet, hipDeviceGet, (int*, int))                                                             \
  X(device_name, cuDeviceGetName, hipDeviceGetName, (char*, int, int))                                          \
  X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t*, int))                                      \
  X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int*, int, int))                            \
  X(device_pci, cuDeviceGetPCIBusId, hipDeviceGetPCIBusId, (char*, int, int))                                   \
  X(can_access_peer, cuDeviceCanAccessPeer, hipDeviceCanAccessPeer, (int*, int, int))                           \
  X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, (size_t*, size_t*))                                            \
  X(allocate, cuMemAlloc_v2, hipMalloc, (Address*, size_t))                                                     \
  X(release, cuMemFree_v2, hipFree, (Address))                                                                  \
  X(copy_in, cuMemcpyHtoD_v2, hipMemcpyHtoD, (Address, const void*, size_t))                                    \
  X(copy_out, cuMemcpyDtoH_v2, hipMemcpyDtoH, (void*, Address, size_t))                                         \
  X(copy_within, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (Address, Address, size_t, Handle))                  \
  X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (Address, const void*, size_t, Handle))                   \
  X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void*, Address, size_t, Handle))                       \
  X(allocate_pinned, cuMemHostAlloc, hipHostMalloc, (void**, size_t, unsigned))                                 \
  X(release_pinned, cuMemFreeHost, hipHostFree, (void*))                                                        \
  X(set_words, cuMemsetD32Async, hipMemsetD32Async, (Address, unsigned, size_t, Handle))                        \
  X(load_module, cuModuleLoadData, hipModuleLoadData, (Handle*, const void*))                                   \
  X(unload_module, cuModuleUnload, hipModuleUnload, (Handle))                                                   \
  X(find_kernel, cuModuleGetFunction, hipModuleGetFunction, (Handle*, Handle, const char*))                     \
  X(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, \
    (int*, Handle, int, size_t))                                                                                \
  X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                                              \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**, void**))     \
  X(synchronize, cuStreamSynchronize, hipStreamSynchronize, (Handle))                                           \
  X(create_event, cuEventCreate, hipEventCreateWithFlags, (Handle*, unsigned))                                  \
  X(destroy_event, cuEventDestroy_v2, hipEventDestroy, (Handle))                                                \
  X(record_event, cuEventRecord, hipEventRecord, (Handle, Handle))                                              \
  X(await_event, cuEventSynchronize, hipEventSynchronize, (Handle))                                             \
  X(elapsed_time, cuEventElapsedTime, hipEventElapsedTime, (float*, Handle, Handle))

// The rest: our name, the symbol, the parameters, and whether every supported version has it.
#define VRAMWALK_CUDA_ENTRY_POINTS(X)                                                          \
  X(retain_context, cuDevicePrimaryCtxRetain, (Handle*, int), true)                            \
  X(release_context, cuDevicePrimaryCtxRelease, (int), true)                                   \
  X(set_context_flags, cuDevicePrimaryCtxSetFlags, (int, unsigned), false)                     \
  X(set_context, cuCtxSetCurrent, (Handle), true)                                              \
  X(set_kernel_attribute, cuFuncSetAttribute, (Handle, int, int), false)                       \
  X(enable_peer, cuCtxEnablePeerAccess, (Handle, unsigned), true)                              \
  X(copy_to_peer, cuMemcpyPeerAsync, (Address, Handle, Address, Handle, size_t, Handle), true) \
  X(query_stream, cuStreamQuery, (Handle), false)                                              \
  X(device_luid, cuDeviceGetLuid, (char*, unsigned*, int), false)                              \
  X(device_uuid, cuDeviceGetUuid, (Uuid*, int), false)                                         \
  X(instance_uuid, cuDeviceGetUuid_v2, (Uuid*, int), false)

#define VRAMWALK_HIP_ENTRY_POINTS(X)                                                                             \
  X(set_device, hipSetDevice, (int), true)                                                                       \
  X(reset_device, hipDeviceReset, (), true)                                                                      \
  X(enable_peer, hipDeviceEnablePeerAccess, (int, unsigned), true)                                               \
  X(copy_to_peer, hipMemcpyPeerAsync, (Address, int, Address, int, size_t, Handle), true)                        \
  X(query_event, hipEventQuery, (Handle), false)                                                                 \
  X(launch_timed, hipExtModuleLaunchKernel,                                                                      \
    (Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, size_t, Handle, void**, void**, Handle, \
     Handle, unsigned),                                                                                          \
    false)                                                                                                       \
  X(device_uuid, hipDeviceGetUuid, (Uuid*, int), false)                                                          \
  X(properties_5, hipGetDeviceProperties, (void*, int), false)                                                   \
  X(properties_6, hipGetDevicePropertiesR0600, (void*, int), false)

// Our name, the number, CUDA's name without CUDA_ERROR_, and its kind: the device failed, the image does not load, or
// other. The toolkit's stub cannot name its errors, so the names are kept here.
#define VRAMWALK_ERRORS(X)                                              \
  X(kInvalidValue, 1, INVALID_VALUE, other)                             \
  X(kOutOfMemory, 2, OUT_OF_MEMORY, other)                              \
  X(kNotInitialized, 3, NOT_INITIALIZED, other)                         \
  X(kStubLibrary, 34, STUB_LIBRARY, other)                              \
  X(kDeviceUnavailable, 46, DEVICE_UNAVAILABLE, other)                  \
  X(kNoDevice, 100, NO_DEVICE, other)                                   \
  X(kInvalidDevice, 101, INVALID_DEVICE, other)                         \
  X(kInvalidImage, 200, INVALID_IMAGE, image)                           \
  X(kInvalidContext, 201, INVALID_CONTEXT, other)                       \
  X(kNoBinaryForGpu, 209, NO_BINARY_FOR_GPU, image)                     \
  X(kEccUncorrectable, 214, ECC_UNCORRECTABLE, fault)                   \
  X(kInvalidPtx, 218, INVALID_PTX, image)                               \
  X(kNvlinkUncorrectable, 220, NVLINK_UNCORRECTABLE, fault)             \
  X(kNoJitCompiler, 221, JIT_COMPILER_NOT_FOUND, image)                 \
  X(kPtxTooNew, 222, UNSUPPORTED_PTX_VERSION, image)                    \
  X(kJitDisabled, 223, JIT_COMPILATION_DISABLED, image)                 \
  X(kContained, 226, CONTAINED, fault)                                  \
  X(kInvalidSource, 300, INVALID_SOURCE, image)                         \
  X(kObjectInitFailed, 303, SHARED_OBJECT_INIT_FAILED, image)           \
  X(kOperatingSystem, 304, OPERATING_SYSTEM, other)                     \
  X(kNotFound, 500, NOT_FOUND, other)                                   \
  X(kNotReady, 600, NOT_READY, other)                                   \
  X(kIllegalAddress, 700, ILLEGAL_ADDRESS, fault)                       \
  X(kLaunchOutOfResources, 701, LAUNCH_OUT_OF_RESOURCES, other)         \
  X(kLaunchTimeout, 702, LAUNCH_TIMEOUT, fault)                         \
  X(kPeerAccessAlreadyEnabled, 704, PEER_ACCESS_ALREADY_ENABLED, other) \
  X(kHardwareStackError, 714, HARDWARE_STACK_ERROR, fault)              \
  X(kIllegalInstruction, 715, ILLEGAL_INSTRUCTION, fault)               \
  X(kMisalignedAddress, 716, MISALIGNED_ADDRESS, fault)                 \
  X(kInvalidAddressSpace, 717, INVALID_ADDRESS_SPACE, fault)            \
  X(kInvalidProgramCounter, 718, INVALID_PC, fault)                     \
  X(kLaunchFailed, 719, LAUNCH_FAILED, fault)                           \
  X(kSystemNotReady, 802, SYSTEM_NOT_READY, other)                      \
  X(kDriverMismatch, 803, SYSTEM_DRIVER_MISMATCH, other)                \
  X(kCompatUnsupported, 804, COMPAT_NOT_SUPPORTED_ON_DEVICE, other)     \
  X(kMpsConnectionFailed, 805, MPS_CONNECTION_FAILED, other)            \
  X(kMpsRpcFailure, 806, MPS_RPC_FAILURE, other)                        \
  X(kMpsServerNotReady, 807, MPS_SERVER_NOT_READY, other)               \
  X(kMpsTooManyClients, 808, MPS_MAX_CLIENTS_REACHED, other)            \
  X(kMpsTooManyConnections, 809, MPS_MAX_CONNECTIONS_REACHED, other)    \
  X(kMpsClientTerminated, 810, MPS_CLIENT_TERMINATED, other)            \
  X(kUnknown, 999, UNKNOWN, other)

inline constexpr Status kSuccess = 0;
#define VRAMWALK_CONSTANT(name, number, symbol, kind) inline constexpr Status name = number;
VRAMWALK_ERRORS(VRAMWALK_CONSTANT)
#undef VRAMWALK_CONSTANT

// A wait for such an event sleeps. Otherwise it spins a core.
inline constexpr unsigned kBlockingEvent = 0x1;

// A function with the name it was loaded by, for messages.
template <class Signature>
struct EntryPoint {
  Signature* call = nullptr;
  const char* symbol = "";
};

// NOLINTBEGIN(bugprone-macro-parentheses): these expand to declarations
#define VRAMWALK_SHARED_MEMBER(name, cuda, hip, parameters) EntryPoint<Status parameters> name;
#define VRAMWALK_MEMBER(name, symbol, parameters, required) EntryPoint<Status parameters> name;
// NOLINTEND(bugprone-macro-parentheses)

struct SharedApi {
  VRAMWALK_SHARED_ENTRY_POINTS(VRAMWALK_SHARED_MEMBER)
};

struct CudaApi {
  VRAMWALK_CUDA_ENTRY_POINTS(VRAMWALK_MEMBER)
};

struct HipApi {
  VRAMWALK_HIP_ENTRY_POINTS(VRAMWALK_MEMBER)
};

#undef VRAMWALK_SHARED_MEMBER
#undef VRAMWALK_MEMBER

namespace cuda {
inline constexpr int kSharedBytes = 8;
inline constexpr int kCoreKhz = 13;
inline constexpr int kMultiprocessors = 16;
inline constexpr int kWatchdog = 17;
inline constexpr int kIntegrated = 18;
inline constexpr int kEcc = 32;
inline constexpr int kMemoryKhz = 36;
inline constexpr int kBusBits = 37;
inline constexpr int kL2Bytes = 38;
inline constexpr int kCapabilityMajor = 75;
inline constexpr int kCapabilityMinor = 76;
inline constexpr int kMostSharedBytes = 97;  // for a kernel that asks for them
inline constexpr int kNumaConfig = 130;
inline constexpr int kNumaNode = 131;
inline constexpr int kMps = 133;
inline constexpr int kKernelSharedBytes = 8;  // an attribute of a kernel
inline constexpr unsigned kBlockingContext = 0x4;
}  // namespace cuda

namespace hip {
inline constexpr Status kInvalidDeviceFunction = 98;  // one more way to refuse an image
inline constexpr int kCoreKhz = 5;
inline constexpr int kIntegrated = 16;
inline constexpr int kL2Bytes = 19;
inline constexpr int kBusBits = 59;
inline constexpr int kMemoryKhz = 60;
inline constexpr int kMultiprocessors = 63;
inline constexpr int kSharedBytes = 74;

// Of hipDeviceProp_t only gcnArchName and luid are read. Each symbol fills its own layout, whatever the library's
// version.
struct PropertiesLayout {
  size_t bytes;
  size_t target_offset;
};
inline constexpr PropertiesLayout kProperties5{792, 396};
inline constexpr PropertiesLayout kProperties6{1472, 1160};
inline constexpr size_t kTargetBytes = 256;
inline constexpr size_t kLuidOffset6 = 272;
}  // namespace hip

}  // namespace vramwalk::abi
