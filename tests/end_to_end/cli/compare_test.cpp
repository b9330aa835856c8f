// `compare`, and the benchmarks that feed it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Compare : public OnMachine {
 protected:
  void run(const std::string& folder, const std::string& card, const std::string& suite = "map") {
    machine.install("cuda", "memory=32MiB,cache=256KiB," + card);
    machine.vramwalk(fmt::format("run {} --out {}", suite, folder));
  }

  Finished benchmark(const std::string& card, const std::string& arguments) {
    machine.install("cuda", "memory=32MiB,cache=256KiB," + card);
    return machine.shell("'" BUILD_FOLDER "/vramwalk-bench' --benchmark_min_time=0.0001 " + arguments);
  }
};

// Every run is held against every other, so COMPARE_RUNS=20 gives 380 equal pairs and 400 with a loss.
TEST_F(Compare, FlagsATenthLostAndNotTheNoise) {
  const u64 runs = whole_number(os::environment("COMPARE_RUNS").value_or("4")).value_or(4);
  machine.files().write("both.toml", "test = [{probe = 'rates'}, {probe = 'speed-map'}]");
  for (u64 seed = 0; seed < runs; ++seed) {
    run(fmt::format("good{}", seed), fmt::format("noise=0.05,spikes=0.02,seed={}", seed + 1), "both.toml");
    run(fmt::format("slow{}", seed), fmt::format("noise=0.05,spikes=0.02,gbps=180,seed={}", seed + 1001), "both.toml");
  }
  u64 false_alarms = 0;
  u64 found = 0;
  for (u64 pair = 0; pair < runs * runs; ++pair) {
    const auto flags = [&](const char* kind) {
      return machine.vramwalk(fmt::format("compare good{} {}{}", pair / runs, kind, pair % runs)).exit_code == 1;
    };
    false_alarms += flags("good") ? 1U : 0U;
    found += flags("slow") ? 1U : 0U;
  }
  fmt::print("Compare: {} of {} losses found, {} of {} equal pairs flagged\n", found, runs * runs, false_alarms,
             runs * (runs - 1));
  EXPECT_EQ(found, runs * runs);
  EXPECT_LE(100 * false_alarms, runs * (runs - 1));
}

TEST_F(Compare, ShowsTheSetUpAndTheFindings) {
  run("base", "driver=12040,stuck=9MiB:3:1", "quick");
  run("moved", "driver=12040,stuck=11MiB:3:1", "quick");
  run("new", "driver=13000,slow=8MiB-16MiB:0.5", "quick");
  EXPECT_EQ(machine.vramwalk("compare base moved --regressions-only").exit_code, 0)
      << "findings are matched by kind and bits";
  const Finished done = machine.vramwalk("compare base new/result.json");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output, AllOf(HasSubstr("Changed runtime: from CUDA 12.4 to CUDA 13.0"),
                                 HasSubstr("New finding: Slow"), HasSubstr("Vanished finding: Wrong data")));
}

TEST_F(Compare, AFindingThatGrewIsARegression) {
  for (const auto& [before, after] : {std::pair{"stuck=10MiB+36:5:0", "stuck=1MiB-13MiB:5:0"},
                                      {"flaky=9MiB-10MiB:3:0.0001", "flaky=9MiB-10MiB:3:0.01"},
                                      {"slow=8MiB-12MiB:0.6", "slow=8MiB-12MiB:0.02"},
                                      {"slow=8MiB-12MiB:0.5", "slow=8MiB-22MiB:0.5"}}) {
    machine.shell("rm -rf base new");
    run("base", before, "quick");
    run("new", after, "quick");
    const Finished done = machine.vramwalk("compare base new --json");
    EXPECT_EQ(done.exit_code, 1) << after;
    EXPECT_EQ(done.device()["grown_findings"].size(), 1) << after;
    EXPECT_EQ(machine.vramwalk("compare new base --json").device()["grown_findings"].size(), 0) << after;
  }
}

