// What people and web pages write about an error, as against the error itself.
#pragma once

#include <optional>
#include <string_view>

namespace vramwalk {

// Follows the lists of related pages that a forum or a tracker puts beside a post.
class LinkLists {
 public:
  // Takes every line in turn, with the length of its prefix. Says whether it is a title in such a list.
  bool holds(std::string_view line, size_t prefix_size);
  [[nodiscard]] bool has_seen_list() const { return has_seen_list_; }

 private:
  size_t room_ = 0;  // for further lines of the list
  size_t titles_ = 0;
  size_t blank_lines_ = 0;  // since the last other one
  bool is_double_spaced_ = false;
  bool is_stamped_ = false;  // the heading has a time before it, so a time does not show a line to be a program's
  bool has_seen_list_ = false;
};

inline constexpr std::string_view kLinkTitle = "This is the title of a link";

// If the words around a message deny it, suppose it, or make it the title of a link: which of these, as a sentence.
// `after` starts with the message.
std::optional<std::string_view> why_only_mentioned(std::string_view before, std::string_view after);

}  // namespace vramwalk
