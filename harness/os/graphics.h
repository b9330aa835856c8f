// What Windows knows about its cards. Linux tells the like through files, which device/sysfs.h reads.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/range.h"

namespace vramwalk::os {

// Of this process.
struct VideoMemory {
  u64 budget_bytes = 0;  // above this, Windows may move its memory to the host's RAM
  u64 card_bytes = 0;
  u64 host_bytes = 0;
};

// Zero where the driver does not tell.
struct AdapterPerformance {
  double celsius = 0;
  double throttling_celsius = 0;
  double damage_celsius = 0;
  double core_mhz = 0;
  double memory_mhz = 0;
};

// A card as the graphics kernel sees it. Whatever cannot be read is missing or empty.
class Adapter : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~Adapter() = default;

  [[nodiscard]] virtual std::string pci() const = 0;
  [[nodiscard]] virtual std::string driver_version() const = 0;
  [[nodiscard]] virtual std::string vbios() const = 0;
  [[nodiscard]] virtual std::optional<VideoMemory> video_memory() const = 0;
  [[nodiscard]] virtual AdapterPerformance performance() const = 0;
  // What all processes together have in the card's own memory.
  [[nodiscard]] virtual std::optional<u64> resident_bytes() const = 0;
  // For how long each of its engines has worked so far, for any process.
  [[nodiscard]] virtual std::vector<double> engine_seconds() const = 0;
};

// A LUID is the number by which Windows and every API know an adapter, until the machine restarts.
std::vector<u64> adapter_luids();
// Null where there is none.
std::unique_ptr<Adapter> open_adapter(std::optional<u64> luid);

// A display device on the PCI bus, with or without a working driver.
struct PciGpu {
  u32 vendor_id = 0;
  std::string name;
  std::string pci;
  u32 problem = 0;  // the code that Device Manager shows
  bool is_disabled = false;
  std::string bridge;  // the address of the one that it sits behind; empty where there is none
};
std::vector<PciGpu> pci_gpus();

}  // namespace vramwalk::os
