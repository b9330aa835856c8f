#include "model/board_maker.h"

#include <array>

#include "base/text.h"
#include "model/device_info.h"

namespace vramwalk {
namespace {

using Maker = std::pair<u32, const char*>;

// Built in, since neither Windows nor a container has the PCI ID database.
constexpr auto kMakers = std::to_array<Maker>(
    {{0x1025, "Acer"},       {0x1028, "Dell"},     {0x103c, "HP"},         {0x1043, "ASUS"},  {0x106b, "Apple"},
     {0x107d, "Leadtek"},    {0x10b0, "Gainward"}, {0x1458, "Gigabyte"},   {0x1462, "MSI"},   {0x148c, "PowerColor"},
     {0x1545, "VisionTek"},  {0x1558, "Clevo"},    {0x1565, "Biostar"},    {0x1569, "Palit"}, {0x1590, "HPE"},
     {0x15d9, "Supermicro"}, {0x1682, "XFX"},      {0x174b, "PC Partner"}, {0x1787, "HIS"},   {0x17aa, "Lenovo"},
     {0x1849, "ASRock"},     {0x196e, "PNY"},      {0x19da, "Zotac"},      {0x1a58, "Razer"}, {0x1b4c, "GALAX"},
     {0x1da2, "Sapphire"},   {0x1eae, "XFX"},      {0x1ed3, "Yeston"},     {0x3842, "EVGA"},  {0x7377, "Colorful"}});

u32 vendor_in(u32 subsystem) { return subsystem & 0xffffU; }

}  // namespace

std::string board_maker_of(u32 subsystem) {
  const u32 vendor = vendor_in(subsystem);
  const auto* const maker = std::ranges::find(kMakers, vendor, &Maker::first);
  if (maker != kMakers.end()) return maker->second;
  return vendor_name(vendor).empty() ? fmt::format("vendor {:04x}", vendor) : vendor_name(vendor);
}

std::string format_subsystem(u32 subsystem) {
  return fmt::format("{:04x}:{:04x}", vendor_in(subsystem), subsystem >> 16U);
}

}  // namespace vramwalk
