// What is shown while a run is under way.
#include <gmock/gmock.h>

#include <future>

#include "report/layout.h"
#include "report/live/figures.h"
#include "report/live/frames.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

CardStatus testing_card(int ordinal, const std::string& backend = "cuda") {
  CardStatus card(RecordedRun::trial_on(RecordedRun::card(ordinal, backend)));
  card.add(TestStarted{"march"}, 0);
  return card;
}

Progress with_errors(u64 errors) {
  Progress progress{"march", "", Range{0, kMiB}, 1, 1, kGiB, {}};
  progress.errors = errors;
  return progress;
}

TEST(LiveRow, AnErrorShowsInOneRowAndTheTotalOutlivesARestart) {
  CardStatus card = testing_card(0);
  card.add(with_errors(3), 1);
  EXPECT_EQ(describe_figures(card.take_row(2)), "3 errors (3 new)");
  card.add(with_errors(3), 3);
  EXPECT_TRUE(card.take_row(4).is_clean());
  card.add(DeviceFailed{"an illegal address"}, 5);
  card.add(WorkerRestarted{}, 5);
  card.add(with_errors(1), 5);
  EXPECT_THAT(plain_row(card, card.take_row(6)), AllOf(HasSubstr("4 errors (1 new)"), HasSubstr("FAULT")));
}

TEST(LiveRow, ErrorsStandBesideTheClockThatTheyCameAt) {
  CardStatus card = testing_card(0);
  const auto read_clock = [&](double mhz, double now) { card.add(SensorsRead{{60, {}, {}, {}, {}, mhz, {}, 0}}, now); };
  read_clock(9000, 1.7);
  card.add(with_errors(3), 1.9);
  EXPECT_TRUE(card.awaits_reading(2));
  read_clock(9900, 2.2);
  EXPECT_FALSE(card.awaits_reading(2.2));
  read_clock(9000, 2.7);
  EXPECT_EQ(card.take_row(3).sensors.memory_mhz, 9900);
  EXPECT_EQ(card.take_row(4).sensors.memory_mhz, 9000);
}

TEST(LiveRow, ACardThatFallsSilentShowsNoStaleFigures) {
  CardStatus card = testing_card(0);
  card.add(with_errors(0), 1.9);
  card.add(LoadMeasured{900}, 1);
  card.add(SensorsRead{{60, {}, {}, 300, 1900, 9000, {}, 0}}, 1);
  EXPECT_EQ(plain_row(card, card.take_row(2)),
            "0:00:02  cuda:0  900 GB/s  0 errors (0 new)  memory 9000 MHz ?°C  core 1900 MHz 60°C  300 W");
  EXPECT_EQ(plain_row(card, card.take_row(6)), "0:00:06  cuda:0  ? GB/s  0 errors (0 new)  no answer");
}

TEST(WatchTable, KeepsItsHeightAndFitsEightyColumns) {
  const os::TerminalSize room{79, 23};
  for (const int count : {1, 8}) {
    std::vector<CardStatus> cards;
    while (std::ssize(cards) < count) cards.push_back(testing_card(static_cast<int>(cards.size()), "vulkan"));
    const size_t height = watch_table(cards, room).size();
    EXPECT_LE(height, room.lines);
    for (u64 second = 1; second < 20; ++second) {
      const double now = 36000.0 + static_cast<double>(second);
      for (CardStatus& card : cards) {
        card.add(with_errors(second * 123456789), now);
        card.add(LoadMeasured{4800}, now);
        Sensors read{100, {}, 104, 1000, 2900, 14001, {kPowerCap, kPowerBrake, kHardwareSlowdown}, 0};
        if (count == 1) read.memory_offset = 6000;
        card.add(SensorsRead{read}, now);
        card.take_row(now);
      }
      const std::vector<Line> frame = watch_table(cards, room);
      EXPECT_EQ(frame.size(), height);
      for (const Line& line : frame) EXPECT_LE(width_of(line.text), room.columns) << line.text;
      EXPECT_THAT(frame.at(2).text, AllOf(HasSubstr("123M"), ::testing::EndsWith(kPowerBrake)));
      EXPECT_EQ(frame.at(2).text.find(" +3000 14001 ") != std::string::npos, count == 1);
    }
  }
}

TEST(LiveScreen, DropsWhatAStalledReaderCannotTakeAndSaysSo) {
  std::promise<void> resume;
  const auto written = std::make_shared<std::string>();
  Screen screen({[written, resumed = resume.get_future().share()](std::string_view text) {
    resumed.wait();
    *written += text;
    return true;
  }});
  const std::string line(1023, 'x');
  for (int count = 0; count < 3000; ++count) screen.say(line);
  resume.set_value();
  screen.drain(60);
  const auto kept = static_cast<u64>(std::ranges::count(*written, 'x')) / line.size();
  EXPECT_LE(kept * line.size(), 2 * BackgroundWriter::kMostWaitingBytes);
  EXPECT_THAT(*written, HasSubstr("left out"));
}

}  // namespace
}  // namespace vramwalk::test
