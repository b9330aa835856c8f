#include "judge/links.h"

#include "judge/rerun.h"
#include "judge/slowness.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// A lost generation, or half of the lanes, leaves half of the rate.
constexpr double kFarBelow = 0.6;
// PCIe 5 x16. Faster cards are joined by a fabric such as NVLink.
constexpr double kFastestPcieGbps = 64;

// The faster direction. Nothing where the link was not tested.
std::optional<double> host_gbps_of(const TrialResult& trial) {
  const auto up = upload_gbps_in(trial.measurements);
  const auto down = link_to(kHostPeer, trial.measurements);
  return down ? std::max(up.value_or(0), down->gbps) : up;
}

bool has_narrow_link(const TrialResult& trial) {
  const Health& health = trial.telemetry.health;
  return health.link_width && health.link_width < health.full_link_width;
}

std::string test_of_link(const TrialResult& trial, bool to_host) {
  for (const auto& [test, finds] : trial.plan.checks) {
    if (to_host && includes(finds, checks::kLinks)) return test;
  }
  return trial.plan.job.left_to_others.empty() || to_host ? "" : trial.plan.job.left_to_others.front();
}

double upper_median(std::vector<double> rates) {
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

// A card's links to other cards, the fastest first.
std::vector<Link> peer_links_of(const TrialResult& trial) {
  std::vector<Link> links =
      filtered(links_in(trial.measurements), [](const Link& link) { return link.peer != kHostPeer; });
  std::ranges::sort(links, std::greater{}, &Link::gbps);
  return links;
}

using Cards = std::vector<const TrialResult*>;

void report_slow(TrialResult& card, const Link& link, double usual, const Cards& alike) {
  const bool to_host = link.peer == kHostPeer;
  Finding finding{
      .kind = FindingKind::slow_link,
      .subject = {Component::link, {}, "", link.peer},
      .test = test_of_link(card, to_host),
      .message = fmt::format("it carries {}, against {} on links like it", format_gbps(link.gbps), format_gbps(usual))};
  if (to_host) finding.action = kReseat;
  std::vector<std::string> others = transformed(alike, [](const TrialResult* other) { return other->info.id(); });
  std::erase(others, card.info.id());
  finding.rerun = rerun_command(card, finding, others);
  card.findings.push_back(finding);
}

void compare_host_link(TrialResult& card, Cards alike) {
  std::erase_if(alike, [&](const TrialResult* other) {
    return !host_gbps_of(*other) || describe_link(other->telemetry.health) != describe_link(card.telemetry.health);
  });
  const auto own = host_gbps_of(card);
  if (!own || card.has(FindingKind::link_downgraded)) return;
  const double usual =
      upper_median(transformed(alike, [](const TrialResult* each) { return host_gbps_of(*each).value_or(0); }));
  if (*own < kFarBelow * usual) report_slow(card, {kHostPeer, kDirect, *own}, usual, alike);
}

// The rate between two cards, in the faster direction.
double gbps_between(const TrialResult& one, const TrialResult& other) {
  const auto gbps = [](const TrialResult& from, const TrialResult& to) {
    return link_to(to.info.id(), from.measurements).value_or(Link{}).gbps;
  };
  return std::max(gbps(one, other), gbps(other, one));
}

// PCIe is a tree. Its shape can put a card far from the others, but two cards that are near a third are near each
// other.
bool has_fast_detour(const TrialResult& from, const TrialResult& to, double gbps, const Cards& alike) {
  return std::ranges::any_of(alike, [&](const TrialResult* third) {
    return gbps < kFarBelow * std::min(gbps_between(from, *third), gbps_between(*third, to));
  });
}

// Many machines have faster and slower pairs by design, but then every card has the same mix of them. So a link must
// also be far below the one that has its rank among another card's.
void compare_peer_links(TrialResult& card, const Cards& alike) {
  std::vector<double> all;
  std::vector<double> direct;
  std::vector<double> best_by_rank;
  for (const TrialResult* each : alike) {
    for (size_t rank = 0; const Link& link : peer_links_of(*each)) {
      all.push_back(link.gbps);
      if (link.path == kDirect) direct.push_back(link.gbps);
      best_by_rank.resize(std::max(best_by_rank.size(), rank + 1));
      best_by_rank[rank] = std::max(best_by_rank[rank], link.gbps);
      ++rank;
    }
  }
  for (size_t rank = 0; const Link& link : peer_links_of(card)) {
    const double usual = std::min(upper_median(link.path == kDirect ? direct : all), best_by_rank[rank++]);
    const auto peer = std::ranges::find(alike, link.peer, [](const TrialResult* each) { return each->info.id(); });
    const bool is_pcie = usual <= kFastestPcieGbps;
    // On PCIe, no direct access is normal.
    if (peer == alike.end() || link.gbps >= kFarBelow * usual || (is_pcie && link.path != kDirect)) continue;
    if (is_pcie &&
        (has_narrow_link(card) || has_narrow_link(**peer) || !has_fast_detour(card, **peer, link.gbps, alike))) {
      card.notes.push_back(
          fmt::format("It sends {} to {}, against {} between other cards, which the slots that they are in can explain",
                      format_gbps(link.gbps), link.peer, format_gbps(usual)));
    } else {
      report_slow(card, link, usual, alike);
    }
  }
}

}  // namespace

