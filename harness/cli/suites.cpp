#include "cli/commands.h"
#include "cli/common.h"
#include "core/text.h"
#include "probes/catalogue.h"
#include "report/json.h"
#include "report/text.h"

namespace vramwalk {

int suites_command(const std::optional<std::string>& suite, bool json) {
  if (!suite) {
    show(json ? suites_json(built_in_suites()) : suites_text(built_in_suites(), output_palette()));
    return 0;
  }
  const SuiteSource source = find_suite(*suite);
  plan_tests(parse_suite(source));  // which makes this the way to check a file without running it
  show(json ? suites_json({source}) : with_controls_escaped(source.text));
  return 0;
}

}  // namespace vramwalk
