// Sizes, ranges, times, shares and addresses as people write and read them. Parsers throw InputError.
#pragma once

#include <string>
#include <string_view>

#include "base/range.h"

namespace vramwalk {

inline constexpr u64 kMaxSize = 1024 * kTiB;
inline constexpr double kMaxSeconds = 365 * 24 * 3600.0;

// So many bytes, or (where `bytes` is zero) a share of what is free.
struct Size {
  u64 bytes = 0;
  double share = 0;
};
VRAMWALK_FIELDS(Size, bytes, share)

u64 parse_bytes(std::string_view text);
Size parse_size(std::string_view text);
Range parse_range(std::string_view text);
double parse_seconds(std::string_view text);
double parse_share(std::string_view text);
double parse_celsius(std::string_view text);
u64 parse_integer(std::string_view text);

std::string format_bytes(u64 bytes);
std::string format_range(Range range);
std::string format_seconds(double seconds);
std::string format_gbps(double gbps);

// "0000:01:00.0". Cards are matched across drivers by this text.
std::string format_pci_address(u64 domain, u64 bus, u64 device, u64 function);

std::string format_celsius(double celsius);
std::string format_mhz(double mhz);
// Rounded down, so that only everything is 100%.
std::string format_share(double share);

inline double gbps_of(u64 bytes, double seconds) {
  return seconds > 0 ? static_cast<double>(bytes) / seconds / 1e9 : 0;
}

}  // namespace vramwalk
