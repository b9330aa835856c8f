#include "report/redaction.h"

#include <gtest/gtest.h>

namespace vramwalk {
namespace {

TEST(Redaction, TakesTheHostsOutOfALogsLines) {
  for (const char* prefix : {"Jan  7 14:25:56 node7 kernel: ", "node7:120:133 [3] ", "[rank3]: node7:120:133 [3] ",
                             "node7: [  12.345678] "}) {
    Result result;
    result.explanation.emplace().unknown_errors = {{1, prefix + std::string("it failed"), ""}};
    EXPECT_EQ(redacted(result).explanation.value_or(Explanation{}).unknown_errors.at(0).text, "it failed") << prefix;
  }
}

}  // namespace
}  // namespace vramwalk
