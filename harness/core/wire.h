// Jobs and records as single lines of JSON, for the worker's pipes and the journal.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/event.h"

namespace vramwalk {

std::string encode(const Record& record);
std::string encode(const Job& job);

// The record with each text in it replaced by what `rewrite` makes of it and of its field's name.
Record with_texts_rewritten(const Record& record,
                            const std::function<std::string(std::string_view field, const std::string& text)>& rewrite);

// Nothing, where the line is torn or of an unknown kind.
std::optional<Record> decode_record(std::string_view line);
std::optional<Job> decode_job(std::string_view line);

}  // namespace vramwalk
