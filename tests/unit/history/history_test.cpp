#include "history/history.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <span>

#include "base/random.h"
#include "base/text.h"
#include "history/record_store.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

using Records = std::vector<CardRecord>;

// One run a day, at the rate that `gbps` gives for its number.
Records runs_of(int count, const std::function<double(int)>& gbps = [](int) { return 200; }) {
  Records records;
  for (int run = 0; run < count; ++run) {
    records.push_back({.time = 1'800'000'000 + (i64{86'400} * run),
                       .host = "node",
                       .id = "cuda:0",
                       .name = "Card",
                       .pci = "0000:01:00.0",
                       .uuid = "GPU-1",
                       .suite = "quick",
                       .tested_bytes = 8 * kGiB,
                       .verdict = Verdict::pass,
                       .set_up = {{"driver", "570"}},
                       .rates = {{kGbps, {{kMemoryRate, gbps(run)}}}},
                       .celsius = 60});
  }
  return records;
}

CardHistory card_of(const Records& records) {
  const History history = judge_history(records, 0.05, {});
  EXPECT_THAT(history.cards, SizeIs(1));
  return history.cards.at(0);
}

double normal_from(Random& random) {
  const auto uniform = [&] { return ratio(random.below(1'000'000) + 1, 1'000'000); };
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

// Of 1,000 cards whose rate differs from run to run with a standard deviation of 5%.
int count_worse(const char* what, int runs, const std::function<double(int)>& share) {
  Random random(1);
  int worse = 0;
  for (int card = 0; card < 1000; ++card)
    worse += card_of(runs_of(runs, [&](int run) { return 200 * share(run) * (1 + (0.05 * normal_from(random))); }))
                     .is_worse()
                 ? 1
                 : 0;
  fmt::print("History: {} in {} runs: {} of 1000 are worse\n", what, runs, worse);
  return worse;
}

TEST(Trends, AreFoundThroughJitter) {
  EXPECT_GE(count_worse("a step of 10% halfway", 40, [](int run) { return run < 20 ? 1 : 0.9; }), 950);
  EXPECT_GE(count_worse("a step of 10% halfway", 20, [](int run) { return run < 10 ? 1 : 0.9; }), 650);
  EXPECT_GE(count_worse("a drift of 1% a run", 20, [](int run) { return std::pow(0.99, run); }), 950);
}

TEST(Trends, AreNotMadeOfJitter) {
  for (const int runs : {2, 3, 4, 6, 10, 20, 40, 100})
    EXPECT_LE(count_worse("no change", runs, [](int) { return 1; }), 10);
}

TEST(Trends, PutAStepAtTheChangeOfDriver) {
  Random random(2);
  int named = 0;
  for (int card = 0; card < 100; ++card) {
    Records records = runs_of(40, [&](int run) { return (run < 20 ? 200 : 180) * (1 + (0.05 * normal_from(random))); });
    for (CardRecord& record : std::span(records).subspan(20)) record.set_up["driver"] = "580";
    const auto changes = card_of(records).changes;
    named += !changes.empty() && changes[0].text.ends_with("a change of driver, from 570 to 580") ? 1 : 0;
  }
  EXPECT_GE(named, 90);
}

TEST(Trends, TellADriftFromAStep) {
  EXPECT_THAT(card_of(runs_of(20, [](int run) { return 200 * std::pow(0.99, run); })).changes.at(0).text,
              HasSubstr("has drifted down by 17% over 20 runs"));
  EXPECT_THAT(card_of(runs_of(20, [](int run) { return run < 19 ? 200 : 180; })).changes.at(0).text,
              HasSubstr("fell by 10% on 2027-02-03 08:00, from 200 GB/s to 180 GB/s"));
  EXPECT_TRUE(card_of(runs_of(2, [](int run) { return run == 0 ? 200 : 122; })).is_worse());
}

TEST(Trends, ForgiveWhatIsSmallOrOver) {
  const auto is_worse = [](const std::function<double(int)>& gbps) { return card_of(runs_of(30, gbps)).is_worse(); };
  EXPECT_FALSE(is_worse([](int run) { return run < 15 ? 200 : 194; }));
  EXPECT_FALSE(is_worse([](int run) { return run < 15 ? 180 : 200; }));
  EXPECT_FALSE(is_worse([](int run) { return run >= 10 && run < 28 ? 150 : 200; }));
  EXPECT_FALSE(is_worse([](int run) { return run < 29 ? 200 - (2 * run) : 200; })) << "the fans were cleaned";
  EXPECT_FALSE(is_worse([](int run) { return run % 10 == 9 ? 150 : 200; })) << "it has always had such runs";
  EXPECT_TRUE(is_worse([](int run) { return run == 5 ? 100 : 200 - (run / 20 * 20); })) << "one of them hides no step";
  EXPECT_TRUE(is_worse([](int run) { return run < 10 ? 160 : 200 - (run / 20 * 20); })) << "nor does an earlier gain";
}

TEST(Trends, ForgiveAGainThatWasOnlyUndone) {
  EXPECT_FALSE(card_of(runs_of(25, [](int run) { return run >= 10 && run < 15 ? 240 : 200; })).is_worse());
}

TEST(Trends, NameRunsThatKeepFallingShort) {
  const CardHistory card = card_of(runs_of(23, [](int run) { return run > 10 && run % 2 == 1 ? 100 : 200; }));
  EXPECT_TRUE(card.is_worse());
  EXPECT_THAT(card.changes.at(0).text, HasSubstr("far worse in 6 of 23 runs, at about 100 GB/s"));
}

TEST(Trends, AllowForTheNoiseWithinEachRun) {
  Records records = runs_of(4, [](int run) { return run < 3 ? 200 : 160; });
  EXPECT_TRUE(card_of(records).is_worse());
  for (CardRecord& record : records) record.noise[kMemoryRate] = 0.1;
  EXPECT_FALSE(card_of(records).is_worse());
}

TEST(HistoryLinks, AreNamedWhenTheyHaveChanged) {
  Records records = runs_of(3);
  records[0].set_up["link"] = "PCIe 5 x16";
  records[2].set_up["link"] = "PCIe 1 x4";
  EXPECT_THAT(card_of(records).changes.at(0).text, HasSubstr("has been PCIe 1 x4 since 2027-01-17"));
}

TEST(Trends, CompareOnlyLikeWithLike) {
  Records records = runs_of(12, [](int run) { return run < 9 ? 200 : 100; });
  records[9].tested_bytes = kGiB;
  records[10].conditions = "vulkan";
  records[11].suite = "check";
  EXPECT_FALSE(card_of(records).is_worse());
}

TEST(Trends, NeedATemperatureToStayUp) {
  Records records = runs_of(12);
  records[11].celsius = 79;
  EXPECT_FALSE(card_of(records).is_worse());
  records[9].celsius = records[10].celsius = 79;
  EXPECT_THAT(card_of(records).changes.at(0).text, HasSubstr("its temperature in quick rose by 19 °C"));
}

TEST(HistoryCounters, AreNamedWhenTheyRiseAndJudgedByKind) {
  const auto with = [](const char* name, const std::vector<u64>& counts) {
    Records records = runs_of(static_cast<int>(counts.size()));
    for (size_t run = 0; run < counts.size(); ++run) records[run].counters[name] = counts[run];
    return card_of(records);
  };
  EXPECT_THAT(with(counters::kCorrected, {7, 7, 0}).changes, ::testing::IsEmpty());
  EXPECT_FALSE(with(counters::kCorrected, {0, 1, 1}).changes.at(0).is_worse);
  EXPECT_THAT(with(counters::kCorrected, {0, 2, 0, 1, 3}).changes.at(0).text, HasSubstr("rose by 5, in 3 steps"));
  EXPECT_TRUE(with(counters::kCorrected, {0, 2, 0, 1, 3}).is_worse());
  EXPECT_TRUE(with(counters::kRetired, {1, 2}).is_worse());
  EXPECT_FALSE(with(counters::kLinkReplays, {0, 40, 90, 200}).is_worse());
}

TEST(HistoryFindings, CountUntilTheyHaveStayedAway) {
  const auto is_worse = [](std::string_view runs, Verdict verdict = Verdict::fail) {
    Records records = runs_of(static_cast<int>(runs.size()));
    for (size_t run = 0; run < runs.size(); ++run) {
      if (runs[run] == 'x') records[run].findings = {{FindingKind::miscalculation, verdict, "on multiprocessor 2"}};
      if (runs[run] == 'c') records[run].suite = "check";
    }
    return card_of(records).is_worse();
  };
  EXPECT_TRUE(is_worse("xxx"));
  EXPECT_FALSE(is_worse("xxx.")) << "it was repaired";
  EXPECT_TRUE(is_worse("..xccc")) << "another suite does not clear it";
  EXPECT_TRUE(is_worse("x..x...."));
  EXPECT_FALSE(is_worse("x..x....."));
  EXPECT_FALSE(is_worse("xxx", Verdict::degraded));
  EXPECT_TRUE(is_worse(".xx", Verdict::degraded));
}

TEST(HistoryCards, AreFollowedByUuidOrSerialNumber) {
  Records records = runs_of(6);
  records[1].serial = records[2].serial = "S1";
  records[2].uuid = "";
  records[3].pci = "0000:41:00.0";
  records[4].name = "NVIDIA Card";
  records[5].host = "other";
  EXPECT_EQ(card_of(records).runs, 6);
}

TEST(HistoryCards, ThatWereReplacedFailNoGate) {
  Records records = runs_of(8, [](int run) { return run < 3 ? 200 : 100; });
  for (CardRecord& record : std::span(records).subspan(5)) record.uuid = "GPU-2";
  const History history = judge_history(records, 0.05, {});
  EXPECT_EQ(history.verdict, Verdict::pass);
  ASSERT_THAT(history.cards, SizeIs(2));
  EXPECT_TRUE(history.cards[1].is_replaced);
}

TEST(HistoryCards, AreNotReplacedByThemselves) {
  const auto verdict_with = [](const std::function<void(CardRecord&, bool is_later)>& change) {
    Records records = runs_of(8, [](int run) { return run < 3 ? 200 : 100; });
    for (size_t run = 0; run < records.size(); ++run) change(records[run], run >= 5);
    return judge_history(records, 0.05, {}).verdict;
  };
  const auto through_vulkan = [](CardRecord& record, bool is_later) {
    if (!is_later) return;
    record.id = "vulkan:0";
    record.uuid = "";
  };
  EXPECT_EQ(verdict_with(through_vulkan), Verdict::fail);
  const auto in_another_instance = [](CardRecord& record, bool is_later) {
    record.name = "Card MIG 1g.10gb";
    if (is_later) record.uuid = "GPU-2";
  };
  EXPECT_EQ(verdict_with(in_another_instance), Verdict::fail);
}

TEST(HistoryCards, AreNotKnownByAUuidThatVulkanMadeOfTheSlot) {
  const auto uuid_through = [](const char* backend, const char* vendor) {
    Result result;
    result.run.time = "2027-01-03T02:23:08Z";
    TrialResult& trial = result.trials.emplace_back();
    trial.info = {.backend = backend, .uuid = std::string("GPU-1"), .vendor = vendor};
    return records_of(result).at(0).uuid;
  };
  EXPECT_EQ(uuid_through("vulkan", "AMD"), "");
  EXPECT_EQ(uuid_through("vulkan", "NVIDIA"), "GPU-1");
  EXPECT_EQ(uuid_through("hip", "AMD"), "GPU-1");
}

TEST(Trends, NeedALossEvenWithoutAThreshold) {
  EXPECT_EQ(judge_history(runs_of(8), 0, {}).verdict, Verdict::pass);
  EXPECT_EQ(judge_history(runs_of(8, [](int run) { return run < 4 ? 100 : 200; }), 0, {}).verdict, Verdict::pass);
  EXPECT_EQ(judge_history(runs_of(8, [](int run) { return run < 4 ? 200 : 196; }), 0, {}).verdict, Verdict::fail);
}

TEST(RecordStore, IsBoundedAndKeepsTheNewest) {
  const test::Scratch files;
  const os::Path folder = files.path("history/node");
  const Records run = runs_of(1);
  append_records(folder, run);
  Records check = runs_of(1);
  check[0].suite = "check";
  const std::string full(kMiB, '\n');
  for (int file = 1; file <= 20; ++file) {
    check[0].time += 1;
    append_records(folder, check);
    os::open_to_append(folder / fmt::format("check-{:08}.jsonl", file)).write(full);
  }
  const std::vector<os::Path> kept = record_files_in(files.path("history"));
  ASSERT_THAT(kept, SizeIs(17));
  EXPECT_EQ(read_records(kept[15]).records, check);
  EXPECT_EQ(read_records(kept[16]).records, run) << "checks push out no runs";
}

TEST(RecordStore, ReadsAFileThatPowerShellHasCopied) {
  test::Scratch files;
  append_records(files.path("node"), runs_of(2));
  std::string wide = "\xff\xfe";
  for (const char letter : replaced(files.read("node/run-00000001.jsonl"), "\n", "\r\n")) wide += {letter, '\0'};
  files.write("copy/run-1.jsonl", wide);
  EXPECT_EQ(read_records(files.path("copy/run-1.jsonl")).records, runs_of(2));
}

TEST(Times, AreReadInAnyZone) {
  EXPECT_EQ(format_time(parse_time("2027-01-03T02:23:08Z").value_or(0)), "2027-01-03T02:23:08Z");
  EXPECT_EQ(format_time(parse_time("2027-01-03T02:23:08+05:30").value_or(0)), "2027-01-02T20:53:08Z");
  EXPECT_EQ(parse_time(""), std::nullopt);
}

}  // namespace
}  // namespace vramwalk
