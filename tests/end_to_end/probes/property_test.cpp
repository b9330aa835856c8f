// What must hold for every suite, option and defect. PROPERTY_SEEDS=0-2000 draws more runs; docs/tested.md has the
// figures.
#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "end_to_end/random_node.h"
#include "end_to_end/random_run.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

class Property : public OnMachine {
 protected:
  using RunCheck = std::function<void(const RandomRun&, const Finished&)>;
  using NodeCheck = std::function<void(const RandomNode&, const Finished&)>;

  // Each seed draws a run on one card, and a command on several.
  void for_each_draw(bool seeks_failure, const RunCheck& check_run, const NodeCheck& check_node) {
    const std::string seeds = os::environment("PROPERTY_SEEDS").value_or("0-30");
    const auto ends = split(seeds, '-');
    for (u64 seed = whole_number(ends.front()).value_or(0); seed < whole_number(ends.back()); ++seed) {
      const RandomRun run = draw_run(seed, seeks_failure);
      machine.files().write("random.toml", run.suite_file);
      try_command(fmt::format("seed {}: {}", seed, run.suite_file), run.backend, run.card, "run " + run.arguments,
                  [&](const Finished& done) { check_run(run, done); });
      const RandomNode node = draw_node(seed, seeks_failure);
      try_command(fmt::format("seed {}", seed), node.backend, node.cards, node.command,
                  [&](const Finished& done) { check_node(node, done); });
    }
    for (const auto& [what, count] : counts) fmt::print("Property: {} {}\n", count, what);
  }

  void try_command(const std::string& label, const std::string& backend, const std::string& cards,
                   const std::string& command, const std::function<void(const Finished&)>& check) {
    SCOPED_TRACE(fmt::format("{}\n{} {}\n{}", label, backend, cards, command));
    for (const std::string each : {"cuda", "hip6"}) machine.install(each, each == backend ? cards : "");
    check(machine.vramwalk(command + " --json"));
    std::filesystem::remove_all(machine.files().path("home"));
  }

  static void expect_named(const std::string& gap, const Finished& done) {
    EXPECT_THAT(transformed(done.json["not_covered"], [](const Json& each) { return each["kind"]; }),
                ::testing::Contains(gap));
  }

  // What the rerun of a device's finding has found. A bad link can be met first from its other end.
  static std::vector<std::string> kinds_at_either_end(const Json& device, const Json& finding, const Finished& rerun) {
    std::vector<std::string> kinds;
    for (const Json& card : rerun.json["devices"]) {
      if (card["pci"] == device["pci"] || card["id"] == finding.value("peer", "")) extend(kinds, kinds_in(card));
    }
    return kinds;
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
  const auto check_run = [&](const RandomRun& run, const Finished& done) {
    if (run.defect.key.empty()) {
      ++counts["healthy"];
      EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    } else if (done.exit_code != 0) {
      ++counts["found"];
      EXPECT_EQ(done.exit_code, run.defect.gap == "speed" ? 4 : 1) << done.json["summary"];
    } else {
      const std::string gap = gap_for(run.defect, done.device());
      ++counts["passed through the gap " + gap];
      expect_named(gap, done);
    }
    // Heat and time are always named, so they excuse only a run that was as long as it was asked to be.
    if (done.exit_code == 0 && run.duration) {
      EXPECT_GE(done.json["seconds"], *run.duration);
    }
  };
  const auto check_node = [&](const RandomNode& node, const Finished& done) {
    bool is_found = false;
    for (size_t card = 0; const Json& device : done.json["devices"]) {
      const bool is_blamed = device["verdict"] == "fail" || device["verdict"] == "degraded";
      EXPECT_TRUE(node.suspects.contains(card++) || !is_blamed) << device["summary"];
      is_found = is_found || is_blamed;
    }
    if (node.defect.empty()) {
      ++counts["healthy nodes"];
      EXPECT_EQ(done.exit_code, 0) << done.json["summary"];
    } else if (done.exit_code != 0) {
      ++counts["nodes found: " + node.defect];
      EXPECT_TRUE(is_found) << done.json["summary"];
    } else {
      ++counts["nodes passed through the gap " + node.gap];
      expect_named(node.gap, done);
    }
  };
  for_each_draw(false, check_run, check_node);
  EXPECT_GE(counts.size(), 8) << "too few kinds of run were drawn";
}

TEST_F(Property, EveryRerunFailsAgain) {
  std::set<std::string> tried;
  const auto run_again = [&](const Json& finding) -> std::optional<Finished> {
    const std::string rerun = finding["rerun"];
    if (!tried.insert(rerun).second) return std::nullopt;
    return machine.vramwalk(rerun.substr(rerun.find(' ')) + " --json");
  };
  const auto check_run = [&](const RandomRun& run, const Finished& done) {
    tried.clear();
    for (const Json& finding : done.findings()) {
      const auto again = run_again(finding);
      if (!again) continue;
      ++counts["reruns of a defect that needs " + (run.defect.gap.empty() ? "nothing special" : run.defect.gap)];
      EXPECT_EQ(again->exit_code, done.exit_code) << finding;
      EXPECT_THAT(kinds_in(again->device()), ::testing::Contains(finding["kind"])) << finding;
    }
  };
  const auto check_node = [&](const RandomNode& node, const Finished& done) {
    tried.clear();
    for (const Json& device : done.json["devices"]) {
      for (const Json& finding : device["findings"]) {
        const auto again = run_again(finding);
        if (!again) continue;
        ++counts["reruns on a node: " + node.defect];
        EXPECT_THAT(kinds_at_either_end(device, finding, *again), ::testing::Contains(finding["kind"])) << finding;
      }
    }
  };
  for_each_draw(true, check_run, check_node);
  EXPECT_GE(counts.size(), 8) << "too few kinds of defect were found";
}

}  // namespace
}  // namespace vramwalk::test
