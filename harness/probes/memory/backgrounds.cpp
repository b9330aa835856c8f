#include <bit>

#include "probes/memory/march.h"

namespace vramwalk {
namespace {

Pattern plain(const Words& words) {
  Pattern pattern{};
  std::ranges::copy(words, std::begin(pattern.key));
  pattern.plain = 1;
  return pattern;
}

Pattern every_word(u32 word) { return plain({word, word, word, word}); }

Pattern inverted_every(u32 vectors, Pattern pattern) {
  pattern.alternate = vectors;
  return pattern;
}

// Each word holds its own index.
Pattern own_address() {
  Pattern pattern = plain({0, 1, 2, 3});
  pattern.step = kernels::kVectorWords;
  return pattern;
}

// The set bit moves up by one from word to word. Over 32 steps it has been everywhere in each.
std::vector<std::optional<Pattern>> walking_bit(u64 steps) {
  std::vector<std::optional<Pattern>> patterns;
  for (u64 step = 0; step < steps; ++step) {
    const u32 bit = 1U << (step * kernels::kWordBits / steps);
    Pattern pattern = plain({bit, std::rotl(bit, 1), std::rotl(bit, 2), std::rotl(bit, 3)});
    pattern.rotation = kernels::kVectorWords;
    patterns.emplace_back(pattern);
  }
  return patterns;
}

// Every data line switches on every beat, on a channel 2, 4, 8, 16 or 32 bytes wide.
// Half of each byte is set, which leaves bus inversion that counts ones nothing to save.
std::vector<std::optional<Pattern>> bus_toggles() {
  constexpr u32 kLow = 0x0f0f0f0f;
  constexpr u32 kHigh = ~kLow;
  return {every_word(0xf0f00f0f), plain({kLow, kHigh, kLow, kHigh}), plain({kLow, kLow, kHigh, kHigh}),
          inverted_every(1, every_word(kLow)), inverted_every(2, every_word(kLow))};
}

}  // namespace

std::vector<std::optional<Pattern>> read_backgrounds(const Settings& settings) {
  const std::string data =
      settings.choice("data", {"random", "solid", "checkerboard", "walking", "address", "toggle", "constant"});
  settings.require(data == "constant" || !settings.has("value"), "value", "it goes with data = \"constant\"");
  settings.require(data == "walking" || !settings.has("steps"), "steps", "it goes with data = \"walking\"");
  settings.require(data != "constant" || settings.has("value"), "data",
                   "a constant needs a key 'value', such as 0xDEADBEEF");
  if (data == "constant") return {every_word(static_cast<u32>(settings.number("value", 0, 0, kAllBits)))};
  if (data == "solid") return {every_word(0)};
  if (data == "checkerboard") return {inverted_every(2, plain({0x55555555, 0xaaaaaaaa, 0x55555555, 0xaaaaaaaa}))};
  if (data == "walking") return walking_bit(settings.number("steps", kernels::kWordBits, 1, kernels::kWordBits));
  if (data == "address") return {own_address()};
  if (data == "toggle") return bus_toggles();
  return {std::nullopt};
}

}  // namespace vramwalk
