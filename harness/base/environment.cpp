#include "base/environment.h"

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {
namespace {

constexpr std::string_view kUnset = "unset";

bool is_variable_name(std::string_view name) {
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_letter);
}

std::vector<Variable> parse_choices(const std::string& text) {
  const size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (equals == std::string::npos || !is_variable_name(name))
    throw InputError(fmt::format("--env: '{}' is not NAME=A,B; write it like HSA_ENABLE_SDMA=unset,0", text));
  std::vector<Variable> choices;
  std::string value;
  for (const std::string_view part : split(std::string_view(text).substr(equals + 1), ',')) {
    value += part;
    if (part.ends_with('\\') && std::to_address(part.end()) != std::to_address(text.end())) {
      value.back() = ',';
      continue;
    }
    const Variable choice{name, value == kUnset ? std::nullopt : std::optional(value)};
    add_once(choices, choice);
    if (choices.size() > kMaxEnvironments) break;
    value.clear();
  }
  return choices;
}

}  // namespace

std::vector<Environment> parse_environments(const std::vector<std::string>& texts) {
  std::vector<Environment> environments(1);
  for (const std::string& text : texts) {
    const std::vector<Variable> choices = parse_choices(text);
    const std::string& name = choices.front().name;
    if (includes(environments.front(), name, &Variable::name))
      throw InputError(fmt::format("--env: {0} is given twice; list its values once, as in {0}=A,B", name));
    if (environments.size() * choices.size() > kMaxEnvironments)
      throw InputError(fmt::format("--env: the values multiply to more than the limit of {} runs", kMaxEnvironments));
    std::vector<Environment> longer;
    for (const Environment& environment : environments) {
      for (const Variable& choice : choices) longer.emplace_back(environment).push_back(choice);
    }
    environments = std::move(longer);
  }
  return environments;
}

Environment overlaid(Environment base, const Environment& top) {
  for (const Variable& variable : top) {
    std::erase_if(base, [&](const Variable& each) { return each.name == variable.name; });
    base.push_back(variable);
  }
  return base;
}

std::string describe_environment(const Environment& environment) {
  return joined(transformed(environment, as_argument), " ");
}

std::string as_argument(const Variable& variable) {
  return variable.name + "=" + replaced(variable.value.value_or(std::string(kUnset)), ",", "\\,");
}

}  // namespace vramwalk
