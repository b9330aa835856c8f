// Jobs and records as single lines of JSON, for the worker's pipes and the journal.
#pragma once

#include "model/event.h"

namespace vramwalk {

std::string encode(const Record& record);
std::string encode(Job job);

// The oldest format that has this event.
int format_of(const Event& event);

// Nothing, where the line is damaged. An event of an unknown kind becomes a problem or a note of the whole run.
std::optional<Record> decode_record(std::string_view line);
std::optional<Job> decode_job(std::string_view line);

}  // namespace vramwalk
