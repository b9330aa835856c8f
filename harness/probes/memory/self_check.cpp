// Proves, on this device and in this process, that the kernels write what the host computes and find what is planted.
#include "probes/catalogue.h"
#include "probes/memory/rig/passes.h"
#include "probes/memory/rig/tally.h"
#include "probes/memory/rig/transfers.h"

namespace vramwalk {
namespace {

constexpr u64 kHostSampleBytes = kGranuleBytes;

[[noreturn]] void give_up(std::string_view why) { throw Unproved(fmt::format("the self-check failed: {}", why)); }

// The start, the end, and just past each offset at which a 32-bit count would wrap: bytes, words, vectors.
std::vector<Range> choose_windows(const MemoryContext& context) {
  // Where a fault has taken one end away, what is left begins or ends elsewhere.
  const std::vector<Range> usable = context.arena().stretches(context.range());
  const Range range{usable.front().begin, usable.back().end};
  const u64 bytes =
      std::min(round_up(std::max(range.size() / 64, 64 * kKiB), kGranuleBytes), context.launch_sizes().launch_bytes);
  std::vector<Range> windows;
  for (const u64 begin : {range.begin, subtract_or_zero(range.end, bytes), 4 * kGiB, 16 * kGiB, 64 * kGiB}) {
    const auto parts = context.arena().stretches(range.clipped_to({begin, begin + bytes}));
    if (parts.empty()) continue;
    const Range window = parts.back().end == range.end ? parts.back() : parts.front();
    add_once(windows, window);
  }
  return windows;
}

// What is tested here is the kernels, not the memory, so reads may come from the cache.
class WindowCheck {
 public:
  WindowCheck(MemoryContext& context, Range window)
      : context_(context), window_(window), pattern_(random_pattern(context.random())) {}

  void run() {
    prove_arithmetic();
    // Where the memory is already wrong, the run fails anyway, and flips of our own would blur the finding.
    if (!holds_pattern()) return;
    prove_checksum();
    prove_detection(step(Action::check));
    for (const bool descending : {false, true}) {
      Step rewrite = step(Action::rewrite);
      rewrite.flip = kAllBits;
      rewrite.descending = descending;
      prove_detection(rewrite);
    }
  }

 private:
  [[nodiscard]] Step step(Action action) const {
    return {.action = action, .range = window_, .pattern = pattern_, .from_dram = false};
  }

  // The sum is of what the kernel means to write, and owes nothing to the memory.
  void prove_arithmetic() {
    Step fill = step(Action::fill_and_sum);
    fill.range = window_.clipped_to({window_.begin, window_.begin + (64 * kKiB)});
    fill.pattern = flipped(pattern_);  // so that it does not do the work of the plain fill
    if (context_.launcher().run(fill).checksum != checksum_of(fill.pattern, fill.range))
      give_up("the device computes another pattern than the host");
  }

  bool holds_pattern() {
    context_.launcher().run(step(Action::fill));
    const Outcome by_kernel = context_.launcher().run(step(Action::check));
    if (!by_kernel.clean && by_kernel.errors.empty())
      give_up("the check kernel reports errors that the host cannot confirm");
    const Outcome seen = by_kernel.clean ? compare_samples_on_host() : by_kernel;
    diagnose_and_repair(context_, step(Action::check), seen);
    return seen.clean;
  }

  Outcome compare_samples_on_host() {
    const u64 samples = window_.size() / kHostSampleBytes;
    Outcome outcome;
    for (const u64 index : {u64{0}, context_.random().below(samples), samples - 1}) {
      const u64 begin = window_.begin + (index * kHostSampleBytes);
      const std::vector<u32> words = context_.launcher().read({begin, begin + kHostSampleBytes});
      compare_on_host(pattern_, begin, std::as_bytes(std::span(words)), outcome);
    }
    if (sum_of(outcome.errors, &BadRange::errors) * sizeof(u32) > kHostSampleBytes / 2)
      give_up("the host does not see what the kernels wrote and checked");
    return outcome;
  }

  // Two bits in each word, so that one stuck bit cannot undo a flip.
  std::vector<Sample> plant_flips() {
    context_.launcher().run(step(Action::fill));
    std::vector<Sample> planted;
    for (const u64 offset : {window_.begin, window_.end - sizeof(u32)}) {
      constexpr u64 kHalfWord = 16;
      const u32 flips =
          (1U << context_.random().below(kHalfWord)) | (1U << (kHalfWord + context_.random().below(kHalfWord)));
      planted.push_back({.offset = offset, .expected = word_at(pattern_, offset) ^ flips});
    }
    context_.launcher().write_expected_words(planted);
    return planted;
  }

  void prove_checksum() {
    const u64 filled = context_.launcher().run(step(Action::fill_and_sum)).checksum;
    const Step checksum = step(Action::checksum);
    if (const u64 first = context_.launcher().run(checksum).checksum; first != filled) {
      // Bad memory does this too. A wrong kernel gives the same sum again, with no wrong word to find.
      if (!holds_pattern()) return;
      if (context_.launcher().run(checksum).checksum == first) give_up("the checksum of right data is wrong");
      report_wrong_checksum(context_, window_, pattern_);
    }
    plant_flips();
    if (context_.launcher().run(checksum).checksum == filled) give_up("the checksum missed planted flips");
  }

  void prove_detection(const Step& compare) {
    const std::vector<Sample> planted = plant_flips();
    Outcome outcome = context_.launcher().run(compare);
    for (const Sample& flip : planted) {
      const auto found =
          std::ranges::find_if(outcome.errors, [&](const BadRange& bad) { return bad.range.contains(flip.offset); });
      if (found == outcome.errors.end()) give_up(fmt::format("a flip planted at {:#x} was not found", flip.offset));
      if (found->scattered) continue;
      Sample seen = found->samples.front();
      seen.expected = flip.expected;
      outcome.errors.erase(found);
      if (seen.read == seen.expected) continue;
      outcome.errors.push_back(BadRange::of_word(seen));
      outcome.crossed_link = true;  // the host wrote this word
    }
    outcome.clean = outcome.errors.empty() && outcome.all_located;
    diagnose_and_repair(context_, compare, outcome);
  }

  MemoryContext& context_;
  Range window_;
  Pattern pattern_;
};

// A link knows no addresses, so a word that is wrong in two audits lies in a cell.
bool share_a_word(const Outcome& one, const Outcome& other) {
  const BadRange all = one.all_errors();
  return all.errors <= kMaxRangeSamples && std::ranges::any_of(other.all_errors().samples, [&](const Sample& sample) {
           return includes(all.samples, sample.offset, &Sample::offset);
         });
}

void audit_counters(MemoryContext& context) {
  const Pattern pattern = random_pattern(context.random());
  const auto audit = [&] {
    return context.counters().audit(pattern,
                                    [&] { driver_memset(context, {0, context.launch_sizes().cache_distance}); });
  };
  const Outcome outcome = audit();
  if (outcome.clean) return;
  // About as many bytes as the audit moves, so that a bad link goes wrong as often.
  if (!share_a_word(outcome, audit()) &&
      context.blame().is_host_link(context, outcome, choose_block(context, 2 * kMiB), pattern))
    return;
  context.emitter().emit(CountersCorrupted{outcome.all_errors()});
}

}  // namespace

Probe make_self_check() {
  return {0.5, [](MemoryContext& context) {
            audit_counters(context);
            for (const Range& window : choose_windows(context)) WindowCheck(context, window).run();
          }};
}

}  // namespace vramwalk
