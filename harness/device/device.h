#pragma once

#include <boost/core/noncopyable.hpp>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <variant>

#include "device/commands.h"
#include "model/device_info.h"

namespace vramwalk {

// The device itself reported an error. Every other exception is a set-up or API error, and says nothing of the card.
class DeviceFault : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t { fault, hang, ecc };

  DeviceFault(const std::string& message, Kind kind) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// Batches take milliseconds. One that failed only after so long had hung, until the driver reset the card.
inline constexpr double kHungWaitSeconds = 0.5;

// No built-in image suits this device and its driver.
class KernelsRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The device lacks a feature that this work needs. Nothing is wrong with it.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The device has too little free memory for a buffer that this work needs.
class NoRoom : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What Windows has done with a device's memory.
struct Paging {
  bool has_budget = false;    // that can be read
  u64 spilled_bytes = 0;      // the most that has been in the host's RAM, or was free to be moved there
  bool lacks_commit = false;  // that is why the latest refusal came
};

// Waits for submitted commands, and gives the seconds that each took by the device's own clock.
using Completion = std::function<std::vector<double>()>;

// Every call but `submit` returns once its work is done.
class Device : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;

  // Its number in this process, by which other devices reach it. A worker sees only its own cards, so that need not be
  // the number in its name.
  [[nodiscard]] virtual int ordinal() const { return info().ordinal; }

  // Which build of the kernels is loaded.
  [[nodiscard]] virtual std::string image() const = 0;

  // Loads a further family of kernels, before the memory is taken. Throws Unsupported where this device has none. So
  // does the launch of a kernel that the family leaves out on this target.
  virtual void load(const std::string& family) { throw Unsupported("this back end has no " + family + " kernels"); }

  // Lets this device's kernels and copies reach the other's memory directly, and says whether they can. A copy works
  // without that too, by way of the host. Throws Unsupported where not even a copy does.
  virtual bool enable_peer_access(int /*peer_ordinal*/) {
    throw Unsupported("this back end has no transfers between cards");
  }

  virtual u64 free_bytes() = 0;

  // Nothing where memory stays where it was allocated.
  virtual std::optional<Paging> paging() { return std::nullopt; }

  // Empty where the memory is refused. A buffer must not outlive its device.
  virtual Buffer allocate(u64 bytes) = 0;
  virtual PinnedMemory allocate_pinned(u64 bytes) = 0;

  // Destroys the context, and makes a new one. No buffer may be held, and nothing else be done between the two.
  virtual void close_context() {}
  virtual void open_context() {}

  virtual void write(Place to, std::span<const std::byte> bytes) = 0;
  virtual void read(Place from, std::span<std::byte> bytes) = 0;

  // Queues the commands, to run back to back. At most two submissions are open at a time, and they are awaited in
  // order. Until then, `read` and `write` must keep to memory that their commands do not touch.
  virtual Completion submit(std::span<const Command> commands) = 0;

  std::vector<double> run(std::span<const Command> commands) { return submit(commands)(); }
};

}  // namespace vramwalk
