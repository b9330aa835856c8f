// What a release wrote or accepted must work for ever. See tests/stored_runs/README.md.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "model/platform.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kReleasedRunsFolder = SOURCE_FOLDER "/tests/stored_runs";
constexpr const char* kReleasedInterfaceFolder = SOURCE_FOLDER "/tests/stored_runs/interface-0.1.0";

// The exit codes are those that the release gave.
struct ReleasedRun {
  const char* name;
  int exit_code;
  int exit_code_against_itself;  // of compare, which gives 3 for a run that is incomplete or has no rates
  const char* format = "format-1";

  [[nodiscard]] os::Path folder() const { return os::Path(kReleasedRunsFolder) / format / name; }
};

constexpr std::array<ReleasedRun, 26> kRunsOfFormat1{{
    {"amd-fault", 1, 0},       {"burn-in", 1, 0},      {"counters", 1, 3},
    {"fault-recovery", 1, 0},  {"hang", 1, 3},         {"interrupted", 3, 3},
    {"many-probes", 1, 0},     {"no-gpu", 3, 3},       {"one-polarity", 0, 0},
    {"override-matrix", 0, 3}, {"pass", 0, 0},         {"rate-drop", 4, 0},
    {"repro-clean", 0, 0},     {"repro-driver", 1, 0}, {"repro-host-limit", 3, 3},
    {"repro-mixed", 1, 0},     {"repro-no-gpu", 3, 3}, {"repro-one-card", 0, 0},
    {"repro-transient", 1, 0}, {"repro-vram", 1, 0},   {"second-opinion", 1, 0},
    {"skipped-test", 0, 3},    {"slow", 4, 0},         {"target-mismatch", 3, 3},
    {"vulkan-fallback", 0, 3}, {"wrong-data", 1, 0},
}};

constexpr std::array<ReleasedRun, 8> kRunsOfFormat2{{
    {"check", 1, 3, "format-2"},
    {"check-passive", 4, 3, "format-2"},
    {"chip", 1, 0, "format-2"},
    {"links", 1, 0, "format-2"},
    {"repro-framework", 0, 0, "format-2"},
    {"samples", 1, 0, "format-2"},
    {"watch", 1, 0, "format-2"},
    {"windows", 1, 0, "format-2"},
}};

std::string released_file(const os::Path& folder, const std::string& file) {
  return os::read_all(os::open_to_read(folder / file), kMiB);
}

// One line for each value that `now` lacks or gives otherwise. An object may gain fields, but a list may not grow.
std::string departures_from(const Json& released, const Json& now) {
  std::string departures;
  for (const Json& change : Json::diff(released, now)) {
    const Json::json_pointer place(change.at("path").get<std::string>());
    if (change.at("op") == "add" && released.at(place.parent_pointer()).is_object()) continue;
    departures += fmt::format("{}, where the release had {}\n", change.dump(),
                              released.contains(place) ? released.at(place).dump() : "nothing");
  }
  return departures;
}

class RunOfARelease : public OnMachine, public ::testing::WithParamInterface<ReleasedRun> {
 protected:
  static std::string stored(const std::string& file) { return released_file(GetParam().folder(), file); }

  void expect_whole_report(const std::string& arguments, const std::string& mark) {
    const Finished done = machine.vramwalk("report " + arguments);
    EXPECT_EQ(done.exit_code, GetParam().exit_code) << arguments;
    EXPECT_THAT(done.output, AllOf(HasSubstr(mark), Not(HasSubstr("is damaged")))) << arguments;
    EXPECT_EQ(done.errors, "") << arguments;
  }
};

std::string name_of_test(const ::testing::TestParamInfo<ReleasedRun>& run) {
  return replaced(run.param.name, "-", "_");
}

INSTANTIATE_TEST_SUITE_P(Format1, RunOfARelease, ::testing::ValuesIn(kRunsOfFormat1), name_of_test);
INSTANTIATE_TEST_SUITE_P(Format2, RunOfARelease, ::testing::ValuesIn(kRunsOfFormat2), name_of_test);

