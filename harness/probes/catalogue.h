// Every probe that a suite can name.
#pragma once

#include "probes/probe.h"

namespace vramwalk {

// Its name in a suite, the function that makes it, what it needs, and its keys. Needs with a comma go in parentheses.
// clang-format off
#define VRAMWALK_PROBES(X) \
  X("march", make_march, Needs{}, "elements", "data", "value", "steps") \
  X("pattern", make_pattern, Needs{}, "elements", "data", "value", "steps") \
  X("access", make_access, Needs{}, "width", "order", "stride") \
  X("copy", make_copy, Needs{}, "by") \
  X("atomics", make_atomics, Needs{}) \
  X("chase", make_chase, Needs{}, "hops") \
  X("retention", make_retention, Needs{}, "wait") \
  X("transfer", make_transfer, Needs{}, "size") \
  X("curves", make_curves, (Needs{.reallocates = true, .samples_host_memory = true})) \
  X("walk", make_walk, Needs{.reallocates = true}) \
  X("sizes", make_sizes, Needs{.reallocates = true}) \
  X("boundary", make_boundary, Needs{.reallocates = true}, "at") \
  X("working-set", make_working_set, Needs{.reallocates = true}, "buffers") \
  X("allocation", make_allocation, Needs{.reallocates = true}, "style", "step") \
  X("host-memory", make_host_memory, Needs{}, "size") \
  X("load", make_load, (Needs{.kernels = "chip", .can_do_without = true}), "kind", "time") \
  X("speed-map", make_speed_map, Needs{}) \
  X("rates", make_rates, Needs{}) \
  X("shared-memory", make_shared_memory, Needs{.kernels = "chip"}, "length") \
  X("registers", make_registers, Needs{.kernels = "chip"}, "length") \
  X("loads", make_loads, Needs{.kernels = "chip"}, "length") \
  X("arithmetic", make_arithmetic, Needs{.kernels = "chip"}, "type", "length") \
  X("matrix", make_matrix, Needs{.kernels = "chip"}, "type", "length") \
  X("host-link", make_host_link, Needs{}, "size", "time") \
  X("peer-link", make_peer_link, Needs{.peers = true}, "size", "time")
// clang-format on

#define VRAMWALK_DECLARE(name, make, ...) Probe make(const Settings& settings);
VRAMWALK_PROBES(VRAMWALK_DECLARE)
#undef VRAMWALK_DECLARE

// No suite names it.
Probe make_self_check();

}  // namespace vramwalk
