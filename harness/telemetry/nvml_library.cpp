#include "telemetry/nvml_library.h"

#include "device/backends.h"

namespace vramwalk::nvml {

std::optional<Api> start() try {
  const os::SharedLibrary library = open_library("nvml", os::nvml_files());
  Api api;
#define VRAMWALK_BIND(name, symbol, parameters) library.bind(api.name, #symbol);
  VRAMWALK_NVML_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
  return try_call(api.init) == kSuccess ? std::optional(api) : std::nullopt;
} catch (const BackendUnavailable&) {
  return std::nullopt;
}

}  // namespace vramwalk::nvml
