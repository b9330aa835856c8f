// The files in the folder table/, whose README.md describes them. `explain` reads them as rules among its own.
#pragma once

#include <array>

#include "base/range.h"
#include "base/toml.h"
#include "model/cause.h"

namespace vramwalk {

// A file of rules that is built into the program.
struct RuleFile {
  std::string_view name;
  std::string_view text;
};

const std::vector<RuleFile>& driver_message_files();

// Parsed files of rules, with the macros of them all.
class RuleTables {
 public:
  explicit RuleTables(const std::vector<RuleFile>& files);

  [[nodiscard]] const std::vector<toml::table>& files() const { return files_; }
  [[nodiscard]] std::vector<const toml::table*> rules() const;
  // One RE2 pattern for normalized text, from several with blanks and macros.
  [[nodiscard]] std::string expand(const std::vector<std::string>& choices) const;
  // The same, from a rule's `match` and `xids`.
  [[nodiscard]] std::string pattern_of(const toml::table& rule) const;

 private:
  std::vector<toml::table> files_;
  std::map<std::string, std::string> macros_;
};

// Each of these gives nothing for a key that is not there.
std::string text_of(const toml::table& table, std::string_view key);
std::vector<std::string> texts_of(const toml::table& table, std::string_view key);
std::vector<const toml::table*> tables_of(const toml::table& table, std::string_view key);
std::vector<u32> xids_of(const toml::table& rule);
ByCause<u32> weights_of(const toml::table& rule);

Cause cause_named(std::string_view name);

// Patterns match normalized text: lower case, without blanks, quotation marks or anything outside ASCII. So a message
// reads the same however it was wrapped. This gives zero for a letter that is dropped.
inline char normalized_letter(char letter) {
  static constexpr auto kNormalized = [] {
    std::array<char, 256> table{};
    for (char each = '!'; each <= '~'; ++each) {
      const bool is_quote = each == '"' || each == '\'' || each == '`';
      const bool is_upper = each >= 'A' && each <= 'Z';
      if (!is_quote) table[static_cast<unsigned char>(each)] = static_cast<char>(is_upper ? each - 'A' + 'a' : each);
    }
    return table;
  }();
  return kNormalized[static_cast<unsigned char>(letter)];
}

// It ends normalized text, for patterns that look at the character after a number.
inline constexpr char kEndOfText = '~';

}  // namespace vramwalk
