#pragma once

#include "base/enum.h"

namespace vramwalk {

// The answer on a finding, a device or a run.
VRAMWALK_ENUM(Verdict, pass, degraded, incomplete, fail)

// The higher one stands for a run with several.
constexpr int severity_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return 0;
    case Verdict::degraded: return 1;
    case Verdict::incomplete: return 2;
    case Verdict::fail: break;
  }
  return 3;
}

constexpr bool is_worse(Verdict one, Verdict other) { return severity_of(one) > severity_of(other); }
constexpr Verdict worse_of(Verdict one, Verdict other) { return is_worse(one, other) ? one : other; }

inline constexpr int kExitBadInput = 2;

constexpr int exit_code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::pass: return 0;
    case Verdict::fail: return 1;
    case Verdict::degraded: return 4;
    case Verdict::incomplete: break;
  }
  return 3;
}

}  // namespace vramwalk
