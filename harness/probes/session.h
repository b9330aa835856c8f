#pragma once

#include "core/event.h"
#include "device/device.h"
#include "probes/rig/reporter.h"

namespace vramwalk {

// Takes the device's memory, runs every test once, and then repeats them until the job's duration is used up.
// Throws what the device throws, and an objection.
void run_suite(Device& device, const Job& job, const Suite& suite, const EventSink& sink, const Objection& objection);

}  // namespace vramwalk
