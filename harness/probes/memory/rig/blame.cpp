#include "probes/memory/rig/blame.h"

#include "probes/chip/rig/arithmetic_test.h"
#include "probes/chip/rig/load_experiment.h"
#include "probes/chip/rig/storage_tests.h"
#include "probes/memory/rig/link_experiment.h"
#include "probes/memory/rig/memory_context.h"

namespace vramwalk {
namespace {

constexpr u64 kBackOff = 4;

}  // namespace

void Blame::examine_readers(MemoryContext& context, const std::vector<BadRange>& errors, Range range,
                            const Pattern& pattern) {
  examine_sole_reader(context, errors);
  std::map<u32, u64> latest_offsets;
  for (const BadRange& bad : errors) {
    for (const Sample& sample : bad.samples) {
      if (!sample.unit || sample.reread != sample.expected || bad_units_.contains(*sample.unit)) continue;
      ++readers_[*sample.unit].samples;
      latest_offsets[*sample.unit] = sample.offset;
    }
  }
  // Twice its fair share is enough for a look, since the look is what decides.
  const u32 units = context.info().compute_units;
  const u64 all = sum_of(readers_, [](const auto& each) { return each.second.samples; });
  // So is a multiprocessor that has read none of many wrong words.
  const bool spares_one = all >= kBackOff * units && readers_.size() + bad_units_.size() < units;
  const double least_share = spares_one ? 0 : std::min(0.75, 2.0 / units);
  for (const auto& [unit, offset] : latest_offsets) {
    Reader& reader = readers_[unit];
    if (reader.samples < reader.next_examination || ratio(reader.samples, all) < least_share) continue;
    reader.next_examination = kBackOff * reader.samples;
    examine_loads(context, range, pattern, offset, reader.samples);
    return;
  }
}

void Blame::examine_sole_reader(MemoryContext& context, const std::vector<BadRange>& errors) {
  for (const BadRange& bad : errors) {
    // These were wrong for the host too, even after it had written them.
    if (bad.signature == Signature::stuck || bad.signature == Signature::alias) continue;
    for (const Sample& sample : bad.samples) all_readers_.insert(sample.unit);
    sole_reader_.samples += bad.samples.size();
  }
  if (all_readers_.size() != 1 || all_readers_.contains(std::nullopt) ||
      sole_reader_.samples < sole_reader_.next_examination || !bad_units_.empty())
    return;
  sole_reader_.next_examination = kBackOff * sole_reader_.samples;
  Random random = context.random();
  ProbeContext own(context.device(), context.emitter(), random);
  for (const auto& findings :
       {try_storage(own, parts::kRegisters), try_storage(own, parts::kSharedMemory), try_integers(own)})
    report(context, findings);
}

void Blame::report(MemoryContext& context, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    context.emitter().report(finding);
    if (!finding.subject.unit) continue;
    bad_units_.insert(*finding.subject.unit);
    readers_.erase(*finding.subject.unit);
  }
}

void Blame::examine_loads(MemoryContext& context, Range range, const Pattern& pattern, u64 focus, u64 errors) {
  if (context.info().compute_units == 1) return;
  // Each multiprocessor should read enough to go wrong in most launches, at the rate seen so far.
  const u64 launch_bytes = context.launch_sizes().scattered_bytes;
  const u64 most_bytes = std::clamp(4 * context.emitter().moved_bytes() / errors, launch_bytes, 32 * launch_bytes);
  // A generator of its own leaves the test's data as it would be without this.
  Random random = context.random();
  const ProbeContext own(context.device(), context.emitter(), random);
  const PatternedData memory{{context.arena().place_of(range.begin), range}, range, pattern};
  report(context, find_bad_readers(own, memory, focus, most_bytes));
}

bool Blame::examine_checksum(MemoryContext& context, Range range, const Pattern& pattern) {
  if (!bad_units_.empty() || ++checksums_.samples < checksums_.next_examination) return !bad_units_.empty();
  checksums_.next_examination = kBackOff * checksums_.samples;
  Random random = context.random();
  ProbeContext own(context.device(), context.emitter(), random);
  report(context, try_storage(own, parts::kSharedMemory));
  if (bad_units_.empty()) examine_loads(context, range, pattern, range.begin, checksums_.samples);
  return !bad_units_.empty();
}

bool Blame::is_host_link(MemoryContext& context, const Outcome& outcome, Range block, const Pattern& pattern) {
  if (context.info().kind != MemoryKind::discrete) return false;
  Launcher& launcher = context.launcher();
  const LinkEnd card{
      &context.device(), context.arena().place_of(block.begin), block,
      [&](const Step& step) { return launcher.run(step); },
      [&](const Command& command) { return launcher.run_driver_commands({&command, 1}, block, block.size()).front(); }};
  Culprit culprit{Component::link};
  if (is_link_bad_ && card.try_alone(pattern).clean) {
    culprit.add(outcome, block.size());
  } else {
    std::vector<std::byte> host(block.size());
    const std::vector both_ways{upload_to(card, host.data()), download_from(card, host.data())};
    culprit = find_culprit(both_ways, {&card}, pattern, outcome, context.random());
  }
  if (culprit.component != Component::link) return false;
  is_link_bad_ = true;
  context.emitter().report(link_finding(culprit, "transfer", kHostPeer));
  return true;
}

}  // namespace vramwalk
