#include "stand_ins/card_spec.h"

#include <array>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "base/stopwatch.h"
#include "base/text.h"
#include "base/units.h"
#include "os/files.h"

namespace vramwalk::sim {
namespace {

using Fields = std::vector<std::string_view>;

const Stopwatch since_loading;

constexpr auto kTraits = std::to_array<std::string_view>(
    {"ecc",        "mig",        "mps",    "numa",           "margins",  "drawing",    "gaming",  "unlisted",
     "compresses", "poisons",    "hbm",    "refuses-submit", "sparse",   "consumer",   "ecc-off", "c2c",
     "fabric",     "old-fabric", "no-bus", "discrete",       "unit-ids", "full-clock", "capped",  "caches"});

double real(std::string_view text) { return std::stod(std::string(text)); }

// "100MiB+36".
u64 address(std::string_view text) {
  u64 sum = 0;
  for (const std::string_view term : split(text, '+')) {
    const auto plain = whole_number(term);
    sum += plain ? *plain : parse_bytes(term);
  }
  return sum;
}

// One word, or BEGIN-END.
Range place(std::string_view text) {
  const auto ends = split(text, '-');
  return {address(ends[0]), ends.size() > 1 ? address(ends[1]) : address(ends[0]) + sizeof(u32)};
}

u32 bit(std::string_view text) { return 1U << parse_integer(text); }

Defect parse_defect(std::string_view key, const Fields& fields) {
  const Range where = place(fields.at(0));
  if (key == "stuck") return {Flaw::stuck, where, bit(fields.at(1)), real(fields.at(2))};
  if (key == "norise") return {Flaw::norise, where, bit(fields.at(1))};
  if (key == "couple") return {Flaw::couple, where, bit(fields.at(1)), 0, address(fields.at(2))};
  if (key == "flaky") return {Flaw::flaky, where, bit(fields.at(1)), real(fields.at(2))};
  if (key == "zeros") return {Flaw::stuck, where, ~0U};
  if (key == "decay") return {Flaw::decay, where, bit(fields.at(1)), parse_seconds(fields.at(2))};
  if (key == "channel")
    return {Flaw::channel, where, static_cast<u32>(parse_integer(fields.at(2))), real(fields.at(3)),
            parse_integer(fields.at(1))};
  if (key == "alias") return {Flaw::alias, where, 0, 0, address(fields.at(1))};
  if (key == "slow") return {Flaw::slow, where, 0, real(fields.at(1))};
  if (key == "trap") return {Flaw::trap, where};
  if (key == "read-trap") return {Flaw::trap, where, 0, 1};
  if (key == "abort") return {Flaw::abort, where};
  if (key == "fault") return {Flaw::fault, where};
  if (key == "hang") return {Flaw::hang, where};
  if (key == "kill") return {Flaw::kill, where};
  throw std::invalid_argument("unknown key " + std::string(key));
}

u64 link_end(std::string_view text) { return text == "host" ? kToHost : parse_integer(text); }

LinkDefect parse_link_defect(const Fields& fields) {
  return {link_end(fields.at(0)), real(fields.at(1)), static_cast<u32>(parse_integer(fields.at(2))),
          real(fields.at(3))};
}

// The first of the fields is the unit's number, here and below.
Unit& unit_of(CardSpec& card, const Fields& fields) {
  const auto number = static_cast<u32>(parse_integer(fields.at(0)));
  return card.odd_units.try_emplace(number, Unit{number}).first->second;
}

UnitDefect parse_unit_defect(const Fields& fields) {
  const std::map<std::string_view, Circuit> circuits{{"integer", Circuit::integer}, {"fp16", Circuit::fp16},
                                                     {"fp32", Circuit::fp32},       {"fp64", Circuit::fp64},
                                                     {"mma", Circuit::mma},         {"load", Circuit::load}};
  if (!circuits.contains(fields.at(1))) throw std::invalid_argument("unknown kind " + std::string(fields[1]));
  return {circuits.at(fields[1]), u64{1} << parse_integer(fields.at(2)), real(fields.at(3))};
}

// The bit counts from the byte at the offset, so it may be one of a word.
StuckBit parse_stuck_bit(const Fields& fields) {
  constexpr u64 kByteBits = 8;
  const u64 number = parse_integer(fields.at(2));
  return {address(fields.at(1)) + (number / kByteBits), std::byte{1} << (number % kByteBits), real(fields.at(3)) != 0};
}

void apply(CardSpec& card, std::string_view key, std::string_view value) {
  const Fields fields = split(value, ':');
  const std::map<std::string_view, std::function<void()>> properties{
      {"name", [&] { card.name = "Simulated " + std::string(value); }},
      {"target", [&] { card.target = value; }},
      {"memory", [&] { card.memory = address(value); }},
      {"cache", [&] { card.cache = address(value); }},
      {"l1", [&] { card.first_cache = address(value); }},
      {"tlb", [&] { card.tlb_reach = address(value); }},
      {"busy", [&] { card.busy = address(value); }},
      {"page-cache", [&] { card.page_cache = address(value); }},
      {"phantom", [&] { card.phantom = address(value); }},
      {"largest", [&] { card.largest = address(value); }},
      {"budget", [&] { card.budget = address(value); }},
      {"desktop", [&] { card.desktop = address(value); }},
      {"evicts", [&] { card.evict_seconds = parse_seconds(value); }},
      {"vendor", [&] { card.vendor = value; }},
      {"window", [&] { card.window = address(value); }},
      {"commit", [&] { card.commit = address(value); }},
      {"once", [&] { card.once = value; }},
      {"driver", [&] { card.driver = parse_integer(value); }},
      {"seed", [&] { card.seed = parse_integer(value); }},
      {"gbps", [&] { card.gbps = real(value); }},
      {"peak", [&] { card.peak_gbps = real(value); }},
      {"latency", [&] { card.latency_seconds = real(value) / 1e9; }},
      {"atomic", [&] { card.atomic_seconds = real(value) / 1e9; }},
      {"occupancy", [&] { card.occupancy = parse_integer(value); }},
      {"function", [&] { card.function = parse_integer(value); }},
      {"status", [&] { card.trap_status = static_cast<int>(parse_integer(value)); }},
      {"delay", [&] { card.trap_seconds = parse_seconds(value); }},
      {"lag", [&] { card.lag_seconds = parse_seconds(value); }},
      {"noise", [&] { card.noise = real(value); }},
      {"spikes", [&] { card.spikes = real(value); }},
      {"late", [&] { card.late_seconds = real(value) / 1e6; }},
      {"cubin", [&] { card.cubin_status = static_cast<int>(parse_integer(value)); }},
      {"shrinks", [&] { card.shrinks = address(value); }},
      {"ramp", [&] { card.ramp_seconds = parse_seconds(value); }},
      {"throttle",
       [&] {
         card.throttle_after = address(fields.at(0));
         card.throttle = real(fields.at(1));
       }},
      {"display", [&] { card.display = true; }},
      {"integrated", [&] { card.integrated = true; }},
      {"narrow", [&] { card.narrow = address(value); }},
      {"misread", [&] { card.misread = address(value); }},
      {"crowded", [&] { card.crowded = parse_integer(value); }},
      {"lost", [&] { card.lost = parse_integer(value); }},
      {"basic", [&] { card.basic = true; }},
      {"heat",
       [&] {
         card.first_celsius = real(fields.at(0));
         card.last_celsius = real(fields.at(1));
         card.warming_seconds = parse_seconds(fields.at(2));
       }},
      {"hot", [&] { card.hot_celsius = real(value); }},
      {"overclock",
       [&] {
         card.overclock_file = fields.at(0);
         card.retries_above_mhz = real(fields.at(1));
         card.errors_from_mhz = real(fields.at(2));
       }},
      {"trouble",
       [&] {
         card.trouble = fields.at(0);
         card.trouble_seconds = fields.size() > 1 ? parse_seconds(fields[1]) : 0;
       }},
      {"when", [&] { card.trouble_file = value; }},
      {"others", [&] { card.others = parse_integer(value); }},
      {"watts", [&] { card.watts = parse_integer(value); }},
      {"geforce", [&] { card.geforce = true; }},
      {"release", [&] { card.release = value; }},
      {"vbios", [&] { card.vbios = value; }},
      {"brittle", [&] { card.brittle = true; }},
      {"overridden", [&] { card.overridden = value; }},
      {"shuffle", [&] { card.shuffle = true; }},
      {"kernels", [&] { card.kernels = value; }},
      {"host", [&] { card.host_gbps = real(value); }},
      {"peer", [&] { card.peer_gbps = real(value); }},
      {"link", [&] { card.link_defects.push_back(parse_link_defect(fields)); }},
      {"drops", [&] { card.drops.insert(link_end(value)); }},
      {"stalls", [&] { card.stalls.insert(link_end(value)); }},
      {"nvlinks", [&] { card.nvlinks = parse_integer(value); }},
      {"bridges", [&] { card.bridges = transformed(fields, link_end); }},
      {"parent", [&] { card.parent = parse_integer(value); }},
      {"units", [&] { card.units = parse_integer(value); }},
      {"shared", [&] { card.shared = address(value); }},
      {"clock", [&] { card.clock = real(value); }},
      {"asleep", [&] { unit_of(card, fields).asleep = true; }},
      {"unit", [&] { unit_of(card, fields).defects.push_back(parse_unit_defect(fields)); }},
      {"sram", [&] { unit_of(card, fields).stuck_bits.push_back(parse_stuck_bit(fields)); }},
      {"call", [&] { card.calls[std::string(fields.at(0))] = fields.at(1); }},
  };
  if (const auto property = properties.find(key); property != properties.end()) {
    property->second();
  } else if (std::ranges::count(kTraits, key) > 0) {
    card.traits.emplace(key);
  } else {
    card.defects.push_back(parse_defect(key, fields));
  }
}

}  // namespace

std::string uuid_on_bus(int bus) {
  return replaced("GPU-........-....-....-....-............", "..", fmt::format("{:02x}", 0xa0 + bus));
}

int CardSpec::vulkan_bus() const {
  constexpr int kIntelBus = 0x30;
  if (vendor == "intel") return kIntelBus;
  return vendor == "amd" ? kFirstAmdBus + 1 : 1;
}

// Each block costs the interpreter time, so a card that it runs is small.
u64 CardSpec::compute_units() const {
  return units.value_or(kernels == "ptx" ? 1 : std::max<u64>(8, memory / (512 * kMiB)));
}

std::vector<Unit> CardSpec::working_units() const {
  std::vector<Unit> working;
  for (u32 index = 0; index < compute_units(); ++index)
    working.push_back(odd_units.contains(index) ? odd_units.at(index) : Unit{index});
  std::erase_if(working, [](const Unit& unit) { return unit.asleep; });
  return working;
}

double CardSpec::celsius() const {
  return std::lerp(first_celsius, last_celsius, std::min(1.0, since_loading.seconds() / warming_seconds));
}

double CardSpec::overclock_mhz() const {
  return overclock_file.empty() ? 0 : static_cast<double>(os::read_number(overclock_file).value_or(0));
}

double CardSpec::speed_up() const {
  constexpr double kLossByRetries = 1.5;
  const double raised = overclock_mhz();
  return 1 + ((raised - (kLossByRetries * std::max(0.0, raised - retries_above_mhz))) / default_memory_mhz());
}

bool CardSpec::is_at_ease() const { return celsius() < hot_celsius || overclock_mhz() < errors_from_mhz; }

bool CardSpec::suffers(std::string_view what) const {
  return trouble == what && since_loading.seconds() >= trouble_seconds &&
         (trouble_file.empty() || std::filesystem::exists(os::Path(trouble_file)));
}

double CardSpec::seconds_of(std::string_view what) const {
  return suffers(what) ? since_loading.seconds() - trouble_seconds : 0;
}

std::vector<CardSpec> parse_cards(std::string_view text) {
  std::vector<CardSpec> cards;
  for (const std::string_view description : split(text, ';')) {
    if (trimmed(description).empty()) continue;
    CardSpec& card = cards.emplace_back();
    card.number = cards.size() - 1;
    for (const std::string_view item : split(description, ',')) {
      const size_t equals = item.find('=');
      if (trimmed(item).empty()) continue;
      apply(card, trimmed(item.substr(0, equals)), equals == std::string_view::npos ? "" : item.substr(equals + 1));
    }
    if (!card.odd_units.empty() && card.odd_units.rbegin()->first >= card.compute_units())
      throw std::invalid_argument("the card has no such unit");
  }
  return cards;
}

}  // namespace vramwalk::sim
