// What must hold for every suite, option and defect. PROPERTY_SEEDS=0-5000 draws more runs; docs/tests.md has the
// figures.
#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "end_to_end/random_run.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

class Property : public OnMachine {
 protected:
  void for_each_run(bool seeks_failure, const std::function<void(const RandomRun&, const Finished&)>& check) {
    const std::string seeds = os::environment("PROPERTY_SEEDS").value_or("0-30");
    const auto ends = split(seeds, '-');
    for (u64 seed = whole_number(ends.front()).value_or(0); seed < whole_number(ends.back()); ++seed) {
      const RandomRun run = draw_run(seed, seeks_failure);
      SCOPED_TRACE(
          fmt::format("seed {}: {} {}\nrun {}\n{}", seed, run.backend, run.card, run.arguments, run.suite_file));
      for (const std::string backend : {"cuda", "hip6"})
        machine.install(backend, backend == run.backend ? run.card : "");
      machine.files().write("random.toml", run.suite_file);
      check(run, machine.vramwalk("run --json " + run.arguments));
      std::filesystem::remove_all(machine.files().path("home"));
    }
    for (const auto& [what, count] : counts) fmt::print("Property: {} {}\n", count, what);
  }

  // The gap through which the defect can have slipped; empty where it should have been found.
  static std::string gap_for(const Defect& defect, const Json& device) {
    std::vector<Range> tested;
    for (const Json& range : device["tested_ranges"]) tested.push_back(range_of(range));
    const auto was_tested = [&](Range place) { return without({place}, tested).empty(); };
    const auto was_held = [&](Range place) { return place.end <= device["arena"]["bytes"]; };
    const bool was_reached =
        defect.is_alias ? std::ranges::any_of(defect.places, was_tested) && std::ranges::all_of(defect.places, was_held)
                        : std::ranges::all_of(defect.places, was_tested);
    return was_reached ? defect.gap : "memory";
  }

  std::map<std::string, u64> counts;
};

TEST_F(Property, NoPassHidesItsGapAndNoHealthyCardFails) {
  for_each_run(false, [&](const RandomRun& run, const Finished& done) {
    if (run.defect.key.empty()) {
      ++counts["healthy"];
      EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    } else if (done.exit_code != 0) {
      ++counts["found"];
      EXPECT_EQ(done.exit_code, run.defect.gap == "speed" ? 4 : 1) << done.json["summary"];
    } else {
      const std::string gap = gap_for(run.defect, done.device());
      ++counts["passed through the gap " + gap];
      std::vector<std::string> named;
      for (const Json& each : done.json["not_covered"]) named.push_back(each["kind"]);
      EXPECT_THAT(named, ::testing::Contains(gap));
    }
    // Heat and time are always named, so they excuse only a run that was as long as it was asked to be.
    if (done.exit_code == 0 && run.duration) {
      EXPECT_GE(done.json["seconds"], *run.duration);
    }
  });
  EXPECT_GE(counts.size(), 4) << "too few kinds of run were drawn";
}

TEST_F(Property, EveryRerunFailsAgain) {
  for_each_run(true, [&](const RandomRun& run, const Finished& done) {
    std::set<std::string> tried;
    for (const Json& finding : done.findings()) {
      const std::string rerun = finding["rerun"];
      if (!tried.insert(rerun).second) continue;
      ++counts["reruns of a defect that needs " + (run.defect.gap.empty() ? "nothing special" : run.defect.gap)];
      const Finished again = machine.vramwalk(rerun.substr(rerun.find(' ')) + " --json");
      EXPECT_EQ(again.exit_code, done.exit_code) << rerun << "\n" << finding["message"];
      EXPECT_THAT(kinds_in(again.device()), ::testing::Contains(finding["kind"])) << rerun;
    }
  });
  EXPECT_GE(counts.size(), 4) << "too few kinds of defect were found";
}

}  // namespace
}  // namespace vramwalk::test
