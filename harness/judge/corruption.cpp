#include "judge/corruption.h"

#include "base/text.h"

namespace vramwalk {
namespace {

bool explains(const BadRange& clear, const BadRange& vague) {
  if (clear.signature == vague.signature || vague.range.clipped_to(clear.range) != vague.range ||
      (vague.bit_mask() & ~clear.bit_mask()) != 0) {
    return false;
  }
  // Data that is not unique cannot show an alias.
  if (clear.signature == Signature::alias) return vague.signature != Signature::stuck;
  // A slow test can outlast a leaking cell, and a flaky word can read wrong several times in a row.
  const bool can_look_disturbed = clear.signature == Signature::retention || clear.signature == Signature::transient;
  return vague.signature == Signature::unknown || (can_look_disturbed && vague.signature == Signature::disturbed);
}

std::string describe_count(const BadRange& bad) {
  return fmt::format("{} in {}", counted(bad.errors, "wrong read"), describe_bits(bad.bits()));
}

// An experiment has shown that a part goes wrong which the memory's kernels use: its loads, its registers, its
// integers, or the shared memory through which checksums pass.
bool is_bad_reader(const Finding& finding) {
  return finding.subject.unit &&
         includes(std::to_array<std::string_view>({parts::kLoads, parts::kSharedMemory, parts::kRegisters, "integer"}),
                  finding.subject.part);
}

// Words that only bad multiprocessors read wrong; or a checksum without any. Bad loads leave a word right, and bad
// registers or integers can also store it wrong.
bool is_explained_by(const BadRange& bad, const std::vector<Finding>& readers) {
  if (bad.bit_mask() == 0) return !readers.empty();
  const auto explains = [&](const Finding& reader, const Sample& sample) {
    if (reader.subject.unit != sample.unit || reader.subject.part == parts::kSharedMemory) return false;
    if (bad.signature == Signature::transient) return sample.reread == sample.expected;
    return bad.signature == Signature::disturbed && reader.subject.part != parts::kLoads;
  };
  return !bad.samples.empty() && std::ranges::all_of(bad.samples, [&](const Sample& sample) {
    return std::ranges::any_of(readers, [&](const Finding& reader) { return explains(reader, sample); });
  });
}

}  // namespace

std::string describe_bits(const std::vector<u32>& bits) {
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < bits.size(); first = ++last) {
    while (last + 1 < bits.size() && bits[last + 1] == bits[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(bits[first]) : fmt::format("{}-{}", bits[first], bits[last]));
  }
  return (bits.size() == 1 ? "bit " : "bits ") + joined(runs);
}

std::string describe_signature(const BadRange& bad) {
  switch (bad.signature) {
    case Signature::stuck: return "stuck: it cannot be given the right value";
    case Signature::disturbed: return "disturbed: stored wrong, but it can be rewritten";
    case Signature::transient: return "transient: right when read again";
    case Signature::retention: return "retention: wrong only after a wait";
    case Signature::alias: {
      const auto source = alias_source_of(bad);
      return "alias: it holds the data of " + (source ? format_range(*source) : "other addresses");
    }
    case Signature::unknown: break;
  }
  return "of unknown kind";
}

std::vector<BadRange> reconcile(std::vector<BadRange> errors) {
  for (BadRange& vague : errors) {
    const auto clear = std::ranges::find_if(errors, [&](const BadRange& other) { return explains(other, vague); });
    if (clear == errors.end()) continue;
    vague.signature = clear->signature;
    vague.alias_distance = clear->alias_distance;
    vague.test = clear->test;
    vague.round = clear->round;
  }
  return merge_bad_ranges(std::move(errors));
}

std::vector<BadRange> without_errors_of_units(std::vector<BadRange> errors, std::vector<Finding>& findings) {
  const std::vector<Finding> readers = filtered(findings, is_bad_reader);
  std::map<std::optional<u32>, u64> counts;
  std::erase_if(errors, [&](const BadRange& bad) {
    if (!is_explained_by(bad, readers)) return false;
    counts[bad.samples.empty() ? readers.front().subject.unit : bad.samples.front().unit] += bad.errors;
    return true;
  });
  for (Finding& finding : findings) {
    if (!is_bad_reader(finding)) continue;
    // Taken out, so that only the first finding of a multiprocessor tells of them.
    if (const auto count = counts.extract(finding.subject.unit))
      finding.message +=
          fmt::format(". That explains {} in the tests of the memory", counted(count.mapped(), "wrong read"));
  }
  return errors;
}

Finding corruption_finding(const BadRange& bad) {
  const std::string message = bad.bit_mask() == 0 ? "a checksum was wrong, and the error did not recur"
                                                  : describe_count(bad) + "; " + describe_signature(bad);
  return {.kind = FindingKind::corruption,
          .range = bad.range,
          .test = bad.test,
          .message = message,
          .errors = bad,
          .round = bad.round,
          .first_seen = bad.first_seen};
}

Finding counter_corruption_finding(const BadRange& bad) {
  BadRange unplaced = bad;
  unplaced.samples.clear();
  return {.kind = FindingKind::counter_corruption,
          .test = kSelfCheckName,
          .message = describe_count(bad) + ", in the memory that holds vramwalk's own counters",
          .errors = unplaced};
}

}  // namespace vramwalk
