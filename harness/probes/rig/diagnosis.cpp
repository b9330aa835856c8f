#include "probes/rig/diagnosis.h"

#include <map>
#include <set>

namespace vramwalk {
namespace {

// Each sample costs up to five host copies.
constexpr size_t kMaxDiagnosedRanges = 64;

// One more wrong read could be chance, where reads are flaky.
constexpr int kRereads = 2;

struct Case {
  Sample* sample = nullptr;
  Signature signature = Signature::unknown;
  i64 alias_distance = 0;
};

void recognise_alias(Case& suspect, const Step& step, const Outcome& outcome, u64 held_bytes) {
  const u64 offset = round_down(suspect.sample->offset, kernels::kVectorBytes);
  const auto read = outcome.wrong_vectors.find(offset);
  if (read == outcome.wrong_vectors.end()) return;
  const auto owner = offset_of(step.pattern, read->second);
  if (!owner || *owner == offset || *owner >= held_bytes) return;
  suspect.signature = Signature::alias;
  suspect.alias_distance = static_cast<i64>(*owner - offset);
}

std::vector<Sample> open_samples(const std::vector<Case>& cases) {
  std::vector<Sample> samples;
  for (const Case& suspect : cases) {
    if (suspect.signature == Signature::unknown) samples.push_back(*suspect.sample);
  }
  return samples;
}

// Reads the open cases from DRAM, and closes with `signature` those whose wrong bits are now right.
void close_if_right(Launcher& launcher, Range range, std::vector<Case>& cases, Signature signature) {
  for (int attempt = 0; attempt < kRereads; ++attempt) {
    const std::vector<Sample> samples = open_samples(cases);
    if (samples.empty()) return;
    launcher.empty_cache_for(range);
    const std::vector<u32> words = launcher.read_words(samples);
    auto word = words.begin();
    for (Case& suspect : cases) {
      if (suspect.signature != Signature::unknown) continue;
      Sample& sample = *suspect.sample;
      if (signature == Signature::transient) sample.reread = *word;
      if (((*word++ ^ sample.expected) & (sample.read ^ sample.expected)) == 0) suspect.signature = signature;
    }
  }
}

void take_vote(BadRange& bad, std::span<const Case> cases) {
  std::map<Signature, size_t> votes;
  std::set<i64> distances;
  for (const Case& suspect : cases) {
    ++votes[suspect.signature];
    if (suspect.signature == Signature::alias) distances.insert(suspect.alias_distance);
  }
  bad.signature = std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  if (bad.signature == Signature::alias && distances.size() == 1) bad.alias_distance = *distances.begin();
}

}  // namespace

std::vector<BadRange> diagnose(Launcher& launcher, const Step& step, const Outcome& outcome, u64 held_bytes,
                               Signature stored_wrong) {
  std::vector<BadRange> ranges = merge_bad_ranges(outcome.errors, kMaxDiagnosedRanges);
  std::vector<Case> cases;
  for (BadRange& bad : ranges) {
    for (Sample& sample : bad.samples) recognise_alias(cases.emplace_back(Case{&sample}), step, outcome, held_bytes);
  }

  close_if_right(launcher, step.range, cases, Signature::transient);
  if (const auto lasting = open_samples(cases); !lasting.empty()) launcher.write_expected_words(lasting);
  close_if_right(launcher, step.range, cases, Signature::disturbed);
  for (Case& suspect : cases) {
    if (suspect.signature == Signature::unknown) suspect.signature = Signature::stuck;
  }

  std::span<const Case> rest = cases;
  for (BadRange& bad : ranges) {
    take_vote(bad, rest.first(bad.samples.size()));
    if (bad.signature == Signature::disturbed) bad.signature = stored_wrong;
    rest = rest.subspan(bad.samples.size());
  }
  return merge_bad_ranges(std::move(ranges));
}

}  // namespace vramwalk
