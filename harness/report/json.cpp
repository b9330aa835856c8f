#include "model/format.h"
#include "report/formats.h"
#include "report/json_values.h"

namespace vramwalk {

std::string suites_json(const std::vector<SuiteSource>& suites) {
  const auto suite_json = [](const SuiteSource& source) {
    const Suite suite = parse_suite(source);
    return Json{{"name", suite.name},
                {"description", suite.description},
                {"tests", transformed(suite.tests, [](const TestSpec& test) { return test.name; })},
                {"toml", source.text}};
  };
  return json_text({{"format", kFirstFormat}, {"suites", transformed(suites, suite_json)}});
}

std::string error_json(const std::string& message) { return json_text({{"format", kFirstFormat}, {"error", message}}); }

}  // namespace vramwalk