TEST_F(Compare, AShorterRunHidesNoGrowthAndClearsNoCard) {
  run("long", "flaky=9MiB-10MiB:3:0.001", "quick --duration 6s");
  run("worse", "flaky=9MiB-10MiB:3:0.01", "quick");
  run("same", "flaky=9MiB-10MiB:3:0.001", "quick");
  run("clean", "", "quick");
  EXPECT_EQ(machine.vramwalk("compare long worse --json").device()["grown_findings"].size(), 1);
  EXPECT_EQ(machine.vramwalk("compare long same --json").device()["grown_findings"].size(), 0);
  EXPECT_EQ(machine.vramwalk("compare long clean").exit_code, 3);
  EXPECT_EQ(machine.vramwalk("compare same clean").exit_code, 0);

  run("here", "stuck=9MiB:3:1", "quick --range 8MiB-16MiB");
  run("there", "stuck=9MiB:3:1", "quick --range 0-8MiB");
  EXPECT_THAT(machine.vramwalk("compare here there").output, HasSubstr("INCOMPLETE: a problem in the earlier run"));
}

TEST_F(Compare, NeverLeavesAFailingCardUnmentioned) {
  run("bad", "stuck=9MiB:3:1", "quick");
  run("slow", "slow=8MiB-16MiB:0.5");
  run("second-is-bad", ";memory=8MiB,cache=128KiB,stuck=1MiB:3:1");
  run("one", "");
  const Finished still = machine.vramwalk("compare bad bad");
  EXPECT_EQ(still.exit_code, 1);
  EXPECT_THAT(still.output, ::testing::StartsWith("STILL FAILS: Simulated card has one bad memory cell."));
  EXPECT_THAT(machine.vramwalk("compare bad bad --regressions-only --json").json["summary"],
              HasSubstr("The new run still fails: cuda:0"));
  EXPECT_THAT(machine.vramwalk("compare slow slow --json").json["summary"], HasSubstr("is still degraded"));
  EXPECT_THAT(machine.vramwalk("compare one second-is-bad").errors, HasSubstr("1 failed (cuda:1)"));
  EXPECT_EQ(machine.vramwalk("compare one second-is-bad --force").exit_code, 1);
  EXPECT_EQ(machine.vramwalk("compare second-is-bad one --force").exit_code, 3);
}

TEST_F(Compare, APairThatNowGoesThroughTheHostIsARegression) {
  run("direct", "peer=300;memory=32MiB,cache=256KiB,peer=300", "links --set time=1ms");
  run("detour", ";memory=32MiB,cache=256KiB", "links --set time=1ms");
  const Finished done = machine.vramwalk("compare direct detour");
  EXPECT_EQ(done.exit_code, 1);
  EXPECT_THAT(done.output,
              ::testing::StartsWith("FAIL: Simulated card (cuda:0) now reaches cuda:1 only through the host."));
  EXPECT_EQ(machine.vramwalk("compare detour direct").exit_code, 0);
}

TEST_F(Compare, RaisesNoAlarmForHostTimingsOrUnlikeSizes) {
  run("whole", "");
  run("part", "", "map --size 4MiB");
  const Finished done = machine.vramwalk("compare whole part --json");
  EXPECT_EQ(done.exit_code, 3);
  EXPECT_EQ(done.device()["rates"][0]["judgement"], "unlike-sizes");

  Json file = benchmark("", "--json '--benchmark_filter=allocate|launch|pageable|^check/16'").json;
  machine.files().write("idle.json", file.dump());
  for (Json& each : file["benchmarks"]) {
    Json& rate = each[each.contains("gbps") ? "gbps" : "per_second"];
    if (!each["name"].get<std::string>().starts_with("check")) rate = rate.get<double>() / 2;
  }
  machine.files().write("busy.json", file.dump());
  const Finished busy = machine.vramwalk("compare idle.json busy.json --verbose");
  EXPECT_EQ(busy.exit_code, 0);
  EXPECT_THAT(busy.output, HasSubstr("timed by host"));
}

