#include "model/platform.h"

#include "base/text.h"

namespace vramwalk {
namespace {

// Backslashes are plain text, except before a quotation mark.
std::string quoted_for_windows(std::string_view text) {
  std::string word = "\"";
  size_t backslashes = 0;
  for (const char letter : text) {
    if (letter == '"') word.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    word += letter;
  }
  return word.append(backslashes, '\\') + '"';
}

}  // namespace

const char* title_of(Platform platform) { return platform == Platform::windows ? "Windows" : "Linux"; }

std::string shell_word(Platform platform, std::string_view text) {
  const bool is_windows = platform == Platform::windows;
  std::string plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=";
  if (is_windows) plain += "\\:";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
  return is_windows ? quoted_for_windows(text) : "'" + replaced(text, "'", R"('\'')") + "'";
}

std::string advice_for(Platform platform, std::string_view advice) {
  const bool is_windows = platform == Platform::windows;
  return fmt::format(fmt::runtime(advice), fmt::arg("Reset", is_windows ? "Restart the computer" : "Reset the GPU"),
                     fmt::arg("log", is_windows ? "Event Viewer's System log" : "the kernel log (dmesg)"),
                     fmt::arg("xid", is_windows ? "a display error" : "an Xid"));
}

}  // namespace vramwalk
