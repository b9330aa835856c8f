// All that each kind of finding means.
#pragma once

#include <array>
#include <string_view>

#include "model/health.h"
#include "model/verdict.h"

namespace vramwalk {

// What was found. Each kind has a row in the table below.
VRAMWALK_ENUM(FindingKind, corruption, counter_corruption, chip_corruption, link_corruption, unlocated_corruption,
              lost_writes, fault, hang, miscalculation, uncorrectable, remap_failed, hardware_event, target_mismatch,
              host_limit, slow, corrected, remap_pending, hardware_warning, slowdown, low_rate, link_errors,
              peer_link_errors, slow_link, link_downgraded, rate_drop, throttling, repair_pending, overheating,
              slow_card, link_down, fabric)

// The part that a finding is about.
VRAMWALK_ENUM(Component, memory, multiprocessor, link, card)

// How the trouble showed: our kernels gave wrong data; a launch faulted or hung; a rate was low; the card or its driver
// said so; or the machine's set-up stood in the way.
VRAMWALK_ENUM(Symptom, wrong_data, stopped, slow, reported, set_up)

// A row that leaves out a member without a default gets a warning, which is an error here.
struct KindRow {
  FindingKind kind;
  std::string_view heading;
  Component subject;  // unless the finding names another
  Verdict verdict;
  Symptom symptom;
  // For the verdict's sentence. It follows the device's name, or, where the verdict is degraded or pass, a "but" or a
  // "though". {message} is the finding's own, {ranges} the count of such findings, and {bytes} their size. {where} is "
  // on multiprocessor 5", " on the link to the host", or nothing.
  std::string_view phrase;
  std::string_view action;           // what to do, unless the finding says; as `advice_for` takes it
  std::string_view memory_phrase{};  // in place of `phrase`, where the finding's subject is the memory
  bool always_recurs = false;        // it owes nothing to heat, time or luck
  const char* counter = nullptr;     // of the card's, whose rise says how bad it is
  bool is_unfit = false;             // though it is no failure, the card should not be given a job
};

// No advice of its own: judge/advice.cpp asks for a second test, in words that suit the card's clocks.
inline constexpr std::string_view kRetest;
inline constexpr std::string_view kResetThenReturn =
    "{Reset}, and look at {log}. If it comes back under another driver, return the card.";
inline constexpr std::string_view kWatchTheCount =
    "No data was lost. Run it again, and contact the card's vendor if the count keeps rising.";
inline constexpr std::string_view kReseat = "Reseat the card, and take out any riser. This says nothing of its memory.";
inline constexpr std::string_view kReseatBoth =
    "Reseat both cards, and any bridge or riser between them. This says nothing of their memory.";
inline constexpr std::string_view kLiftLimits =
    "Close other programs, undo any limit on its clocks or power, and run it again. If the rate stays low, contact the "
    "card's vendor.";
inline constexpr std::string_view kCheckCooling = "Check the card's cooling and its power supply.";

// clang-format off
inline constexpr auto kFindingKinds = std::to_array<KindRow>({
    {.kind = FindingKind::corruption, .heading = "Wrong data", .subject = Component::memory, .verdict = Verdict::fail,
     .symptom = Symptom::wrong_data, .phrase = "returned wrong data in {ranges}", .action = kRetest},
    {.kind = FindingKind::counter_corruption, .heading = "Wrong data", .subject = Component::memory,
     .verdict = Verdict::fail, .symptom = Symptom::wrong_data, .phrase = "returned wrong data",
     .action = kRetest},
    {.kind = FindingKind::chip_corruption, .heading = "Wrong data", .subject = Component::multiprocessor,
     .verdict = Verdict::fail, .symptom = Symptom::wrong_data, .phrase = "returned wrong data{where}",
     .action = kRetest},
    {.kind = FindingKind::link_corruption, .heading = "Wrong data", .subject = Component::link,
     .verdict = Verdict::fail, .symptom = Symptom::wrong_data, .phrase = "had data damaged{where}",
     .action = kReseatBoth},
    {.kind = FindingKind::unlocated_corruption, .heading = "Wrong data", .subject = Component::card,
     .verdict = Verdict::fail, .symptom = Symptom::wrong_data, .phrase = "returned wrong data",
     .action = "Run `vramwalk run burn-in`, which takes longer, and so can tell which part is at fault."},
    {.kind = FindingKind::lost_writes, .heading = "Lost transfer", .subject = Component::link,
     .verdict = Verdict::fail, .symptom = Symptom::set_up,
     .phrase = "lost data{where}, by a fault of the machine's set-up",
     .action = "Keep the cards: the usual cause is the IOMMU. Turn it off in the firmware, or on Linux boot with "
               "iommu=pt, and test again. Until then, jobs that use this link can get wrong results.",
     .always_recurs = true},
    {.kind = FindingKind::fault, .heading = "Fault", .subject = Component::memory, .verdict = Verdict::fail,
     .symptom = Symptom::stopped, .phrase = "faulted{where}", .action = kResetThenReturn},
    {.kind = FindingKind::hang, .heading = "Hang", .subject = Component::card, .verdict = Verdict::fail,
     .symptom = Symptom::stopped, .phrase = "hung{where}", .action = kResetThenReturn, .always_recurs = true},
    {.kind = FindingKind::miscalculation, .heading = "Wrong result", .subject = Component::card,
     .verdict = Verdict::fail, .symptom = Symptom::wrong_data, .phrase = "computed wrong results{where}",
     .action = kRetest},
    {.kind = FindingKind::uncorrectable, .heading = "Uncorrectable errors", .subject = Component::memory,
     .verdict = Verdict::fail, .symptom = Symptom::reported, .phrase = "had uncorrectable ECC errors",
     .action = "End its jobs. {Reset}, so that it retires the row. If errors come back, return the card.",
     .counter = counters::kUncorrected},
    {.kind = FindingKind::remap_failed, .heading = "Failed remap", .subject = Component::memory,
     .verdict = Verdict::fail, .symptom = Symptom::reported, .phrase = "could not retire a bad row",
     .action = "Contact the card's vendor: it has no spare row left for this defect."},
    {.kind = FindingKind::hardware_event, .heading = "Hardware error", .subject = Component::card,
     .verdict = Verdict::fail, .symptom = Symptom::reported, .phrase = "reported a hardware error",
     .action = kWatchTheCount},
    {.kind = FindingKind::target_mismatch, .heading = "Target mismatch", .subject = Component::card,
     .verdict = Verdict::incomplete, .symptom = Symptom::set_up,
     .phrase = "cannot run that code: a target mismatch, and no fault of the card",
     .action = "Do not use this override.", .always_recurs = true},
    {.kind = FindingKind::host_limit, .heading = "Host limit", .subject = Component::card,
     .verdict = Verdict::incomplete, .symptom = Symptom::set_up, .phrase = "was held back by the host: {message}",
     .action = "Raise that limit."},
    {.kind = FindingKind::slow, .heading = "Slow", .subject = Component::memory, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "{bytes} of it is slow",
     .action = "Close other programs and run it again. If the range stays slow, contact the card's vendor.",
     .always_recurs = true},
    {.kind = FindingKind::corrected, .heading = "Corrected errors", .subject = Component::memory,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "ECC is correcting errors",
     .action = kWatchTheCount, .counter = counters::kCorrected},
    {.kind = FindingKind::remap_pending, .heading = "Pending remap", .subject = Component::memory,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "a bad row waits to be retired",
     .action = "{Reset} when the card is idle, and test it again.", .is_unfit = true},
    {.kind = FindingKind::repair_pending, .heading = "Pending repair", .subject = Component::card,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "a bad part waits to be replaced by a spare",
     .action = "{Reset} when the card is idle, and test it again.", .is_unfit = true},
    {.kind = FindingKind::overheating, .heading = "Overheating", .subject = Component::card,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "it is about to shut down from heat",
     .action = "Take the load off the card, and check its cooling.", .is_unfit = true},
    {.kind = FindingKind::hardware_warning, .heading = "Hardware warning", .subject = Component::card,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "its driver gave a warning",
     .action = kWatchTheCount, .memory_phrase = "its driver warned of weak memory"},
    {.kind = FindingKind::slowdown, .heading = "Slowdown", .subject = Component::card, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "its hardware holds its clock down", .action = kCheckCooling,
     .is_unfit = true},
    {.kind = FindingKind::low_rate, .heading = "Low rate", .subject = Component::card, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "it is far slower than its clock and bus allow",
     .action = kLiftLimits, .is_unfit = true},
    {.kind = FindingKind::slow_card, .heading = "Slow card", .subject = Component::card, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "it is far slower than the other cards of its model",
     .action = kLiftLimits, .is_unfit = true},
    {.kind = FindingKind::link_down, .heading = "Dead link", .subject = Component::link, .verdict = Verdict::degraded,
     .symptom = Symptom::reported, .phrase = "it has NVLinks that are down",
     .action = "{Reset}. If the links stay down, reseat the card and any bridge. This says nothing of its memory.",
     .is_unfit = true},
    {.kind = FindingKind::fabric, .heading = "NVLink fabric", .subject = Component::link, .verdict = Verdict::degraded,
     .symptom = Symptom::reported, .phrase = "its NVLink fabric is not in order",
     .action = "Check that the fabric manager runs, on this machine or on the rack's switches, and read its log. This "
               "says nothing of the card's memory.", .is_unfit = true},
    {.kind = FindingKind::link_errors, .heading = "Link errors", .subject = Component::link,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "its link to the host has errors",
     .action = kReseat, .counter = counters::kLinkReplays},
    {.kind = FindingKind::peer_link_errors, .heading = "Link errors", .subject = Component::link,
     .verdict = Verdict::degraded, .symptom = Symptom::reported, .phrase = "its links to other cards have errors",
     .action = kReseatBoth, .counter = counters::kPeerLinkErrors},
    {.kind = FindingKind::slow_link, .heading = "Slow link", .subject = Component::link, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "it is slow{where}", .action = kReseatBoth, .always_recurs = true},
    {.kind = FindingKind::link_downgraded, .heading = "Downgraded link", .subject = Component::link,
     .verdict = Verdict::degraded, .symptom = Symptom::slow,
     .phrase = "its PCIe link is narrower or slower than it should be",
     .action = "Reseat the card, take out any riser, and check the slot's settings in the firmware. This says nothing "
               "of its memory.", .always_recurs = true},
    {.kind = FindingKind::rate_drop, .heading = "Lost rate", .subject = Component::card, .verdict = Verdict::degraded,
     .symptom = Symptom::slow, .phrase = "its rate fell and stayed down",
     .action = "Run it again with the memory at stock clocks. If the rate falls again, contact the card's vendor."},
    {.kind = FindingKind::throttling, .heading = "Throttling", .subject = Component::card, .verdict = Verdict::pass,
     .symptom = Symptom::slow, .phrase = "it throttled", .action = kCheckCooling},
});
// clang-format on

constexpr const KindRow& row_of(FindingKind kind) { return *std::ranges::find(kFindingKinds, kind, &KindRow::kind); }

static_assert(
    []<template <class...> class List, class... Kinds>(List<Kinds...>) {
      return (... && (std::ranges::count(kFindingKinds, Kinds::value, &KindRow::kind) == 1));
    }(boost::describe::describe_enumerators<FindingKind>{}),
    "every FindingKind needs one row in kFindingKinds");

}  // namespace vramwalk
