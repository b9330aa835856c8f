#include "base/input_error.h"
#include "cli/commands.h"
#include "cli/common.h"
#include "explain/explainer.h"
#include "os/drivers.h"
#include "os/files.h"
#include "report/explanation_text.h"

namespace vramwalk {
namespace {

constexpr size_t kHeadBytes = 4 * kKiB;

// By its control characters. Zeros do not count, since the log of a machine that froze has stretches of them.
bool looks_binary(std::string_view head) {
  TextDecoder decoder;
  const std::string_view text = decoder.decode(head);
  const auto is_odd = [](unsigned char byte) {
    return (byte > 0 && byte < '\a') || (byte > '\r' && byte < ' ' && byte != '\x1b');
  };
  return static_cast<size_t>(std::ranges::count_if(text, is_odd)) >
         (text.size() - static_cast<size_t>(std::ranges::count(text, '\0'))) / 20;
}

Explanation read_log(const os::File& file, const std::string& name) {
  std::string head;
  std::optional<std::string> more;
  while (head.size() < kHeadBytes && (more = file.read_some())) head += *more;

  if (looks_binary(head))
    throw InputError(name + " is a binary file, not text in UTF-8 or UTF-16; unpack or convert it first");
  Explainer explainer;
  explainer.feed(head);
  constexpr u64 kMostBytesWithoutText = 64 * kMiB;
  for (u64 bytes = 0; more && (more = file.read_some()); bytes += more->size()) {
    if (bytes > kMostBytesWithoutText && !explainer.saw_text()) break;
    explainer.feed(*more);
  }
  Explanation explanation = explainer.finish(os::platform());
  if (!explainer.saw_text()) throw InputError(name + " has no text to explain: it is empty or binary");
  return explanation;
}

}  // namespace

Explanation explain_log(const std::string& name) {
  const bool is_piped = name == "-";
  const std::string shown = is_piped ? "standard input" : "'" + name + "'";
  try {
    return read_log(is_piped ? os::standard_input() : os::open_to_read(name), shown);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot read {}: {}", shown, error.code().message()));
  }
}

int explain_command(const std::string& log, bool json) {
  const Explanation explanation = explain_log(log);
  show(json ? explanation_json(explanation) : explanation_text(explanation, log, os::platform(), output_palette()));
  return 0;
}

}  // namespace vramwalk
