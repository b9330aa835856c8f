#pragma once

#include "device/vulkan/physical.h"

namespace vramwalk::vulkan {

// An open device.
class Context {
 public:
  Context(const Api& api, const Physical& physical);

  [[nodiscard]] const Api& api() const { return api_; }
  [[nodiscard]] const Physical& physical() const { return physical_; }
  [[nodiscard]] VkDevice device() const { return device_.get(); }

  template <class Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <class Handle>
  [[nodiscard]] Owned<Handle> own(Handle handle, Destroy<Handle> destroy) const {
    return {handle, [destroy, owner = device()](Handle each) { destroy(owner, each, nullptr); }};
  }

  template <class Info, class Handle>
  [[nodiscard]] Owned<Handle> create(const char* what,
                                     VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                                     Destroy<Handle> destroy, const Info& info) const {
    Handle handle = nullptr;
    check(make(device(), &info, nullptr, &handle), what);
    return own(handle, destroy);
  }

 private:
  const Api& api_;
  const Physical& physical_;
  Owned<VkDevice> device_;
};

#define VRAMWALK_CREATE(context, Kind, ...)                                                           \
  (context).create("vkCreate" #Kind, (context).api().vkCreate##Kind, (context).api().vkDestroy##Kind, \
                   Vk##Kind##CreateInfo __VA_ARGS__)

}  // namespace vramwalk::vulkan
