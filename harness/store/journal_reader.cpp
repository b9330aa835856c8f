#include "store/journal_reader.h"

#include "base/input_error.h"
#include "base/text.h"
#include "store/record_json.h"

namespace vramwalk {
namespace {

constexpr u64 kMaxLineBytes = 16 * kMiB;
constexpr u64 kMaxTrials = 10000;

}  // namespace

void JournalReader::feed(std::string_view bytes) {
  lines_.feed(bytes, [this](std::string_view line) { take(line); });
  if (lines_.rest().size() > kMaxLineBytes)
    refuse(fmt::format("has a line above the limit of {}", format_bytes(kMaxLineBytes)));
}

void JournalReader::finish() {
  take(lines_.rest());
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
    if (start->format > kFormat) refuse(fmt::format("has format {}, which needs a newer vramwalk", start->format));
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
