#include <array>

#include "base/text.h"
#include "os/graphics.h"
#include "os/windows/api.h"
// These need <windows.h> first.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace vramwalk::os {
namespace {

// All zeros where the device lacks it.
template <class Value>
Value property_of(HDEVINFO devices, SP_DEVINFO_DATA& device, DWORD which) {
  Value value{};
  const BOOL found = ::SetupDiGetDeviceRegistryPropertyW(devices, &device, which, nullptr,
                                                         reinterpret_cast<BYTE*>(&value), sizeof value, nullptr);
  return found != FALSE ? value : Value{};
}

// Each string of a list ends in a zero.
std::string text_property_of(HDEVINFO devices, SP_DEVINFO_DATA& device, DWORD which) {
  const auto text = property_of<std::array<wchar_t, 2048>>(devices, device, which);
  return narrow(text.data(), text.size());
}

}  // namespace

// By the bus and not by Device Manager's class, which a card without a driver lacks.
std::vector<PciGpu> pci_gpus() {
  HDEVINFO devices = ::SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_PRESENT | DIGCF_ALLCLASSES);
  if (devices == INVALID_HANDLE_VALUE) return {};
  const std::shared_ptr<void> owner(devices, ::SetupDiDestroyDeviceInfoList);
  std::vector<PciGpu> gpus;
  SP_DEVINFO_DATA device{.cbSize = sizeof device};
  for (DWORD index = 0; ::SetupDiEnumDeviceInfo(devices, index, &device) != FALSE; ++index) {
    // Such as PCI\VEN_10DE&DEV_2484&REV_A1 first, and PCI\CC_0300 for a display device.
    const std::string ids = text_property_of(devices, device, SPDRP_COMPATIBLEIDS);
    constexpr std::string_view kVendorLead = R"(PCI\VEN_)";
    if (!ids.starts_with(kVendorLead) || ids.find(R"(PCI\CC_03)") == std::string::npos) continue;
    const auto place = property_of<DWORD>(devices, device, SPDRP_ADDRESS);
    ULONG status = 0;
    ULONG problem = 0;
    ::CM_Get_DevNode_Status(&status, &problem, device.DevInst, 0);
    gpus.push_back({static_cast<u32>(whole_number(ids.substr(kVendorLead.size(), 4), 16).value_or(0)),
                    std::string(split(text_property_of(devices, device, SPDRP_DEVICEDESC), '\0').front()),
                    fmt::format("0000:{:02x}:{:02x}.{:x}", property_of<DWORD>(devices, device, SPDRP_BUSNUMBER),
                                HIWORD(place), LOWORD(place)),
                    problem, problem == CM_PROB_DISABLED});
  }
  return gpus;
}

}  // namespace vramwalk::os
