#include "judge/links.h"

#include <set>
#include "judge/rerun.h"
#include "judge/slowness.h"
#include "model/full_clock.h"
#include "model/link.h"

namespace vramwalk {
namespace {

// A lost generation, or half of the lanes, leaves half of the rate.
constexpr double kFarBelow = 0.6;
// Two rates that differ by less than this share are the same.
constexpr double kAlike = 0.1;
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
    if (to_host && includes(finds, checks::kHostLink)) return test;
  }
  return trial.plan.job.left_to_others.empty() || to_host ? "" : trial.plan.job.left_to_others.front();
}

double upper_median(std::vector<double> rates) {
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

using Cards = std::vector<const TrialResult*>;

// A card's link to another of its model.
struct PeerLink : Link {
  const TrialResult* other = nullptr;
  u64 nvlinks = 0;  // that join the two directly

  // Pairs that have different numbers of NVLinks are compared by this.
  [[nodiscard]] double gbps_of_each() const { return gbps / static_cast<double>(std::max<u64>(1, nvlinks)); }
};

// The fastest first.
std::vector<PeerLink> peer_links_of(const TrialResult& trial, const Cards& alike) {
  std::vector<PeerLink> links;
  for (const Link& link : links_in(trial.measurements)) {
    const auto peer = std::ranges::find(alike, link.peer, [](const TrialResult* each) { return each->info.id(); });
    if (peer == alike.end()) continue;
    links.push_back(
        {link, *peer, count_in(trial.telemetry.health.nvlinks.value_or(Nvlinks{}), (*peer)->info.pci).value_or(0)});
  }
  std::ranges::sort(links, std::greater{}, &Link::gbps);
  return links;
}

void report_slow(TrialResult& card, const Link& link, double usual, const Cards& alike) {
  const bool to_host = link.peer == kHostPeer;
  Finding finding{
      .kind = FindingKind::slow_link,
      .subject = {Component::link, {}, "", link.peer},
      .test = test_of_link(card, to_host),
      .message = fmt::format("it carries {}, against {} on links like it", format_gbps(link.gbps), format_gbps(usual))};
  if (to_host) finding.action = kReseat;
  finding.rerun =
      rerun_command(card, finding, filtered(alike, [&](const TrialResult* other) { return other != &card; }));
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

// A board has pairs with one link and pairs with two, and a defect seldom strikes two unrelated pairs alike. This tells
// them apart where the links cannot be counted.
bool has_like_pair(const TrialResult& card, const PeerLink& link, const Cards& alike) {
  return std::ranges::any_of(alike, [&](const TrialResult* one) {
    return one != &card && one != link.other &&
           std::ranges::any_of(peer_links_of(*one, alike), [&](const PeerLink& each) {
             return each.other != &card && each.other != link.other &&
                    std::abs(each.gbps - link.gbps) < kAlike * link.gbps;
           });
  });
}

// The rates of all the links between some cards.
struct UsualRates {
  explicit UsualRates(const Cards& alike) {
    for (const TrialResult* each : alike) {
      for (size_t rank = 0; const PeerLink& link : peer_links_of(*each, alike)) {
        all.push_back(link.gbps);
        if (link.path == kDirect) direct.push_back(link.gbps);
        if (link.nvlinks > 0) of_each_nvlink.push_back(link.gbps_of_each());
        best_by_rank.resize(std::max(best_by_rank.size(), rank + 1));
        best_by_rank[rank] = std::max(best_by_rank[rank], link.gbps);
        ++rank;
      }
    }
  }

  // Many machines have faster and slower pairs by design, but then every card has the same mix of them. So a link whose
  // NVLinks are not counted is also held against the one that has its rank among another card's.
  [[nodiscard]] double of(const PeerLink& link, size_t rank) const {
    if (link.nvlinks > 0) return upper_median(of_each_nvlink) * static_cast<double>(link.nvlinks);
    return std::min(upper_median(link.path == kDirect ? direct : all), best_by_rank[rank]);
  }

  std::vector<double> all;
  std::vector<double> direct;
  std::vector<double> of_each_nvlink;
  std::vector<double> best_by_rank;
};

// Why a link that is far below the `usual` rate may be so by design. Empty where it may not.
std::string_view excuse_for(const TrialResult& card, const PeerLink& link, double usual, const Cards& alike) {
  const Nvlinks nvlinks = card.telemetry.health.nvlinks.value_or(Nvlinks{});
  if (link.nvlinks > 0) return "";
  if (nvlinks.empty() ? has_like_pair(card, link, alike) : !nvlinks.contains(kSwitch))
    return "the way that the cards are joined";
  const bool is_far =
      has_narrow_link(card) || has_narrow_link(*link.other) || !has_fast_detour(card, *link.other, link.gbps, alike);
  return usual <= kFastestPcieGbps && is_far ? "the slots that they are in" : "";
}

void compare_peer_links(TrialResult& card, const Cards& alike) {
  const UsualRates rates(alike);
  std::optional<std::pair<double, double>> last_slow;  // its rate, and the usual one
  for (size_t rank = 0; const PeerLink& link : peer_links_of(card, alike)) {
    double usual = rates.of(link, rank++);
    // The other cards' slowest links are those to this one, so they excuse none of its own.
    if (last_slow && link.nvlinks == 0 && link.gbps > (1 - kAlike) * last_slow->first)
      usual = std::max(usual, last_slow->second);
    // On PCIe, no direct access is normal.
    if (link.gbps >= kFarBelow * usual || (usual <= kFastestPcieGbps && link.path != kDirect)) continue;
    if (const std::string_view excuse = excuse_for(card, link, usual, alike); !excuse.empty()) {
      card.notes.push_back(fmt::format("It sends {} to {}, against {} between other cards, which {} can explain",
                                       format_gbps(link.gbps), link.peer, format_gbps(usual), excuse));
    } else {
      report_slow(card, link, usual, alike);
      last_slow = {link.gbps, usual};
    }
  }
}

// A card has 12 or 18 links to a switch, or 9 at most by design: as an older or a restricted model, or in a virtual
// machine that has only some of the switches. Any other number needs no second card to show a loss.
void judge_inactive_nvlinks(TrialResult& card) {
  const Health& health = card.telemetry.health;
  const Nvlinks links = health.nvlinks.value_or(Nvlinks{});
  const u64 count = count_of(links);
  if (!health.has_inactive_nvlinks || count == 0 || card.has(FindingKind::link_down)) return;
  if (!links.contains(kSwitch) || count <= 9 || count == 12 || count >= 18) {
    card.notes.push_back(fmt::format("It has {} and some inactive ones, as some bridges and models do by design",
                                     counted(count, "active NVLink")));
    return;
  }
  Finding finding{.kind = FindingKind::link_down,
                  .message = fmt::format("only {} of its NVLinks to the switch are active", count)};
  finding.rerun = rerun_command(card, finding);
  card.findings.push_back(finding);
}

// What was not seen of the card's links to other cards.
void note_unseen_links(TrialResult& card) {
  const Health& health = card.telemetry.health;
  const bool has_active_links = health.nvlinks && !health.nvlinks->empty();
  const auto is_fabric = [](const Link& link) { return link.peer != kHostPeer && link.gbps > kFastestPcieGbps; };
  if ((has_active_links || std::ranges::any_of(links_in(card.measurements), is_fabric)) &&
      !health.counters.contains(counters::kPeerLinkFailures))
    card.notes.emplace_back("The error counters of its links to other cards cannot be read");
  // A GeForce has a connector that is seldom used.
  if (health.has_inactive_nvlinks && !has_active_links && !is_consumer_card(card.info, health))
    card.notes.emplace_back(
        "None of its NVLinks is active, as is normal without a bridge, under MIG or in a virtual machine");
}

// C2C lies within the module that holds both chips, so there is no slot to try.
void advise_on_c2c_link(TrialResult& card) {
  if (!card.telemetry.health.has_c2c_link) return;
  for (Finding& finding : card.findings) {
    if (finding.subject.peer != kHostPeer || finding.symptom() == Symptom::set_up) continue;
    finding.action =
        finding.kind == FindingKind::link_corruption
            ? "The fault is in the C2C link or the host's RAM. Test the RAM with `vramwalk run --device "
              "host`, and contact the machine's vendor."
            : "Restart the machine. If it comes back, contact the machine's vendor: the C2C link cannot be "
              "reseated. This says nothing of the card's memory.";
  }
}

}  // namespace

std::optional<u64> lanes_of(const TrialResult& trial) {
  const TelemetryResult& read = trial.telemetry;
  return std::max({read.peak.link_width, read.under_load.link_width, read.health.link_width});
}

bool may_be_wired_narrower(const TrialResult& trial, u64 lanes) {
  return lanes == 8 && is_consumer_card(trial.info, trial.telemetry.health);
}

bool is_link_awake(const TrialResult& trial) {
  const TelemetryResult& read = trial.telemetry;
  return read.health.link_generation &&
         std::max(read.peak.link_generation, read.under_load.link_generation) >= read.health.link_generation;
}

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
  const bool is_slot_seen = health.slot_link_width.has_value();
  const u64 slot_width = health.slot_link_width.value_or(width);
  const bool is_older = seen.link_generation < health.link_generation;
  if (*gbps > *limit) {
    // A link narrows and slows at idle.
    result.notes.push_back(fmt::format("Its link was read as {}, which cannot carry its {}, so that was not judged",
                                       describe_link(seen), format_gbps(*gbps)));
  } else if ((width < slot_width && !may_be_wired_narrower(result, width)) || (is_slot_seen && is_older)) {
    result.findings.push_back(
        {.kind = FindingKind::link_downgraded,
         .subject = {Component::link, {}, "", kHostPeer},
         .test = test_of_link(result, true),
         .message =
             fmt::format("it ran as PCIe {} x{} under load, though card and slot can do PCIe {} x{}",
                         seen.link_generation.value_or(0), width, health.link_generation.value_or(0), slot_width)});
  } else if (is_older) {
    result.notes.push_back(
        fmt::format("It ran as PCIe {} under load, though the card can do PCIe {}. The slot cannot be seen from here, "
                    "and may be the reason",
                    seen.link_generation.value_or(0), health.link_generation.value_or(0)));
  } else if (width < health.full_link_width) {
    const char* remark =
        is_slot_seen ? "A wider slot would make transfers faster" : "Unless its slot or a riser has no more, reseat it";
    if (width < slot_width) remark = "Many cards and laptops have only those wired";
    result.notes.push_back(
        fmt::format("It uses {} of the card's {} lanes. {}", width, health.full_link_width.value_or(0), remark));
  }
}

void judge_link_width(TrialResult& result) {
  const Health& health = result.telemetry.health;
  const auto width = lanes_of(result);
  const auto widest = health.slot_link_width ? health.slot_link_width : health.full_link_width;
  if (result.info.kind != MemoryKind::discrete || !width || width >= widest) return;
  if (is_link_awake(result) && health.slot_link_width && !may_be_wired_narrower(result, *width)) {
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
    judge_inactive_nvlinks(card);
    note_unseen_links(card);
    advise_on_c2c_link(card);
  }
}

bool seems_slow(const TrialPlanned& pair, const Result& result) {
  const std::set<std::string> ends{pair.job.device.id(), pair.job.peers.front().id()};
  return std::ranges::any_of(result.trials, [&](const TrialResult& card) {
    return card.plan.job.environment == pair.job.environment &&
           std::ranges::any_of(card.findings, [&](const Finding& finding) {
             return finding.kind == FindingKind::slow_link && std::set{card.info.id(), finding.subject.peer} == ends;
           });
  });
}

}  // namespace vramwalk
