#include "device/driver.h"

#include <array>
#include <utility>

#include "base/text.h"
#include "device/backends.h"

namespace vramwalk {
namespace {

enum class ErrorKind : std::uint8_t { other, image, fault };

struct KnownError {
  abi::Status status;
  const char* name;
  ErrorKind kind;
};

#define VRAMWALK_ROW(name, number, symbol, kind) KnownError{abi::name, #symbol, ErrorKind::kind},
constexpr std::array kKnownErrors{VRAMWALK_ERRORS(VRAMWALK_ROW)};
#undef VRAMWALK_ROW

const KnownError* find_error(abi::Status status) {
  const auto* const known = std::ranges::find(kKnownErrors, status, &KnownError::status);
  return known == kKnownErrors.end() ? nullptr : known;
}

ErrorKind kind_of(abi::Status status) {
  const KnownError* const known = find_error(status);
  return known == nullptr ? ErrorKind::other : known->kind;
}

}  // namespace

std::string describe_status(abi::Status status) {
  const KnownError* const known = find_error(status);
  if (known == nullptr) return fmt::format("error {}", status);
  return fmt::format("error {} ({})", status, replaced(lower_case(known->name), "_", " "));
}

bool refuses_image(abi::Status status) {
  return kind_of(status) == ErrorKind::image || status == abi::hip::kInvalidDeviceFunction;
}

Driver::Driver(std::string backend, const os::DriverFiles& files)
    : backend_(std::move(backend)), library_(open_library(backend_, files)) {
  const auto pick = [is_cuda = backend_ == "cuda"](const char* cuda, const char* hip) { return is_cuda ? cuda : hip; };
#define VRAMWALK_BIND(name, cuda, hip, parameters) bind(api_.name, pick(#cuda, #hip), true);
  VRAMWALK_SHARED_ENTRY_POINTS(VRAMWALK_BIND)
#undef VRAMWALK_BIND
}

void Driver::refuse_old_library(const char* symbol) const {
  throw BackendUnavailable({backend_, "broken-library", fmt::format("{} lacks {}", library_path(), symbol),
                            "Install a newer driver: CUDA 9 or HIP 5 at least."});
}

bool Driver::is_device_failure(abi::Status status, const char* symbol) const {
  const auto is_possible = [](abi::Status each) { return kind_of(each) == ErrorKind::fault || each == abi::kUnknown; };
  if (!is_possible(status)) return false;
  // HIP refuses a launch that it dislikes with the code of a failed one, and "unknown" can be anything.
  // Only a real failure is there on waiting too.
  const bool is_in_doubt = symbol == api_.launch.symbol || status == abi::kUnknown;
  return !is_in_doubt || is_possible(api_.synchronize.call(nullptr));
}

void Driver::check(abi::Status status, const char* symbol, double waited_seconds) const {
  if (status == abi::kSuccess) return;
  has_failed_ = true;
  const std::string message = fmt::format("{} returned {}", symbol, describe_status(status));
  if (refuses_image(status)) throw KernelsRefused(message);
  if (!is_device_failure(status, symbol)) throw std::runtime_error(message);
  if (status == abi::kEccUncorrectable) throw DeviceFault(message, DeviceFault::Kind::ecc);
  // HIP has no code for a hang: it gives 719 once the card has been reset, and 700 for a bad address.
  const bool names_no_cause = status == abi::kLaunchFailed || status == abi::kUnknown;
  const bool hung = status == abi::kLaunchTimeout || (status == abi::kLaunchFailed && backend_ == "hip") ||
                    (names_no_cause && waited_seconds > kHungWaitSeconds);
  throw DeviceFault(message, hung ? DeviceFault::Kind::hang : DeviceFault::Kind::fault);
}

abi::Status Driver::start() const {
  int count = 0;
  abi::Status status = api_.init.call(0);
  if (status == abi::kSuccess) status = api_.device_count.call(&count);
  return status == abi::kSuccess && count <= 0 ? abi::kNoDevice : status;
}

int Driver::device_count() const {
  int count = 0;
  call(api_.device_count, &count);
  return count;
}

bool Driver::can_access_peer(int ordinal, int peer) const {
  int can = 0;
  call(api_.can_access_peer, &can, handle_of(ordinal), handle_of(peer));
  return can != 0;
}

int Driver::handle_of(int ordinal) const {
  int handle = 0;
  call(api_.device, &handle, ordinal);
  return handle;
}

int Driver::attribute(int ordinal, int which) const {
  int value = 0;
  call(api_.device_attribute, &value, which, handle_of(ordinal));
  return value;
}

u32 Driver::optional_attribute(int ordinal, int which) const {
  int value = 0;
  return api_.device_attribute.call(&value, which, handle_of(ordinal)) == abi::kSuccess && value > 0
             ? static_cast<u32>(value)
             : 0;
}

int Driver::version() const {
  int number = 0;
  call(api_.version, &number);
  return number;
}

DeviceInfo Driver::describe_shared(int ordinal) const {
  constexpr int kTextBytes = 255;
  DeviceInfo info{.backend = backend_, .ordinal = ordinal, .vendor = backend_ == "cuda" ? "NVIDIA" : "AMD"};
  std::array<char, kTextBytes + 1> text{};
  call(api_.device_name, text.data(), kTextBytes, handle_of(ordinal));
  info.name = trimmed(text.data());
  if (api_.device_pci.call(text.data(), kTextBytes, handle_of(ordinal)) == abi::kSuccess)
    info.pci = lower_case(text.data());
  size_t memory = 0;
  call(api_.device_memory, &memory, handle_of(ordinal));
  info.memory_bytes = memory;
  return info;
}

}  // namespace vramwalk
