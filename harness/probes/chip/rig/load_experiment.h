// Every multiprocessor reads the same words. A bad one is wrong again and again where the others are right. Bad memory
// is wrong for all of them, or for one after another at random.
#pragma once

#include <map>

#include "probes/chip/rig/chip_runner.h"

namespace vramwalk {

// Device memory that holds a pattern.
struct PatternedData {
  ChipData data;
  Range range;  // whose pattern it holds
  kernels::Pattern pattern{};
};

// Counts each multiprocessor's wrong reads of the same words.
class LoadExperiment {
 public:
  explicit LoadExperiment(ChipRunner& runner) : runner_(runner) {}

  // Each block reads `bytes`, in a window around the offset `focus`. Returns the device's seconds.
  double read(const PatternedData& memory, u64 focus, u64 bytes);
  // Throws Unproved.
  void prove(const PatternedData& memory);

  // Reads more and more, up to `most_bytes` in a launch, until the errors have followed a multiprocessor or stay away.
  void follow_up(const PatternedData& memory, u64 focus, u64 most_bytes);

  // Some were wrong alone, but not yet often enough to rule out chance.
  [[nodiscard]] bool is_undecided() const;
  // Of the multiprocessors that errors have followed.
  [[nodiscard]] std::vector<Finding> unit_findings() const;
  // The same, and the errors that followed none.
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  struct Evidence {
    u64 launches = 0;
    u64 bits = 0;
    double log_chance = 0;  // that bad memory would have picked this multiprocessor in each of them
  };

  void add(const ChipRun& run, const ChipArguments& arguments);
  [[nodiscard]] bool is_bad(const Evidence& unit) const;

  ChipRunner& runner_;
  std::map<u32, Evidence> units_;
  Evidence of_few_;           // launches in which at most half of the multiprocessors were wrong
  Evidence of_most_;          // and those in which more were
  u64 telling_launches_ = 0;  // in which some were wrong and some right
};

// The findings of LoadExperiment::follow_up. There are none where the device has no kernels for it, or names no
// multiprocessors.
std::vector<Finding> find_bad_readers(ProbeContext context, const PatternedData& memory, u64 focus, u64 most_bytes);

}  // namespace vramwalk
