#include <gmock/gmock.h>

#include "base/input_error.h"
#include "base/text_decoder.h"
#include "compare/fleet_comparison.h"
#include "fleet/host_list.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(HostList, IsReadAsPeopleAndProgramsWriteIt) {
  for (const char* text :
       {"a\nb\n", "a b", "a,b,", "\ufeffa\r\nb\r\n", "# rack 1\na slots=8\n\n\tb # new\n", "node/a\nnode/b",
        R"("a";"b")", "a\rb\r", "# rack 1\ra # spare\rb\r", "a:8\nb:8\n", "\ufeffa\n\ufeffb\n"})
    EXPECT_THAT(parse_host_list(TextDecoder().decode(text)), ElementsAre("a", "b")) << text;
  for (const char* text : {"", "# none\n", "gpu[01-08]", "\x01\x02"})
    EXPECT_THROW(parse_host_list(text), InputError) << text;
}

TEST(HostList, MatchesANameWithOrWithoutItsDomain) {
  EXPECT_THAT(hosts_not_in({"A", "b.x", "c.x"}, {"a.x", "b", "c.x"}), IsEmpty());
  EXPECT_THAT(hosts_not_in({"a.x", "10.0.0.2", "ab", "ab"}, {"a.y", "10.0.0.1"}), ElementsAre("a.x", "10.0.0.2", "ab"));
  EXPECT_THAT(hosts_not_in({"a.x", "a.y"}, {"a"}), ElementsAre("a.x", "a.y"));
}

// A card for each rate, on buses from 1 up. A rate of zero is a card that is not there.
Result run_of_node(const std::string& host, const std::vector<double>& rates, const std::string& time = "1") {
  Result run;
  run.run.host = host;
  run.run.time = time;
  run.verdict = Verdict::pass;
  for (size_t index = 0; index < rates.size(); ++index) {
    if (rates[index] == 0) continue;
    TrialResult& trial = run.trials.emplace_back();
    trial.info = {
        .backend = "cuda", .ordinal = static_cast<int>(run.trials.size()) - 1, .pci = std::to_string(index + 1)};
    trial.verdict = Verdict::pass;
    trial.measurements = {{"read", rates[index], 0.001}};
  }
  return run;
}

Comparison compare_nodes(const std::vector<Result>& before, const std::vector<Result>& after,
                         const std::vector<DamagedRun>& damaged = {}) {
  FleetComparison comparison("before", "after", {});
  comparison.add(before, after);
  return std::move(comparison).finish(damaged);
}

TEST(FleetComparison, ALostCardDoesNotShiftTheOthers) {
  const Comparison comparison = compare_nodes({run_of_node("a", {300, 200, 100})}, {run_of_node("a", {0, 200, 100})});
  EXPECT_EQ(comparison.verdict, Verdict::incomplete);
  EXPECT_THAT(comparison.nodes.at(0).summary, HasSubstr("The new run lacks 1."));
}

TEST(FleetComparison, TakesEachNodesLatestRun) {
  const Comparison comparison =
      compare_nodes({run_of_node("a", {200})}, {run_of_node("a", {100}, "3"), run_of_node("a", {200}, "2")});
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  EXPECT_THAT(comparison.notes, ElementsAre(HasSubstr("1 earlier run")));
}

TEST(FleetComparison, ALaterRunHidesNoFailureAndNoOtherCard) {
  const Result node = run_of_node("a", {200}, "2");
  Result failed = run_of_node("a", {200}, "1");
  failed.verdict = failed.trials[0].verdict = Verdict::fail;
  EXPECT_EQ(compare_nodes({node}, {failed, node}).verdict, Verdict::incomplete);
  EXPECT_EQ(compare_nodes({node}, {run_of_node("a", {0, 100}, "1"), node}).verdict, Verdict::incomplete);
  EXPECT_EQ(compare_nodes({node}, {run_of_node("a", {200}, "1"), node}).verdict, Verdict::pass);
  EXPECT_THROW(compare_nodes({run_of_node("", {200})}, {run_of_node("", {200})}), InputError);
}

TEST(FleetComparison, WhatCannotBeComparedIsNoPassAndHidesNoFailure) {
  const Result node = run_of_node("a", {200});
  Result other_model = node;
  other_model.trials[0].info.name = "x";
  Result earlier = node;
  earlier.trials[0].info.name = "y";
  EXPECT_EQ(compare_nodes({earlier}, {other_model}).verdict, Verdict::incomplete);
  other_model.verdict = Verdict::fail;
  EXPECT_EQ(compare_nodes({earlier}, {other_model}).verdict, Verdict::fail);

  Result added = run_of_node("b", {200});
  EXPECT_EQ(compare_nodes({node}, {node, added}).verdict, Verdict::incomplete);
  added.verdict = Verdict::fail;
  EXPECT_EQ(compare_nodes({node}, {node, added}).verdict, Verdict::fail);
  EXPECT_THROW(compare_nodes({node}, {added}), InputError);
  EXPECT_EQ(compare_nodes({node}, {node}, {{"b", "it is empty"}}).verdict, Verdict::incomplete);
}

}  // namespace
}  // namespace vramwalk
