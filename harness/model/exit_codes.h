// Verdicts in the exit codes of the programs that run a health check.
#pragma once

#include "model/verdict.h"

namespace vramwalk {

// Whose exit codes to use. npd is Kubernetes' node-problem-detector.
VRAMWALK_ENUM(ExitCodes, default_, slurm, nagios, npd)

constexpr int exit_code_of(Verdict verdict, ExitCodes codes) {
  const auto pick = [verdict](int if_degraded, int if_incomplete, int if_failed) {
    if (verdict == Verdict::fail) return if_failed;
    if (verdict == Verdict::incomplete) return if_incomplete;
    return verdict == Verdict::degraded ? if_degraded : 0;
  };
  switch (codes) {
    case ExitCodes::slurm: return pick(0, 0, 1);   // anything but 0 drains the node
    case ExitCodes::nagios: return pick(1, 3, 2);  // WARNING, UNKNOWN, CRITICAL
    case ExitCodes::npd: return pick(0, 2, 1);     // 1 is a problem, and 2 is unknown
    case ExitCodes::default_: break;
  }
  return exit_code_of(verdict);
}

// To them, bad input is one more way for a check to say nothing of the node.
constexpr int exit_code_of_bad_input(ExitCodes codes) {
  return codes == ExitCodes::default_ ? kExitBadInput : exit_code_of(Verdict::incomplete, codes);
}

}  // namespace vramwalk
