// What can lie behind a GPU error.
#pragma once

#include <map>

#include "base/enum.h"

namespace vramwalk {

// A cause that `explain` can name, or that a message of the driver points to.
VRAMWALK_ENUM(Cause, bus_or_power, driver, heat, host_memory, interconnect, program, setup, target_mismatch, vram,
              vram_exhausted, watchdog)

// It completes "The likeliest cause is".
constexpr const char* title_of(Cause cause) {
  switch (cause) {
    case Cause::bus_or_power: return "the PCIe link or the power supply";
    case Cause::driver: return "the driver or its firmware";
    case Cause::heat: return "overheating";
    case Cause::host_memory: return "the host's memory, not the card's";
    case Cause::interconnect: return "a connection between GPUs or between nodes";
    case Cause::program: return "a bug in the program or in one of its libraries";
    case Cause::setup: return "the way that the machine or its software is set up";
    case Cause::target_mismatch: return "code that was built for another GPU";
    case Cause::vram: return "the card's memory";
    case Cause::vram_exhausted: return "a card that is full";
    case Cause::watchdog: break;
  }
  return "GPU work that outlasted the driver's time limit";
}

// The order of a map's keys. It is no ranking.
struct CauseOrder {
  bool operator()(Cause one, Cause other) const { return static_cast<int>(one) < static_cast<int>(other); }
};

template <class Value>
using ByCause = std::map<Cause, Value, CauseOrder>;

}  // namespace vramwalk
