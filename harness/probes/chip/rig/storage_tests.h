// The tests of what a multiprocessor holds for itself.
#pragma once

#include "probes/chip/rig/unit_errors.h"

namespace vramwalk {

// The test of the shared memory or the registers of every multiprocessor.
class StorageTest {
 public:
  // `part` is the shared memory or the registers. It proves the kernel, and so throws as ChipRunner does.
  StorageTest(ChipRunner& runner, const std::string& part);

  // Returns the device's seconds.
  double run(u32 rounds);
  std::vector<Finding> take_findings() { return errors_.take_findings(); }

 private:
  ChipArguments arguments_for(u32 rounds);
  void judge(const ChipRun& run, u32 rounds);

  ChipRunner& runner_;
  std::string part_;
  UnitErrors errors_;
};

// A short test, to explain other trouble. It finds nothing where it cannot be done or proved.
std::vector<Finding> try_storage(ProbeContext& context, const std::string& part);

}  // namespace vramwalk
