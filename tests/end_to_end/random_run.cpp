#include "end_to_end/random_run.h"

#include <fmt/core.h>

#include "base/random.h"
#include "base/text.h"

namespace vramwalk::test {
namespace {

class Draw {
 public:
  explicit Draw(u64 seed) : random_(seed), arena_bytes_((8 + (2 * random_.below(3))) * kMiB) {}

  RandomRun run(bool seeks_failure) {
    RandomRun run;
    run.backend = one_of({"cuda", "hip6"});
    if (seeks_failure || !chance(6)) run.defect = defect();
    run.card = fmt::format("memory={},cache=128KiB,seed={},noise=0.03,{}", arena_bytes_ + (2 * kMiB),
                           random_.below(1000), run.defect.key);
    const bool needs_time = run.defect.gap == "heat" || run.defect.gap == "time";
    if (chance(8)) run.duration = 0.3;
    if (needs_time && (seeks_failure || chance(2))) run.duration = 0.8;
    std::vector<std::string> tests;
    for (u64 count = 1 + random_.below(3); count > 0; --count)
      tests.push_back(test(seeks_failure ? run.defect.gap : ""));
    run.suite_file = fmt::format("test = [{}]", joined(tests));
    run.arguments = chance(3) ? built_in_suite(run) : "random.toml";
    run.arguments += fmt::format(" --seed {}{}", random_.below(1000000), memory_option());
    if (run.duration) run.arguments += fmt::format(" --duration {}s", *run.duration);
    if (chance(5)) run.arguments += " --shape " + one_of({"auto", "loads-8", "tiled"});
    return run;
  }

 private:
  bool chance(u64 one_in) { return random_.below(one_in) == 0; }
  std::string one_of(const std::vector<std::string>& choices) { return choices[random_.below(choices.size())]; }

  Range place(u64 bytes) {
    const u64 begin = random_.below(arena_bytes_ / bytes) * bytes;
    return {begin, begin + bytes};
  }

  // So far that the cache cannot hide the order of the writes to the two.
  Range far_from(Range other) {
    for (;;) {
      const Range range = place(other.size());
      if (std::max(range.begin, other.begin) - std::min(range.begin, other.begin) >= kMiB) return range;
    }
  }

  static std::string text(Range range) { return fmt::format("{}-{}", range.begin, range.end); }

  Defect defect() {
    const Range word = place(4);
    const Range block = place(256 * kKiB);
    const u64 bit = random_.below(32);
    switch (random_.below(12)) {
      case 0: return {fmt::format("stuck={}:{}:{}", text(word), bit, random_.below(2)), "", {word}};
      case 1: return {fmt::format("flaky={}:{}:0.01", text(block), bit), "", {block}};
      case 2: return {"trap=" + text(word), "", {word}};
      case 3: {
        const Range target = far_from(block);
        return {fmt::format("alias={}:{}", text(block), target.begin), "", {block, target}, true};
      }
      case 4: {
        const Range victim = far_from(word);
        return {fmt::format("couple={}:{}:{}", word.begin, bit, victim.begin), "coupling", {word, victim}};
      }
      case 5: return {fmt::format("norise={}:{}", text(word), bit), "coupling", {word}};
      case 6: return {fmt::format("decay={}:{}:80ms", text(word), bit), "retention", {word}};
      case 7: return {"narrow=4KiB", "access"};
      case 8: return {"trouble=arithmetic", "arithmetic"};
      case 9: {
        const Range slow = place(2 * kMiB);
        return {fmt::format("slow={}:0.3", text(slow)), "speed", {slow}};
      }
      case 10: return {fmt::format("heat=40:90:500ms,hot=80,flaky={}:{}:0.01", text(block), bit), "heat", {block}};
      default: return {"trouble=arithmetic:400ms", "time"};
    }
  }

  // Half of the time, one that closes `gap`.
  std::string test(const std::string& gap) {
    const std::vector<std::pair<std::string, std::string>> tests{
        {"coupling", "probe = 'march'"},
        {"retention", "probe = 'retention', wait = '100ms'"},
        {"access", "probe = 'access', width = 2"},
        {"arithmetic", "probe = 'load', kind = 'compute', time = '20ms'"},
        {"time", "probe = 'load', kind = 'compute', time = '50ms'"},
        {"speed", "probe = 'speed-map'"},
        {"other", "probe = 'march', elements = 'up(w1); down(r1)'"},
        {"other", "probe = 'march', data = 'solid'"},
        {"other", "probe = 'pattern', data = '" + one_of({"random", "checkerboard", "address"}) + "'"},
        {"other", "probe = 'access', width = 16, order = 'random'"},
        {"other", "probe = 'copy', by = '" + one_of({"kernel", "engine"}) + "'"},
        {"other", "probe = 'load', kind = '" + one_of({"traffic", "bursts"}) + "', time = '20ms'"},
        {"other", "probe = 'chase', hops = 64"},
        {"other", "probe = 'transfer', size = '1MiB'"},
        {"other", "probe = 'atomics'"}};
    auto chosen = std::ranges::find(tests, gap, &std::pair<std::string, std::string>::first);
    if (chosen == tests.end() || chance(2))
      chosen = tests.begin() + static_cast<std::ptrdiff_t>(random_.below(tests.size()));
    return fmt::format("{{{}, repeat = {}}}", chosen->second, !chance(3));
  }

  std::string built_in_suite(RandomRun& run) {
    std::string suite = one_of(
        {"quick", "quick", "map", "rates", "burn-in", "standard --test random", "standard --test chase --test solid"});
    if (suite == "burn-in" && !run.duration) run.duration = 0.3;
    return suite;
  }

  // Whole steps of the speed map, and at least two, so that there is a fast one to hold a slow one against.
  std::string memory_option() {
    const u64 steps = arena_bytes_ / (2 * kMiB);
    const u64 count = 2 + random_.below(steps - 1);
    const u64 first = random_.below(steps - count + 1);
    if (chance(3)) return fmt::format(" --range {}MiB-{}MiB", 2 * first, 2 * (first + count));
    return chance(4) ? fmt::format(" --size {}MiB", 2 * count) : "";
  }

  Random random_;
  u64 arena_bytes_;
};

}  // namespace

RandomRun draw_run(u64 seed, bool seeks_failure) { return Draw(seed).run(seeks_failure); }

}  // namespace vramwalk::test
