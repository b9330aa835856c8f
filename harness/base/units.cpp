#include "base/units.h"

#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#include "base/input_error.h"
#include "base/text.h"

namespace vramwalk {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

constexpr auto kSizeUnits = std::to_array<Unit>({
    {"b", 1},
    {"k", kKiB},
    {"kib", kKiB},
    {"kb", 1e3},
    {"m", kMiB},
    {"mib", kMiB},
    {"mb", 1e6},
    {"g", kGiB},
    {"gib", kGiB},
    {"gb", 1e9},
    {"t", kTiB},
    {"tib", kTiB},
    {"tb", 1e12},
});
constexpr auto kTimeUnits =
    std::to_array<Unit>({{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
constexpr auto kTemperatureUnits = std::to_array<Unit>({{"c", 1}, {"°c", 1}});
constexpr auto kShareUnits = std::to_array<Unit>({{"%", 1}});

template <size_t kCount>
double parse_quantity(std::string_view text, const std::array<Unit, kCount>& units, std::string_view example) {
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format("'{}' {}; write it like {}", text, why, example));
  };
  const std::string_view body = trimmed(text);
  if (body.find(',') != std::string_view::npos) throw refuse("has a comma, which could mean two things");
  if (body.starts_with('-')) throw refuse("is negative");
  const std::string_view digits = body.substr(0, body.find_first_not_of("0123456789."));
  const char* const digits_end = std::to_address(digits.end());
  double value = 0;
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), digits_end, value);
  if (error != std::errc{} || stop != digits_end) throw refuse("does not start with a number");

  const std::string unit = lower_case(trimmed(body.substr(digits.size())));
  if (unit.empty() && value == 0) return 0;
  if (unit.empty()) throw refuse("has no unit");
  const auto known = std::ranges::find(units, unit, &Unit::name);
  if (known == units.end()) throw refuse("has an unknown unit");
  return value * known->factor;
}

bool is_hexadecimal(std::string_view text) { return lower_case(trimmed(text)).starts_with("0x"); }

std::string without_trailing_zeros(std::string number) {
  number.erase(number.find_last_not_of('0') + 1);
  if (number.ends_with('.')) number.pop_back();
  return number;
}

}  // namespace

u64 parse_integer(std::string_view text) {
  const std::string_view body = trimmed(text);
  const auto value = is_hexadecimal(body) ? whole_number(body.substr(2), 16) : whole_number(body);
  if (!value) throw InputError(fmt::format("'{}' is not a whole number from 0 to 2^64-1", text));
  return *value;
}

u64 parse_bytes(std::string_view text) {
  const double bytes = is_hexadecimal(text) ? static_cast<double>(parse_integer(text))
                                            : parse_quantity(text, kSizeUnits, "3.5GiB, 512MiB or 4096B");
  if (bytes > static_cast<double>(kMaxSize))
    throw InputError(fmt::format("'{}' is above the limit of {}", text, format_bytes(kMaxSize)));
  return static_cast<u64>(std::llround(bytes));
}

Size parse_size(std::string_view text) {
  const Size size = trimmed(text).ends_with('%') ? Size{.share = parse_share(text)} : Size{.bytes = parse_bytes(text)};
  if (size.bytes == 0 && size.share == 0) throw InputError(fmt::format("'{}' is zero: there is nothing to test", text));
  return size;
}

Range parse_range(std::string_view text) {
  const auto ends = split(text, '-');
  if (ends.size() != 2 || trimmed(ends[0]).empty() || trimmed(ends[1]).empty())
    throw InputError(fmt::format("'{}' is not BEGIN-END; write it like 3GiB-3.5GiB", text));
  const Range range{parse_bytes(ends[0]), parse_bytes(ends[1])};
  if (range.empty()) throw InputError(fmt::format("'{}' is empty: its end must lie above its beginning", text));
  return range;
}

double parse_seconds(std::string_view text) {
  const double seconds = parse_quantity(text, kTimeUnits, "30s, 10m or 1.5h");
  if (seconds <= 0) throw InputError(fmt::format("'{}' is zero; give a time such as 30s", text));
  if (seconds > kMaxSeconds) throw InputError(fmt::format("'{}' is above the limit of 365 days", text));
  return seconds;
}

double parse_share(std::string_view text) {
  const double percent = parse_quantity(text, kShareUnits, "90%");
  if (percent > 100) throw InputError(fmt::format("'{}' is above 100%", text));
  return percent / 100;
}

double parse_celsius(std::string_view text) {
  const std::string_view body = trimmed(text);
  const bool is_bare = !body.empty() && std::isdigit(static_cast<unsigned char>(body.back())) != 0 &&
                       body.find_first_not_of("0123456789.") == std::string_view::npos;
  const double celsius =
      parse_quantity(is_bare ? std::string(body) + "C" : std::string(body), kTemperatureUnits, "85C");
  if (celsius < 20 || celsius > 150) throw InputError(fmt::format("'{}' is not from 20 to 150 degrees Celsius", text));
  return celsius;
}

std::string format_pci_address(u64 domain, u64 bus, u64 device, u64 function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::string format_celsius(double celsius) { return fmt::format("{:.0f} °C", celsius); }

std::string format_mhz(double mhz) { return fmt::format("{:.0f} MHz", mhz); }

std::string format_bytes(u64 bytes) {
  // A unit takes over late enough that a card's megabytes stay exact: 4094 MiB, not 4 GiB.
  const auto in = [&](u64 unit, std::string_view name) {
    return fmt::format("{} {}", without_trailing_zeros(fmt::format("{:.2f}", ratio(bytes, unit))), name);
  };
  if (bytes >= 10 * kTiB) return in(kTiB, "TiB");
  if (bytes >= 10 * kGiB) return in(kGiB, "GiB");
  if (bytes >= kMiB) return in(kMiB, "MiB");
  if (bytes >= kKiB) return in(kKiB, "KiB");
  return fmt::format("{} B", bytes);
}

std::string format_range(Range range) {
  const std::string exact = fmt::format("{:#x}-{:#x}", range.begin, range.end);
  if (range.size() < kMiB)
    return fmt::format("{} at {} ({})", format_bytes(range.size()), format_bytes(range.begin), exact);
  return fmt::format("{} to {} ({})", range.begin == 0 ? "0" : format_bytes(range.begin), format_bytes(range.end),
                     exact);
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", seconds * 1e3);
  if (seconds < 59.95) return without_trailing_zeros(fmt::format("{:.1f}", seconds)) + " s";
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string format_gbps(double gbps) {
  if (gbps >= 100) return fmt::format("{:.0f} GB/s", gbps);
  return gbps >= 1 ? fmt::format("{:.1f} GB/s", gbps) : fmt::format("{:.2f} GB/s", gbps);
}

std::string format_share(double share) {
  const double tenths = std::floor((share * 1000) + 1e-9);
  if (tenths == 0 && share > 0) return "under 0.1%";
  return without_trailing_zeros(fmt::format("{:.1f}", tenths / 10)) + "%";
}

}  // namespace vramwalk
