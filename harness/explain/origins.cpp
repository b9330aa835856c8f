#include "explain/origins.h"

#include <re2/re2.h>

#include <chrono>

namespace vramwalk {
namespace {

void fill_in_from(Origin& origin, const Origin& other) {
  if (origin.host.empty()) origin.host = other.host;
  if (!origin.rank) origin.rank = other.rank;
  if (origin.gpu.empty()) origin.gpu = other.gpu;
  if (origin.pci.empty()) origin.pci = other.pci;
}

// NCCL writes an address as one hexadecimal number.
std::string address_of_bus_id(u64 id) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", id >> 20U, (id >> 12U) & 0xffU, (id >> 4U) & 0xffU, id & 0xfU);
}

}  // namespace

Origin origin_of_line(std::string_view line) {
  static const RE2 nccl(R"(([A-Za-z0-9][\w.-]{0,63}):\d+:\d+ \[(\d{1,2})\] )", RE2::Latin1);
  static const RE2 syslog(R"(\d\d:\d\d:\d\d[\d.+:Z-]* ([A-Za-z][\w.-]{0,63}) (?:kernel|[\w.-]+\[\d+\]):)", RE2::Latin1);
  static const RE2 parallel_shell(R"(^([A-Za-z][\w.-]{0,62}\d[\w.-]{0,62}): +\[ *\w[^\]]*\d\] )", RE2::Latin1);
  static const RE2 rank(R"((?i)[\[ ]rank ?(\d{1,6})\])", RE2::Latin1);
  static const RE2 full_card(R"(GPU (\d{1,2})(?:;| has a total))", RE2::Latin1);
  const std::string text(line.substr(0, 400));
  std::string host;
  Origin origin;
  if (!RE2::PartialMatch(text, nccl, &host, &origin.gpu) && !RE2::PartialMatch(text, syslog, &host))
    RE2::PartialMatch(text, parallel_shell, &host);
  origin.host = host;
  if (origin.gpu.empty()) RE2::PartialMatch(text, full_card, &origin.gpu);
  if (std::string number; RE2::PartialMatch(text, rank, &number)) origin.rank = whole_number(number);
  return origin;
}

std::optional<double> time_of_line(std::string_view line) {
  static const RE2 numeric_date(R"((\d{4})[-/](\d\d)[-/](\d\d)[T _](\d\d):(\d\d):(\d\d))", RE2::Latin1);
  static const RE2 named_date(R"((Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(\d{1,2}) (\d\d):(\d\d):(\d\d))",
                              RE2::Latin1);
  static const RE2 uptime(R"(^(?:<\d>)?\[ *(\d+\.\d+)\])", RE2::Latin1);
  const std::string text(line.substr(0, 80));
  if (double seconds = 0; RE2::PartialMatch(text, uptime, &seconds)) return seconds;
  // Syslog gives no year. In a leap year every date exists.
  int year = 2000;
  unsigned month = 0;
  unsigned day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  if (std::string name; RE2::PartialMatch(text, named_date, &name, &day, &hour, &minute, &second)) {
    month = static_cast<unsigned>((std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(name) / 3) + 1);
  } else if (!RE2::PartialMatch(text, numeric_date, &year, &month, &day, &hour, &minute, &second)) {
    return std::nullopt;
  }
  namespace chrono = std::chrono;
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  if (!date.ok()) return std::nullopt;
  const auto time = chrono::sys_days(date) + chrono::hours(hour) + chrono::minutes(minute) + chrono::seconds(second);
  return static_cast<double>(time.time_since_epoch().count());
}

void Ranks::add(const Captures& captures, std::string_view line) {
  constexpr size_t kMostRanks = 16384;
  const auto value_of = [&](std::string_view name) { return std::string(captured(captures, name).value_or("")); };
  Origin origin{value_of("host"), whole_number(value_of("rank")), value_of("local_rank")};
  if (const auto id = whole_number(value_of("bus_id"), 16)) {
    origin.pci = address_of_bus_id(*id);
    origin.host = origin_of_line(line).host;
  }
  // Each node of a job prints its own first failure.
  const std::string time = value_of("time");
  if (!value_of("first").empty() && (!blamed_ || (!time.empty() && (blamed_at_.empty() || time < blamed_at_)))) {
    blamed_ = origin;
    blamed_at_ = time;
  }
  if (!origin.rank || (places_.size() == kMostRanks && !places_.contains(*origin.rank))) return;
  // A smaller group of ranks numbers its members anew.
  Place& place = places_[*origin.rank];
  const u64 group_size = whole_number(value_of("ranks")).value_or(place.group_size);
  if (group_size > place.group_size) place = {origin, group_size};
  if (group_size == place.group_size) fill_in_from(place.origin, origin);
}

Origin Ranks::first_failure(const std::vector<Origin>& reporters) const {
  const auto is_ranked = [](const Origin& origin) { return origin.rank.has_value(); };
  // A launcher names the process that it saw end first, which may only have been waiting for the one with the error.
  const bool trusts_launcher =
      blamed_ && (std::ranges::none_of(reporters, is_ranked) || includes(reporters, blamed_->rank, &Origin::rank));
  Origin origin = reporters.empty() ? Origin{} : reporters.front();
  if (trusts_launcher) origin = *blamed_;
  if (!origin.rank) {
    const auto same_card = std::ranges::find_if(places_, [&](const auto& place) {
      return !origin.gpu.empty() && place.second.origin.gpu == origin.gpu && place.second.origin.host == origin.host;
    });
    if (same_card != places_.end()) origin.rank = same_card->first;
  }
  if (const auto place = origin.rank ? places_.find(*origin.rank) : places_.end(); place != places_.end())
    fill_in_from(origin, place->second.origin);
  return origin;
}

}  // namespace vramwalk
