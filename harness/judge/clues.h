// What wrong data has in common, beyond each range's own signature.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/bad_range.h"

namespace vramwalk {

// Errors come every `period` bytes, or only in one stripe of each period.
struct Period {
  u64 period = 0;  // zero where the order of pages may hide a longer one
  Range stripe;
  bool by_page = false;  // each page has the stripe at a place of its own
};

// Only where chance cannot explain it.
std::optional<Period> find_period(std::vector<u64> positions);

// The same few bits, each wrong at many addresses, over a good part of the memory. A bad cell or two may come with it.
struct DataLine {
  std::vector<u32> bits;
  std::vector<u32> strays;  // that are wrong at few addresses
};
std::optional<DataLine> find_data_line(const std::vector<BadRange>& errors, u64 tested_bytes);

// The card's memory less the ranges that are only another name for lower ones.
std::optional<u64> real_capacity_of(const std::vector<BadRange>& errors, u64 memory_bytes);

// A sentence, where whole pages are wrong in a way that a driver's mapping explains better than bad cells.
std::optional<std::string> driver_clue(const BadRange& bad);

std::vector<std::string> find_clues(const std::vector<BadRange>& errors, u64 memory_bytes, u64 tested_bytes);

}  // namespace vramwalk
