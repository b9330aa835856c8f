// libcuda.so.1 over the cards in SIMULATED_CUDA.
#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "device/driver_abi.h"
#include "os/files.h"
#include "stand_ins/cuda_header.h"
#include "stand_ins/images.h"

namespace {

using namespace vramwalk;
using namespace vramwalk::sim;

constexpr int kPeerAccessUnsupported = 217;

bool initialised = false;

Runtime& runtime() {
  static Runtime instance(parse_cards(os::environment("SIMULATED_CUDA").value_or("")),
                          os::environment("CUDA_VISIBLE_DEVICES"), [](int, u64) { return std::string(); });
  return instance;
}

CUresult entry(const char* name, const std::function<void()>& body) {
  return static_cast<CUresult>(initialised ? runtime().call(name, body) : abi::kNotInitialized);
}

u64 driver_version() { return runtime().driver_version(13000); }

u64 attribute_of(const CardSpec& card, CUdevice_attribute which) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return card.compute_units();
    case CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT: return card.display ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED: return card.integrated ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 256;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return static_cast<u64>(std::max(card.gbps, card.peak_gbps) * 1e6 / 64);
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return card.cache;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return card.capability() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return card.capability() % 10;
    case CU_DEVICE_ATTRIBUTE_ECC_ENABLED: return card.has("ecc") ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_NUMA_CONFIG: return card.has("numa") ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_NUMA_ID: return card.has("numa") ? card.number + 1 : ~u64{0};
    case CU_DEVICE_ATTRIBUTE_MPS_ENABLED: return card.has("mps") ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return card.usual_shared();
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return card.shared;
    default: throw Refusal{abi::kInvalidValue};
  }
}

Module module_of(const void* image, const CardSpec& card) {
  if (card.cubin_status != 0 && std::string_view(static_cast<const char*>(image)).starts_with("\177ELF")) {
    if (card.cubin_status == abi::kNotFound) return {};  // it loads, and lacks every kernel
    throw Refusal{card.cubin_status};
  }
  return read_nvidia_image(image, card.capability(), driver_version(), card.kernels == "ptx");
}

CUdevice device_of(CUcontext context) {
  if (context == nullptr) throw Refusal{abi::kInvalidContext};
  return *reinterpret_cast<CUdevice*>(context);
}

Event& event_of(CUevent event) { return *reinterpret_cast<Event*>(event); }

}  // namespace

#define ENTRY(...)                                                          \
  {                                                                         \
    return entry(static_cast<const char*>(__func__), [&] { __VA_ARGS__; }); \
  }

// clang-format off
extern "C" {

CUresult cuInit(unsigned /*flags*/) {
  if (!std::exchange(initialised, true)) runtime().log_start();
  return entry("cuInit", [] { if (runtime().count() == 0) throw Refusal{abi::kNoDevice}; });
}

CUresult cuDriverGetVersion(int* version) ENTRY(*version = static_cast<int>(driver_version()))
CUresult cuDeviceGetCount(int* count) ENTRY(*count = runtime().count())
CUresult cuDeviceGet(CUdevice* device, int ordinal) ENTRY(static_cast<void>(runtime().spec(ordinal)); *device = ordinal)
CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) ENTRY(*bytes = runtime().spec(device).memory)
CUresult cuDeviceGetName(char* name, int length, CUdevice device)
    ENTRY(copy_text(name, length, runtime().spec(device).name))
CUresult cuDeviceGetPCIBusId(char* address, int length, CUdevice device)
    ENTRY(const CardSpec& card = runtime().spec(device);
          copy_text(address, length, fmt::format("0000:{:02X}:00.0", card.has("no-bus") ? 0 : card.parent.value_or(card.number) + 1)))
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device)
    ENTRY(std::memset(static_cast<void*>(uuid), 0xa0 + runtime().bus_of(device), sizeof *uuid))
