#include <fmt/core.h>

#include <nlohmann/json.hpp>

// GCC 15 would otherwise ask whether these convert to JSON before their iterators are defined.
namespace valijson::adapters {
class NlohmannJsonArray;
class NlohmannJsonObject;
}  // namespace valijson::adapters
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonArray> {};
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonObject> {};

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "base/text.h"
#include "end_to_end/machine.h"
#include "os/files.h"

namespace vramwalk::test {
namespace {

using Adapter = valijson::adapters::NlohmannJsonAdapter;

Json load(const std::string& file) {
  return Json::parse(os::read_all(os::open_to_read(SOURCE_FOLDER "/results/" + file), kMiB));
}

// The published schemas allow further fields, since later versions add some. This version must have none.
void forbid_other_fields(Json& schema) {
  for (std::vector<Json*> open{&schema}; !open.empty();) {
    Json& node = *open.back();
    open.pop_back();
    if (node.contains("type") && node.contains("properties")) node.emplace("additionalProperties", false);
    for (Json& part : node) {
      if (part.is_structured()) open.push_back(&part);
    }
  }
}

}  // namespace

std::string schema_violations(const Json& document, const std::string& schema) {
  Json source = load(schema + ".schema.json");
  forbid_other_fields(source);
  valijson::Schema parsed;
  valijson::SchemaParser().populateSchema(Adapter(source), parsed);
  valijson::ValidationResults results;
  valijson::Validator().validate(parsed, Adapter(document), &results);
  std::string violations;
  for (const auto& error : results) violations += fmt::format("{}: {}\n", joined(error.context, ""), error.description);
  return violations;
}

}  // namespace vramwalk::test
