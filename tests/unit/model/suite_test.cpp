#include "model/suite.h"

#include <gmock/gmock.h>

#include "probes/memory/march.h"
#include "probes/test_plan.h"

namespace vramwalk {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::vector<std::string> test_names(const std::string& toml) {
  std::vector<std::string> names;
  for (const PlannedTest& test : plan_tests(parse_suite({"mine.toml", toml}))) names.push_back(test.name);
  return names;
}

std::vector<std::string> pass_names(std::string_view notation) {
  std::vector<std::string> names;
  for (const MarchPass& pass : parse_march(notation)) names.push_back(pass.name());
  return names;
}

TEST(Suites, RepeatATestAsTheCommandLineSays) {
  const Suite suite = parse_suite({"mine.toml", "test = [{probe = 'march', repeat = false}, {probe = 'pattern'}]"});
  const auto repeats_with = [&](const std::string& value) {
    RunOptions options;
    options.settings["repeat"] = value;
    const std::vector<PlannedTest> tests = plan_tests(suite, options);
    return std::pair(tests.at(1).repeat, tests.at(2).repeat);
  };
  EXPECT_EQ(repeats_with("true"), std::pair(true, true));
  EXPECT_EQ(repeats_with("false"), std::pair(false, false));
  EXPECT_THAT([&] { repeats_with("yes"); }, ThrowsMessage<InputError>(HasSubstr("true or false, and not 'yes'")));
}

TEST(Suites, ThatAreBuiltInAreValidAndNamedAfterTheirFiles) {
  ASSERT_GE(built_in_suites().size(), 2);
  for (const SuiteSource& source : built_in_suites()) {
    EXPECT_EQ(parse_suite(source).name, source.origin);
    // The tests of these two each check themselves.
    EXPECT_EQ(test_names(source.text).front() == "self-check", source.origin != "chip" && source.origin != "links");
  }
}

TEST(Suites, AreReadAsWindowsSavesThem) {
  const Suite suite = parse_suite({"folder/mine.toml",
                                   "\xef\xbb\xbf"
                                   "duration = \"10 m\"\r\n[[test]]\r\nprobe = \"march\"\r\n"});
  EXPECT_EQ(suite.name, "mine");
  EXPECT_EQ(suite.duration, 600);
}

TEST(Suites, GiveEachTestItsOwnName) {
  EXPECT_THAT(test_names("test = [{probe='march'}, {probe='march', name='march-2'}, {probe='march'}, {probe='march', "
                         "name='self-check'}]"),
              ElementsAre("self-check", "march", "march-2", "march-3", "self-check-2"));
}

TEST(Suites, AreRefusedWithTheLineAndTheCause) {
  for (const auto& bad : std::vector<std::pair<std::string, const char*>>{
           {"", "mine.toml: the suite has no [[test]]"},
           {std::string("\xff\xfen\0", 4), "UTF-16"},
           {"\nnmae = 'x'", "mine.toml:2: unknown key 'nmae'; did you mean 'name'?"},
           {"duration = 60", "mine.toml:1: duration: '60' has no unit"},
           {"[test]\nprobe = 'march'", "mine.toml:1: write each test as a [[test]]"},
           {"[[test]]\nname = 'x'", "mine.toml:1: this test has no 'probe'"},
           {"[[test]]\nprobe = 'marsh'", "mine.toml:2: unknown probe 'marsh'; did you mean 'march'?"},
           {"[[test]]\nprobe = 'march'\nelement = 'x'",
            "mine.toml:3: unknown key 'element' for march; did you mean 'elements'?"},
           {"[[test]]\nprobe = 'access'\nwidth = 3", "mine.toml:3: width: it must be 1, 2, 4, 8 or 16"},
           {"[[test]]\nprobe = 'access'\nstride = '6B'", "mine.toml:3: stride: it must be a multiple of the width"},
           {"[[test]]\nprobe = 'pattern'\ndata = 'constant'", "mine.toml:3: data: a constant needs a key 'value'"},
           {"[[test]]\nprobe = 'pattern'\nvalue = 1", "mine.toml:3: value: it goes with"},
           {"[[test]]\nprobe = 'pattern'\ndata = 'soild'", "did you mean 'solid'?"},
           {"[[test]]\nprobe = 'chase'\nrepeat = 'no'", "mine.toml:3: 'repeat' must be true or false"},
           {"[[test]]\nprobe = 'march'\nelements = [1]", "mine.toml:3: 'elements' must be a quoted string"},
           {"[[test]]\nprobe = 'march'\nelements = 'up(w0)'", "mine.toml:3: elements: this march never reads"}}) {
    EXPECT_THAT([&] { test_names(bad.first); }, ThrowsMessage<InputError>(HasSubstr(bad.second)));
  }
}

TEST(Marches, AreReadInWordsOrArrows) {
  EXPECT_THAT(pass_names("any(w0); UP( r0, w1 ); down(r1,w0);"), ElementsAre("up(w0)", "up(r0,w1)", "down(r1,w0)"));
  EXPECT_EQ(parse_march("{⇕(w0); ⇑(r0,w1); ⇓(r1)}"), parse_march("any(w0); up(r0,w1); down(r1)"));
}

TEST(Marches, NeverReadStraightAfterWriting) {
  EXPECT_THAT(pass_names("up(w0); down(r0,w1,r1,r1,w0,w1)"),
              ElementsAre("up(w0)", "down(r0,w1)", "down(r1)", "down(r1,w0)", "down(w1)"));
}

TEST(Marches, ThatWouldFailAGoodCardAreRefused) {
  for (const char* notation : {"up(r0)", "up(w0); up(r1)", "up(w0) up(r0)", "left(w0)", "up(w2)", "up()", ""}) {
    EXPECT_THROW(parse_march(notation), InputError) << notation;
  }
}

}  // namespace
}  // namespace vramwalk
