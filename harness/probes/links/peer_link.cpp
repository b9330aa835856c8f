// The link between two cards. The copy engine, a kernel's reads and its writes are different paths, and each can fail
// alone.
#include <utility>
#include "probes/catalogue.h"
#include "probes/links/host_link.h"
#include "probes/links/link_test.h"

namespace vramwalk {
namespace {

std::vector<TransferMethod> methods_from(LinkBuffer& own, const LinkBuffer& remote, bool is_direct) {
  const LinkEnd& here = own.end();
  const LinkEnd& there = remote.end();
  const auto copy = [&here, &there] {
    return here.run(DriverCopy{there.place, here.place, here.range.size(), there.device->ordinal()});
  };
  const auto write = [&own, &here, &there] { return own.copy(there.place, here.place); };
  const auto read = [&own, &here, &there] { return own.copy(here.place, there.place); };
  std::vector<TransferMethod> methods{{transfers::kCopy, &here, between(here, there, copy)}};
  if (is_direct) {
    methods.push_back({transfers::kKernelWrite, &here, between(here, there, write)});
    methods.push_back({transfers::kKernelRead, &here, between(there, here, read)});
  }
  return methods;
}

// Data that goes through the host crosses both cards' links to it, and either may have damaged it.
void try_host_links(ProbeContext& context) {
  constexpr double kSeconds = 4;
  for (Device* card : {&context.device(), context.peers().front().get()}) {
    ProbeContext alone(*card, context.emitter(), context.random());
    for (Finding& finding : try_host_link(alone, kSeconds)) {
      finding.found_on = card->info().id();
      context.emitter().report(finding);
    }
  }
}

void test_pair(ProbeContext& context, u64 wanted, double seconds) {
  Device& one = context.device();
  Device& other = *context.peers().front();
  // Access is granted for one direction at a time.
  const bool is_direct = one.enable_peer_access(other.ordinal()) && other.enable_peer_access(one.ordinal());
  const u64 bytes = std::min(LinkBuffer::size_for(one.info(), wanted), LinkBuffer::size_for(other.info(), wanted));
  LinkBuffer on_one(one, context, bytes);
  LinkBuffer on_other(other, context, bytes);
  LinkTest test(context, {&on_one, &on_other}, is_direct ? kDirect : kThroughHost);
  std::vector<TransferMethod> methods = methods_from(on_one, on_other, is_direct);
  extend(methods, methods_from(on_other, on_one, is_direct));
  bool were_host_links_tried = is_direct;
  for (const TransferMethod& method : methods) {
    const MethodResult result = test.run(method, seconds / static_cast<double>(methods.size()));
    // Before the pair's own finding, at which --fail-fast would stop.
    if (test.saw_wrong_data() && !std::exchange(were_host_links_tried, true)) try_host_links(context);
    test.report(result);
  }
  test.finish();
}

}  // namespace

Probe make_peer_link(const Settings& settings) {
  const u64 bytes = read_transfer_size(settings);
  const double time = settings.get("time", "600ms", parse_seconds);
  return {1, [bytes, time](ProbeContext& context) { test_pair(context, bytes, time); }, time, {checks::kLinks}};
}

}  // namespace vramwalk
