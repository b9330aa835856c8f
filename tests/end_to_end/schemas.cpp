#include <fmt/core.h>

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "core/text.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using Adapter = valijson::adapters::NlohmannJsonAdapter;

Json load(const std::string& file) {
  return Json::parse(os::read_all(os::open_to_read(SOURCE_FOLDER "/results/" + file), kMiB));
}

}  // namespace

std::string schema_violations(const Json& document, const std::string& schema) {
  const Json source = load(schema + ".schema.json");
  valijson::Schema parsed;
  valijson::SchemaParser().populateSchema(Adapter(source), parsed);
  valijson::ValidationResults results;
  valijson::Validator().validate(parsed, Adapter(document), &results);
  std::string violations;
  for (const auto& error : results) violations += fmt::format("{}: {}\n", joined(error.context, ""), error.description);
  return violations;
}

}  // namespace vramwalk::test
