#include "cli/errors.h"

#include "cli/common.h"
#include "os/process.h"
#include "report/formats.h"

namespace vramwalk {

ErrorStyle error_style_of(const std::vector<std::string>& words) {
  const auto value_of = [&](const std::string& option) {
    std::string value;
    for (size_t index = 0; index < words.size(); ++index) {
      if (words[index].starts_with(option + "=")) value = words[index].substr(option.size() + 1);
      if (words[index] == option && index + 1 < words.size()) value = words[index + 1];
    }
    return value;
  };
  const std::string format = value_of("--format");
  const ExitCodes implied =
      includes(formats(), format, &Format::name) ? format_named(format).exit_codes : ExitCodes::default_;
  const auto command = std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  const auto is = [&](const char* name) { return command != words.end() && *command == name; };
  ExitCodes codes = is("check") || is("report") ? implied : ExitCodes::default_;
  if (is("check")) codes = enum_named<ExitCodes>(value_of("--exit-codes")).value_or(codes);
  return {includes(words, "--json"), codes};
}

int refuse(const std::string& message, ErrorStyle style, int exit_code) {
  complain(message);
  if (style.json) {
    show(error_json(message));
  } else if (style.codes == ExitCodes::nagios || style.codes == ExitCodes::npd) {
    // Nagios and node-problem-detector show only standard output, so the error goes there too.
    show(error_nagios(message));
  }
  return exit_code;
}

void limit_reader_memory(ErrorStyle style) {
  constexpr u64 kMaxReaderBytes = kGiB;
  const std::string message =
      fmt::format("reading this takes more memory than the limit of {}", format_bytes(kMaxReaderBytes));
  os::limit_memory(kMaxReaderBytes);
  os::on_exhausted_memory(
      [line = "vramwalk: " + message + "\n", output = style.json ? error_json(message) : "", style] {
        os::print(os::Stream::errors, line);
        os::print(os::Stream::output, output);
        os::exit_at_once(exit_code_of_bad_input(style.codes));
      });
}

}  // namespace vramwalk
