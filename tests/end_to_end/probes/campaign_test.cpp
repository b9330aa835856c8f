// Random defects on random simulated cards. CAMPAIGN_CARDS sets how many of each kind; docs/tested.md has the full
// table.
#include <fmt/core.h>

#include <functional>

#include "base/random.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

struct Trial {
  std::string card;
  int exit_code = 1;
  Range where{};        // that a finding must overlap
  std::string label{};  // its signature or its kind
};

class Campaign : public OnMachine {
 protected:
  static u64 card_count() { return std::stoull(os::environment("CAMPAIGN_CARDS").value_or("4")); }

  // Returns the cards for which `suite` gave another answer than it should have.
  std::vector<std::string> misses(const std::function<Trial()>& plant, const std::string& suite = "quick") {
    const u64 cards = card_count();
    std::vector<std::string> missed;
    for (u64 index = 0; index < cards; ++index) {
      random = Random(index);
      memory = (20 + (2 * random.below(7))) * kMiB;
      cache = (256 * kKiB) << random.below(3);
      const Trial trial = plant();
      const std::string card =
          fmt::format("memory={},cache={},seed={},noise=0.05,spikes=0.02,{}", memory, cache, index, trial.card);
      machine.install("cuda", index % 2 == 0 ? card : "");
      machine.install("hip6", index % 2 == 0 ? "" : card);
      if (!is_right(machine.vramwalk(fmt::format("run {} --json --seed {}", suite, 1000 * index)), trial))
        missed.push_back(card);
    }
    fmt::print("Campaign: {} of {} right\n", cards - missed.size(), cards);
    return missed;
  }

  static bool is_right(const Finished& done, const Trial& trial) {
    const auto matches = [&](const Json& finding) {
      return range_of(finding).overlaps(trial.where) &&
             finding.value("signature", finding["kind"].get<std::string>()) == trial.label;
    };
    return done.exit_code == trial.exit_code && (trial.exit_code == 0 || std::ranges::any_of(done.findings(), matches));
  }

  [[nodiscard]] u64 tested() const { return memory - (2 * kMiB); }
  u64 bit() { return random.below(32); }

  Range stretch(u64 bytes, u64 alignment) {
    const u64 begin = round_down(random.below(tested() - bytes + 1), alignment);
    return {begin, begin + bytes};
  }

  // Two stretches, in either order, whose distance is within `apart`.
  std::pair<Range, Range> pair(u64 bytes, Range apart) {
    const u64 distance = round_up(apart.begin + random.below(apart.size() - bytes), bytes);
    const Range both = stretch(distance + bytes, bytes);
    const Range low{both.begin, both.begin + bytes};
    const Range high{both.end - bytes, both.end};
    return random.below(2) == 0 ? std::pair(low, high) : std::pair(high, low);
  }

  Trial coupling(Range apart) {
    const auto [from, victim] = pair(4, apart);
    return {fmt::format("couple={}:{}:{}", from.begin, bit(), victim.begin), 1, victim, "disturbed"};
  }

  static std::string text(Range range) { return fmt::format("{}-{}", range.begin, range.end); }

  Random random{0};
  u64 memory = 0;
  u64 cache = 0;
};

#define EXPECT_NO_MISS(...) EXPECT_THAT(misses(__VA_ARGS__), ::testing::IsEmpty())

TEST_F(Campaign, Healthy) {
  EXPECT_NO_MISS([&] {
    return Trial{fmt::format("shuffle,ramp={}ms,throttle={}:0.6", 1 + random.below(5), random.below(20 * memory)), 0};
  });
}

TEST_F(Campaign, Stuck) {
  EXPECT_NO_MISS([&] {
    const Range word = stretch(4, 4);
    const u64 value = random.below(2);
    return Trial{fmt::format("stuck={}:{}:{}", text(word), bit(), value), 1, word, "stuck"};
  });
}

TEST_F(Campaign, CannotRise) {
  EXPECT_NO_MISS([&] {
    const Range word = stretch(4, 4);
    return Trial{fmt::format("norise={}:{}", text(word), bit()), 1, word, "stuck"};
  });
}

TEST_F(Campaign, FarCoupling) {
  EXPECT_NO_MISS([&] { return coupling({4 * cache, tested() - 8}); });
}

TEST_F(Campaign, Alias) {
  EXPECT_NO_MISS([&] {
    const u64 bytes = (4 * kKiB) << random.below(10);
    const auto [from, to] = pair(bytes, {bytes, tested() - bytes});
    return Trial{fmt::format("alias={}:{}", text(from), to.begin), 1, from.joined_with(to), "alias"};
  });
}

TEST_F(Campaign, Flaky) {
  EXPECT_NO_MISS([&] {
    const Range range = stretch((64 * kKiB) << random.below(5), 4);
    return Trial{fmt::format("flaky={}:{}:0.001", text(range), bit()), 1, range, "transient"};
  });
}

TEST_F(Campaign, Channel) {
  EXPECT_NO_MISS([&] {
    const Range range = stretch(8 * kMiB, 4);
    const u64 channels = 2 + random.below(11);
    return Trial{fmt::format("channel={}:{}:{}:0.0001", text(range), channels, 0xffU << (bit() & 24U)), 1, range,
                 "transient"};
  });
}

TEST_F(Campaign, Fault) {
  EXPECT_NO_MISS([&] {
    const Range word = stretch(4, 4);
    return Trial{(random.below(2) == 0 ? "trap=" : "abort=") + text(word), 1, word, "fault"};
  });
}

// The cache hides the order of the two writes about half of the time, so one round may miss it.
TEST_F(Campaign, NearCoupling) {
  const auto plant = [&] { return coupling({4, 4 * cache}); };
  EXPECT_LT(misses(plant).size(), card_count()) << "one round finds some";
  EXPECT_NO_MISS(plant, "standard --test march --duration 1m --fail-fast");
}

}  // namespace
}  // namespace vramwalk::test
