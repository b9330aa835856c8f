// The fields of a result, beside those that it shares with events.
#pragma once

#include "core/event_fields.h"
#include "core/result.h"

namespace vramwalk {

VRAMWALK_FIELDS(Slowness, gbps, typical_gbps, share, expected)
VRAMWALK_FIELDS(Finding, kind, range, test, message, errors, slowness, intermittent, round, rerun, first_seen, action,
                cause)
VRAMWALK_FIELDS(TestResult, status, totals, reason)
VRAMWALK_FIELDS(TimePoint, seconds, gbps, errors, peak)
VRAMWALK_FIELDS(Coverage, tests, bytes, bytes_in_both_polarities, seconds)
VRAMWALK_FIELDS(Gap, kind, text)
VRAMWALK_FIELDS(Gaps, list, next)
VRAMWALK_FIELDS(DeviceResult, info, plan, outcome, loaded, counts, verdict, arena, tested, spilled_bytes,
                unplaced_spilled_bytes, launch_shape, rounds, moved_bytes, tests, findings, problems, driver_output,
                speeds, typical_gbps, rates, latencies, sizes, largest_buffer_bytes, clues, real_capacity_bytes,
                restarts, host_limits, health, counters_before, timeline, peak, notes, asked, proved)
VRAMWALK_FIELDS(SafeOverrides, card, chip, values, recommended, advice)
VRAMWALK_FIELDS(SecondOpinion, first, second, points_to, sentence)
VRAMWALK_FIELDS(Conclusion, outcome, cause, sentence, ruled_out, next_step, differences)
VRAMWALK_FIELDS(Result, run, verdict, seconds, devices, missing_backends, problems, notes, safe_overrides,
                second_opinions, explanation, conclusion, gaps)

}  // namespace vramwalk