CUresult cuDeviceGetLuid(char* luid, unsigned* /*nodes*/, CUdevice device)
    ENTRY(if (runtime().spec(device).budget == 0) throw Refusal{abi::kInvalidValue};
          const u64 number = luid_on_bus(runtime().bus_of(device)); std::memcpy(luid, &number, sizeof number))
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device)
    ENTRY(*value = static_cast<int>(attribute_of(runtime().spec(device), which)))

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device)
    ENTRY(*context = reinterpret_cast<CUcontext>(new CUdevice(device)))
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) ENTRY(runtime().leave())
CUresult cuCtxSetCurrent(CUcontext context) ENTRY(runtime().select(device_of(context)))

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) ENTRY(*can = runtime().can_access(device, peer) ? 1 : 0)
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags)
    ENTRY(runtime().enable_peer(device_of(peer), flags, kPeerAccessUnsupported))
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext target, CUdeviceptr from, CUcontext source, size_t bytes,
                           CUstream /*stream*/)
    ENTRY(runtime().copy_between(to, device_of(target), from, device_of(source), bytes))

CUresult cuMemGetInfo_v2(size_t* free, size_t* total)
    ENTRY(*free = subtract_or_zero(runtime().card().free_bytes(), runtime().current_spec().page_cache);
          *total = runtime().current_spec().memory)
CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) ENTRY(*address = runtime().allocate(bytes))
CUresult cuMemFree_v2(CUdeviceptr address) ENTRY(runtime().release(address))
CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) ENTRY(runtime().copy_in(to, from, bytes))
CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) ENTRY(runtime().copy_out(to, from, bytes); runtime().wait())
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream /*stream*/)
    ENTRY(runtime().upload(to, from, bytes))
CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream /*stream*/)
    ENTRY(runtime().copy_out(to, from, bytes))
CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned /*flags*/) ENTRY(*memory = runtime().allocate_pinned(bytes))
CUresult cuMemFreeHost(void* memory) ENTRY(runtime().release_pinned(memory))
CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream /*stream*/)
    ENTRY(runtime().enqueue([=](Card& card) { card.copy_within(to, from, bytes); }))
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t count, CUstream /*stream*/)
    ENTRY(runtime().enqueue([=](Card& card) { card.set_words(to, word, count); }))

CUresult cuModuleLoadData(CUmodule* module, const void* image)
    ENTRY(*module = reinterpret_cast<CUmodule>(
              runtime().keep(module_of(image, runtime().current_spec()))))
CUresult cuModuleUnload(CUmodule /*module*/) ENTRY(runtime().wait())
CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule module, const char* name)
    ENTRY(*kernel = reinterpret_cast<CUfunction>(Runtime::find(*reinterpret_cast<Module*>(module), name)))
CUresult cuFuncSetAttribute(CUfunction kernel, CUfunction_attribute which, int value)
    ENTRY(if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) throw Refusal{abi::kInvalidValue};
          runtime().allow_shared(*reinterpret_cast<Kernel*>(kernel), value))
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*kernel*/, int /*threads*/, size_t shared)
    ENTRY(*blocks = runtime().occupancy(shared))
CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared, CUstream /*stream*/,
                        void** parameters, void** /*extra*/)
    ENTRY(runtime().launch(*reinterpret_cast<Kernel*>(kernel),
                           {u64{grid_x} * grid_y * grid_z, u64{block_x} * block_y * block_z, shared}, parameters))

CUresult cuStreamSynchronize(CUstream /*stream*/) ENTRY(runtime().wait())
CUresult cuEventCreate(CUevent* event, unsigned flags)
    ENTRY(*event = reinterpret_cast<CUevent>(runtime().new_event((flags & CU_EVENT_BLOCKING_SYNC) != 0)))
CUresult cuEventDestroy_v2(CUevent event) ENTRY(event_of(event) = {})
CUresult cuEventRecord(CUevent event, CUstream /*stream*/) ENTRY(runtime().record(event_of(event)))
CUresult cuEventSynchronize(CUevent event) ENTRY(runtime().wait(event_of(event)))
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end)
    ENTRY(*milliseconds = Runtime::milliseconds_between(event_of(start), event_of(end)))

// For the stand-in for Windows.
u64 simulated_used_bytes() { return runtime().used_bytes(); }
u64 simulated_idle_milliseconds() { return runtime().idle_milliseconds(); }
// For those of NVML and Vulkan.
u64 simulated_contexts() { return runtime().contexts(); }

}  // extern "C"
// clang-format on
