#include "os/numa.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "base/text.h"
#include "os/files.h"

namespace vramwalk::os {
namespace {

// A set of nodes is a mask. Four GB200 have 34, most of them empty.
constexpr u64 kMaskNodes = 64;

Path nodes_folder() { return system_path("/sys/devices/system/node"); }

// From a list such as "0-2,10".
u64 nodes_in(const char* file) {
  u64 mask = 0;
  const std::string list = read_attribute(nodes_folder() / file).value_or("");
  for (const std::string_view item : split(list, ',')) {
    const auto ends = split(item, '-');
    const u64 last = std::min(whole_number(ends.back()).value_or(0), kMaskNodes - 1);
    for (u64 node = whole_number(ends.front()).value_or(kMaskNodes); node <= last; ++node) mask |= u64{1} << node;
  }
  return mask;
}

// They have memory and no processor. The driver could name them, but it would never answer once it has hung.
u64 gpu_nodes() {
  const u64 with_processors = nodes_in("has_cpu");
  const bool may_have_any = with_processors != 0 && os::exists(system_path("/proc/driver/nvidia"));
  return may_have_any ? nodes_in("has_memory") & ~with_processors : 0;
}

// Zero where there is no GPU's node to keep off.
u64 host_nodes() {
  const u64 of_gpus = gpu_nodes();
  return of_gpus == 0 ? 0 : nodes_in("has_memory") & ~of_gpus;
}

// What this thread is bound to: zero under the default policy, and nothing under any other.
std::optional<u64> bound_nodes() {
  int policy = MPOL_DEFAULT;
  std::array<u64, 16> mask{};  // Linux refuses one that is shorter than its own
  if (::syscall(SYS_get_mempolicy, &policy, mask.data(), mask.size() * kMaskNodes, nullptr, 0UL) != 0)
    return std::nullopt;
  return policy == MPOL_DEFAULT || policy == MPOL_BIND ? std::optional(mask[0]) : std::nullopt;
}

bool set_policy(int policy, u64 mask) { return ::syscall(SYS_set_mempolicy, policy, &mask, kMaskNodes + 1) == 0; }

void bind_to(u64 mask) { set_policy(mask == 0 ? MPOL_DEFAULT : MPOL_BIND, mask); }

}  // namespace

std::optional<NumaMemory> numa_memory(u64 node) {
  const std::string file = read_attribute(nodes_folder() / fmt::format("node{}/meminfo", node)).value_or("");
  const std::string lines = replaced(file, fmt::format("Node {} ", node), "");
  const auto bytes = [&](std::string_view key) { return number_after(lines, key).value_or(0) * kKiB; };
  if (bytes("MemTotal:") == 0) return std::nullopt;
  return NumaMemory{bytes("MemTotal:"), bytes("MemFree:") + bytes("Active(file):") + bytes("Inactive(file):"),
                    bytes("FilePages:") + bytes("AnonPages:")};
}

std::vector<u64> gpu_numa_nodes() {
  std::vector<u64> nodes;
  for (u64 mask = gpu_nodes(), node = 0; mask != 0; mask >>= 1U, ++node) {
    if ((mask & 1U) != 0) nodes.push_back(node);
  }
  return nodes;
}

void avoid_gpu_numa_nodes() {
  if (const u64 nodes = host_nodes(); nodes != 0 && bound_nodes() == 0U) bind_to(nodes);
}

PreferredNumaNode::PreferredNumaNode(std::optional<u64> node) {
  if (!node || *node >= kMaskNodes) return;
  const u64 mask = u64{1} << *node;
  const u64 of_host = host_nodes();
  const auto bound = bound_nodes();
  if ((bound != 0U && bound != of_host) || (of_host != 0 && (of_host & mask) == 0)) return;
  // A mere preference would let Linux fall back on a GPU's node.
  if (set_policy(of_host == 0 ? MPOL_PREFERRED : MPOL_BIND, mask)) nodes_before_ = bound;
}

PreferredNumaNode::~PreferredNumaNode() {
  if (nodes_before_) bind_to(*nodes_before_);
}

}  // namespace vramwalk::os
