// The link between a card and the host, in both directions.
#include "probes/links/host_link.h"

#include "device/sysfs.h"
#include "os/numa.h"
#include "probes/catalogue.h"
#include "probes/links/link_test.h"

namespace vramwalk {
namespace {

// From another processor's RAM, the way between the processors would set the rate.
PinnedMemory allocate_nearby(Device& device, u64 bytes) {
  const os::PreferredNumaNode nearby(numa_node_of(device.info().pci));
  return device.allocate_pinned(bytes);
}

struct HostLink {
  HostLink(ProbeContext& context, u64 wanted)
      : card(context.device(), context, LinkBuffer::size_for(context.info(), wanted)),
        host(allocate_nearby(context.device(), card.end().range.size())),
        test(context, {&card}, kDirect) {
    if (!host)
      throw std::runtime_error("the driver refused " + format_bytes(card.end().range.size()) + " of pinned memory");
  }

  [[nodiscard]] std::array<TransferMethod, 2> methods() const {
    const LinkEnd& end = card.end();
    return {{{transfers::kUpload, &end, upload_to(end, host.get())},
             {transfers::kDownload, &end, download_from(end, host.get())}}};
  }

  LinkBuffer card;
  PinnedMemory host;
  LinkTest test;
};

void test_host_link(ProbeContext& context, u64 bytes, double seconds) {
  if (context.info().kind == MemoryKind::host) throw Unsupported("the host's own memory is behind no link");
  HostLink link(context, bytes);
  for (const TransferMethod& method : link.methods()) link.test.report(link.test.run(method, seconds / 2));
  link.test.finish();
}

}  // namespace

std::vector<Finding> try_host_link(ProbeContext& context, double seconds) try {
  if (context.info().kind != MemoryKind::discrete) return {};
  HostLink link(context, 16 * kMiB);
  std::vector<Finding> findings;
  for (const TransferMethod& method : link.methods()) extend(findings, link.test.run(method, seconds / 2).findings);
  return filtered(findings, [](const Finding& finding) { return finding.subject.peer == kHostPeer; });
} catch (const DeviceFault&) {
  throw;
} catch (const std::runtime_error&) {
  return {};
}

Probe make_host_link(const Settings& settings) {
  const u64 bytes = read_transfer_size(settings);
  const double time = settings.get("time", "2s", parse_seconds);
  return {1, [bytes, time](ProbeContext& context) { test_host_link(context, bytes, time); }, time, {checks::kHostLink}};
}

}  // namespace vramwalk
