#include "base/units.h"

#include <gmock/gmock.h>

#include "base/input_error.h"
#include "base/random.h"
#include "base/text.h"

namespace vramwalk {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Sizes, AreReadAsPeopleWriteThem) {
  for (const char* text : {"3.5GiB", "3.5 GiB", "3.5gib", "3584M", " 3584 MiB ", "3.5G", "0xE0000000", "3758096384B"}) {
    EXPECT_EQ(parse_size(text).bytes, 3584 * kMiB) << text;
  }
  EXPECT_EQ(parse_size("4GB").bytes, 4'000'000'000);
  EXPECT_EQ(parse_size("90 %").share, 0.9);
}

TEST(Sizes, AreRefusedWithTheCause) {
  for (const auto& bad : std::vector<std::pair<const char*, const char*>>{{"0", "zero"},
                                                                          {"0%", "zero"},
                                                                          {"0.1B", "zero"},
                                                                          {"3,5G", "comma"},
                                                                          {"512", "no unit"},
                                                                          {"-1G", "negative"},
                                                                          {"1e9B", "unknown unit"},
                                                                          {"", "number"},
                                                                          {"1.2.3G", "number"},
                                                                          {"nan", "number"},
                                                                          {"101%", "above 100%"},
                                                                          {"99999999999999999999T", "limit"},
                                                                          {"0x", "whole number"}}) {
    EXPECT_THAT([&] { parse_size(bad.first); }, ThrowsMessage<InputError>(HasSubstr(bad.second))) << bad.first;
  }
}

TEST(Sizes, SurviveBeingPrinted) {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const u64 bytes = random.below(kMaxSize) >> random.below(50);
    EXPECT_EQ(parse_bytes(std::to_string(bytes) + "B"), bytes);
    EXPECT_NEAR(ratio(parse_bytes(format_bytes(bytes)) + 1, bytes + 1), 1, 0.005) << bytes;
  }
}

TEST(Sizes, OfRandomTextAreInBoundsOrRefused) {
  Random random(2);
  constexpr std::string_view kLetters = "0019..,- xeGMiB%\xff";
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text(random.below(7), ' ');
    for (char& letter : text) letter = kLetters[random.below(kLetters.size())];
    try {
      const Size size = parse_size(text);
      EXPECT_TRUE(size.bytes == 0 ? size.share > 0 && size.share <= 1 : size.bytes <= kMaxSize) << text;
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(text));
    }
  }
  EXPECT_GT(accepted, 10);
}

TEST(Ranges, NeedTwoEndsInOrderEachWithItsUnit) {
  EXPECT_EQ(parse_range("0-1GiB"), (Range{0, kGiB}));
  EXPECT_EQ(parse_range("0x10 - 0x20"), (Range{16, 32}));
  for (const char* text : {"1GiB", "2G-1G", "1G-1G", "3-4GiB", "-1G", "1G-", "1G-2G-3G"})
    EXPECT_THROW(parse_range(text), InputError) << text;
}

TEST(Times, CarryAUnit) {
  EXPECT_EQ(parse_seconds("10m"), 600);
  EXPECT_EQ(parse_seconds("1.5 h"), 5400);
  EXPECT_EQ(parse_seconds("250ms"), 0.25);
  for (const char* text : {"10", "0s", "400d", "1h30m"}) EXPECT_THROW(parse_seconds(text), InputError) << text;
}

TEST(Formats, NeverRoundUpToTheWhole) {
  EXPECT_EQ(format_bytes(4094 * kMiB), "4094 MiB");
  EXPECT_EQ(format_bytes(80 * kGiB), "80 GiB");
  EXPECT_EQ(format_share(0.9999), "99.9%");
  EXPECT_EQ(format_share(1), "100%");
  EXPECT_EQ(format_seconds(59.99), "1 min 0 s");
}

TEST(Text, IsMadeSafeForATerminal) {
  EXPECT_EQ(printable("a\tb"), "a b");
  EXPECT_EQ(with_controls_escaped("\xc2\x9b\x7f\xc2\xa0\xc3\x9b"), "\\u009b\\u007f\xc2\xa0\xc3\x9b");
  EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff é⇑"), "a\\x1b[2J\\x0a\\xc2\\x9b\\xff é⇑");
}

}  // namespace
}  // namespace vramwalk
