#include "probes/memory/rig/diagnosis.h"

#include <set>

namespace vramwalk {
namespace {

// Each sample costs up to five host copies.
constexpr size_t kMaxDiagnosedRanges = 64;

// One more wrong read could be chance, where reads are flaky.
constexpr int kRereads = 2;

struct WrongWord {
  Sample* sample = nullptr;
  Signature signature = Signature::unknown;
  i64 alias_distance = 0;
};

void recognise_alias(WrongWord& wrong, const Step& step, const Outcome& outcome, u64 held_bytes) {
  const u64 offset = round_down(wrong.sample->offset, kernels::kVectorBytes);
  const auto read = outcome.wrong_vectors.find(offset);
  if (read == outcome.wrong_vectors.end()) return;
  const auto owner = offset_of(step.pattern, read->second);
  if (!owner || *owner == offset || *owner >= held_bytes) return;
  wrong.signature = Signature::alias;
  wrong.alias_distance = static_cast<i64>(*owner - offset);
}

std::vector<Sample> undiagnosed_samples(const std::vector<WrongWord>& wrong_words) {
  const auto is_open = [](const WrongWord& wrong) { return wrong.signature == Signature::unknown; };
  return transformed(filtered(wrong_words, is_open), [](const WrongWord& wrong) { return *wrong.sample; });
}

// Reads the undiagnosed words from DRAM, and gives `signature` to those whose wrong bits are now right.
void diagnose_if_right(Launcher& launcher, Range range, std::vector<WrongWord>& wrong_words, Signature signature) {
  for (int attempt = 0; attempt < kRereads; ++attempt) {
    const std::vector<Sample> samples = undiagnosed_samples(wrong_words);
    if (samples.empty()) return;
    launcher.empty_cache_for(range);
    const std::vector<u32> words = launcher.read_words(samples);
    auto word = words.begin();
    for (WrongWord& wrong : wrong_words) {
      if (wrong.signature != Signature::unknown) continue;
      Sample& sample = *wrong.sample;
      if (signature == Signature::transient) sample.reread = *word;
      if (((*word++ ^ sample.expected) & (sample.read ^ sample.expected)) == 0) wrong.signature = signature;
    }
  }
}

void take_vote(BadRange& bad, std::span<const WrongWord> wrong_words) {
  std::set<i64> distances;
  for (const WrongWord& wrong : wrong_words) {
    if (wrong.signature == Signature::alias) distances.insert(wrong.alias_distance);
  }
  // In a tie, the first of these stands.
  bad.signature = std::ranges::max(
      {Signature::stuck, Signature::disturbed, Signature::transient, Signature::alias}, {},
      [&](Signature signature) { return std::ranges::count(wrong_words, signature, &WrongWord::signature); });
  if (bad.signature == Signature::alias && distances.size() == 1) bad.alias_distance = *distances.begin();
}

}  // namespace

std::vector<BadRange> diagnose(Launcher& launcher, const Step& step, const Outcome& outcome, u64 held_bytes,
                               Signature signature_if_persistent) {
  std::vector<BadRange> ranges = merge_bad_ranges(outcome.errors, kMaxDiagnosedRanges);
  std::vector<WrongWord> wrong_words;
  for (BadRange& bad : ranges) {
    for (Sample& sample : bad.samples)
      recognise_alias(wrong_words.emplace_back(WrongWord{&sample}), step, outcome, held_bytes);
  }

  diagnose_if_right(launcher, step.range, wrong_words, Signature::transient);
  if (const auto lasting = undiagnosed_samples(wrong_words); !lasting.empty()) launcher.write_expected_words(lasting);
  diagnose_if_right(launcher, step.range, wrong_words, Signature::disturbed);
  for (WrongWord& wrong : wrong_words) {
    if (wrong.signature == Signature::unknown) wrong.signature = Signature::stuck;
  }

  std::span<const WrongWord> rest = wrong_words;
  for (BadRange& bad : ranges) {
    take_vote(bad, rest.first(bad.samples.size()));
    if (bad.signature == Signature::disturbed) bad.signature = signature_if_persistent;
    rest = rest.subspan(bad.samples.size());
  }
  return merge_bad_ranges(std::move(ranges));
}

}  // namespace vramwalk
