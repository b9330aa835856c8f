#include "cli/common.h"
#include "cli/runner.h"

namespace vramwalk {

int run_command(const RunArguments& arguments, bool json) {
  return carry_out({{find_suite(arguments.suite), arguments.options}}, arguments, std::nullopt, json);
}

}  // namespace vramwalk
