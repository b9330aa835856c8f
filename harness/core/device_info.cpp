#include "core/device_info.h"

namespace vramwalk {

const char* name_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::integrated: return "integrated";
    case MemoryKind::host: return "host";
    case MemoryKind::discrete: break;
  }
  return "discrete";
}

std::string DeviceInfo::id() const {
  return kind == MemoryKind::host ? backend : backend + ":" + std::to_string(ordinal);
}

}  // namespace vramwalk
