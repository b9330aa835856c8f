// libamdhip64.so over the cards in SIMULATED_HIP. It is built once as HIP 5, and once with SIMULATED_HIP_6.
#define __HIP_DISABLE_CPP_FUNCTIONS__  // NOLINT(bugprone-reserved-identifier)
#include <fmt/core.h>
#include <hip/hip_runtime_api.h>
#undef hipGetDeviceProperties

#include <bit>
#include <cstring>

#include "device/driver_abi.h"
#include "os/files.h"
#include "stand_ins/images.h"
#include "stand_ins/rocm.h"

namespace {

using namespace vramwalk;
using namespace vramwalk::sim;

#ifdef SIMULATED_HIP_6
constexpr u64 kVersion = 60342134;
constexpr int kInitWithoutDevice = abi::kNoDevice;
constexpr bool kEmptyListHides = true;
#else
constexpr u64 kVersion = 50221153;
constexpr int kInitWithoutDevice = abi::kInvalidDevice;
constexpr bool kEmptyListHides = false;
#endif

std::optional<std::string> visible_devices() {
  if (auto list = os::environment("ROCR_VISIBLE_DEVICES")) return list;
  for (const char* variable : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
    if (auto list = os::environment(variable); list && (kEmptyListHides || !list->empty())) return list;
  }
  return std::nullopt;
}

std::string fault_message(int node, u64 address) {
  return fmt::format(
      "Memory access fault by GPU node-{} (Agent handle: 0x1000) on address {:#x}. Reason: Page not present or "
      "supervisor privilege.\n",
      node, address);
}

Runtime& runtime() {
  static Runtime instance(as_rocm_sees(parse_cards(os::environment("SIMULATED_HIP").value_or("")), kVersion),
                          visible_devices(), fault_message);
  return instance;
}

u64 attribute_of(const CardSpec& card, hipDeviceAttribute_t which) {
  switch (which) {
    case hipDeviceAttributeMultiprocessorCount: return card.compute_units();
    case hipDeviceAttributeIntegrated: return card.integrated ? 1 : 0;
    case hipDeviceAttributeL2CacheSize: return card.cache;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return card.shared;
    // HBM 3 moves four bits a clock.
    case hipDeviceAttributeMemoryBusWidth: return card.has("hbm") ? 8192 : 256;
    case hipDeviceAttributeMemoryClockRate: return static_cast<u64>(std::max(card.gbps, card.peak_gbps) * 1e6 / 4096);
    default: throw Refusal{abi::kInvalidValue};
  }
}

void fill_properties(void* properties, abi::hip::PropertiesLayout layout, int device) {
  std::memset(properties, '?', layout.bytes);
  copy_text(static_cast<char*>(properties) + layout.target_offset, abi::hip::kTargetBytes,
            runtime().spec(device).target + ":sramecc+:xnack-");
  const u64 luid = luid_on_bus(kFirstAmdBus + runtime().bus_of(device));
  if (layout.bytes == abi::hip::kProperties6.bytes)
    std::memcpy(static_cast<char*>(properties) + abi::hip::kLuidOffset6, &luid, sizeof luid);
}

std::string pci_address_of(int device) {
  const auto function = runtime().spec(device).function;
  return fmt::format("0000:{:02x}:00.{}", kFirstAmdBus + (function ? 1 : runtime().bus_of(device)),
                     function.value_or(0));
}

u64 address_of(const void* pointer) { return reinterpret_cast<u64>(pointer); }
Event& event_of(hipEvent_t event) { return *reinterpret_cast<Event*>(event); }

// HIP 7 made this parameter const.
template <class Result, class To, class From, class Size>
From source_of(Result (*)(To, From, Size));
using HostSource = decltype(source_of(&hipMemcpyHtoD));

}  // namespace

#define ENTRY(...)                                                                                            \
  {                                                                                                           \
    return static_cast<hipError_t>(runtime().call(static_cast<const char*>(__func__), [&] { __VA_ARGS__; })); \
  }

// clang-format off
extern "C" {

hipError_t hipInit(unsigned /*flags*/) ENTRY(if (runtime().count() == 0) throw Refusal{kInitWithoutDevice})
hipError_t hipRuntimeGetVersion(int* version) ENTRY(*version = static_cast<int>(runtime().driver_version(kVersion)))
hipError_t hipGetDeviceCount(int* count) ENTRY(*count = runtime().count())
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) ENTRY(static_cast<void>(runtime().spec(ordinal)); *device = ordinal)
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) ENTRY(*bytes = runtime().spec(device).memory)
hipError_t hipDeviceGetName(char* name, int length, hipDevice_t device)
    ENTRY(copy_text(name, length, runtime().spec(device).name))
hipError_t hipDeviceGetPCIBusId(char* address, int length, int device)
    ENTRY(copy_text(address, length, pci_address_of(device)))
hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device)
    ENTRY(std::memset(uuid, '0' + runtime().bus_of(device), sizeof *uuid))
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t which, int device)
    ENTRY(*value = static_cast<int>(attribute_of(runtime().spec(device), which)))
hipError_t hipDeviceReset() ENTRY(runtime().leave())
hipError_t hipSetDevice(int device) ENTRY(runtime().select(device))

hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) ENTRY(*can = runtime().can_access(device, peer) ? 1 : 0)
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) ENTRY(runtime().enable_peer(peer, flags, abi::kInvalidDevice))
hipError_t hipMemcpyPeerAsync(void* to, int target, const void* from, int source, size_t bytes, hipStream_t /*stream*/)
    ENTRY(runtime().copy_between(address_of(to), target, address_of(from), source, bytes))

// A header declares only its own version's layout, so these two are exported by name.
hipError_t properties_5(void* properties, int device) asm("hipGetDeviceProperties");
hipError_t properties_5(void* properties, int device) ENTRY(fill_properties(properties, abi::hip::kProperties5, device))
#ifdef SIMULATED_HIP_6
hipError_t properties_6(void* properties, int device) asm("hipGetDevicePropertiesR0600");
hipError_t properties_6(void* properties, int device) ENTRY(fill_properties(properties, abi::hip::kProperties6, device))
#endif

hipError_t hipMemGetInfo(size_t* free, size_t* total)
    ENTRY(*free = runtime().card().free_bytes(); *total = runtime().current_spec().memory)
hipError_t hipMalloc(void** pointer, size_t bytes) ENTRY(*pointer = std::bit_cast<void*>(runtime().allocate(bytes)))
hipError_t hipFree(void* pointer) ENTRY(runtime().release(address_of(pointer)))
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, HostSource from, size_t bytes) ENTRY(runtime().copy_in(address_of(to), from, bytes))
hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes)
    ENTRY(runtime().copy_out(to, address_of(from), bytes); runtime().wait())
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, HostSource from, size_t bytes, hipStream_t /*stream*/)
    ENTRY(runtime().upload(address_of(to), from, bytes))
hipError_t hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t /*stream*/)
    ENTRY(runtime().copy_out(to, address_of(from), bytes))
hipError_t hipHostMalloc(void** memory, size_t bytes, unsigned /*flags*/) ENTRY(*memory = runtime().allocate_pinned(bytes))
hipError_t hipHostFree(void* memory) ENTRY(runtime().release_pinned(memory))
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t /*stream*/)
    ENTRY(runtime().enqueue([=](Card& card) { card.copy_within(address_of(to), address_of(from), bytes); }))
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int word, size_t count, hipStream_t /*stream*/)
    ENTRY(runtime().enqueue([=](Card& card) { card.set_words(address_of(to), static_cast<u32>(word), count); }))

hipError_t hipModuleLoadData(hipModule_t* module, const void* image)
    ENTRY(*module = reinterpret_cast<hipModule_t>(
              runtime().keep(read_amd_code_object(image, runtime().current_spec().target))))
hipError_t hipModuleUnload(hipModule_t /*module*/) ENTRY(runtime().wait())
hipError_t hipModuleGetFunction(hipFunction_t* kernel, hipModule_t module, const char* name)
    ENTRY(*kernel = reinterpret_cast<hipFunction_t>(Runtime::find(*reinterpret_cast<Module*>(module), name)))
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t /*kernel*/, int /*threads*/,
                                                              size_t shared)
    ENTRY(*blocks = runtime().occupancy(shared))
hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                                 hipStream_t /*stream*/, void** parameters, void** /*extra*/)
    ENTRY(runtime().launch(*reinterpret_cast<Kernel*>(kernel),
                           {u64{grid_x} * grid_y * grid_z, u64{block_x} * block_y * block_z, shared}, parameters))
// Only the event for the kernel's end has the card's own time.
hipError_t hipExtModuleLaunchKernel(hipFunction_t kernel, unsigned threads_x, unsigned threads_y, unsigned threads_z,
                                    unsigned block_x, unsigned block_y, unsigned block_z, size_t shared,
                                    hipStream_t /*stream*/, void** parameters, void** /*extra*/, hipEvent_t start,
                                    hipEvent_t end, unsigned /*flags*/)
    ENTRY(const u64 block = u64{block_x} * block_y * block_z;
          if (start != nullptr) runtime().record(event_of(start));
          runtime().launch(*reinterpret_cast<Kernel*>(kernel),
                           {u64{threads_x} * threads_y * threads_z / block, block, shared}, parameters);
          if (end != nullptr) runtime().record(event_of(end), true))

hipError_t hipStreamSynchronize(hipStream_t /*stream*/) ENTRY(runtime().wait())
hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags)
    ENTRY(*event = reinterpret_cast<hipEvent_t>(runtime().new_event((flags & hipEventBlockingSync) != 0)))
hipError_t hipEventDestroy(hipEvent_t event) ENTRY(event_of(event) = {})
hipError_t hipEventRecord(hipEvent_t event, hipStream_t /*stream*/) ENTRY(runtime().record(event_of(event)))
hipError_t hipEventSynchronize(hipEvent_t event) ENTRY(runtime().wait(event_of(event)))
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t end)
    ENTRY(*milliseconds = Runtime::milliseconds_between(event_of(start), event_of(end)))

// For the stand-in for Windows.
u64 simulated_used_bytes() { return runtime().used_bytes(); }
u64 simulated_idle_milliseconds() { return runtime().idle_milliseconds(); }

}  // extern "C"
// clang-format on
