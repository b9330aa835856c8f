// Mesa's own shim plays Linux's amdgpu driver, and runs nothing. This only watches where RADV puts its buffers.
#include <amdgpu_drm.h>

#include "mesa/preload.h"

namespace vramwalk::test {

std::optional<int> intercept_ioctl(int /*descriptor*/, unsigned long request, void* argument) {
  if (request == DRM_IOCTL_AMDGPU_GEM_CREATE) {
    const drm_amdgpu_gem_create_in& buffer = static_cast<drm_amdgpu_gem_create*>(argument)->in;
    log_buffer(buffer.bo_size, (buffer.domains & AMDGPU_GEM_DOMAIN_VRAM) != 0,
               (buffer.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS) == 0);
  }
  return std::nullopt;
}

}  // namespace vramwalk::test