TEST_P(RunOfARelease, OpensWholeWithAndWithoutItsJournal) {
  const Json released = Json::parse(stored("result.json"));
  const Json conclusion = released.value("conclusion", Json());
  const Json& answer = conclusion.is_null() ? released.at("verdict") : conclusion.at("outcome");
  // Under its first name, since the result names its folder.
  const std::string folder = released.at("folder");
  for (const char* file : {"result.json", "journal.jsonl"}) {
    machine.files().write(folder + "/" + file, stored(file));
    const Finished now = machine.vramwalk("report --json " + folder);
    EXPECT_EQ(now.exit_code, GetParam().exit_code) << now.errors;
    EXPECT_EQ(departures_from(released, now.json), "");
    expect_whole_report(folder, upper_case(replaced(answer.get<std::string>(), "-", " ")) + ": ");
    expect_whole_report(folder + " --format html --redact",
                        "given by vramwalk " + released.at("version").get<std::string>());
    expect_whole_report(folder + " --format junit", "</testsuites>");
  }

  // What an upgraded result prints needs no journal any more.
  machine.files().write("upgraded.json", machine.vramwalk("report --json " + folder).output);
  for (const char* format : {"html", "csv"}) {
    const std::string report = fmt::format("report --format {} ", format);
    EXPECT_EQ(machine.vramwalk(report + "upgraded.json").output, machine.vramwalk(report + folder).output);
  }
  machine.files().write("alone/result.json", stored("result.json"));
  const Finished compared = machine.vramwalk("compare --regressions-only alone " + folder);
  EXPECT_EQ(compared.exit_code, GetParam().exit_code_against_itself) << compared.output << compared.errors;
  const Finished merged = machine.vramwalk("fleet alone");
  EXPECT_EQ(merged.exit_code, GetParam().exit_code) << merged.output << merged.errors;
}

// A journal alone is judged by today's rules. They ask more of a pass, and must lose nothing that was found.
TEST_P(RunOfARelease, KeepsItsFindingsWithOnlyItsJournal) {
  const Json released = Json::parse(stored("result.json"));
  machine.files().write("run/journal.jsonl", stored("journal.jsonl"));
  const Finished now = machine.vramwalk("report --json run");
  EXPECT_THAT(now.output, Not(HasSubstr("is damaged")));
  EXPECT_NE(now.json.at("judged_by"), released.at("version"));
  for (size_t index = 0; index < released.at("devices").size(); ++index) {
    // Today's rules do not blame a card for a lost rate where other programs could not be seen.
    std::vector<std::string> kinds = kinds_in(released.at("devices").at(index));
    std::erase(kinds, "rate-drop");
    EXPECT_THAT(kinds_in(now.device(index)), ::testing::IsSupersetOf(kinds));
  }
}

class ReleasedRuns : public OnMachine {
 protected:
  Finished report(const std::string& run, const std::string& options = "") {
    return machine.vramwalk(fmt::format("report '{}/{}' {}", kReleasedRunsFolder, run, options));
  }
};

TEST_F(ReleasedRuns, AreAllHeldAndMergeIntoOneFleet) {
  const auto expect_held = [&](const auto& runs) {
    const os::Path folder = runs.front().folder().parent_path();
    EXPECT_THAT(os::entries_of(folder), ::testing::UnorderedElementsAreArray(transformed(runs, &ReleasedRun::folder)));
    const Finished merged = machine.vramwalk("fleet --json " + shell_word(Platform::linux_, folder.string()));
    EXPECT_EQ(merged.exit_code, 1);
    EXPECT_EQ(merged.json.at("damaged"), Json::array());
  };
  expect_held(kRunsOfFormat1);
  expect_held(kRunsOfFormat2);
}

TEST_F(ReleasedRuns, TakeFromTheirJournalsWhatTheirResultsLack) {
  EXPECT_EQ(report("format-2/samples", "--format csv").output,
            released_file(kReleasedRunsFolder, "format-2/samples/samples.csv"));
  EXPECT_THAT(report("format-2/watch").output, HasSubstr("Stay at or below +200 MHz"));
  EXPECT_THAT(report("format-1/second-opinion").output, HasSubstr("as a second opinion"));
}

// The journal is cut off within its buffer of 4 MiB, and then gets the record of a fault from another run.
TEST_F(ReleasedRuns, ShowTheSizeThatFaultedWithOnlyTheirJournal) {
  const std::string whole = released_file(kReleasedRunsFolder, "format-1/slow/journal.jsonl");
  const std::string cut = whole.substr(0, whole.find('\n', whole.find(R"({"bytes":4194304,"gbps":0.0)")) + 1);
  const auto sizes_in = [&](const std::string& journal) {
    machine.files().write("run/journal.jsonl", journal);
    return machine.vramwalk("report --json run").device().at("sizes");
  };
  EXPECT_EQ(sizes_in(cut).at("first_failing_bytes"), Json());
  const std::string faulted = released_file(kReleasedRunsFolder, "format-1/fault-recovery/journal.jsonl");
  const auto lines = split(faulted, '\n');
  const auto fault = std::ranges::find_if(
      lines, [](std::string_view line) { return line.find("device-failed") != std::string_view::npos; });
  ASSERT_NE(fault, lines.end());
  EXPECT_EQ(sizes_in(cut + replaced(*fault, "cuda:1", "cuda:0") + "\n").at("first_failing_bytes"), 4 * kMiB);
}

