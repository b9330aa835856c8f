#include "supervisor/journal_reader.h"

#include <fmt/core.h>

#include "core/input_error.h"
#include "core/text.h"
#include "core/wire.h"

namespace vramwalk {
namespace {

constexpr u64 kMaxLineBytes = 16 * kMiB;
constexpr u64 kMaxTrials = 10000;

}  // namespace

void JournalReader::feed(std::string_view bytes) {
  unread_ += bytes;
  if (unread_.size() > kMaxLineBytes)
    refuse(fmt::format("has a line above the limit of {}", format_bytes(kMaxLineBytes)));
  if (bytes.find('\n') == std::string_view::npos) return;
  const auto lines = split(unread_, '\n');
  for (size_t i = 0; i + 1 < lines.size(); ++i) take(lines[i]);
  unread_.erase(0, unread_.size() - lines.back().size());
}

void JournalReader::finish() {
  take(unread_);
  if (!started_) refuse("is empty");
}

void JournalReader::refuse(std::string_view why) const { throw InputError(fmt::format("{} {}", name_, why)); }

void JournalReader::take(std::string_view line) {
  ++number_;
  if (trimmed(line).empty()) return;
  const auto record = decode_record(line);
  if (!started_) {
    const auto* const start = record ? std::get_if<RunStarted>(&record->event) : nullptr;
    if (start == nullptr) refuse("is not a vramwalk journal");
    if (start->format > kFormatVersion)
      refuse(fmt::format("has format {}, which needs a newer vramwalk", start->format));
    started_ = true;
  }
  if (!record) {
    if (damaged_line_ == 0) damaged_line_ = number_;
    return;
  }
  if (std::holds_alternative<TrialPlanned>(record->event) && ++trials_ > kMaxTrials)
    refuse(fmt::format("has more trials than the limit of {}", kMaxTrials));
  // Only the last line can be torn. Damage before it may have held a finding.
  if (damaged_line_ != 0 && !std::exchange(damage_reported_, true))
    on_record_({record->seconds, "", Problem{fmt::format("line {} of the journal is damaged", damaged_line_)}});
  on_record_(*record);
}

}  // namespace vramwalk
