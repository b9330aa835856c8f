#include "explain/error_codes.h"

#include "base/text.h"

namespace vramwalk {
namespace {

// So that IllegalAddress, ILLEGAL_ADDRESS and "illegal address" are one name.
std::string as_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char letter) { return letter == '_' || letter == ' '; });
  return key;
}

// Programs print a code signed or unsigned, and an HRESULT often without its 0x.
std::optional<u32> as_code(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const auto decimal = whole_number(text);
  const auto number = decimal ? decimal : whole_number(text.substr(text.starts_with("0x") ? 2 : 0), 16);
  if (!number) return std::nullopt;
  return static_cast<u32>(is_negative ? 0 - *number : *number);
}

}  // namespace

bool starts_number(std::string_view text) { return text.find_first_of("-0123456789") == 0; }

void ErrorCodes::add_number(std::int64_t number, Meaning rule) { by_number_[static_cast<u32>(number)] = rule; }

void ErrorCodes::add_name(std::string_view name, Meaning rule) { by_name_[as_key(name)] = rule; }

std::optional<ErrorCodes::Meaning> ErrorCodes::find(std::string_view text) const {
  if (starts_number(text)) {
    const auto code = as_code(lower_case(text));
    if (!code || !by_number_.contains(*code)) return std::nullopt;
    return std::make_optional<Meaning>(by_number_.at(*code));
  }
  // Normalized text does not show where a name ends, so the longest one counts.
  for (std::string key = as_key(text); !key.empty(); key.pop_back()) {
    if (const auto known = by_name_.find(key); known != by_name_.end()) return known->second;
  }
  return std::nullopt;
}

}  // namespace vramwalk
