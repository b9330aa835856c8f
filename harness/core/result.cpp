#include "core/result.h"

namespace vramwalk {

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return "pass";
    case Verdict::degraded: return "degraded";
    case Verdict::fail: return "fail";
    case Verdict::incomplete: break;
  }
  return "incomplete";
}

const char* name_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::counter_corruption: return "counter-corruption";
    case FindingKind::fault: return "fault";
    case FindingKind::hang: return "hang";
    case FindingKind::slow: return "slow";
    case FindingKind::corruption: break;
  }
  return "corruption";
}

const char* name_of(TestStatus status) {
  switch (status) {
    case TestStatus::started: return "unfinished";
    case TestStatus::finished: return "finished";
    case TestStatus::not_run: break;
  }
  return "not-run";
}

int exit_code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return 0;
    case Verdict::fail: return 1;
    case Verdict::degraded: return 4;
    case Verdict::incomplete: break;
  }
  return 3;
}

Verdict verdict_of(const Finding& finding) {
  if (!finding.slowness) return Verdict::fail;
  return finding.slowness->expected ? Verdict::pass : Verdict::degraded;
}

}  // namespace vramwalk
