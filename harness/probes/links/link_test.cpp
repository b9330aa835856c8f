#include "probes/links/link_test.h"

#include "probes/chip/rig/load_experiment.h"
#include "probes/memory/rig/speeds.h"

namespace vramwalk {

u64 read_transfer_size(const Settings& settings) {
  const u64 bytes = settings.get("size", "128MiB", parse_bytes);
  settings.require(bytes > 0 && bytes <= kGiB, "size", "it must be above 0, and at most 1GiB");
  return bytes;
}

LinkTest::LinkTest(ProbeContext& context, std::vector<const LinkBuffer*> buffers, std::string path)
    : context_(context),
      buffers_(std::move(buffers)),
      ends_(transformed(buffers_, [](const LinkBuffer* buffer) { return &buffer->end(); })),
      path_(std::move(path)) {}

std::string LinkTest::peer_of(const LinkEnd* end) const {
  if (ends_.size() == 1) return kHostPeer;
  return (end == ends_.front() ? ends_.back() : ends_.front())->device->info().id();
}

MethodResult LinkTest::run(const TransferMethod& method, double seconds) {
  constexpr size_t kLeastRounds = 3;
  if (culprit_ == Component::memory) return {};  // what crosses from or to bad memory says nothing of the link
  context_.emitter().begin_step(method.name);
  const u64 bytes = method.worker->range.size();
  seconds = context_.clock().phase_seconds(seconds);
  const double end = context_.clock().seconds() + seconds;
  std::vector<std::vector<double>> times;
  Culprit culprit{Component::link};
  while (times.size() < kLeastRounds || (context_.clock().seconds() < end && culprit.wrong_transfers == 0)) {
    const Pattern pattern = random_pattern(context_.random());
    const Outcome outcome = method.transfer.send(pattern);
    times.push_back({outcome.seconds});
    while (outcome.clean && context_.clock().seconds() < end - (seconds / 2)) method.transfer.move();
    if (outcome.clean || culprit_ == Component::link) {
      culprit.add(outcome, bytes);
      continue;
    }
    culprit = find_culprit({method.transfer}, ends_, pattern, outcome, Random(context_.random().next()));
    culprit_ = culprit.component;
    if (culprit.component == Component::memory) return {blame_card(culprit)};
  }
  MethodResult result;
  if (culprit.wrong_transfers > 0) result.findings = {link_finding(culprit, method.name, peer_of(method.worker))};
  if (!culprit.lost_data) {
    result.rate.emplace(best_rate(method.name, bytes, times)).labels = {{kPeerLabel, peer_of(method.worker)},
                                                                        {kPathLabel, path_}};
  }
  return result;
}

// At once, so that a later hang loses nothing.
void LinkTest::report(const MethodResult& result) {
  context_.emitter().report_all(result.findings);
  if (result.rate) context_.emitter().emit(Measured{{*result.rate}});
}

std::vector<Finding> LinkTest::blame_card(const Culprit& culprit) {
  // Wrong words that never crossed the link can still be one multiprocessor's doing.
  const LinkEnd& end = *culprit.end;
  std::vector<Finding> findings =
      find_bad_readers({*end.device, context_.emitter(), context_.random()}, {{end.place}, end.range, culprit.pattern},
                       culprit.offset, 32 * end.range.size());
  if (findings.empty()) {
    findings.push_back({.kind = FindingKind::unlocated_corruption,
                        .subject = {Component::memory},
                        .message = "a test of a link met words that are wrong even when they stay on the card",
                        .count = 1,
                        .action = "Run `vramwalk run` to find the bad memory. The link was not judged.",
                        .wrong_bits = culprit.bits});
  }
  for (Finding& finding : findings) finding.subject.peer = ends_.size() == 1 ? "" : peer_of(culprit.end);
  return findings;
}

void LinkTest::finish() const {
  if (!culprit_ && std::ranges::any_of(buffers_, &LinkBuffer::had_damaged_counts))
    throw Unproved("the counts of some launches were damaged, so this device's test results cannot be trusted");
}

}  // namespace vramwalk