// Version 0.1.0 passed a run that had checked each bit in only one polarity.
TEST_F(ReleasedRuns, KeepAVerdictThatTodaysRulesWouldRefuse) {
  EXPECT_THAT(report("format-1/one-polarity").output,
              AllOf(::testing::StartsWith("PASS"), HasSubstr("This verdict was given by vramwalk 0.1.0")));
  machine.files().write("run/journal.jsonl", released_file(kReleasedRunsFolder, "format-1/one-polarity/journal.jsonl"));
  EXPECT_THAT(machine.vramwalk("report run").output,
              AllOf(Not(::testing::StartsWith("PASS")),
                    HasSubstr("the run does not show that every bit was checked as both 0 and 1")));
}

class ReleasedInterface : public OnMachine {
 protected:
  // Gives the command every flag of its released help, which `arguments` must therefore hold.
  void expect_accepted(const std::string& command, const std::string& arguments) {
    const std::string help = released_file(kReleasedInterfaceFolder, "help/" + command + ".txt");
    for (const std::string_view line : split(help, '\n')) {
      if (!line.starts_with("  --")) continue;
      EXPECT_THAT(arguments + " ", HasSubstr(std::string(split(trimmed(line), ' ').front()) + " ")) << command;
    }
    const Finished done = machine.vramwalk(command + " " + arguments);
    EXPECT_EQ(done.exit_code, 0) << command << ": " << done.output << done.errors;
    for (const char* flag : {" -h", " --help"}) EXPECT_EQ(machine.vramwalk(command + flag).exit_code, 0) << command;
  }
};

TEST_F(ReleasedInterface, EveryCommandTakesEveryFlag) {
  machine.install("cuda", "memory=8MiB,cache=128KiB");
  machine.files().write("log", "CUDA_ERROR_ASSERT");
  const std::string of_a_run =
      "--json --device cuda:0 --env A=1 --size 4MiB --range 0B-4MiB --duration 1ms --seed 1 --hang-timeout 30s "
      "--setup-timeout 2m --min-coverage 10% --max-temp 85C --image auto --fail-fast";
  const std::string passed = shell_word(Platform::linux_, std::string(kReleasedRunsFolder) + "/format-1/pass");

  expect_accepted("list", "--json");
  expect_accepted("run", "quick --test march --set data=solid --second-opinion --out first " + of_a_run);
  expect_accepted("explain", "log --json");
  expect_accepted("repro", "log --out second " + of_a_run);
  expect_accepted("suites", "quick --json");
  expect_accepted("report", passed + " --json --format json --redact");
  expect_accepted("compare", passed + " " + passed + " --json --format json --threshold 3% --force");
  expect_accepted("fleet", passed + " --json --format json --expect-gpus 1 --expect-nodes 1");
  for (const char* arguments : {"-h", "--version", "--json suites"})
    EXPECT_EQ(machine.vramwalk(arguments).exit_code, 0) << arguments;
}

TEST_F(ReleasedInterface, TheExitCodesKeepTheirMeanings) {
  const std::string help = released_file(kReleasedInterfaceFolder, "help/vramwalk.txt");
  const std::string codes(os::text_after(help, "Exit codes"));
  ASSERT_NE(codes, "");
  EXPECT_THAT(machine.vramwalk("--help").output, HasSubstr(codes));
  // The stored runs show the other four.
  EXPECT_EQ(machine.vramwalk("run --no-such-flag").exit_code, 2);
}

TEST_F(ReleasedInterface, EverySuiteAndKeyIsAccepted) {
  const auto expect_valid = [&](const std::string& text) {
    machine.files().write("suite.toml", text);
    const Finished checked = machine.vramwalk("suites suite.toml");
    EXPECT_EQ(checked.exit_code, 0) << checked.errors << text;
  };
  expect_valid(released_file(kReleasedInterfaceFolder, "every-key.toml"));

  const Json released = Json::parse(released_file(kReleasedInterfaceFolder, "suites.json"));
  for (const Json& suite : released.at("suites")) {
    expect_valid(suite.at("toml"));
    // Stored rerun lines name a suite and one of its tests.
    const Json now = machine.vramwalk("suites --json " + suite.at("name").get<std::string>()).json;
    const std::vector<std::string> tests = now.at("suites").at(0).at("tests");
    for (const std::string& test : suite.at("tests").get<std::vector<std::string>>())
      EXPECT_EQ(std::ranges::count(tests, test), 1) << suite.at("name") << " lacks " << test;
  }
}

}  // namespace
}  // namespace vramwalk::test
