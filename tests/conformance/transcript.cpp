#include "conformance/transcript.h"

#include <fmt/core.h>

#include "device/backends.h"
#include "probes/memory/rig/accesses.h"
#include "probes/memory/rig/counter_buffer.h"
#include "probes/memory/rig/curves.h"
#include "probes/memory/rig/tally.h"

namespace vramwalk {
namespace {

// Not a whole number of tiles, past 64 GiB, and across a place where a checksum's weights begin again. A copy's source
// lies after it.
constexpr u64 kBytes = 83 * kKiB;
constexpr Range kRange{(72 * kGiB) - (44 * kKiB), (72 * kGiB) - (44 * kKiB) + kBytes};

class Transcript {
 public:
  explicit Transcript(const DeviceInfo& device)
      : device_(open_device(device, {}, [](const DeviceInfo&) {})),
        counters_(*device_),
        buffer_(device_->allocate(2 * kBytes)) {
    counters_.warm_up();
    device_->write(buffer_.at(0), std::vector<std::byte>(2 * kBytes));
  }

  void run(Step step) {
    const auto batch =
        counters_.submit({&step, 1}, {shape, shape}, [&](u64 offset) { return buffer_.at(offset - kRange.begin); })();
    const Outcome& outcome = batch.outcomes.at(0);
    std::string line = fmt::format("{} '{}' sum {:x} located {} bytes {:x}", kernel_name(step.action),
                                   batch.why_unproved, outcome.checksum, outcome.all_located, hash_of_memory());
    std::vector<BadRange> errors = outcome.errors;
    std::ranges::sort(errors, {}, [](const BadRange& bad) { return bad.range.begin; });
    for (const BadRange& bad : errors) {
      line += fmt::format(" [{}-{} {}:", bad.range.begin - kRange.begin, bad.range.end - kRange.begin, bad.errors);
      for (const u32 bit : bad.bits()) line += fmt::format(" {}x{}", bit, bad.bit_errors[bit]);
      line += "]";
    }
    lines.push_back(line);
  }

  void flip(u64 offset, u32 bits) {
    std::array<u32, 1> word{};
    device_->read(buffer_.at(offset), std::as_writable_bytes(std::span(word)));
    word[0] ^= bits;
    device_->write(buffer_.at(offset), std::as_bytes(std::span(word)));
  }

  LaunchShape shape;
  std::vector<std::string> lines;

 private:
  size_t hash_of_memory() {
    std::string bytes(2 * kBytes, '\0');
    device_->read(buffer_.at(0), std::as_writable_bytes(std::span(bytes)));
    return std::hash<std::string>()(bytes);
  }

  std::unique_ptr<Device> device_;
  CounterBuffer counters_;
  Buffer buffer_;
};

void stream(Transcript& transcript, const Pattern& pattern) {
  transcript.run({Action::fill, kRange, pattern});
  transcript.run({Action::check, kRange, pattern});
  transcript.flip(36, 1U << 5U);
  transcript.flip(40000, 0x80000001);
  transcript.flip(kBytes - 4, 1U << 31U);
  transcript.run({Action::checksum, kRange});
  transcript.run({Action::check, kRange, pattern});
  transcript.run({Action::rewrite, kRange, pattern, kAllBits});
  transcript.run({Action::rewrite, kRange, flipped(pattern), kAllBits, true});
  transcript.run({Action::check, kRange, flipped(pattern, 0x00ff0101)});
  Step compute{Action::compute, kRange};
  compute.order.accesses = 5;
  compute.order.key = 0xfffff;
  transcript.run(compute);
  transcript.run({Action::read, kRange});
  if (pattern.plain == 0) transcript.run({Action::fill_and_sum, kRange, pattern});
  transcript.run({.action = Action::copy, .range = {kRange.end, kRange.end + kBytes}, .source = kRange.begin});
}

}  // namespace

std::vector<std::string> transcript_of(const DeviceInfo& device) {
  Transcript transcript(device);
  Random random(5);
  for (const LaunchShape& shape : kLaunchShapes) {
    transcript.shape = shape;
    stream(transcript, random_pattern(random));
    stream(transcript, {.key = {1, 2, 4, 8}, .invert = 0, .plain = 1, .step = 3, .rotation = 5, .alternate = 2});
  }

  for (const u32 width : {1U, 2U, 4U, 8U, 16U}) {
    for (const u64 stride : {width, 7 * width, 0U}) {
      Step step{.action = Action::scatter,
                .range = kRange,
                .pattern = random_pattern(random),
                .order = order_over(kBytes, width, stride, 99)};
      transcript.run(step);
      step.action = Action::gather;
      transcript.run(step);
    }
  }
  for (const Action action : {Action::atomic_add, Action::atomic_xor}) {
    Step step{action, kRange, random_pattern(random)};
    transcript.run({Action::fill, kRange, step.pattern});
    step.order.width = kernels::kWordBytes;
    step.order.accesses = 2 * step.vectors() * kernels::kVectorWords;
    transcript.run(step);
  }
  for (const u64 stride : {16U, 320U}) transcript.run(chase_over(kRange, stride, 500, random));
  for (const u32 trips : {1U, 3U, 301U}) transcript.run(reread_of({kRange.begin, kRange.begin + (12 * kKiB)}, trips));
  return transcript.lines;
}

}  // namespace vramwalk
