// Distributions ship fmt only as a shared library, and its header-only mode is slow to compile. So only this file uses
// that mode, and the others link to what it compiles.
#define FMT_HEADER_ONLY
#include <fmt/chrono.h>

#include "base/text.h"

namespace vramwalk {
namespace {

// Every fmt::format and fmt::print ends in one of these. Taking their addresses keeps them in the object file.
[[gnu::used]] std::string (*const keep_format)(fmt::string_view, fmt::format_args) = fmt::vformat;
[[gnu::used]] void (*const keep_print)(fmt::string_view, fmt::format_args) = fmt::vprint;
[[gnu::used]] void (*const keep_print_to_file)(std::FILE*, fmt::string_view, fmt::format_args) = fmt::vprint;

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string with_separators(u64 number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string format_time(i64 seconds_since_1970) { return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds_since_1970)); }

std::string current_time() { return format_time(std::time(nullptr)); }

}  // namespace vramwalk
