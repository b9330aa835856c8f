// Passes over the memory, with their errors followed up.
#pragma once

#include "probes/memory/rig/memory_context.h"

namespace vramwalk {

// One pass over `pass.range`, of any size. Errors are diagnosed and reported. Returns the device's seconds: of each
// launch, or in all.
std::vector<double> timed_sweep(MemoryContext& context, const Step& pass,
                                Signature signature_if_persistent = Signature::disturbed);
double sweep(MemoryContext& context, const Step& pass, Signature signature_if_persistent = Signature::disturbed);

// Fills `range` with a new random pattern, which no card can compress, and returns that.
Pattern fill_with_new_data(MemoryContext& context, Range range);

// Fills `range`, and checks it in both polarities. Returns the rate.
double fill_and_check(MemoryContext& context, Range range);

// Does what every pass needs, unless earlier tests have: checks the range in both polarities, and shows that no write
// to the rest of the arena lands in it. A test that would spread a known error about begins with this.
void ensure_checked(MemoryContext& context);

// Diagnoses and reports a launch's errors, and leaves its range as a faultless launch would have.
// `signature_if_persistent` is for a word that stays wrong until it is rewritten.
void diagnose_and_repair(MemoryContext& context, const Step& step, const Outcome& outcome,
                         Signature signature_if_persistent = Signature::disturbed);

// After a wrong checksum: finds the wrong words, or else reports the whole range.
void locate_errors(MemoryContext& context, Range range, const Pattern& pattern);

// The same, where a search has found no wrong word. `range` must hold `pattern`.
void report_wrong_checksum(MemoryContext& context, Range range, const Pattern& pattern);

// `range` was read from DRAM and compared with `pattern`.
void count_tested(MemoryContext& context, Range range, const Pattern& pattern);

}  // namespace vramwalk
