// A wrong word may be the cell, the multiprocessor that read it, or the link that carried it. These experiments tell
// them apart. They run only after an error.
#pragma once

#include <map>
#include <set>

#include "model/finding.h"
#include "probes/memory/rig/step.h"

namespace vramwalk {

class MemoryContext;

// Runs those experiments for one worker.
class Blame {
 public:
  // Where words that were right when read again gather on one multiprocessor, has all of them read those words.
  // `range` must hold `pattern`.
  void examine_readers(MemoryContext& context, const std::vector<BadRange>& errors, Range range,
                       const Pattern& pattern);

  // After a wrong checksum, which has no sample, and passes through shared memory. Says whether a multiprocessor is
  // known to be bad.
  bool examine_checksum(MemoryContext& context, Range range, const Pattern& pattern);

  // Says whether `outcome`, of a transfer from or to the host, is the link's doing, and if so reports it. `block` is
  // where to experiment, and is overwritten.
  bool is_host_link(MemoryContext& context, const Outcome& outcome, Range block, const Pattern& pattern);

 private:
  struct Reader {
    u64 samples = 0;
    u64 next_examination = 1;  // at so many samples, so that bad memory is not examined for ever
  };

  // Where one multiprocessor has read every wrong word, runs the tests of the chip.
  void examine_sole_reader(MemoryContext& context, const std::vector<BadRange>& errors);
  void report(MemoryContext& context, const std::vector<Finding>& findings);
  void examine_loads(MemoryContext& context, Range range, const Pattern& pattern, u64 focus, u64 errors);

  std::map<u32, Reader> readers_;
  std::set<u32> bad_units_;
  Reader checksums_;
  std::set<std::optional<u32>> all_readers_;
  Reader sole_reader_;
  bool is_link_bad_ = false;
};

}  // namespace vramwalk
