#include <gmock/gmock.h>

#include "base/input_error.h"
#include "store/record_json.h"
#include "store/run_folder.h"
#include "supervisor/journal_throttle.h"
#include "supervisor/watchdog.h"
#include "support/scratch.h"

namespace vramwalk {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::optional<Ending> after(Watchdog& watchdog, int tenths, bool suspended = false) {
  std::optional<Ending> ending;
  for (int tick = 0; tick < tenths; ++tick) ending = watchdog.advance(0.1, suspended);
  return ending;
}

Event launch_begun() { return Progress{"march", "", Range{0, kMiB}, 1, 1, 0, {}}; }

TEST(Watchdog, SeesAHangThoughANoteCameAfterTheLaunch) {
  Watchdog watchdog(3, 60);
  watchdog.heard(launch_begun());
  watchdog.heard(Note{"It is warm"});
  EXPECT_EQ(after(watchdog, 31), Ending::hung);
  watchdog.heard(WorkerFinished{});
  EXPECT_EQ(after(watchdog, 31), std::nullopt);
}

TEST(Watchdog, CountsEachLaunchAlone) {
  Watchdog watchdog(3, 60);
  for (int launch = 0; launch < 5; ++launch) {
    watchdog.heard(launch_begun());
    EXPECT_EQ(after(watchdog, 29), std::nullopt);
  }
  EXPECT_EQ(after(watchdog, 2), Ending::hung);
}

TEST(Watchdog, NeverTakesSetUpOrSleepForAHang) {
  Watchdog watchdog(3, 60);
  EXPECT_EQ(after(watchdog, 590), std::nullopt);
  EXPECT_EQ(after(watchdog, 20), Ending::silent);
  watchdog.heard(launch_begun());
  EXPECT_EQ(watchdog.advance(8 * 3600, false), std::nullopt);
  EXPECT_EQ(after(watchdog, 590, true), std::nullopt);
  EXPECT_EQ(after(watchdog, 20, true), Ending::silent);
}

TEST(JournalThrottle, KeepsAnHourOnABadCardSmallAndExact) {
  size_t bytes = 0;
  u64 errors = 0;
  Progress last;
  JournalThrottle throttle([&](const Event& event) {
    bytes += encode(Record{0, "cuda:0", event}).size();
    if (const auto* found = std::get_if<ErrorsFound>(&event)) errors += found->ranges.at(0).errors;
    if (const auto* progress = std::get_if<Progress>(&event)) last = *progress;
  });
  constexpr u64 kTicks = 14400;
  for (u64 tick = 1; tick <= kTicks; ++tick) {
    const double now = static_cast<double>(tick) / 4;
    throttle.add(Progress{"march", std::to_string(tick), Range{0, tick}, tick, 1, 0, {{0, kGiB}}}, now);
    throttle.add(ErrorsFound{{BadRange::of_word({64, 0, 1})}}, now);
    throttle.add(SpeedsMeasured{{{{0, kMiB}, 20, 0.1, true}}}, now);
    throttle.tick(now);
  }
  throttle.add(WorkerEnded{}, 3600);
  EXPECT_EQ(errors, kTicks);
  EXPECT_EQ(last.in_flight, (Range{0, kTicks}));
  EXPECT_LT(bytes, 3600 * 420) << "one line of progress a second, and little else";
}

TEST(JournalThrottle, AddsUpTheRoundsOfATest) {
  TestFinished sum{.test = "march", .runs = 0};
  size_t records = 0;
  JournalThrottle throttle([&](const Event& event) {
    const auto* const finished = std::get_if<TestFinished>(&event);
    if (finished != nullptr) sum.add(*finished);
    records += finished != nullptr ? 1 : 0;
  });
  for (u64 round = 1; round <= 1000; ++round) {
    const double now = static_cast<double>(round) / 8;
    throttle.add(Progress{"march", "", std::nullopt, round, 1, 0, {}}, now);
    throttle.add(TestFinished{"march", 0.125, 0.0625, kMiB}, now);
    throttle.tick(now);
  }
  throttle.add(WorkerEnded{}, 125);
  EXPECT_EQ(std::tuple(sum.runs, sum.seconds, sum.device_seconds, sum.moved_bytes),
            std::tuple(1000, 125, 62.5, 1000 * kMiB));
  EXPECT_LT(records, 10);
}

class Journal : public ::testing::Test {
 protected:
  std::vector<Event> read(const std::string& text) {
    folder.write("journal.jsonl", text);
    std::vector<Event> events;
    read_journal(folder.path(), [&](const Record& record) { events.push_back(record.event); });
    return events;
  }

  test::Scratch folder;
  std::string start = encode(Record{0, "", RunStarted{}});
  std::string end = encode(Record{1, "", RunEnded{}});
};

TEST_F(Journal, IsReadUpToATornLastLine) {
  for (size_t kept = 0; kept < end.size() - 1; ++kept) EXPECT_EQ(read(start + end.substr(0, kept)).size(), 1);
  EXPECT_EQ(read(start + std::string(100, '\0')).size(), 1);
  EXPECT_EQ(read(start + end).size(), 2);
}

TEST_F(Journal, OwnsUpToDamageInTheMiddle) {
  EXPECT_EQ(std::get<Problem>(read(start + "{\"at\": 1, \"eve\n" + end).at(1)).message,
            "line 2 of the journal is damaged");
}

TEST_F(Journal, TakesWhatNoRunCanWriteForDamage) {
  for (const std::string& line :
       {std::string(R"({"at": 1, "event": "unheard-of"})"), std::string(R"({"at": -1, "event": "trial-started"})"),
        std::string(R"({"at": 1, "event": "arena-taken", "range": {"begin": 2, "end": 1}})"),
        R"({"at": 1, "event": "note", "x": )" + std::string(100, '[') + std::string(100, ']') + "}"})
    EXPECT_THAT(std::get<Problem>(read(start + line + "\n" + end).at(1)).message, HasSubstr("damaged")) << line;
}

TEST_F(Journal, OfAnotherKindIsRefused) {
  EXPECT_THAT([&] { read(""); }, ThrowsMessage<InputError>(HasSubstr("is empty")));
  EXPECT_THAT([&] { read("hello\n"); }, ThrowsMessage<InputError>(HasSubstr("not a vramwalk journal")));
  EXPECT_THAT([&] { read(R"({"at": 0, "event": "run-started", "format": 99})"); },
              ThrowsMessage<InputError>(HasSubstr("newer")));
}

}  // namespace
}  // namespace vramwalk
