// Random defects of multiprocessors, links and memory, met by the shipped PTX. Each must be given to its own part, and
// to no other. CAMPAIGN_CARDS sets how many of each kind; docs/tested.md has the full table.
#include <fmt/core.h>

#include <cmath>

#include "base/random.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

struct Planted {
  std::string suite;
  std::vector<std::string> cards;
  // For each card, the fields that all of its findings must have; or null where it must have none.
  std::vector<Json> blamed;
};

class BlameCampaign : public OnMachine {
 protected:
  void expect_right_blame(const std::function<Planted()>& plant) {
    const u64 runs = std::stoull(os::environment("CAMPAIGN_CARDS").value_or("2"));
    u64 right = 0;
    for (u64 index = 0; index < runs; ++index) {
      random = Random(index);
      units = 3 + random.below(4);
      const Planted planted = plant();
      std::string cards;
      for (const std::string& card : planted.cards)
        cards += fmt::format("kernels=ptx,memory=8MiB,cache=128KiB,units={},seed={},{};", units, index, card);
      machine.install("cuda", cards);
      const Finished done = machine.vramwalk(fmt::format("run {} --json --seed {}", planted.suite, 1000 * index));
      bool is_right = true;
      for (size_t card = 0; card < planted.blamed.size(); ++card)
        is_right = is_right && has_only(done.device(card)["findings"], planted.blamed[card]);
      EXPECT_TRUE(is_right) << cards << " " << planted.suite << " --seed " << 1000 * index << "\n"
                            << done.json["summary"];
      right += is_right ? 1 : 0;
    }
    fmt::print("Campaign: {} of {} right\n", right, runs);
  }

  static bool has_only(const Json& findings, const Json& fields) {
    const auto has_fields = [&](Json finding) {
      const Json before = finding;
      finding.update(fields);
      return finding == before;
    };
    return fields.is_null() ? findings.empty() : !findings.empty() && std::ranges::all_of(findings, has_fields);
  }

  // From `least` to `most`, evenly in the logarithm.
  double chance(double least, double most) { return least * std::pow(most / least, ratio(random.below(1000), 999)); }

  Planted bad_unit(const std::string& suite, const std::string& kind, const std::string& part, double least_chance) {
    const u64 unit = random.below(units);
    const u64 bit = random.below(kind == "fp64" ? 64 : 32);
    return {suite,
            {fmt::format("unit={}:{}:{}:{}", unit, kind, bit, chance(least_chance, 1))},
            {{{"subject", "multiprocessor"}, {"unit", unit}, {"part", part}, {"bits", {bit}}}}};
  }

  // Three cards with direct links. One has `defect` towards one of the others.
  Planted bad_pair(const std::function<std::string(u64 to)>& defect, const std::string& kind, bool is_of_both) {
    const u64 from = random.below(3);
    const u64 to = (from + 1 + random.below(2)) % 3;
    Planted planted{kLinks, {"peer=50", "peer=50", "peer=50"}, {nullptr, nullptr, nullptr}};
    planted.cards[from] += "," + defect(to);
    planted.blamed[from] = {{"kind", kind}, {"subject", "link"}, {"peer", fmt::format("cuda:{}", to)}};
    if (is_of_both) planted.blamed[to] = {{"kind", kind}, {"subject", "link"}, {"peer", fmt::format("cuda:{}", from)}};
    return planted;
  }

  std::string one_of(const std::vector<std::string>& choices) { return choices[random.below(choices.size())]; }

  static constexpr const char* kChip = "chip --set length=20ms";
  static constexpr const char* kLinks = "links --set time=1ms";
  static constexpr const char* kQuick = "quick";
  Random random{0};
  u64 units = 0;
};

TEST_F(BlameCampaign, Arithmetic) {
  expect_right_blame([&] {
    const std::string kind = one_of({"fp16", "fp32", "fp64", "integer"});
    return bad_unit(kChip, kind, kind, 0.003);
  });
}

TEST_F(BlameCampaign, MatrixUnit) {
  expect_right_blame([&] { return bad_unit(kChip, "mma", "matrix", 0.01); });
}

TEST_F(BlameCampaign, Loads) {
  expect_right_blame([&] { return bad_unit(one_of({kChip, kQuick}), "load", "loads", 0.003); });
}

TEST_F(BlameCampaign, SharedMemory) {
  expect_right_blame([&] {
    const u64 unit = random.below(units);
    const u64 offset = 4 * random.below(4 * kKiB);
    const u64 bit = random.below(32);
    return Planted{kChip,
                   {fmt::format("sram={}:{}:{}:{}", unit, offset, bit, random.below(2))},
                   {{{"unit", unit}, {"part", "shared-memory"}, {"bits", {bit}}}}};
  });
}

TEST_F(BlameCampaign, HostLink) {
  expect_right_blame([&] {
    const u64 bit = random.below(32);
    const std::string card = fmt::format("link=host:1:{}:{}", u64{1} << bit, chance(0.0003, 0.03));
    return Planted{one_of({kLinks, kQuick}), {card}, {{{"subject", "link"}, {"peer", "host"}, {"bits", {bit}}}}};
  });
}

TEST_F(BlameCampaign, PeerLink) {
  expect_right_blame([&] {
    const auto flips = [&](u64 to) {
      const u64 mask = u64{1} << random.below(32);
      return fmt::format("link={}:1:{}:{}", to, mask, chance(0.0003, 0.03));
    };
    return bad_pair(flips, "link-corruption", true);
  });
}

TEST_F(BlameCampaign, SlowPair) {
  expect_right_blame([&] {
    return bad_pair([&](u64 to) { return fmt::format("link={}:{}:0:0", to, chance(0.05, 0.5)); }, "slow-link", true);
  });
}

TEST_F(BlameCampaign, LostWrites) {
  expect_right_blame(
      [&] { return bad_pair([](u64 to) { return fmt::format("drops={}", to); }, "lost-writes", false); });
}

// In the first MiB, which every suite uses.
TEST_F(BlameCampaign, Memory) {
  expect_right_blame([&] {
    const std::string suite = one_of({kQuick, kLinks, "burn-in --test compute --set time=200ms"});
    const u64 word = 4 * random.below(256 * kKiB);
    const u64 bit = random.below(32);
    const std::string defect = one_of({fmt::format("stuck={}:{}:{}", word, bit, word / 4 % 2),
                                       fmt::format("flaky=0-1MiB:{}:{}", bit, chance(0.00003, 0.003)),
                                       fmt::format("channel=0-4MiB:{}:{}:0.001", 2 + (word / 4 % 11), u64{1} << bit)});
    return Planted{suite, {defect}, {{{"subject", "memory"}}}};
  });
}

}  // namespace
}  // namespace vramwalk::test
