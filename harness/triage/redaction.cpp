#include "triage/redaction.h"

#include <re2/re2.h>

#include "core/wire.h"
#include "triage/log_cleaning.h"

namespace vramwalk {

std::string Redactor::scrub(std::string text) const {
  static const RE2 identifier(
      R"((?i)(?:gpu-|mig-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|gpu-[0-9a-f]{16}|serial(?: number)?\W+\w+)");
  static const RE2 home(R"((?i)([/\\](?:home|users)[/\\]+)[^/\\ ]+)");
  RE2::GlobalReplace(&text, identifier, "[redacted]");
  RE2::GlobalReplace(&text, home, "\\1user");
  for (const std::string& secret : secrets_)
    RE2::GlobalReplace(&text, "(^|\\W)" + RE2::QuoteMeta(secret) + "(\\W|$)", "\\1[redacted]\\2");
  return text;
}

Record Redactor::redact(const Record& record) {
  return with_texts_rewritten(record, [this](std::string_view field, const std::string& text) -> std::string {
    if (field == "host" || field == "uuid" || field == "serial") {
      if (!text.empty()) secrets_.insert({text, text.substr(0, text.find('.'))});
      return "";
    }
    // A log's own host stands in the prefix of its lines.
    if (field == "text") return scrub(text.substr(prefix_length(text)));
    const bool is_free_text =
        field == "message" || field == "output" || field == "reason" || field == "origin" || field == "value";
    return is_free_text ? scrub(text) : text;
  });
}

}  // namespace vramwalk
