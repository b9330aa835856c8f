// Jobs and records as single lines of JSON, for the worker's pipes and the journal.
#pragma once

#include "model/event.h"

namespace vramwalk {

std::string encode(const Record& record);
std::string encode(Job job);

// Nothing, where the line is damaged.
std::optional<Record> decode_record(std::string_view line);
std::optional<Job> decode_job(std::string_view line);

}  // namespace vramwalk
