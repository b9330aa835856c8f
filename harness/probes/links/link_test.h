#pragma once

#include "model/link.h"
#include "probes/links/link_buffer.h"
#include "probes/probe.h"

namespace vramwalk {

// The key `size`.
u64 read_transfer_size(const Settings& settings);

// A transfer as the report names it.
struct TransferMethod {
  const char* name;
  const LinkEnd* worker;  // the end whose card does the work
  Transfer transfer;
};

// What the test of a link found by one method of transfer.
struct MethodResult {
  std::vector<Finding> findings{};
  std::optional<Measurement> rate{};
};

// Times and checks the transfers across one link, and follows up what goes wrong. Each finding and rate names the end
// that it is not about as its peer.
class LinkTest {
 public:
  // One buffer stands for a card and the host, and two for a pair of cards.
  LinkTest(ProbeContext& context, std::vector<const LinkBuffer*> buffers, std::string path);

  // At least three times, with fresh data each time, and for at least so many seconds. For half of them the link is
  // only kept busy, since it would otherwise wait for the checks, and its sensors and counters would see it idle.
  MethodResult run(const TransferMethod& method, double seconds);
  void report(const MethodResult& result);

  [[nodiscard]] bool saw_wrong_data() const { return culprit_ && culprit_ != Component::memory; }
  // Throws Unproved where counts were damaged, and no finding explains it.
  void finish() const;

 private:
  [[nodiscard]] std::string peer_of(const LinkEnd* end) const;
  std::vector<Finding> blame_card(const Culprit& culprit);

  ProbeContext& context_;
  std::vector<const LinkBuffer*> buffers_;
  std::vector<const LinkEnd*> ends_;
  std::string path_;
  std::optional<Component> culprit_;  // once an experiment has found it
};

}  // namespace vramwalk