void judge_host_link(TrialResult& result) {
  const auto gbps = host_gbps_of(result);
  if (!gbps || result.info.kind != MemoryKind::discrete) return;
  const Health& health = result.telemetry.health;
  Health seen = health;
  const Sensors& peak = result.telemetry.peak;
  seen.link_generation = peak.link_generation ? peak.link_generation : health.link_generation;
  seen.link_width = std::max(peak.link_width, health.link_width);
  const auto limit = link_gbps_of(seen);
  if (!limit) return;

  const u64 width = seen.link_width.value_or(0);
  const u64 slot_width = health.slot_link_width.value_or(width);
  if (*gbps > *limit) {
    // A link narrows and slows at idle.
    result.notes.push_back(fmt::format("Its link was read as {}, which cannot carry its {}, so that was not judged",
                                       describe_link(seen), format_gbps(*gbps)));
  } else if (width < slot_width || seen.link_generation < health.link_generation) {
    result.findings.push_back(
        {.kind = FindingKind::link_downgraded,
         .subject = {Component::link, {}, "", kHostPeer},
         .test = test_of_link(result, true),
         .message =
             fmt::format("it ran as PCIe {} x{} under load, though card and slot can do PCIe {} x{}",
                         seen.link_generation.value_or(0), width, health.link_generation.value_or(0), slot_width)});
  } else if (width < health.full_link_width) {
    result.notes.push_back(fmt::format("It uses {} of the card's {} lanes. {}", width,
                                       health.full_link_width.value_or(0),
                                       health.slot_link_width ? "A wider slot would make transfers faster"
                                                              : "Unless its slot or a riser has no more, reseat it"));
  }
}

void judge_link_width(TrialResult& result) {
  const Health& health = result.telemetry.health;
  const Sensors& peak = result.telemetry.peak;
  const auto width = std::max(peak.link_width, health.link_width);
  const auto widest = health.slot_link_width ? health.slot_link_width : health.full_link_width;
  if (result.info.kind != MemoryKind::discrete || !width || width >= widest) return;
  // A link that saves power drops its speed along with its lanes.
  const bool is_awake = health.link_generation && peak.link_generation >= health.link_generation;
  if (is_awake && health.slot_link_width) {
    result.findings.push_back(
        {.kind = FindingKind::link_downgraded,
         .subject = {Component::link, {}, "", kHostPeer},
         .message = fmt::format("its PCIe link is x{}, though card and slot can do x{}", *width, widest.value_or(0))});
  } else {
    result.notes.push_back(
        fmt::format("Its PCIe link is x{} of {}, which idling or its slot can explain; `vramwalk run links` tests it",
                    *width, widest.value_or(0)));
  }
}

void compare_links(std::vector<TrialResult>& trials) {
  for (TrialResult& card : trials) {
    if (card.info.kind != MemoryKind::discrete) continue;
    Cards alike;
    for (const TrialResult& other : trials) {
      if (other.info.name == card.info.name && other.info.backend == card.info.backend &&
          other.plan.suite_name == card.plan.suite_name && other.plan.job.environment == card.plan.job.environment)
        alike.push_back(&other);
    }
    compare_host_link(card, alike);
    compare_peer_links(card, alike);
  }
}

}  // namespace vramwalk
