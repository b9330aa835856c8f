// A random suite with random options, on a simulated card with a random defect.
#pragma once

#include <optional>
#include <string>

#include "base/range.h"

namespace vramwalk::test {

struct Defect {
  std::string key;  // as SIMULATED_CUDA takes it; empty for a healthy card
  // The kind of gap through which it may slip even in memory that was tested; empty where there is none.
  std::string gap{};
  // It can be missed unless all of these were tested.
  std::vector<Range> places{};
  // It must be found if either of its two places was tested, and both were held.
  bool is_alias = false;
};

struct RandomRun {
  std::string backend;
  std::string card;  // with the defect
  Defect defect;
  std::string suite_file;  // the text of random.toml
  std::string arguments;
  std::optional<double> duration;
};

// With `seeks_failure`, no card is healthy, and one that needs heat or time gets it.
RandomRun draw_run(u64 seed, bool seeks_failure);

}  // namespace vramwalk::test
