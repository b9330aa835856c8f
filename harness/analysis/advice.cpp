#include "analysis/advice.h"

namespace vramwalk {

std::string action_for(const Finding& finding) {
  if (!finding.action.empty()) return finding.action;
  switch (finding.kind) {
    case FindingKind::corruption:
    case FindingKind::counter_corruption:
    case FindingKind::miscalculation: return "Run it again at stock clocks. If it fails again, return the card.";
    case FindingKind::fault:
    case FindingKind::hang:
      return "Reset the GPU, and look at the kernel log. If it comes back under another driver, return the card.";
    case FindingKind::slow:
      return verdict_of(finding) == Verdict::pass
                 ? "None."
                 : "Close other programs and run it again. If the range stays slow, contact the card's vendor.";
    case FindingKind::target_mismatch: return "Do not use this override.";
    case FindingKind::host_limit: return "Raise that limit.";
    case FindingKind::uncorrectable:
      return "Drain and reset the GPU, so that it retires the row. If errors come back, return the card.";
    case FindingKind::remap_failed: return "Contact the card's vendor: it has no spare row left for this defect.";
    case FindingKind::remap_pending: return "Reset the GPU when it is idle, and test it again.";
    case FindingKind::rate_drop:
      return "Run it again with the memory at stock clocks. If the rate falls again, contact the card's vendor.";
    case FindingKind::throttling:
    case FindingKind::slowdown: return "Check the card's cooling and its power supply.";
    case FindingKind::low_rate:
      return "Close other programs, undo any limit on its clocks or power, and run it again. If the rate stays low, "
             "contact the card's vendor.";
    case FindingKind::link_errors: return "Reseat the card, and take out any riser. This says nothing of its memory.";
    case FindingKind::corrected:
    case FindingKind::hardware_event:
    case FindingKind::hardware_warning: break;
  }
  return "No data was lost. Run it again, and contact the card's vendor if the count keeps rising.";
}

}  // namespace vramwalk