TEST_F(Compare, RefusesAKindOfFindingThatItDoesNotKnow) {
  run("base", "");
  run("new", "stuck=9MiB:3:1");
  machine.shell(R"(sed 's/"corruption"/"bad-unit"/' new/result.json >newer.json)");
  const Finished done = machine.vramwalk("compare base newer.json");
  EXPECT_EQ(done.exit_code, 2);
  EXPECT_THAT(done.errors, HasSubstr("bad-unit"));
}

TEST_F(Compare, RefusesWhatIsUnlikeUnlessForced) {
  run("base", "name=A");
  run("other-card", "name=B,gbps=180");
  run("other-suite", "name=A", "quick");
  run("dead", "name=A,kernels=dead");
  EXPECT_THAT(machine.vramwalk("compare base other-card").errors,
              HasSubstr("the cards differ: Simulated A against Simulated B"));
  EXPECT_EQ(machine.vramwalk("compare base other-suite").exit_code, 2);
  EXPECT_EQ(machine.vramwalk("compare base other-card --force").exit_code, 1);
  EXPECT_EQ(machine.vramwalk("compare base other-card --force --threshold 20%").exit_code, 0);
  EXPECT_EQ(machine.vramwalk("compare base dead").exit_code, 3);
  EXPECT_THAT(machine.vramwalk("compare base /etc/passwd").errors, HasSubstr("not valid JSON"));
}

