// result.json holds all that any report shows.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "report/formats.h"
#include "repro/conclusion.h"
#include "store/run_folder.h"
#include "unit/recorded_run.h"

namespace vramwalk::test {
namespace {

// Journals of every kind of run, judged by today's rules.
std::vector<Result> results_of_stored_journals() {
  std::vector<Result> results;
  for (const char* format : {"format-1", "format-2"}) {
    for (const os::Path& folder : os::entries_of(os::Path(SOURCE_FOLDER "/tests/stored_runs") / format)) {
      RunHistory history;
      read_journal(folder, [&](const Record& record) { history.add(record); });
      add_conclusion(results.emplace_back(history.result()));
    }
  }
  return results;
}

// Figures are rounded in the file.
std::string without_digits(std::string text) {
  std::erase_if(text, [](char letter) { return letter == '.' || letter == ' ' || (letter >= '0' && letter <= '9'); });
  return text;
}

TEST(StoredResult, GivesTheSameReportsAsTheJournalThatItCameFrom) {
  const std::vector<Result> results = results_of_stored_journals();
  ASSERT_GT(results.size(), 30);
  for (const Result& result : results) {
    const Result stored = parse_result(result_json(result));
    EXPECT_EQ(result_json(stored), result_json(result));
    EXPECT_EQ(result_csv(stored), result_csv(result));
    for (const Format& format : formats()) {
      EXPECT_EQ(without_digits(format.result(stored)), without_digits(format.result(result)));
    }
  }
}

auto is_refused_for(const std::string& cause) {
  return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause));
}

TEST(StoredResult, IsRefusedWhereAPassHidesAFailure) {
  Result result = result_with({wrong_bit(0)});
  const auto read = [&] { parse_result(result_json(result)); };
  result.verdict = Verdict::pass;
  EXPECT_THAT(read, is_refused_for("its verdict is better than what it records of cuda:0"));
  result.trials.at(0).verdict = Verdict::pass;
  EXPECT_THAT(read, is_refused_for("its verdict is better than what it records of cuda:0"));
}

TEST(StoredResult, IsRefusedWhereItsCleanClockHasNoStep) {
  auto document = nlohmann::json::parse(result_json(result_with({})));
  document["devices"][0]["memory_clocks"]["highest_clean_mhz"] = 1000;
  EXPECT_THAT([&] { parse_result(document.dump()); }, is_refused_for("a clock that has no step"));
}

TEST(StoredResult, HoldsTheMostSamplesOfEightCards) {
  const Sample sample{100 * kGiB, 0xdeadbeef, 0xdeadbeee, 0xdeadbeef, 131};
  Result result = result_with({wrong_bit(0)});
  result.trials.at(0).memory.sampled = {{"march", 1, std::vector(kMaxKeptSamples, sample)}};
  const std::string text = result_json(result);
  EXPECT_LT(8 * text.size(), 64 * kMiB);
  EXPECT_LT(8 * std::ranges::count(text, '\n'), 10000) << "each value has a line";
  const std::vector<Sample> read = parse_result(text).trials.at(0).memory.sampled.at(0).samples;
  ASSERT_EQ(read.size(), kMaxKeptSamples);
  EXPECT_EQ(std::tuple(read.back().offset, read.back().read, read.back().reread, read.back().unit),
            std::tuple(sample.offset, sample.read, sample.reread, sample.unit));
}

}  // namespace
}  // namespace vramwalk::test
