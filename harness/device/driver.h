// A vendor's library, loaded and initialised: what CUDA and HIP share, and the little in which they differ.
#pragma once

#include <boost/core/noncopyable.hpp>
#include <memory>

#include "base/stopwatch.h"
#include "device/device.h"
#include "device/driver_abi.h"
#include "device/images.h"
#include "model/job.h"
#include "os/drivers.h"
#include "os/shared_library.h"

namespace vramwalk {

// "error 700 (illegal address)".
std::string describe_status(abi::Status status);

bool refuses_image(abi::Status status);

class Driver : boost::noncopyable {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  virtual ~Driver() = default;

  [[nodiscard]] const abi::SharedApi& api() const { return api_; }
  [[nodiscard]] int device_count() const;

  [[nodiscard]] virtual DeviceInfo describe(int ordinal) const = 0;

  // Makes a context on the device, and destroys it.
  virtual void open_context(int ordinal) = 0;
  virtual void close_context(int ordinal) = 0;
  // This thread's later calls go to that context.
  virtual void make_current(int ordinal) const = 0;

  // From the current context to another device, by its ordinal.
  [[nodiscard]] bool can_access_peer(int ordinal, int peer) const;
  [[nodiscard]] virtual abi::Status enable_peer_access(int peer) = 0;
  virtual void copy_to_peer(abi::Address to, int peer, abi::Address from, int ordinal, u64 bytes) = 0;

  // Before a launch with so much dynamic shared memory.
  virtual void allow_shared_bytes(abi::Handle /*kernel*/, u32 /*bytes*/) const {}

  // Whether a recorded event has only the host's time, while `launch` can give one the GPU's.
  [[nodiscard]] virtual bool stamps_kernels() const { return false; }
  // `end` is null, or for such a driver an event that gets the time at which the kernel ends.
  virtual void launch(abi::Handle kernel, const Launch& shape, void** parameters, abi::Handle /*end*/) const {
    call(api_.launch, kernel, shape.blocks, 1U, 1U, shape.threads, 1U, 1U, shape.shared_bytes, nullptr, parameters,
         nullptr);
  }

  // Under WDDM a driver may hold work back until someone waits for it. This sends it to the card.
  virtual void flush() const {}

  // Sleeps until the event has happened.
  virtual void await(abi::Handle event) const { call(api_.await_event, event); }

  // The built-in images to try, best first. Throws KernelsRefused where there is none.
  [[nodiscard]] virtual std::vector<Image> images_for(std::string_view family, const DeviceInfo& device,
                                                      ImageChoice choice) const = 0;

  // Throws DeviceFault where the device failed, KernelsRefused, or std::runtime_error for any other error.
  void check(abi::Status status, const char* symbol, double waited_seconds = 0) const;
  // Whether `check` would throw DeviceFault.
  [[nodiscard]] bool is_device_failure(abi::Status status, const char* symbol) const;
  // Whether `check` has thrown. A later call may never return.
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  template <class Signature, class... Arguments>
  void call(const abi::EntryPoint<Signature>& entry, Arguments... arguments) const {
    const Stopwatch watch;
    const abi::Status status = entry.call(arguments...);
    check(status, entry.symbol, watch.seconds());
  }

 protected:
  // Throws as open_library does.
  Driver(std::string backend, const os::DriverFiles& files);

  template <class Signature>
  void bind(abi::EntryPoint<Signature>& entry, const char* symbol, bool required) const {
    entry.symbol = symbol;
    if (!library_.bind(entry.call, symbol) && required) refuse_old_library(symbol);
  }

  // kNoDevice where the driver starts but has no device.
  [[nodiscard]] abi::Status start() const;

  [[nodiscard]] std::string library_path() const { return library_.path(); }
  [[nodiscard]] int handle_of(int ordinal) const;
  [[nodiscard]] int attribute(int ordinal, int which) const;
  // Zero where the driver does not tell.
  [[nodiscard]] u32 optional_attribute(int ordinal, int which) const;
  [[nodiscard]] int version() const;
  [[nodiscard]] DeviceInfo describe_shared(int ordinal) const;
  [[noreturn]] void refuse_old_library(const char* symbol) const;

 private:
  std::string backend_;
  os::SharedLibrary library_;
  abi::SharedApi api_;
  mutable bool has_failed_ = false;
};

// Throws BackendUnavailable where there is no device.
std::unique_ptr<Driver> load_cuda();

// Throws BackendUnavailable where there is no device.
std::unique_ptr<Driver> load_hip(const std::string& library);

// One implementation serves CUDA and HIP. `ordinal` is the number of the device in this process.
std::unique_ptr<Device> open_gpu(std::unique_ptr<Driver> driver, const DeviceInfo& info, int ordinal,
                                 ImageChoice image);

}  // namespace vramwalk