TEST_F(Compare, WritesJunit) {
  run("base", "");
  run("slow", "gbps=150");
  EXPECT_THAT(machine.vramwalk("compare base base --format junit").output, ::testing::Not(HasSubstr("<failure")));
  const Finished slow = machine.vramwalk("compare base slow --format junit");
  EXPECT_EQ(slow.exit_code, 1);
  EXPECT_THAT(slow.output, HasSubstr(R"(name="speed-map" time="0.000"><failure message="-2)"));
}

TEST_F(Compare, TakesTheBenchmarksFiles) {
  const Finished done = benchmark("noise=0.03", "--json --benchmark_out=base.json");
  ASSERT_EQ(done.exit_code, 0) << done.errors;
  EXPECT_EQ(done.json["context"]["card"], "Simulated card");
  EXPECT_EQ(done.json["context"]["peak_gbps"], "200");
  const Json& all = done.json["benchmarks"];
  const auto check = std::ranges::find(all, "check/16MiB/manual_time",
                                       [](const Json& each) { return each["name"].get<std::string>(); });
  ASSERT_NE(check, all.end());
  EXPECT_NEAR((*check)["of_baseline"].get<double>(), 1, 0.05);
  EXPECT_NEAR((*check)["of_peak"].get<double>(), 0.82, 0.1);

  const std::string some = "--benchmark_filter=/16MiB --benchmark_out=";
  benchmark("noise=0.03", some + "some.json");
  benchmark("noise=0.03,seed=2", some + "same.json");
  benchmark("noise=0.03,gbps=176", some + "slow.json");
  EXPECT_EQ(machine.vramwalk("compare some.json same.json --json").exit_code, 0);
  EXPECT_THAT(machine.vramwalk("compare base.json same.json").output, HasSubstr("INCOMPLETE: the new run lacks"));
  EXPECT_EQ(benchmark("", "--benchmark_filter=nothing").exit_code, 2);
  EXPECT_EQ(machine.vramwalk("compare base.json slow.json").exit_code, 1);
  EXPECT_EQ(benchmark("stuck=9MiB-10MiB:3:1", some + "bad.json").exit_code, 1);
  EXPECT_THAT(machine.vramwalk("compare some.json bad.json").output,
              ::testing::StartsWith("FAIL: Simulated card returned wrong data."));
  EXPECT_EQ(Json::parse(machine.files().read("bad.json"))["context"]["data"], "wrong");
  EXPECT_THAT(benchmark("", "--benchmark_format=csv '--benchmark_filter=^read/1MiB|latency'").output,
              AllOf(HasSubstr(R"("gbps","nanoseconds")"), HasSubstr("latency/manual_time")));
}

TEST_F(Compare, TakesTheBenchmarkFilesOfAnEarlierRelease) {
  const std::string old = "'" SOURCE_FOLDER "/tests/stored_runs/benchmarks-0.2.0/'";
  const std::string some = "'--benchmark_filter=^(read|check)/16MiB|latency' --benchmark_out ";
  benchmark("noise=0.03", some + "same.json");
  benchmark("noise=0.03,gbps=170", some + "slow.json");
  const Finished same = machine.vramwalk("compare --json " + old + "right.json same.json");
  EXPECT_EQ(same.exit_code, 0) << same.output;
  EXPECT_EQ(same.device()["rates"].size(), 3);
  EXPECT_EQ(same.device()["rates"].back()["unit"], "ns");
  EXPECT_EQ(machine.vramwalk("compare " + old + "right.json slow.json").exit_code, 1);
  EXPECT_THAT(machine.vramwalk("compare same.json " + old + "wrong.json").output,
              ::testing::StartsWith("FAIL: Simulated card returned wrong data."));
}

TEST_F(Compare, TheBenchmarksLoseNoResults) {
  machine.files().write("kept.json", "earlier");
  for (const std::string idle : {"--benchmark_filter=nothing", "--benchmark_list_tests", "--benchmark_format=xml"}) {
    benchmark("", "--benchmark_out=kept.json " + idle);
    EXPECT_EQ(machine.files().read("kept.json"), "earlier") << idle;
    EXPECT_FALSE(os::exists(machine.files().path("kept.json.part")));
  }
  // It is stopped once it has begun.
  machine.shell("('" BUILD_FOLDER
                "/vramwalk-bench' --benchmark_out=kept.json --benchmark_min_time=1000 >stopped 2>&1 &"
                " until grep -qs benchmarks kept.json.part; do sleep 0.1; done; kill $!; wait $!; echo $? >status)");
  EXPECT_EQ(machine.files().read("status"), "3\n");
  EXPECT_TRUE(Json::parse(machine.files().read("kept.json"))["benchmarks"].back()["error_occurred"]);
}

TEST_F(Compare, TheBenchmarksRunOnEveryBackEnd) {
  machine.install("hip6", "memory=32MiB,cache=256KiB");
  machine.install("lavapipe", "");
  for (const std::string device : {"hip:0", "vulkan:0", "host"}) {
    const Finished done = benchmark(
        "", "--json --size 2MiB --sweep '--benchmark_filter=^check/2MiB|sweep/fill/tiled/' --device " + device);
    ASSERT_EQ(done.json["benchmarks"].size(), device == "host" ? 1 : 2) << done.errors;
    for (const Json& each : done.json["benchmarks"]) EXPECT_GT(each["gbps"], 0);
  }
}

TEST_F(Compare, TheBenchmarksChooseAShapeAndTakeGoogleBenchmarksOptions) {
  const std::string one = "--benchmark_filter=^check/16MiB --benchmark_color=false ";
  const Finished done = benchmark("latency=5200", one + "--json --benchmark_repetitions=3 --benchmark_out=tuned.json");
  EXPECT_EQ(done.json["context"]["launch_shape"], "loads-8");
  EXPECT_EQ(done.json["benchmarks"].at(4)["name"], "check/16MiB/manual_time_median");
  benchmark("latency=5200", one + "--shape default --benchmark_out=pinned.json");
  EXPECT_THAT(machine.vramwalk("compare tuned.json pinned.json").output,
              AllOf(HasSubstr("FAIL"), HasSubstr("from loads-8 to default")));
  EXPECT_EQ(benchmark("", one + "--benchmark_list_tests=true").output, "check/16MiB/manual_time\n");
  const Finished faulted = benchmark("trap=9MiB", "--shape default");
  EXPECT_EQ(faulted.exit_code, 1);
  EXPECT_THAT(faulted.output, ::testing::Not(HasSubstr("error 700"))) << "no benchmark runs after a fault";
  for (const char* bad : {"'--benchmark_filter=('", "--benchmark_out=no/such/folder", "--shape=wide", "--nonsense",
                          "--benchmark_format=xml", "--benchmark_min_time=soon", "--benchmark_repetitions=0"})
    EXPECT_EQ(benchmark("", bad).exit_code, 2) << bad;
}

}  // namespace
}  // namespace vramwalk::test
